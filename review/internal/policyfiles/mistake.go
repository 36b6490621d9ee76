package policyfiles

import (
	"errors"
	"slices"
)

// mistake is a part of the policy that cannot be used.
type mistake struct {
	// file is the path in the tree of the file with the mistake. It is empty if the mistake is in the user's own file.
	file string
	// name is set for a checker or a rule that does not exist.
	name  string
	stops reach
	err   error
}

// reach says which kinds of review a mistake prevents.
type reach int

const (
	anyReview reach = iota
	// checkers means every review except a person's.
	checkers
	repairPass
)

type mistakes []mistake

// stopping joins the errors of the mistakes that have the given reach. It returns nil if there are none.
func (all mistakes) stopping(what reach) error {
	var errs []error
	for _, each := range all {
		if each.stops == what {
			errs = append(errs, each.err)
		}
	}
	return errors.Join(errs...)
}

// has reports whether the list contains a mistake with the same file and name.
// Messages are not compared, since they name the tree in which the mistake was found.
func (all mistakes) has(wanted mistake) bool {
	return slices.ContainsFunc(all, func(each mistake) bool { return each.file == wanted.file && each.name == wanted.name })
}
