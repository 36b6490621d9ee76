package export

import (
	"bufio"
	"fmt"
	"io"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

// ByCategory paints the report's outline as text. A screen leaves this behind when it closes.
func ByCategory(w io.Writer, report *review.Report, colour tty.Colour) error {
	outline := NewOutline(report)
	out := bufio.NewWriter(w)
	for _, section := range outline.Sections {
		fmt.Fprintln(out, colour.Paint(tty.Bold, section.Category.Title()))
		for _, point := range section.Points {
			fmt.Fprintln(out, "  •", safe.Flat(point))
		}
		for _, finding := range section.Findings {
			details := colour.Paint(tty.Dim, safe.Flat("("+finding.Details()+")"))
			place := colour.Line(tty.Cyan, finding.Location())
			fmt.Fprintf(out, "  • %s: %s %s\n", place, safe.Flat(finding.Message), details)
		}
		if section.Remark != "" {
			fmt.Fprintln(out, " ", colour.Paint(tty.Dim, section.Remark))
		}
	}
	fmt.Fprintln(out, colour.Paint(tty.Bold, "Conclusion"))
	fmt.Fprintln(out, " ", colour.Paint(tty.Bold.With(stateStyles[outline.State]), outline.Verdict))
	for _, outcome := range outline.Outcomes {
		fmt.Fprintln(out, "  •", safe.Line(outcome.String()))
	}
	return out.Flush()
}
