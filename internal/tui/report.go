package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// reportItem is a finding, or with no fingerprint a line of the conclusion.
type reportItem struct {
	review.Finding
	file int
	// heading and the first and last row say where it is.
	heading, first, last int
}

type reportRow struct {
	text          string
	ink           ink
	plain, strong bool
}

// reportView is the left pane of an auto review.
type reportView struct {
	rows  []reportRow
	items []reportItem
	// selected is an item, or -1.
	selected, top int
	laid          bool
}

func (v *reportView) add(text string, width int, row reportRow) {
	for _, line := range wrapped(text, width-3) {
		row.text = line
		v.rows = append(v.rows, row)
	}
}

func (v *reportView) head(title string) int {
	if len(v.rows) > 0 {
		v.rows = append(v.rows, reportRow{})
	}
	v.rows = append(v.rows, reportRow{text: title, ink: accent, strong: true})
	return len(v.rows) - 1
}

func (v *reportView) lay(report *review.Report, ended bool, waiting string, width int) {
	if v.rows, v.items = v.rows[:0], v.items[:0]; !v.laid {
		v.selected, v.laid = -1, true
	}
	position := map[string]int{}
	for i, file := range report.Files {
		position[file.Path] = i
	}
	for _, category := range export.Sections() {
		heading := v.head(category.Title())
		if category == change.Overall && ended {
			for _, note := range append(export.Notes(report), report.Overall.Summary...) {
				v.add("• "+note, width, reportRow{plain: true})
			}
		}
		for _, found := range export.FindingsUnder(report, category) {
			if found.Echoes == "" {
				v.addFinding(found, reportItem{Finding: found.Finding, file: position[found.File.Path], heading: heading}, width)
			}
		}
		if remark := export.CategoryRemark(report, category); !ended {
			v.add(waiting, width, reportRow{ink: muted})
		} else if remark != "" || len(v.rows) == heading+1 {
			v.add(cmp.Or(remark, "Nothing that is not listed elsewhere"), width, reportRow{ink: muted})
		}
	}
	if ended {
		heading := v.head("Conclusion")
		v.add(export.Verdict(report), width, reportRow{ink: stateInks[report.State()], strong: true})
		for _, outcome := range export.Conclusion(report) {
			first := len(v.rows)
			v.add(outcome.Label+": "+outcome.Path+outcome.Aside(), width, reportRow{plain: true})
			v.items = append(v.items, reportItem{file: position[outcome.Path], heading: heading, first: first, last: len(v.rows) - 1})
		}
	}
	v.selected = min(v.selected, len(v.items)-1)
}

func (v *reportView) addFinding(found export.Located, item reportItem, width int) {
	mark, with := "•", warning
	switch {
	case found.Blocks():
		mark, with = "✗", removed
	case !found.Stands():
		mark, with = "–", muted
	}
	head := fmt.Sprintf("%s %s (%s)", mark, export.Location(found.File.Path, found.Finding), export.Weight(found.Finding))
	if found.Replacement != "" {
		head += ", has a fix"
	}
	item.first = len(v.rows)
	v.add(head, width, reportRow{ink: with})
	v.add(found.Message, width, reportRow{ink: muted, plain: found.Stands()})
	item.last = len(v.rows) - 1
	v.items = append(v.items, item)
}

func (v *reportView) item() *reportItem {
	if v.selected < 0 {
		return nil
	}
	return new(v.items[v.selected])
}

// key reports whether the key was one that moves through the report.
func (v *reportView) key(name string, height int) bool {
	step, moves := map[string]int{"up": -1, "down": 1, "pgup": -1, "pgdown": 1}[name]
	switch {
	case name == "alt+up" || name == "alt+down" || moves && len(v.items) == 0:
		v.top += cmp.Or(step, map[string]int{"alt+up": -1, "alt+down": 1}[name])
		return true
	case !moves:
		return false
	}
	next := v.selected + step
	if v.selected < 0 && step < 0 {
		next = len(v.items) - 1
	}
	if name == "pgup" || name == "pgdown" {
		for v.selected >= 0 && next >= 0 && next < len(v.items) && v.items[next].heading == v.items[v.selected].heading {
			next += step
		}
		if next < 0 || next >= len(v.items) {
			return true
		}
		v.top = v.items[next].heading
		next = slices.IndexFunc(v.items, func(item reportItem) bool { return item.heading == v.top })
	}
	v.selected = clamp(next, 0, len(v.items)-1)
	v.top = min(max(v.top, v.items[v.selected].last-height+1), v.items[v.selected].first)
	return true
}

func (v *reportView) draw(theme *Theme, height int) (lines []string) {
	v.top = clamp(v.top, 0, len(v.rows)-height)
	selected := cmp.Or(v.item(), &reportItem{first: -1, last: -1})
	for i := v.top; i < min(v.top+height, len(v.rows)); i++ {
		row, gutter := v.rows[i], "  "
		if !row.plain {
			row.text = theme.paint(row.ink, row.text)
		}
		if row.strong {
			row.text, gutter = strong(row.text), " "
		}
		if i >= selected.first && i <= selected.last {
			gutter = theme.paint(accent, "▌ ")
		}
		lines = append(lines, gutter+row.text)
	}
	return lines
}
