package duplicates

import (
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/testpath"
)

// Branch is what a branch changes.
type Branch struct {
	// Base names the revision that the branch is compared with.
	Base string
	// Touched holds, by path, the sorted lines that were added or that follow a removal.
	Touched map[string][]int
	// Before holds the former versions of the changed and removed files, each under its present path if it has one.
	Before []*graph.File
}

// functions lists the index's functions. On a branch, it also marks the changed ones and finds their former versions.
func (s Search) functions() []*function {
	functions := s.functionsOf(s.Index.Files)
	if s.Branch == nil {
		return functions
	}
	var unplaced []*function
	for _, f := range functions {
		lines, inChangedFile := s.Branch.Touched[f.file.Path]
		f.former = f
		if inChangedFile {
			f.changed, f.former = anyWithin(lines, f.symbol.Line, f.symbol.EndLine), nil
			unplaced = append(unplaced, f)
		}
	}
	// Each former function is matched at most once. So if a function is both moved and copied, one of the two is new.
	former := s.functionsOf(s.Branch.Before)
	sameName := func(a, b *function) bool { return a.symbol.FullName() == b.symbol.FullName() }
	for _, same := range []func(now, was *function) bool{
		func(now, was *function) bool {
			return now.file.Path == was.file.Path && sameName(now, was) && slices.Equal(now.Pairs, was.Pairs)
		},
		func(now, was *function) bool { return now.file.Path == was.file.Path && sameName(now, was) },
		func(now, was *function) bool {
			return slices.Equal(now.Pairs, was.Pairs) && slices.Equal(now.Words, was.Words)
		},
		sameName,
		func(now, was *function) bool { _, alike := copies(now, was, s.Threshold); return alike },
	} {
		for _, f := range unplaced {
			if f.former != nil {
				continue
			}
			if at := slices.IndexFunc(former, func(was *function) bool { return was.language == f.language && same(f, was) }); at >= 0 {
				f.former = former[at]
				former = slices.Delete(former, at, at+1)
			}
		}
	}
	return functions
}

// anyWithin reports whether one of the sorted lines lies from first to last.
func anyWithin(lines []int, first, last int) bool {
	next, _ := slices.BinarySearch(lines, first)
	return next < len(lines) && lines[next] <= last
}

// isNew reports whether the branch turned a and b into copies of each other.
func (s Search) isNew(a, b *function) bool {
	// The callbacks of tests are mostly alike on purpose.
	isTestCase := func(f *function) bool { return f.index == unnamed && testpath.IsTest(f.file.Path) }
	if s.Branch == nil || isTestCase(a) || isTestCase(b) {
		return false
	}
	if a.former == nil || b.former == nil {
		return true
	}
	// Compare only the former shapes, so that a small edit to an old near-copy does not count as a new copy.
	return dice(a.former.Pairs, b.former.Pairs) < s.Threshold-slack
}
