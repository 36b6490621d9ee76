package run

import (
	"cmp"
	"maps"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
)

// Known returns the names that policy may use in a review with these checkers.
func Known(checkers []check.Checker) policy.Known {
	// The model's cross-file checker is always a valid name, although only some models have it.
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

// ByChecker returns the policy with each group's mode copied to the group's checkers that have no mode of their own.
// A group's mode does not turn on an opt-in checker: policy must name that checker itself.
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
