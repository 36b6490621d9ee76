package document

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
)

// WriteText paints blocks for a terminal or a log, without styles. Headings and paragraphs start at the
// margin, and everything else is indented.
func WriteText(w io.Writer, blocks []Block) error {
	// A tab ends a table's cell here, so no text may bring one of its own.
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, line := range textLines(blocks) {
		fmt.Fprintln(out, line)
	}
	return out.Flush()
}

func textLines(blocks []Block) []string {
	var lines []string
	for i, block := range blocks {
		if _, isHeading := block.(Heading); isHeading && i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, blockLines(block)...)
	}
	return lines
}

func blockLines(block Block) []string {
	var lines []string
	switch block := block.(type) {
	case Paragraph:
		return []string{block.Text.flat()}
	case Heading:
		return []string{block.Text.flat()}
	case Banner:
		return []string{safe.Flat(block.Text)}
	case Quote:
		return prefixed("  > ", "  > ", textLines(block.Blocks))
	case Heatmap:
		return prefixed("  ", "  ", block.rows())
	case List:
		for i, item := range block.Items {
			mark := "  " + block.mark(i)
			lines = append(lines, prefixed(mark, strings.Repeat(" ", len(mark)), textLines(item))...)
		}
	case Code:
		for _, line := range block.Lines {
			lines = append(lines, "  "+tty.Code(line.String()))
		}
	case Bars:
		for i, label := range block.Labels {
			lines = append(lines, rowLine(Row(label, fmt.Sprint(block.Values[i]))))
		}
	case Table:
		if block.HasTitles() {
			lines = append(lines, rowLine(Row(block.titles()...)))
		}
		for _, row := range block.Rows {
			lines = append(lines, rowLine(row))
		}
	}
	return lines
}

// prefixed puts first before the first line, and rest before each of the others.
func prefixed(first, rest string, lines []string) []string {
	lines = slices.Clone(lines)
	prefix := first
	for i := range lines {
		lines[i] = prefix + lines[i]
		prefix = rest
	}
	return lines
}

// rowLine begins with an empty cell, which indents the row.
func rowLine(row []Text) string {
	var line strings.Builder
	for _, cell := range row {
		line.WriteString("\t" + cell.flat())
	}
	return line.String()
}

func (t Text) flat() string {
	var all strings.Builder
	for _, span := range t {
		all.WriteString(span.Text + iconMarks[span.Icon])
	}
	return safe.Flat(all.String())
}
