package duplicates

import (
	"cmp"
	"context"
	"slices"

	"github.com/orangu/orangu/graph"
)

// Report is the JSON form of schemas/duplicates.schema.json.
type Report struct {
	SchemaVersion int     `json:"schema_version"`
	Threshold     float64 `json:"threshold"`
	// Base is set if only a branch's changes were compared, and Changed counts those functions.
	Base      string `json:"base,omitempty"`
	Changed   int    `json:"changed_functions,omitempty"`
	Files     int    `json:"files"`
	Functions int    `json:"functions"`
	// Generated and Tiny count the functions that no group may hold.
	Generated int `json:"generated_functions"`
	Tiny      int `json:"tiny_functions"`
	// GeneratedFiles counts the generated or vendored files, of which no group holds a function or a block.
	GeneratedFiles int             `json:"generated_files"`
	Omitted        []graph.Omitted `json:"omitted"`
	Groups         []Group         `json:"groups"`
}

// Kind is what the members of a group are.
type Kind string

// Blocks are runs of equal lines, which may lie within functions or across them.
const (
	Functions Kind = "function"
	Blocks    Kind = "block"
)

// Group is a function or a block, and its copies, each of which is like it.
type Group struct {
	Kind           Kind     `json:"kind"`
	Representative Function `json:"representative"`
	Copies         []Copy   `json:"copies"`
	// LinesSaved estimates what unifying them would save.
	LinesSaved int `json:"lines_saved"`
}

// Copy is a function that is like its group's representative.
type Copy struct {
	Function
	Likeness
	// New is set if the branch made two functions alike. It is never set for a block.
	New bool `json:"new,omitempty"`

	saves float64
	// standsAlone keeps it listed even within a larger copy.
	standsAlone bool
}

// HasNew reports whether the branch adds a copy.
func (r *Report) HasNew() bool {
	return slices.ContainsFunc(r.Groups, func(g Group) bool { return slices.ContainsFunc(g.Copies, func(c Copy) bool { return c.New }) })
}

// Report finds the groups, those that would save most first.
func (s Search) Report(ctx context.Context) (*Report, error) {
	functions := s.functions()
	report := &Report{SchemaVersion: 1, Threshold: s.Threshold, Functions: len(functions)}
	report.Files, report.Omitted = s.Index.Coverage()
	for _, file := range s.Index.Files {
		if file.Omitted == "" && file.Language() != nil && s.isGenerated(file) {
			report.GeneratedFiles++
		}
	}
	var listed []*function
	for _, f := range functions {
		if f.changed {
			report.Changed++
		}
		switch {
		case f.tiny():
			report.Tiny++
		case s.isGenerated(f.file):
			report.Generated++
		default:
			listed = append(listed, f)
		}
	}
	blocks := make(chan []Group, 1)
	go func() { blocks <- s.blocks(ctx) }()
	var groups []Group
	if s.Branch != nil {
		report.Base, groups = s.Branch.Base, s.aroundChanged(ctx, listed)
	} else {
		groups = s.aroundBest(ctx, listed)
	}
	report.Groups = withoutNested(groups, <-blocks)
	slices.SortStableFunc(report.Groups, func(a, b Group) int { return cmp.Compare(b.LinesSaved, a.LinesSaved) })
	return report, ctx.Err()
}

// saving is the part of the shorter function that the two have in common.
func saving(a, b *function, like Likeness) float64 {
	return float64(min(a.lines(), b.lines())) * like.Similarity * like.Overlap
}

// group takes the candidates that are copies of the representative.
func (s Search) group(representative *function, candidates []*function, taken map[*function]bool) (Group, bool) {
	group := Group{Kind: Functions, Representative: representative.public()}
	for _, f := range candidates {
		if like, ok := copies(representative, f, s.Threshold); ok && !taken[f] {
			other := Copy{Function: f.public(), Likeness: like, New: s.isNew(representative, f)}
			other.saves = saving(representative, f, like)
			other.standsAlone = other.New || representative.index != unnamed && f.index != unnamed
			group.Copies = append(group.Copies, other)
			// On a branch, an old function may be what several new ones copy.
			taken[representative], taken[f] = true, s.Branch == nil || f.changed && f.former == nil
		}
	}
	slices.SortStableFunc(group.Copies, func(a, b Copy) int { return cmp.Compare(b.Similarity+b.Overlap, a.Similarity+a.Overlap) })
	return group, len(group.Copies) > 0
}

// aroundChanged gives each changed function its copies, the wholly new functions first.
func (s Search) aroundChanged(ctx context.Context, listed []*function) (groups []Group) {
	taken := map[*function]bool{}
	for _, isNew := range []bool{true, false} {
		for _, f := range listed {
			if f.changed && (f.former == nil) == isNew && !taken[f] && ctx.Err() == nil {
				if group, ok := s.group(f, listed, taken); ok {
					groups = append(groups, group)
				}
			}
		}
	}
	return groups
}

// crowd is how many neighbours of one function are looked for. Among hundreds of
// near-copies each is like all the others, and to list those pairs takes quadratic time.
const crowd = 24

// aroundBest makes representatives of the functions that would save most. Each
// copy is like its representative, so no chain joins unlike functions.
func (s Search) aroundBest(ctx context.Context, listed []*function) (groups []Group) {
	classes := collapse(listed, func(f *function) []uint32 { return slices.Concat(f.Pairs, f.Words) })
	neighbours := s.neighbours(ctx, classes)
	worth, order := make([]float64, len(classes)), make([]int, len(classes))
	for i, class := range classes {
		order[i] = i
		worth[i] = float64((len(class) - 1) * class[0].lines())
		for _, other := range neighbours[i] {
			like, _ := copies(class[0], classes[other][0], s.Threshold)
			worth[i] += float64(len(classes[other])) * saving(class[0], classes[other][0], like)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(worth[b], worth[a]) })
	taken := map[*function]bool{}
	for _, i := range order {
		if taken[classes[i][0]] {
			continue
		}
		candidates := slices.Clone(classes[i][1:])
		for _, other := range s.within(int32(i), classes, neighbours) {
			candidates = append(candidates, classes[other]...)
		}
		if group, ok := s.group(classes[i][0], candidates, taken); ok {
			groups = append(groups, group)
		}
	}
	return groups
}

// neighbours gives, for each class, those that are like it. In a crowd it gives only some.
func (s Search) neighbours(ctx context.Context, classes [][]*function) [][]int32 {
	wordsOf := func(f *function) multiset { return setOf(f.Words) }
	// Each of the two ways of being a copy has a filter far sharper than the plain threshold.
	matches := slices.Concat(
		joinClasses(ctx, classes, wordsOf, sharedWords, crowd, s.alike),
		joinClasses(ctx, classes, shapeOf, max(renamedSimilarity, s.Threshold), crowd, s.alike))
	neighbours := make([][]int32, len(classes))
	for _, m := range matches {
		neighbours[m.a] = append(neighbours[m.a], m.b)
		neighbours[m.b] = append(neighbours[m.b], m.a)
	}
	for i := range neighbours {
		slices.Sort(neighbours[i])
		neighbours[i] = slices.Compact(neighbours[i])
	}
	return neighbours
}

func (s Search) alike(a, b *function) bool {
	_, ok := copies(a, b, s.Threshold)
	return ok
}

// within gives the classes that are like one, in order. It finds those that a crowd hid through the ones that it did not.
func (s Search) within(class int32, classes [][]*function, neighbours [][]int32) []int32 {
	found := slices.Clone(neighbours[class])
	tried := map[int32]bool{class: true}
	for _, other := range found {
		tried[other] = true
	}
	for i := 0; i < len(found); i++ {
		if len(neighbours[found[i]]) < crowd {
			continue
		}
		for _, next := range neighbours[found[i]] {
			if !tried[next] && s.alike(classes[class][0], classes[next][0]) {
				found = append(found, next)
			}
			tried[next] = true
		}
	}
	slices.Sort(found)
	return found
}
