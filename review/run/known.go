package run

import (
	"cmp"
	"maps"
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
		for _, name := range []string{checker.Group, checker.Name} {
			if name != "" && !slices.Contains(known.Checkers, name) {
				known.Checkers = append(known.Checkers, name)
			}
		}
		if checker.Group != "" {
			known.Grouped = append(known.Grouped, checker.Name)
		}
		for _, rule := range checker.Rules {
			known.Rules = append(known.Rules, rule.ID)
		}
	}
	return known
}

// ByChecker gives the policy with the mode of each group passed on to those of its checkers that have none of their own.
// It does not turn on one that is opt-in, which takes its own name.
func ByChecker(given policy.Policy, checkers []check.Checker) policy.Policy {
	modes := maps.Clone(given.Checkers)
	for _, checker := range checkers {
		if mode := given.Checkers[checker.Group]; mode != "" {
			if !checker.OptIn || mode == policy.Off {
				modes[checker.Name] = cmp.Or(given.Checkers[checker.Name], mode)
			}
			delete(modes, checker.Group)
		}
	}
	given.Checkers = modes
	return given
}
