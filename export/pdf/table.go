package pdf

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/export/document"
)

// More columns than this would be too narrow to read, so a wider table is set in parts.
const mostColumns = 10

// noShade leaves a row's background empty.
const noShade document.Colour = 0

func (l *layout) table(table document.Table) {
	if len(table.Columns) > mostColumns {
		l.blocks(splitTable(table))
		return
	}
	table.Columns = l.sized(table.Columns)
	l.keep(4 * lineHeight(tableSize))
	l.titleRow(table)
	for _, cells := range table.Rows {
		row := l.wrapRow(table, cells)
		if turned := l.keep(row.heightKeptTogether()); turned {
			l.titleRow(table)
		}
		l.row(table, row, noShade)
	}
}

// sized returns the columns with each Share converted to a width in millimetres, so that together they fill the page. A
// column that is too narrow for a word of its title is widened at the expense of the others.
func (l *layout) sized(columns []document.Column) []document.Column {
	least := make([]float64, len(columns))
	shares := 0.0
	for i, column := range columns {
		shares += column.Share
		for word := range strings.FieldsSeq(column.Title) {
			least[i] = max(least[i], widthOf(l.shape(document.Bold(word), tableSize))+2*cellPadding+0.1)
		}
	}
	columns = slices.Clone(columns)
	var lacking, spare float64
	for i := range columns {
		columns[i].Share *= l.width() / shares
		lacking += max(least[i]-columns[i].Share, 0)
		spare += max(columns[i].Share-least[i], 0)
	}
	if lacking == 0 || lacking > spare {
		return columns
	}
	for i := range columns {
		columns[i].Share = least[i] + max(columns[i].Share-least[i], 0)*(1-lacking/spare)
	}
	return columns
}

func splitTable(table document.Table) []document.Block {
	left := document.Table{Columns: table.Columns[:mostColumns]}
	right := document.Table{Columns: table.Columns[mostColumns:]}
	for _, row := range table.Rows {
		cut := min(len(row), mostColumns)
		left.Rows = append(left.Rows, row[:cut])
		right.Rows = append(right.Rows, row[cut:])
	}
	return []document.Block{left, right}
}

func (l *layout) titleRow(table document.Table) {
	if !table.HasTitles() {
		return
	}
	var titles []document.Text
	for _, column := range table.Columns {
		titles = append(titles, document.Text{{Text: column.Title, Bold: true, Colour: white}})
	}
	row := l.wrapRow(table, titles)
	l.keep(row.heightKeptTogether())
	l.row(table, row, document.Brand)
}

// wrappedRow is a row whose cells have been broken into lines.
type wrappedRow struct {
	cells []wrappedCell
	// lines is the number of lines in the tallest cell. padding is added above and below the lines.
	lines   int
	padding float64
}

type wrappedCell struct {
	lines [][]glyph
	width float64
}

// heightKeptTogether returns how much of the row must fit on the current page. A short row is never split, while a tall
// row may continue on the next page.
func (r wrappedRow) heightKeptTogether() float64 {
	const mostLines = 6
	return float64(min(r.lines, mostLines))*lineHeight(tableSize) + 2*r.padding
}

func (l *layout) wrapRow(table document.Table, cells []document.Text) wrappedRow {
	row := wrappedRow{padding: cellPadding * 0.7}
	if table.Borderless {
		row.padding = 0.2
	}
	for i, cell := range cells {
		width := table.Columns[i].Share
		lines := wrap(l.shape(cell, tableSize), width-2*cellPadding, atWords)
		row.cells = append(row.cells, wrappedCell{lines: lines, width: width})
		row.lines = max(row.lines, len(lines))
	}
	return row
}

func (l *layout) row(table document.Table, row wrappedRow, shade document.Colour) {
	take := func(height float64) box {
		strip := l.take(height)
		if shade != noShade {
			l.page().fill(strip.overlapping(), shade)
		}
		return strip
	}
	take(row.padding)
	for line := range row.lines {
		at := take(lineHeight(tableSize))
		for i, cell := range row.cells {
			if line < len(cell.lines) {
				inside := box{at.x + cellPadding, at.y, cell.width - 2*cellPadding, at.height}
				l.page().writeAligned(cell.lines[line], inside, tableSize, table.Columns[i].Align)
			}
			at.x += cell.width
		}
	}
	// The padding alone must not start a page.
	last := take(min(row.padding, contentBottom-l.y))
	if !table.Borderless && shade == noShade {
		l.page().fill(box{last.x, last.y + last.height, last.width, 0.2}, ruleGrey)
	}
}
