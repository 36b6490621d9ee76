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
	const mostNamed = 3
	paths := map[parse.Omission][]string{}
	for _, file := range omitted {
		paths[file.Reason] = append(paths[file.Reason], file.Path)
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(paths)) {
		words := strings.ReplaceAll(string(reason), "_", " ")
		named := strings.Join(paths[reason][:min(len(paths[reason]), mostNamed)], ", ")
		if len(paths[reason]) > mostNamed {
			named = "such as " + named
		}
		parts = append(parts, fmt.Sprintf("%d %s (%s)", len(paths[reason]), words, named))
	}
	return "Files left out: " + strings.Join(parts, ", ")
}

// WriteNeighbours lists each symbol of this name with its callers or its callees.
func (g *Graph) WriteNeighbours(w io.Writer, name string, relation Relation, colour tty.Colour) error {
	found, err := g.Around(name, relation)
	if err != nil {
		return err
	}
	arrow := "←"
	if relation == Callee {
		arrow = "→"
	}
	describe := func(node Node, style tty.Style) string {
		place := fmt.Sprintf("%s:%d", node.Path, node.Line)
		return colour.Line(style, node.FullName()) + "  " + colour.Line(tty.Cyan, place)
	}
	out := bufio.NewWriter(w)
	for _, symbol := range found {
		fmt.Fprintln(out, describe(symbol.Symbol, tty.Bold))
		for _, other := range symbol.Neighbours {
			fmt.Fprintln(out, " ", arrow, describe(other, tty.Normal))
		}
		if len(symbol.Neighbours) == 0 {
			fmt.Fprintf(out, "  no %s that can be resolved\n", relation)
		}
	}
	return out.Flush()
}
