package duplicates

import (
	"slices"

	"github.com/orangu/orangu/graph"
)

// Branch is what a branch changes.
type Branch struct {
	// Base names what it is compared with.
	Base string
	// Touched holds, by path, the sorted lines that were added or that follow a removal.
	Touched map[string][]int
	// Before holds the former versions of the changed and removed files, each under its present path if it has one.
	Before []*graph.File
}

// functions lists those of the index, and on a branch says what became of each.
func (s Search) functions() []*function {
	functions := functionsOf(s.Index.Files...)
	if s.Branch == nil {
		return functions
	}
	var unplaced []*function
	for _, f := range functions {
		lines, inChangedFile := s.Branch.Touched[f.file.Path]
		if f.former = f; inChangedFile {
			next, _ := slices.BinarySearch(lines, f.symbol().Line)
			f.changed, f.former, unplaced = next < len(lines) && lines[next] <= f.symbol().EndLine, nil, append(unplaced, f)
		}
	}
	// Each former function is claimed once, so that of a moved one and a copy of it, one is new.
	former := functionsOf(s.Branch.Before...)
	sameName := func(a, b *function) bool { return a.symbol().FullName() == b.symbol().FullName() }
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

// isNew reports whether two functions that are copies were not so before the branch.
func (s Search) isNew(a, b *function) bool {
	if s.Branch == nil {
		return false
	}
	if a.former == nil || b.former == nil {
		return true
	}
	// Judged by shape alone, so that a small edit to an old near-copy is not blamed for it.
	return dice(a.former.Pairs, b.former.Pairs) < s.Threshold-slack
}
