package graph

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/safe"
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
		named := strings.Join(paths[reason][:min(len(paths[reason]), mostNamed)], ", ")
		if len(paths[reason]) > mostNamed {
			named = "such as " + named
		}
		parts = append(parts, fmt.Sprintf("%d %s (%s)", len(paths[reason]), inWords(reason), named))
	}
	return "Files left out: " + strings.Join(parts, ", ")
}

// WriteOmitted lists each file that was left out, with its reason.
func WriteOmitted(w io.Writer, omitted []Omitted) error {
	out := bufio.NewWriter(w)
	for _, file := range omitted {
		fmt.Fprintf(out, "%s: %s\n", safe.Line(file.Path), inWords(file.Reason))
	}
	return out.Flush()
}

func inWords(reason parse.Omission) string { return strings.ReplaceAll(string(reason), "_", " ") }

// WriteText lists each symbol with its callers or its callees, and then the possible ones.
func (n *Neighbours) WriteText(w io.Writer, colour tty.Colour) error {
	arrow := "←"
	if n.Relation == Callee {
		arrow = "→"
	}
	describe := func(name string, style tty.Style, path string, line int) string {
		return colour.Line(style, name) + "  " + colour.Line(tty.Cyan, fmt.Sprintf("%s:%d", path, line))
	}
	out := bufio.NewWriter(w)
	for _, match := range n.Matches {
		fmt.Fprintln(out, describe(match.Symbol.FullName(), tty.Bold, match.Symbol.Path, match.Symbol.Line))
		for _, other := range match.Neighbours {
			fmt.Fprintln(out, " ", arrow, describe(other.FullName(), tty.Normal, other.Path, other.Line)+colour.Paint(tty.Dim, other.callSites()))
		}
		if len(match.Neighbours) == 0 {
			fmt.Fprintf(out, "  no %s that can be resolved\n", n.Relation)
		}
	}
	if len(n.Possible) > 0 {
		fmt.Fprintf(out, "\nPossible %ss, matched by name only:\n", n.Relation)
	}
	for _, use := range n.Possible {
		name := use.In
		if n.Relation == Callee {
			name = use.Name
		}
		fmt.Fprintln(out, "  ?", describe(name, tty.Normal, use.Path, use.Line)+"  "+colour.Paint(tty.Dim, string(use.Kind)))
	}
	return out.Flush()
}

// callSites says on which lines a caller makes its calls, or is "".
func (n Neighbour) callSites() string {
	if len(n.CallLines) == 0 {
		return ""
	}
	lines := make([]string, len(n.CallLines))
	for i, line := range n.CallLines {
		lines[i] = strconv.Itoa(line)
	}
	return "  on " + english.PluralWord(len(lines), "line", "") + " " + strings.Join(lines, ", ")
}
