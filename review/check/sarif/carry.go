package sarif

import (
	"context"
	"maps"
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

// Carry returns the checker for a repeat review that has no new logs. An unchanged file keeps the findings that the
// earlier review imported. Unless the linters passed the earlier review, a file that was edited since or has open
// findings is incomplete.
func Carry(earlier *review.Report) check.Checker {
	files := map[string]review.File{}
	for _, file := range earlier.Files {
		files[file.Path] = file
	}
	linted := lintersPassed(earlier)
	return checker(func(_ context.Context, entireChange *check.Change) (check.Result, error) {
		result := check.Finished()
		outside := maps.Clone(files)
		for _, item := range entireChange.Items {
			former := files[item.Path()]
			delete(outside, item.Path())
			if item.Skip.ByChoice() {
				continue
			}
			isUnchanged := former.Digest == digestOf(entireChange.Diffs, item)
			if isUnchanged {
				result.Claims = append(result.Claims, importedClaims(former)...)
			}
			if !linted && (!isUnchanged || len(former.Open()) > 0) {
				result.Coverage = append(result.Coverage, check.Coverage{Path: item.Path(), Gap: notLintedAgain})
			}
		}
		for _, path := range slices.Sorted(maps.Keys(outside)) {
			if outside[path].Status == change.Unchanged {
				result.Claims = append(result.Claims, importedClaims(outside[path])...)
			}
		}
		if own := earlier.ChangeCheck(Name); own != nil {
			result.Claims = append(result.Claims, importedClaims(review.File{Findings: own.Findings})...)
			result.Coverage = append(result.Coverage, check.Coverage{Gap: own.Gap})
		}
		return result, nil
	})
}

// digestOf returns a file's digest as a report stores it, which is "" for a file with no lines to review.
func digestOf(diffs *change.Diffs, item change.Item) string {
	diff, _, _ := diffs.Of(item.Entry) // the driver reports a file that cannot be read
	if diff == nil {
		return ""
	}
	return change.DigestOf(diff.Lines)
}

// lintersPassed reports whether a review had no blocking linter finding and no incomplete check. Any gap counts,
// because a check stores only one gap, which may be hiding a linter's.
func lintersPassed(report *review.Report) bool {
	blocks := func(finding review.Finding) bool { return finding.Checker == Name && finding.Blocks() }
	if own := report.ChangeCheck(Name); own != nil && !own.Finished() {
		return false
	}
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
				Path: file.Path, Line: finding.Line, EndLine: finding.EndLine, Category: category,
				Rule: finding.Rule, Severity: finding.Severity, Message: finding.Message,
			})
		}
	}
	return claims
}
