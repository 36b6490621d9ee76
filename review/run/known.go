package run

import (
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
)

// Known gives the names that policy may use in a review with these checkers.
func Known(checkers []check.Checker) policy.Known {
	// Only some models bring this checker along.
	known := policy.Known{Checkers: []string{review.WholeChecker}}
	for _, checker := range checkers {
		if !slices.Contains(known.Checkers, checker.Name) {
			known.Checkers = append(known.Checkers, checker.Name)
		}
		for _, rule := range checker.Rules {
			known.Rules = append(known.Rules, rule.ID)
		}
	}
	return known
}
