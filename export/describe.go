// Package export renders reports. It reads states and decides none, and it
// keeps file names, code and a model's words as text in every format.
package export

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
)

// Verdict is the report's state as a sentence.
func Verdict(report *review.Report) string {
	switch state := report.State(); {
	case report.Scope.Shard != nil:
		return fmt.Sprintf("Shard %d of %d is %s; orangu merge gives the verdict", report.Scope.Shard.Index, report.Scope.Shard.Count, state)
	case len(report.Files) == 0:
		return "There is no change to review"
	case report.Reviewer.Person != "":
		return map[bool]string{true: "Patch approved", false: "Patch rejected"}[state == review.Passed]
	case state == review.Failed:
		return "orangu rejects this patch"
	case state != review.Passed:
		return "orangu rejects this patch: the review is incomplete"
	case len(report.FilesIn(review.Passed)) == 0:
		return "There is nothing to review: every file is skipped"
	default:
		return "orangu approves this patch"
	}
}

// Counts gives the files by state, such as "1 failed, 4 passed".
func Counts(report *review.Report) string {
	var parts []string
	for _, state := range []review.State{review.Failed, review.Incomplete, review.Passed, review.Skipped} {
		if count := len(report.FilesIn(state)); count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, state))
		}
	}
	if len(parts) == 0 {
		return "no files"
	}
	return english.Plural(len(report.Files), "file", "") + ": " + strings.Join(parts, ", ")
}

// Scope says in words what was reviewed. The result holds untrusted names.
func Scope(scope review.Scope) string {
	head := "commit " + Short(scope.Head)
	if scope.Branch != "" {
		head = fmt.Sprintf("%s (%s)", scope.Branch, Short(scope.Head))
	}
	var text string
	switch scope.Mode {
	case review.ModeStaged:
		text = "Staged changes on " + head
	case review.ModeAll:
		text = "Whole files of " + head
	case review.ModeFiles:
		text = "Named files, whole, on " + head
	case review.ModeBranch:
		text = fmt.Sprintf("Changes of %s against %s (merge base %s)", head, scope.BaseRef, Short(scope.Base))
	}
	if scope.Uncommitted && scope.Mode != review.ModeStaged {
		text += ", with uncommitted work"
	}
	if scope.Behind > 0 {
		text += ", " + english.Plural(scope.Behind, "commit", "") + " behind"
	}
	if len(scope.Paths) > 0 {
		text += ", limited to " + strings.Join(scope.Paths, ", ")
	}
	return text
}

// Short abbreviates a commit.
func Short(commit string) string {
	if commit == "" {
		return "no commit"
	}
	return commit[:min(len(commit), 8)]
}

// Location is "path:12", "path:12-14", or the path alone for a finding on the whole file.
func Location(path string, finding review.Finding) string {
	switch {
	case finding.Line == 0:
		return path
	case finding.EndLine > finding.Line:
		return fmt.Sprintf("%s:%d-%d", path, finding.Line, finding.EndLine)
	default:
		return path + ":" + strconv.Itoa(finding.Line)
	}
}

// Weight says how grave and how sure a finding is, and whether it blocks.
func Weight(finding review.Finding) string {
	text := fmt.Sprintf("%s, confidence %d", finding.Severity, finding.Confidence)
	if finding.By != "" {
		text = "by " + finding.By
	}
	if !finding.Blocks() && (finding.By == "" || !finding.Stands()) {
		text += ", " + cmp.Or(Excuse(finding), "does not block")
	}
	return text
}

// Excuse says why a finding no longer stands, or is "". It holds untrusted text.
func Excuse(finding review.Finding) string {
	if waiver := finding.Dismissed; waiver != nil {
		return fmt.Sprintf("dismissed by %s: %s", waiver.By, waiver.Reason)
	}
	if finding.Withdrawn != "" {
		return "withdrawn on a second look: " + finding.Withdrawn
	}
	return ""
}

// Cause is one gap and how many checks have it.
type Cause struct {
	review.Gap
	Checks int
}

func (c Cause) String() string {
	return fmt.Sprintf("%s unfinished (%s). %s", english.Plural(c.Checks, "check", ""), c.Reason, c.Detail)
}

// Causes names each distinct gap once, in the order of first appearance.
func Causes(report *review.Report) []Cause {
	var causes []Cause
	position := map[review.Gap]int{}
	for _, check := range report.Checks() {
		if check.Reason == "" {
			continue
		}
		if _, seen := position[check.Gap]; !seen {
			position[check.Gap], causes = len(causes), append(causes, Cause{Gap: check.Gap})
		}
		causes[position[check.Gap]].Checks++
	}
	return causes
}

// Gaps lists a file's unfinished categories by reason, such as "Code, Memory: timeout".
func Gaps(file review.File) string {
	var reasons []review.Reason
	titles := map[review.Reason][]string{}
	for _, check := range file.Checks {
		if check.Reason == "" {
			continue
		}
		if titles[check.Reason] == nil {
			reasons = append(reasons, check.Reason)
		}
		titles[check.Reason] = append(titles[check.Reason], check.Category.Title())
	}
	parts := make([]string, len(reasons))
	for i, reason := range reasons {
		if parts[i] = string(reason); len(titles[reason]) < len(file.Checks) {
			parts[i] = strings.Join(titles[reason], ", ") + ": " + parts[i]
		}
	}
	return strings.Join(parts, "; ")
}

// Cost sums up the requests, tokens and time of a review.
func Cost(report *review.Report) string {
	cached := 0
	for _, check := range report.Checks() {
		if check.Cached {
			cached++
		}
	}
	usage := report.Usage
	parts := []string{english.Plural(usage.Requests, "request", "")}
	if cached > 0 {
		parts = append(parts, english.Plural(cached, "check", "")+" from the cache")
	}
	if usage.PromptTokens > 0 {
		parts = append(parts, fmt.Sprintf("%s tokens in (%s reused), %s out", humanize.Comma(int64(usage.PromptTokens)),
			humanize.Comma(int64(usage.CachedTokens)), humanize.Comma(int64(usage.CompletionTokens))))
	}
	return strings.Join(append(parts, Duration(time.Duration(report.Seconds*float64(time.Second)))), ", ")
}

// Duration is in its shortest form: 0.4s, 12s, 1m5s.
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// someOf names the first few of many.
func someOf(names []string) string {
	const most = 20
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
