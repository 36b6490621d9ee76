package duplicates

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
)

// Search is one look for duplicates.
type Search struct {
	Index     *graph.Index
	Threshold float64
	// Branch, when set, narrows the search to what it changes.
	Branch *Branch
	// WithoutTests leaves out tests and their fixtures.
	WithoutTests bool
	// MarkedGenerated holds the paths that .gitattributes marks as generated.
	MarkedGenerated map[string]bool
}

// Pair is two similar functions. On a branch, A is a changed one.
type Pair struct {
	Similarity float64  `json:"similarity"`
	A          Function `json:"a"`
	B          Function `json:"b"`
}

// collapse groups the functions of each language by a key, in order of first appearance.
func collapse(functions []*function, key func(*function) []uint32) (classes [][]*function) {
	type identity struct {
		language *parse.Language
		key      string
	}
	position := map[identity]int{}
	for _, f := range functions {
		encoded, _ := binary.Append(nil, binary.LittleEndian, key(f)) // numbers always encode
		id := identity{f.language, string(encoded)}
		if _, ok := position[id]; !ok {
			position[id], classes = len(classes), append(classes, nil)
		}
		classes[position[id]] = append(classes[position[id]], f)
	}
	return classes
}

// joinClasses joins within each language, by what set gives of a class's first function.
func joinClasses(
	ctx context.Context, classes [][]*function, set func(*function) multiset,
	threshold float64, most int, keep func(a, b *function) bool,
) (matches []match) {
	for _, language := range parse.Languages() {
		var (
			sets    []multiset
			members []int32
		)
		for i, class := range classes {
			if class[0].language == language {
				sets, members = append(sets, set(class[0])), append(members, int32(i))
			}
		}
		keepFirst := func(m match) bool { return keep(classes[members[m.a]][0], classes[members[m.b]][0]) }
		found := join(ctx, sets, threshold, most, keepFirst)
		for i, m := range found {
			found[i].a, found[i].b = min(members[m.a], members[m.b]), max(members[m.a], members[m.b])
		}
		if matches == nil {
			matches = found
		} else {
			matches = append(matches, found...)
		}
	}
	return matches
}

func shapeOf(f *function) multiset { return f.Pairs }

// Pairs yields every pair that reaches the threshold, most similar first.
// Only the pairs of distinct shapes are held in memory.
func (s Search) Pairs(ctx context.Context) (iter.Seq[Pair], error) {
	named := slices.DeleteFunc(s.functions(), func(f *function) bool { return f.index == unnamed })
	classes := collapse(named, func(f *function) []uint32 { return f.Pairs })
	var matches []match
	if s.Branch == nil {
		matches = joinClasses(ctx, classes, shapeOf, s.Threshold, math.MaxInt, func(_, _ *function) bool { return true })
	} else {
		matches = s.scanChanged(ctx, classes)
	}
	for i, class := range classes {
		if len(class) > 1 {
			matches = append(matches, match{int32(i), int32(i), 1})
		}
	}
	slices.SortFunc(matches, func(x, y match) int {
		return cmp.Or(cmp.Compare(y.similarity, x.similarity), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
	})
	return func(yield func(Pair) bool) {
		for _, m := range matches {
			for i, a := range classes[m.a] {
				others := classes[m.b]
				if m.a == m.b {
					others = others[i+1:]
				}
				for _, b := range others {
					if pair, ok := s.pair(a, b, m.similarity); ok && !yield(pair) {
						return
					}
				}
			}
		}
	}, ctx.Err()
}

func (s Search) pair(a, b *function, similarity float64) (Pair, bool) {
	if b.changed && !a.changed {
		a, b = b, a
	}
	if s.Branch != nil && !a.changed || !pairable(a, b) {
		return Pair{}, false
	}
	return Pair{similarity, a.public(), b.public()}, true
}

// scanChanged compares the few changed shapes with all, which is quicker than to index all.
func (s Search) scanChanged(ctx context.Context, classes [][]*function) []match {
	changed := make([]bool, len(classes))
	for i, class := range classes {
		changed[i] = slices.ContainsFunc(class, func(f *function) bool { return f.changed })
	}
	return inParallel(ctx, len(classes), func() func(int, []match) []match {
		return func(i int, found []match) []match {
			for j := 0; changed[i] && j < len(classes); j++ {
				a, b := classes[i][0], classes[j][0]
				if changed[j] && j <= i || a.language != b.language || !sizesAllow(a.Nodes-1, b.Nodes-1, s.Threshold) {
					continue
				}
				if similarity := dice(a.Pairs, b.Pairs); similarity >= s.Threshold-slack {
					found = append(found, match{int32(i), int32(j), similarity})
				}
			}
			return found
		}
	})
}
