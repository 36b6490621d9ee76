package sarif

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var notLintedAgain = review.Gap{
	Reason: review.NotReviewed,
	Detail: "Only a linter can clear its own findings. Run it again, then `orangu auto-review --sarif FILE`.",
}

// UsedIn reports whether a review took in other linters' results.
func UsedIn(report *review.Report) bool {
	return slices.ContainsFunc(report.Checkers, func(ran review.Checker) bool { return ran.Name == Name })
}

// Carry gives the checker for a review that follows an earlier one, with no new logs. A file that is as it was
// keeps its imported findings. If the linters had not passed the change, any other file is incomplete.
func Carry(earlier *review.Report) check.Checker {
	files := map[string]review.File{}
	for _, file := range earlier.Files {
		files[file.Path] = file
	}
	linted := lintersPassed(earlier)
	return checker(func(_ context.Context, file *check.File) (check.Result, error) {
		former := files[file.Diff.Entry.Path()]
		unchanged := former.Digest == change.DigestOf(file.Diff.Lines)
		result := check.Finished()
		if unchanged {
			result.Claims = importedClaims(former)
		}
		if !linted && (!unchanged || len(former.Open()) > 0) {
			result.Coverage = []check.Coverage{{Gap: notLintedAgain}}
		}
		return result, nil
	})
}

// lintersPassed counts every gap against the linters: a check keeps one gap, which may hide theirs.
func lintersPassed(report *review.Report) bool {
	blocks := func(finding review.Finding) bool { return finding.Checker == Name && finding.Blocks() }
	for _, ended := range report.Checks() {
		if !ended.Whole() || slices.ContainsFunc(ended.Findings, blocks) {
			return false
		}
	}
	return true
}

func importedClaims(file review.File) []check.Claim {
	var claims []check.Claim
	for category, finding := range file.AllFindings() {
		if finding.Checker == Name {
			claims = append(claims, check.Claim{
				Line: finding.Line, EndLine: finding.EndLine, Category: category,
				Rule: finding.Rule, Severity: finding.Severity, Message: finding.Message,
			})
		}
	}
	return claims
}
