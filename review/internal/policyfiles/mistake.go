package policyfiles

import (
	"errors"
	"slices"
)

// mistake is a part of the policy that cannot be used.
type mistake struct {
	// file is where it lies in the tree. It is empty if that is the user's own file.
	file string
	// name is set for a checker or a rule that does not exist.
	name  string
	stops reach
	err   error
}

// reach is what a mistake keeps from beginning.
type reach int

const (
	anyReview reach = iota
	// checkers are all but a person's review.
	checkers
	repairPass
)

type mistakes []mistake

// stopping joins the mistakes that have this reach. It gives nil if there are none.
func (all mistakes) stopping(what reach) error {
	var errs []error
	for _, each := range all {
		if each.stops == what {
			errs = append(errs, each.err)
		}
	}
	return errors.Join(errs...)
}

// has goes by a mistake's place, since its message names the tree that it was found in.
func (all mistakes) has(wanted mistake) bool {
	return slices.ContainsFunc(all, func(each mistake) bool { return each.file == wanted.file && each.name == wanted.name })
}
