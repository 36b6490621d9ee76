package tool

// This file turns a tool's diagnostics, and new comments that suppress diagnostics, into claims.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// maxMessageBytes keeps a compiler's description of a long type from filling a report.
const maxMessageBytes = 600

// claimsOf converts the diagnostics that Tool.Kinds lists into claims, sorted by position and without duplicates.
func (a *analysis) claimsOf(in *Workspace, diagnostics []Diagnostic) []check.Claim {
	lastLines := map[string]int{}
	lastLineOf := func(path string) int {
		if _, isKnown := lastLines[path]; !isKnown {
			lastLines[path] = len(slices.Collect(strings.Lines(in.Text(path))))
		}
		return lastLines[path]
	}
	var claims []check.Claim
	for _, next := range diagnostics {
		stated, counts := a.rules[a.tool.ruleID(next.Code)]
		path := in.Relative(next.Path)
		if !counts || !has(in.Targets, path) {
			continue
		}
		claim := check.Claim{
			Path: path, Line: next.Line, EndLine: next.EndLine, Rule: stated.ID, Category: stated.Category,
			Severity: stated.Severity, Message: asSentence(in.withoutFolders(next.Message)), Fix: next.Fix,
		}
		// A parser that runs out of text names the line after the last.
		if last := lastLineOf(path); claim.Line > last && last > 0 {
			claim.Line, claim.EndLine = last, last
		}
		if next.Doubtful {
			claim.Severity = review.Minor
		}
		for _, place := range next.Related {
			if place.Path = in.Relative(place.Path); has(in.Paths, place.Path) {
				place.Message = in.withoutFolders(place.Message)
				claim.Related = append(claim.Related, place)
			}
		}
		claims = append(claims, claim)
	}
	slices.SortStableFunc(claims, compareClaims)
	return slices.CompactFunc(claims, func(a, b check.Claim) bool { return compareClaims(a, b) == 0 })
}

func compareClaims(a, b check.Claim) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}

// asSentence puts a message on one line, and ends it as the other findings' are.
func asSentence(message string) string {
	message = safe.Clip(strings.Join(strings.Fields(message), " "), maxMessageBytes)
	if strings.HasSuffix(message, ".") || strings.HasSuffix(message, "?") || strings.HasSuffix(message, "…") {
		return message
	}
	return message + "."
}

// addedSuppressions makes one advisory claim for each file in which the change adds suppression comments. A comment
// that the change also removes somewhere has only moved, and does not count.
func (a *analysis) addedSuppressions() (claims []check.Claim) {
	if a.tool.Suppression == nil {
		return nil
	}
	removed := map[string]int{}
	var diffs []*change.Diff
	for _, item := range a.entireChange.Review.Selected() {
		if item.Whole || item.Skip != "" || !a.tool.applies(item) {
			continue
		}
		diff, _, _ := a.entireChange.Diffs.Of(item.Entry) // the review reports a file that cannot be read
		if diff == nil || diff.FormOnly {
			continue
		}
		diffs = append(diffs, diff)
		for _, row := range diff.Rows {
			if row.Op == change.Remove {
				removed[a.suppressionIn(row.Text)]++
			}
		}
	}
	advice := a.rules[a.tool.ruleID(suppressionCode)]
	for _, diff := range diffs {
		var lines []int
		for _, line := range diff.Added() {
			switch comment := a.suppressionIn(diff.Lines[line-1]); {
			case comment == "":
			case removed[comment] > 0:
				removed[comment]--
			default:
				lines = append(lines, line)
			}
		}
		if len(lines) > 0 {
			claim := advice.At(lines[0], 0)
			claim.Path, claim.OtherLines = diff.Entry.Path(), lines[1:]
			claims = append(claims, claim)
		}
	}
	return claims
}

// suppressionIn returns a line from its suppression comment onwards, or "". Editing the code before the comment does
// not change the result.
func (a *analysis) suppressionIn(line string) string {
	at := a.tool.Suppression.FindStringIndex(line)
	if at == nil {
		return ""
	}
	return strings.TrimSpace(line[at[0]:])
}
