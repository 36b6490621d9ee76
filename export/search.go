package export

import (
	"bufio"
	"fmt"
	"io"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/safe"
)

// SearchResults lists results with the matching words picked out.
func SearchResults(w io.Writer, results []search.Result, colour Colour) error {
	out := bufio.NewWriter(w)
	for _, result := range results {
		via := ""
		if result.Via != "" {
			via = colour.Paint(Dim, safe.Line("  (via "+result.Via+")"))
		}
		name := parse.Symbol{Name: result.Name, Owner: result.Owner}.FullName()
		fmt.Fprintf(out, "%s  %s%s\n", colour.Paint(Cyan, safe.Line(fmt.Sprint(result.Path, ":", result.Line))), colour.Paint(Bold, safe.Line(name)), via)
		for _, line := range result.Excerpt {
			fmt.Fprint(out, colour.Paint(Dim, fmt.Sprintf("%7d │ ", line.Number)))
			shown := 0
			for _, match := range line.Matches {
				if colour {
					fmt.Fprint(out, codeLine(line.Text[shown:match[0]]), colour.Paint(Yellow, safe.Line(line.Text[match[0]:match[1]])))
					shown = match[1]
				}
			}
			fmt.Fprintln(out, codeLine(line.Text[shown:]))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
