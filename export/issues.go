package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Issues lists a report for other tools: the findings that block, then the unfinished checks, then the
// other findings, each by severity. An unfinished check is an issue so that no tool shows it as clean.
func Issues(report *review.Report) []issue.Issue {
	var blockers, unfinished, others []issue.Issue
	// The formats require a file for each issue, so an issue that belongs to no file is attached to the report's first file.
	firstPath := "."
	if len(report.Files) > 0 {
		firstPath = report.Files[0].Path
	}
	for _, found := range inReportOrder(report) {
		next := findingIssue(cmp.Or(found.File.Path, firstPath), found.filedUnder, found.Finding)
		if next.Blocks {
			blockers = append(blockers, next)
		} else {
			others = append(others, next)
		}
	}
	for _, file := range report.Files {
		if len(file.Checks) == 0 && file.State() == review.Incomplete {
			unfinished = append(unfinished, unfinishedIssue(file.Path, "file's", "(not_reviewed)."))
		}
		for _, check := range file.Checks {
			if !check.Whole() {
				unfinished = append(unfinished, unfinishedIssue(file.Path, check.Category.Title(), causeOf(check.Gap)))
			}
		}
	}
	for _, check := range report.ChangeChecks {
		if check.Finished() {
			continue
		}
		path := firstPath
		if len(check.Unanswered) > 0 {
			path = check.Unanswered[0]
		}
		unfinished = append(unfinished, unfinishedIssue(path, check.Checker, causeOf(check.Gap)))
	}
	bySeverity := func(a, b issue.Issue) int { return review.Severity(a.Severity).Compare(review.Severity(b.Severity)) }
	slices.SortStableFunc(blockers, bySeverity)
	slices.SortStableFunc(others, bySeverity)
	return slices.Concat(blockers, unfinished, others)
}

func causeOf(gap review.Gap) string { return fmt.Sprintf("(%s). %s", gap.Reason, gap.Detail) }

// trackingID returns the id by which another tool follows a finding between runs. Findings with no line use their
// fingerprint, because nothing else tells them apart.
func trackingID(finding review.Finding) string {
	if finding.Line == 0 {
		return finding.Fingerprint
	}
	return finding.Lasting()
}

func findingIssue(path string, category change.Category, finding review.Finding) issue.Issue {
	found := issue.Issue{
		Rule:        cmp.Or(finding.Rule, string(category)),
		Path:        path,
		Line:        max(finding.Line, 1),
		EndLine:     max(finding.EndLine, 1),
		Severity:    issue.Severity(finding.Severity),
		Blocks:      finding.Blocks(),
		Message:     finding.Message,
		Fingerprint: trackingID(finding),
		Excuse:      Excuse(finding),
		Attached:    flatAttachments(finding),
	}
	for _, place := range finding.Related {
		line := max(place.Line, 1)
		found.Related = append(found.Related, issue.Place{Path: place.Path, Line: line, EndLine: max(place.EndLine, line), Text: place.Message})
	}
	if finding.Replacement != "" {
		text := strings.TrimRight(finding.Replacement, "\r\n") + "\n"
		found.Fix = []issue.Place{{Path: path, Line: finding.Line, EndLine: finding.EndLine, Text: text}}
		return found
	}
	for _, edit := range finding.Fix {
		found.Fix = append(found.Fix, issue.Place{Path: edit.Path, Line: edit.Line, EndLine: edit.EndLine(), Text: edit.New})
	}
	return found
}

func unfinishedIssue(path, part, why string) issue.Issue {
	return issue.Issue{
		Rule:        issue.IncompleteRule,
		Path:        path,
		Line:        1,
		EndLine:     1,
		Severity:    issue.Major,
		Blocks:      true,
		Message:     fmt.Sprintf("The %s review is incomplete %s", part, why),
		Fingerprint: issue.Fingerprint(issue.IncompleteRule, path, part),
	}
}
