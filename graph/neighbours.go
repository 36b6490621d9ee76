package graph

// This file answers which functions call a symbol, and which it calls.

import (
	"fmt"
	"slices"
)

// Neighbours is the JSON form of schemas/callers.schema.json.
type Neighbours struct {
	SchemaVersion int             `json:"schema_version"`
	Relation      Relation        `json:"relation"`
	Matches       []Neighbourhood `json:"matches"`
	// Possible lists the unresolved uses for all matches together, since it is unknown which match a use refers to.
	Possible []Use     `json:"possible"`
	Omitted  []Omitted `json:"omitted"`
}

// Neighbourhood is a symbol with its resolved callers or callees.
type Neighbourhood struct {
	Symbol     Node        `json:"symbol"`
	Neighbours []Neighbour `json:"neighbours"`
}

// Neighbour is a resolved caller or callee.
type Neighbour struct {
	Node
	// CallLines are the lines on which a caller makes its calls. A callee has none.
	CallLines []int `json:"call_lines,omitempty"`
}

// Around returns each symbol of this name with its callers or its callees, from an index that holds its Links and
// Mentions. It is an error if no symbol has the name, since an empty list would read as "nothing calls it".
func Around(index *Index, name string, relation Relation) (*Neighbours, error) {
	r := newResolver(index)
	g := build(index, r)
	found := g.Find(name)
	if len(found) == 0 {
		return nil, fmt.Errorf("no function or type is named %q; `orangu search` finds one by its meaning", name)
	}
	answer := &Neighbours{SchemaVersion: 1, Relation: relation}
	_, answer.Omitted = index.Coverage()
	uses := useFinder{index: index, graph: g, resolver: r}
	neighbours, callees := g.Neighbours()
	var callLines map[Edge][]int
	if relation == Callee {
		neighbours = callees
		answer.Possible = uses.possibleCallees(found)
	} else {
		callLines = uses.callLines(found, neighbours)
		var unread []Omitted
		answer.Possible, unread = uses.possibleCallers(found)
		// A Vue or Svelte component is also a source file, so the index may have listed it already.
		unread = slices.DeleteFunc(unread, func(template Omitted) bool { return slices.Contains(answer.Omitted, template) })
		answer.Omitted = append(answer.Omitted, unread...)
	}
	for _, at := range found {
		match := Neighbourhood{Symbol: g.Nodes[at], Neighbours: []Neighbour{}}
		for _, other := range neighbours[at] {
			match.Neighbours = append(match.Neighbours, Neighbour{g.Nodes[other], callLines[Edge{other, at, Calls}]})
		}
		answer.Matches = append(answer.Matches, match)
	}
	return answer, nil
}

// callLines returns the lines of the resolved calls in each file that calls one of the targets.
func (f useFinder) callLines(targets []int, callers [][]int) map[Edge][]int {
	files := map[*File]bool{}
	for _, target := range targets {
		for _, caller := range callers[target] {
			files[f.index.File(f.graph.Nodes[caller].Path)] = true
		}
	}
	lines := map[Edge][]int{}
	for file := range files {
		for mention := range file.Mentions.All() {
			callee, isResolved := f.resolve(file, mention)
			if !isResolved {
				continue
			}
			edge := Edge{f.graph.NodeOf(file.Path, file.Calls[mention.Call].From), f.graph.NodeOf(callee.file.Path, callee.index), Calls}
			if slices.Contains(targets, edge.To) && !slices.Contains(lines[edge], mention.Line) {
				lines[edge] = append(lines[edge], mention.Line)
			}
		}
	}
	return lines
}
