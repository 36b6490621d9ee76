package graph

import (
	"cmp"
	"maps"
	"slices"
)

// Relation is why a piece of code bears on a change.
type Relation string

// The relations.
const (
	Caller  Relation = "caller"
	Callee  Relation = "callee"
	Coupled Relation = "coupled"
)

const coupledFiles = 3

// Relative is a node in another file that bears on a change.
type Relative struct {
	Node
	Relation Relation
}

// Relatives finds the code in other files that is related to a file's changes. It is safe for concurrent use.
type Relatives struct {
	graph            *Graph
	callers, callees [][]int
}

// Relatives prepares the graph for such questions.
func (g *Graph) Relatives() *Relatives {
	callers, callees := g.Neighbours()
	return &Relatives{g, callers, callees}
}

// Of returns the callees and callers, alternately, of the symbols that contain any of the sorted lines. They are
// followed by the files that share the most calls with the file.
func (r *Relatives) Of(path string, lines []int) (relatives []Relative) {
	first, ok := r.graph.fileNode[path]
	nodes, shared, seen := r.graph.Nodes, map[string]int{}, map[int]bool{}
	var byRelation [2][]Relative
	for at := first; ok && at < len(nodes) && nodes[at].Path == path; at++ {
		next, _ := slices.BinarySearch(lines, nodes[at].Line)
		changed := next < len(lines) && lines[next] <= nodes[at].EndLine
		for side, others := range [2][]int{r.callees[at], r.callers[at]} {
			for _, other := range others {
				if nodes[other].Path == path {
					continue
				}
				shared[nodes[other].Path]++
				if changed && !seen[other] && nodes[other].Kind != FileKind {
					seen[other], byRelation[side] = true, append(byRelation[side], Relative{nodes[other], [2]Relation{Callee, Caller}[side]})
				}
			}
		}
	}
	for i := range max(len(byRelation[0]), len(byRelation[1])) {
		for _, list := range byRelation {
			relatives = append(relatives, list[min(i, len(list)):min(i+1, len(list))]...)
		}
	}
	coupled := slices.SortedFunc(maps.Keys(shared), func(a, b string) int { return cmp.Or(shared[b]-shared[a], cmp.Compare(a, b)) })
	for _, file := range coupled[:min(len(coupled), coupledFiles)] {
		relatives = append(relatives, Relative{nodes[r.graph.fileNode[file]], Coupled})
	}
	return relatives
}
