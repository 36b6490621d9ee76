package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// answer is what one checker said about one file.
type answer struct {
	checker check.Checker
	// asked are the categories that the checker had to cover.
	asked []change.Category
	// abilities are the checker's abilities for this file, limited to those that policy lets block.
	abilities []check.Ability
	check.Result
}

// coverageOf returns the coverage entries that apply to a category, each with its Category set to that category.
func coverageOf(result check.Result, category change.Category) (own []check.Coverage) {
	for _, coverage := range result.Coverage {
		if coverage.Category == "" || coverage.Category == category {
			coverage.Category = category
			own = append(own, coverage)
		}
	}
	return own
}

// tallyOf counts coverage against a file's changed lines.
func tallyOf(category change.Category, edits int, all []check.Coverage) *review.Tally {
	// A file that has no lines, such as one that is only renamed, still needs an answer.
	edits = max(edits, 1)
	tally := review.NewTally(category, edits)
	for _, coverage := range all {
		tally.Showed(coverage.Shown...)
		tally.Answered(coverage.Edits...)
		if coverage.Whole {
			tally.Answered(change.Span{To: edits})
		}
		if coverage.Gap != (review.Gap{}) {
			tally.Missed(coverage.Gap)
		}
	}
	return tally
}

// firstGap returns the one gap to report for these coverage entries, or the zero Gap if none has a gap.
func firstGap(all []check.Coverage) review.Gap {
	return tallyOf("", 1, append(slices.Clip(all), check.Coverage{Whole: true})).End().Gap
}

// didNotRun reports whether the checker was unavailable or not applicable, as opposed to having finished or failed.
// A checker that lacked a tool for only some of the lines also counts as not having run.
func didNotRun(all []check.Coverage) bool {
	var notApplicable, unavailable, someLines bool
	for _, coverage := range all {
		if coverage.Whole || coverage.Gap != (review.Gap{}) {
			return false
		}
		notApplicable = notApplicable || coverage.NotApplicable
		unavailable = unavailable || coverage.Unavailable != ""
		someLines = someLines || len(coverage.Edits) > 0
	}
	return unavailable || notApplicable && !someLines
}

// costOf adds up what was spent in this review, and what the cached answers originally cost.
func costOf(all []check.Coverage) (spent, saved review.Usage, cached bool) {
	for _, coverage := range all {
		if coverage.Cached {
			saved, cached = saved.Plus(coverage.Usage), true
		} else {
			spent = spent.Plus(coverage.Usage)
		}
	}
	return spent, saved, cached && spent.Requests == 0
}

var errNoCoverage = errors.New("it returned no coverage; a checker that has looked at everything returns check.Finished")

// guarded runs a checker's work, and turns an error, a panic or a result without coverage into a gap. Panics must be
// caught here: checkers run on the driver's goroutines, where the calling program could not recover from them.
func guarded(ctx context.Context, checker string, work func() (check.Result, error)) (result check.Result) {
	var err error
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked(cause)
		}
		if err == nil && len(result.Coverage) == 0 {
			err = errNoCoverage
		}
		if err != nil {
			result.Coverage = append(slices.Clip(result.Coverage), check.Coverage{Gap: failure(ctx, checker, err)})
		}
	}()
	result, err = work()
	return result
}

// panicked converts a value from recover to an error.
func panicked(cause any) error { return fmt.Errorf("it panicked: %v", cause) }

// failure is the gap of a checker that returned an error.
func failure(ctx context.Context, checker string, err error) review.Gap {
	if gap, interrupted := check.Interruption(ctx); interrupted {
		return gap
	}
	detail := fmt.Sprintf("The checker %s failed: %v. Fix that, then run the review again.", checker, err)
	return review.Gap{Reason: review.CheckerError, Detail: detail}
}

// record adds a result's cost to the review's total, and notes anything that the checker could not do on this machine.
// If policy requires the checker, being unavailable becomes a gap.
func (r *run) record(checker string, result check.Result) check.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	spent, _, _ := costOf(result.Coverage)
	r.spent = r.spent.Plus(spent)
	result.Coverage = slices.Clone(result.Coverage)
	for i, coverage := range result.Coverage {
		if coverage.Unavailable == "" {
			continue
		}
		detail := r.masker.Text(coverage.Unavailable)
		if slices.Contains(r.required, checker) {
			result.Coverage[i].Gap = requiredGap(checker, detail)
		} else {
			r.unavailable[review.Unavailability{Checker: checker, Detail: detail}] = true
		}
	}
	return result
}

func requiredGap(checker, why string) review.Gap {
	detail := fmt.Sprintf("Policy requires the checker %s, which is not available. %s", checker, why)
	return review.Gap{Reason: review.Unavailable, Detail: detail}
}
