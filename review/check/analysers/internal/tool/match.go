package tool

import (
	"path"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Match picks files by their path and kind. A nil Match picks none.
type Match func(file change.Side) bool

// Has reports whether the file exists and is picked.
func (m Match) Has(file change.Side) bool { return m != nil && file.Exists() && m(file) }

// Named matches the files whose own name fits one of the patterns, such as "*.py", in whatever folder.
func Named(patterns ...string) Match {
	return func(file change.Side) bool {
		name := path.Base(file.Path)
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			fits, _ := path.Match(pattern, name) // a malformed pattern fits nothing, which the row's tests show
			return fits
		})
	}
}

// Any matches the files that one of these does.
func Any(matches ...Match) Match {
	return func(file change.Side) bool {
		return slices.ContainsFunc(matches, func(match Match) bool { return match.Has(file) })
	}
}

// NothingElse is the Reads of a tool that looks across the files that it serves, and needs no others.
func NothingElse(change.Side) bool { return false }
