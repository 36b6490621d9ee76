package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/export/document"
)

// markdown draws a model's words. Links and HTML in them stay text.
func (t *Theme) markdown(source string, width int) []string {
	return t.blocks(document.Prose(source), width, true)
}

func (t *Theme) blocks(blocks []document.Block, width int, spaced bool) (lines []string) {
	for i, block := range blocks {
		if i > 0 && spaced {
			lines = append(lines, "")
		}
		lines = append(lines, t.block(block, max(width, 8))...)
	}
	return lines
}

func (t *Theme) block(block document.Block, width int) (lines []string) {
	switch block := block.(type) {
	case document.Heading:
		return flow(strong(t.paint(accent, visible(block.Text.String()))), width)
	case document.Paragraph:
		return flow(t.spans(block.Text), width)
	case document.Quote:
		bar := t.paint(muted, "│ ")
		return hang(bar, bar, t.blocks(block.Blocks, width-2, true))
	case document.List:
		for i, item := range block.Items {
			mark := "• "
			if block.Start > 0 {
				mark = fmt.Sprint(block.Start+i, ". ")
			}
			indent := ansi.StringWidth(mark)
			lines = append(lines, hang(mark, strings.Repeat(" ", indent), t.blocks(item, width-indent, false))...)
		}
	case document.Code:
		for _, line := range block.Lines {
			coloured := t.highlighted("a."+block.Language, line.String())
			lines = append(lines, hang("  ", "  ", broken(coloured, width-2))...)
		}
	case document.Table:
		return t.table(block, width)
	}
	return lines
}

func (t *Theme) spans(text document.Text) string {
	var out strings.Builder
	for _, span := range text {
		piece := visible(span.Text)
		if span.Text == "\n" {
			piece = "\n"
		}
		if span.Mono {
			piece = t.paint(literal, piece)
		}
		if span.Bold {
			piece = strong(piece)
		}
		if span.Italic {
			piece = "\x1b[3m" + piece + "\x1b[23m"
		}
		out.WriteString(piece)
	}
	return out.String()
}

func (t *Theme) table(table document.Table, width int) (lines []string) {
	rows, widths := make([][]string, len(table.Rows)+1), make([]int, len(table.Columns))
	for i, column := range table.Columns {
		rows[0] = append(rows[0], strong(visible(column.Title)))
		for j, row := range table.Rows {
			rows[j+1] = append(rows[j+1], t.spans(row[i]))
		}
		for _, row := range rows {
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		for i := range row {
			row[i] = fit(row[i], widths[i])
		}
		lines = append(lines, flow(strings.TrimRight(strings.Join(row, t.paint(muted, " │ ")), " "), width)...)
	}
	return lines
}

// flow wraps safe text at word boundaries.
func flow(text string, width int) []string {
	return strings.Split(ansi.Wrap(text, max(width, 4), ""), "\n")
}

// broken wraps safe text at any character, and keeps its spaces.
func broken(text string, width int) []string {
	return strings.Split(ansi.Hardwrap(strings.ReplaceAll(text, "\t", "    "), max(width, 4), true), "\n")
}

// hang puts one prefix before the first line, and another before the rest.
func hang(first, others string, lines []string) []string {
	for i := range lines {
		lines[i] = first + lines[i]
		first = others
	}
	return lines
}
