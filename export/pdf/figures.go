package pdf

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/export/document"
)

// labelRoom is the width or the height, in millimetres, that a figure keeps for a row of labels.
const labelRoom = 5.0

var heat = [5]document.Colour{0xF0EEEB, 0xEBCFB5, 0xD7A274, 0xB57338, document.Brand}

// heatmap has a column for each week, with the weekdays at its left and the months above.
func (l *layout) heatmap(heatmap document.Heatmap) {
	const largestCell = 8.0
	weeks := (heatmap.Offset() + len(heatmap.Levels) + 6) / 7
	cell := min((l.width()-labelRoom)/float64(max(weeks, 1)), largestCell)
	square := cell * 0.86
	area := l.take(labelRoom + 7*cell)
	rowTop := func(weekday int) float64 { return area.y + labelRoom + float64(weekday)*cell }
	for weekday, initial := range "MTWTFSS" {
		l.caption(string(initial), box{area.x, rowTop(weekday), labelRoom, square}, document.Left)
	}
	for i, level := range heatmap.Levels {
		week, weekday := (heatmap.Offset()+i)/7, (heatmap.Offset()+i)%7
		x := area.x + labelRoom + float64(week)*cell
		if date := heatmap.First.AddDate(0, 0, i); date.Day() == 1 {
			l.caption(date.Format("Jan"), box{x, area.y, cell, labelRoom}, document.Left)
		}
		l.page().fill(box{x, rowTop(weekday), square, square}, heat[level])
	}
}

// bars has each value above its bar, and each label below.
func (l *layout) bars(bars document.Bars) {
	const tallest = 38.0
	area := l.take(tallest + 2*labelRoom)
	slot := area.width / float64(len(bars.Values))
	floor := area.y + labelRoom + tallest
	for i, value := range bars.Values {
		x := area.x + float64(i)*slot
		if value > 0 {
			height := tallest * float64(value) / float64(slices.Max(bars.Values))
			l.page().fill(box{x + slot*0.15, floor - height, slot * 0.7, height}, document.Brand)
			figure := document.Span{Text: humanize.SIWithDigits(float64(value), 1, "")}
			l.label(figure, box{x, floor - height - labelRoom, slot, labelRoom}, smallSize, document.Centre)
		}
		l.caption(bars.Labels[i], box{x, floor, slot, labelRoom}, document.Centre)
	}
	l.page().fill(box{area.x, floor, area.width, 0.2}, ruleGrey)
}

func (l *layout) caption(text string, at box, align document.Align) {
	l.label(document.Span{Text: text, Colour: document.Grey}, at, smallSize, align)
}
