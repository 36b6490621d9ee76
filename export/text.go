package export

import (
	"bufio"
	"fmt"
	"io"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/review"
)

// ByCategory renders the report's outline as text, omitting empty categories. The review screen prints this when it closes.
func ByCategory(w io.Writer, report *review.Report, options Options) error {
	outline, t := NewOutline(report), terminal{bufio.NewWriter(w), options}
	for _, section := range outline.Sections {
		if section.isEmpty() {
			continue
		}
		fmt.Fprintln(t, t.Colour.Paint(tty.Bold, section.Category.Title()))
		for _, point := range section.Points {
			t.prose("  • ", "", point)
		}
		for _, finding := range section.Findings {
			t.prose("  • ", "", fmt.Sprintf("%s: %s (%s)", finding.Location(), finding.Message, finding.DetailsWithID()))
			t.attachments(finding.Finding)
		}
		if section.Unfinished > 0 && section.Remark != "" {
			t.prose("  ", tty.Dim, section.Remark)
		}
	}
	fmt.Fprintln(t, t.Colour.Paint(tty.Bold, "Conclusion"))
	t.prose("  ", tty.Bold.With(stateStyles[outline.State]), outline.Verdict)
	if outline.Coverage != "" {
		t.prose("  ", "", outline.Coverage)
	}
	for _, outcome := range outline.Outcomes {
		t.prose("  • ", "", outcome.String())
	}
	return t.Flush()
}
