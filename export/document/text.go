package document

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
)

// WriteText renders blocks for a terminal or a log, without styles. Headings and paragraphs start at the
// margin, and everything else is indented.
func WriteText(w io.Writer, blocks []Block) error {
	out := bufio.NewWriter(w)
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
	case Group:
		return textLines(block.Blocks)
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
		table := Table{Columns: []Column{{}, {Align: Right}}}
		for i, label := range block.Labels {
			table.Rows = append(table.Rows, Row(label, fmt.Sprint(block.Values[i])))
		}
		return table.lines()
	case Table:
		return block.lines()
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

// lines renders the table, padding each cell to its column's width in terminal cells.
func (t Table) lines() []string {
	rows := t.Rows
	if t.HasTitles() {
		rows = append([][]Text{Row(t.titles()...)}, rows...)
	}
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell.flat()))
		}
	}
	lines := make([]string, len(rows))
	for number, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			text := cell.flat()
			padding := strings.Repeat(" ", widths[i]-ansi.StringWidth(text))
			if i < len(t.Columns) && t.Columns[i].Align == Right {
				line.WriteString("  " + padding + text)
			} else {
				line.WriteString("  " + text + padding)
			}
		}
		lines[number] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func (t Text) flat() string {
	var all strings.Builder
	for _, span := range t {
		all.WriteString(span.Text + iconMarks[span.Icon])
	}
	return safe.Flat(all.String())
}
