package pdf

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/export/document"
)

// More columns than this would be too narrow to read, so a wider table is set in parts.
const mostColumns = 10

func (l *layout) table(table document.Table) {
	if len(table.Columns) > mostColumns {
		left, right := document.Table{Columns: table.Columns[:mostColumns]}, document.Table{Columns: table.Columns[mostColumns:]}
		for _, row := range table.Rows {
			left.Rows, right.Rows = append(left.Rows, row[:mostColumns]), append(right.Rows, row[mostColumns:])
		}
		l.blocks([]document.Block{left, right})
		return
	}
	var titles []document.Text
	for _, column := range table.Columns {
		titles = append(titles, document.Text{{Text: column.Title, Bold: true, Colour: white}})
	}
	head := func() {
		if slices.ContainsFunc(table.Columns, func(column document.Column) bool { return column.Title != "" }) {
			l.row(table, titles, document.Brand, func() {})
		}
	}
	l.keep(4 * lineHeight(tableSize))
	head()
	for _, cells := range table.Rows {
		l.row(table, cells, 0, head)
	}
}

// row moves a short row to the next page whole, and lets a tall one run on.
func (l *layout) row(table document.Table, cells []document.Text, shade document.Colour, onNewPage func()) {
	const keptTogether = 6
	shares, padding, height := 0.0, cellPadding*0.7, lineHeight(tableSize)
	for _, column := range table.Columns {
		shares += column.Share
	}
	if table.Borderless {
		padding = 0.2
	}
	lines, tallest := make([][][]glyph, len(cells)), 0
	for i, cell := range cells {
		lines[i] = wrap(l.shape(cell, tableSize), l.width()*table.Columns[i].Share/shares-2*cellPadding, true)
		tallest = max(tallest, len(lines[i]))
	}
	if l.keep(float64(min(tallest, keptTogether))*height + 2*padding) {
		onNewPage()
	}
	strip := func(height float64) box {
		taken := l.take(height)
		if shade != 0 {
			l.page().fill(box{taken.x, taken.y, taken.width, taken.height + 0.1}, shade)
		}
		return taken
	}
	strip(padding)
	for line := range tallest {
		at := strip(height)
		for i, column := range table.Columns[:len(cells)] {
			width := l.width() * column.Share / shares
			if line < len(lines[i]) {
				l.aligned(lines[i][line], box{at.x + cellPadding, at.y, width - 2*cellPadding, at.height}, tableSize, column.Align)
			}
			at.x += width
		}
	}
	if last := strip(min(padding, contentBottom-l.y)); !table.Borderless && shade == 0 {
		l.page().fill(box{last.x, last.y + last.height, last.width, 0.2}, ruleGrey)
	}
}

var heat = [5]document.Colour{0xF0EEEB, 0xEBCFB5, 0xD7A274, 0xB57338, document.Brand}

func (l *layout) heatmap(heatmap document.Heatmap) {
	const labels, largestCell = 5.0, 8.0
	weeks := (heatmap.Offset() + len(heatmap.Levels) + 6) / 7
	cell := min((l.width()-labels)/float64(max(weeks, 1)), largestCell)
	area := l.take(labels + 7*cell)
	for day, initial := range "MTWTFSS" {
		l.label(document.Span{Text: string(initial), Colour: document.Grey}, box{area.x, area.y + labels + float64(day)*cell, labels, cell * 0.86}, smallSize, document.Left)
	}
	for i, level := range heatmap.Levels {
		week, day := (heatmap.Offset()+i)/7, (heatmap.Offset()+i)%7
		x := area.x + labels + float64(week)*cell
		if date := heatmap.First.AddDate(0, 0, i); date.Day() == 1 {
			l.label(document.Span{Text: date.Format("Jan"), Colour: document.Grey}, box{x, area.y, cell, labels}, smallSize, document.Left)
		}
		l.page().fill(box{x, area.y + labels + float64(day)*cell, cell * 0.86, cell * 0.86}, heat[level])
	}
}

func (l *layout) bars(bars document.Bars) {
	const tallest, labels = 38.0, 5.0
	area := l.take(tallest + 2*labels)
	slot, floor := area.width/float64(len(bars.Values)), area.y+labels+tallest
	for i, value := range bars.Values {
		x, height := area.x+float64(i)*slot, tallest*float64(value)/float64(max(slices.Max(bars.Values), 1))
		if value > 0 {
			l.page().fill(box{x + slot*0.15, floor - height, slot * 0.7, height}, document.Brand)
			l.label(document.Span{Text: humanize.SIWithDigits(float64(value), 1, "")}, box{x, floor - height - labels, slot, labels}, smallSize, document.Centre)
		}
		l.label(document.Span{Text: bars.Labels[i], Colour: document.Grey}, box{x, floor, slot, labels}, smallSize, document.Centre)
	}
	l.page().fill(box{area.x, floor, area.width, 0.2}, ruleGrey)
}
