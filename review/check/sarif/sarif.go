// Package sarif is the checker that brings other linters' results into a review. It works in three steps, of which the
// first two know nothing of a change:
//
//   - [Parse] reads one SARIF 2.1.0 log, and rejects a log that does not show a finished run (log.go).
//   - [Place] works out which of the project's files each result is about (locate.go).
//   - The checker from [New] decides what counts (count.go). [Carry] replaces it when code is reviewed again
//     without rerunning the linters.
//
// All of a log's text is untrusted, since linters quote the code. No file that a log names is opened.
package sarif

import (
	"context"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Name is the checker's name, and the group of its rules: each is sarif/TOOL/RULE.
const Name = "sarif"

// New returns the checker that turns the logs' results into claims. It calls warn about results that match no file, or
// that may match several.
func New(checkout Checkout, warn func(text string), logs ...*Log) check.Checker {
	results := Place(checkout, logs...)
	warnOfStrays(warn, results)
	return checker(func(_ context.Context, entireChange *check.Change) (check.Result, error) {
		counted := count(entireChange, results, warn)
		counted.Coverage = append(counted.Coverage, uncheckedCode(logs)...)
		return counted, nil
	})
}

// checker looks at the entire change, since an edit to one file can cause an error in another.
// It also reads lock files, since that is where a scanner of dependencies reports.
func checker(work func(context.Context, *check.Change) (check.Result, error)) check.Checker {
	return check.Checker{Name: Name, Version: 2, Change: work, AlsoReads: []change.Skip{change.SkipLockFile}}
}

func warnOfStrays(warn func(text string), results []Placed) {
	var strays []Placed
	for _, found := range results {
		if len(found.Files) == 0 {
			strays = append(strays, found)
		}
	}
	if len(strays) > 0 {
		first := strays[0]
		warn(fmt.Sprintf("%d of the linters' %d results name no file of this repository, and do not block; "+
			"the first is %s in %q, from %s", len(strays), len(results), first.Claim.Rule, plain(first.Logged), first.Log))
	}
}

// uncheckedCode returns a gap for each linter that looked at only part of the code.
func uncheckedCode(logs []*Log) []check.Coverage {
	var gaps []check.Coverage
	for _, log := range logs {
		for _, run := range log.runs {
			if run.stopped == "" {
				continue
			}
			detail := fmt.Sprintf("%s is from a linter that could not compile the code, and so checked little else: %s. "+
				"Fix that, then run the linter and the review again.", log.name(), run.stopped)
			gaps = append(gaps, check.Coverage{Gap: review.Gap{Reason: review.CheckerError, Detail: detail}})
		}
	}
	return gaps
}
