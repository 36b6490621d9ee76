package export

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/review"
)

// Issues lists a report for other tools: the findings that block, then the unfinished checks, then the
// other findings, each by severity. An unfinished check is an issue so that no tool shows it as clean.
func Issues(report *review.Report) []issue.Issue {
	var blockers, unfinished, others []issue.Issue
	for _, file := range report.Files {
		if len(file.Checks) == 0 && file.State() == review.Incomplete {
			unfinished = append(unfinished, unfinishedIssue(file.Path, "file's", "(not_reviewed)."))
		}
		for _, check := range file.Checks {
			for _, finding := range check.Findings {
				found := findingIssue(file.Path, check, finding)
				if found.Blocks {
					blockers = append(blockers, found)
				} else {
					others = append(others, found)
				}
			}
			if !check.Whole() {
				why := fmt.Sprintf("(%s). %s", check.Reason, check.Detail)
				unfinished = append(unfinished, unfinishedIssue(file.Path, check.Category.Title(), why))
			}
		}
	}
	if whole := report.WholeChange; whole != nil && len(whole.Unanswered) > 0 {
		why := fmt.Sprintf("(%s). %s", whole.Reason, whole.Detail)
		unfinished = append(unfinished, unfinishedIssue(whole.Unanswered[0], review.WholeChecker, why))
	}
	bySeverity := func(a, b issue.Issue) int { return review.Severity(a.Severity).Compare(review.Severity(b.Severity)) }
	slices.SortStableFunc(blockers, bySeverity)
	slices.SortStableFunc(others, bySeverity)
	return slices.Concat(blockers, unfinished, others)
}

func findingIssue(path string, check review.Check, finding review.Finding) issue.Issue {
	return issue.Issue{
		Rule:        cmp.Or(finding.Rule, string(check.Category)),
		Path:        path,
		Line:        max(finding.Line, 1),
		EndLine:     max(finding.EndLine, 1),
		Severity:    issue.Severity(finding.Severity),
		Blocks:      finding.Blocks(),
		Message:     finding.Message,
		Fingerprint: finding.Lasting(),
		Excuse:      Excuse(finding),
	}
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
