package graph

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/graph/parse"
)

// Omissions counts the files that were left out by reason, or is "". It holds untrusted names.
func Omissions(omitted []Omitted) string {
	if len(omitted) == 0 {
		return ""
	}
	paths := map[parse.Omission][]string{}
	for _, file := range omitted {
		paths[file.Reason] = append(paths[file.Reason], file.Path)
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(paths)) {
		words := strings.ReplaceAll(string(reason), "_", " ")
		parts = append(parts, fmt.Sprintf("%d %s (such as %s)", len(paths[reason]), words, paths[reason][0]))
	}
	return "Files left out: " + strings.Join(parts, ", ")
}

// WriteNeighbours lists each symbol of this name with its callers or its callees. It is an error if no
// symbol has the name, since an empty list would read as "nothing calls it".
func (g *Graph) WriteNeighbours(w io.Writer, name string, relation Relation, colour tty.Colour) error {
	found := g.Find(name)
	if len(found) == 0 {
		return fmt.Errorf("no function or type is named %q; `orangu search` finds one by its meaning", name)
	}
	callers, callees := g.Neighbours()
	neighbours, arrow := callers, "←"
	if relation == Callee {
		neighbours, arrow = callees, "→"
	}
	describe := func(node Node, style tty.Style) string {
		place := fmt.Sprintf("%s:%d", node.Path, node.Line)
		return colour.Line(style, node.FullName()) + "  " + colour.Line(tty.Cyan, place)
	}
	out := bufio.NewWriter(w)
	for _, at := range found {
		fmt.Fprintln(out, describe(g.Nodes[at], tty.Bold))
		for _, other := range neighbours[at] {
			fmt.Fprintln(out, " ", arrow, describe(g.Nodes[other], tty.Normal))
		}
		if len(neighbours[at]) == 0 {
			fmt.Fprintf(out, "  no %s that can be resolved\n", relation)
		}
	}
	return out.Flush()
}
