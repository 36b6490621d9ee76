package search

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/graph/parse"
)

// WriteText lists results, each with its excerpt. With colour, the matching words are picked out.
func WriteText(w io.Writer, results []Result, colour tty.Colour) error {
	out := bufio.NewWriter(w)
	for _, result := range results {
		place := fmt.Sprintf("%s:%d", result.Path, result.Line)
		name := parse.Symbol{Name: result.Name, Owner: result.Owner}.FullName()
		fmt.Fprint(out, colour.Line(tty.Cyan, place), "  ", colour.Line(tty.Bold, name))
		if result.Via != "" {
			fmt.Fprint(out, colour.Line(tty.Dim, "  (via "+result.Via+")"))
		}
		fmt.Fprintln(out)
		for _, line := range result.Excerpt {
			number := colour.Paint(tty.Dim, fmt.Sprintf("%7d │ ", line.Number))
			fmt.Fprintln(out, number+line.painted(colour))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

func (l Line) painted(colour tty.Colour) string {
	// Without colour, escape the line in one piece. Separately escaped pieces could join into a CI runner's command.
	if !colour {
		return tty.Code(l.Text)
	}
	var text strings.Builder
	shown := 0
	for _, match := range l.Matches {
		start, end := match[0], match[1]
		text.WriteString(tty.Code(l.Text[shown:start]))
		text.WriteString(colour.Line(tty.Yellow, l.Text[start:end]))
		shown = end
	}
	return text.String() + tty.Code(l.Text[shown:])
}
