package tui

import (
	"fmt"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/fix"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
)

// reportMargins is what the gutter and the right margin take of a row.
const reportMargins = 3

// reportView is the left pane of an auto review. It paints export's outline as rows, and lets a person
// move through the items among them.
type reportView struct {
	rows  []reportRow
	items []reportItem
	// selected is an index of items, or -1.
	selected int
	// top is the first row in view.
	top int
	// width is what the rows were wrapped to. It is 0 until they have been laid out.
	width int
}

// reportItem is a finding, or with no fingerprint a line of the conclusion.
type reportItem struct {
	review.Finding
	// path is "" for a finding in none of the report's files. Otherwise file is an index of those.
	path string
	file int
	// heading is the row of its section's title. Its own rows run from first to last.
	heading, first, last int
}

type reportRow struct {
	text string
	ink  ink
	// plain leaves the text in the terminal's own colour.
	plain  bool
	strong bool
}

// lay fills the pane from a report. Until the review has ended, only its findings are shown, and each
// section closes with the waiting text: a remark or a verdict would speak of checks that have yet to run.
func (v *reportView) lay(report *review.Report, ended bool, waiting string, width int) {
	if v.width == 0 {
		v.selected = -1
	}
	v.width = max(width, 1)
	v.rows = v.rows[:0]
	v.items = v.items[:0]
	fileIndex := map[string]int{}
	for i, file := range report.Files {
		fileIndex[file.Path] = i
	}
	outline := export.NewOutline(report)
	for _, section := range outline.Sections {
		if !ended {
			section.Points = nil
			section.Remark = waiting
		}
		v.addSection(section, fileIndex)
	}
	if ended {
		v.addConclusion(outline, fileIndex)
	}
	v.selected = min(v.selected, len(v.items)-1)
}

func (v *reportView) addSection(section export.Section, fileIndex map[string]int) {
	heading := v.addHeading(section.Category.Title())
	for _, point := range section.Points {
		v.add("• "+point, reportRow{plain: true})
	}
	for _, finding := range section.Findings {
		item := reportItem{Finding: finding.Finding, path: finding.File.Path, file: fileIndex[finding.File.Path], heading: heading}
		item.first = len(v.rows)
		v.addFinding(finding)
		item.last = len(v.rows) - 1
		v.items = append(v.items, item)
	}
	if section.Remark != "" {
		v.add(section.Remark, reportRow{ink: muted})
	}
}

func (v *reportView) addFinding(finding export.Located) {
	mark, colour := "•", warning
	switch {
	case finding.Blocks():
		mark, colour = "✗", removed
	case !finding.Stands():
		mark, colour = "–", muted
	}
	head := fmt.Sprintf("%s %s (%s)", mark, finding.Location(), finding.DetailsWithID())
	if fix.CanApply(finding.File.Path, finding.Finding) {
		head += ", has a fix"
	}
	v.add(head, reportRow{ink: colour})
	v.add(finding.Message, reportRow{ink: muted, plain: finding.Stands()})
	for _, attachment := range export.Attachments(finding.Finding) {
		v.add(attachment.Title+":", reportRow{ink: muted})
		for _, line := range attachment.Lines {
			if attachment.IsDiff {
				v.addDiffLine(line)
			} else {
				v.add(line, reportRow{ink: muted})
			}
		}
	}
}

// addDiffLine colours a line by its sign. The rest of a long line is indented, so that it cannot pass for another.
func (v *reportView) addDiffLine(line string) {
	colour := muted
	switch {
	case strings.HasPrefix(line, "-"):
		colour = removed
	case strings.HasPrefix(line, "+"):
		colour = added
	}
	for _, part := range hang("", " ", broken(visible(line), v.width-reportMargins-1)) {
		v.rows = append(v.rows, reportRow{text: part, ink: colour})
	}
}

func (v *reportView) addConclusion(outline *export.Outline, fileIndex map[string]int) {
	heading := v.addHeading("Conclusion")
	v.add(outline.Verdict, reportRow{ink: stateInks[outline.State], strong: true})
	if outline.Coverage != "" {
		v.add(outline.Coverage, reportRow{plain: true})
	}
	for _, outcome := range outline.Outcomes {
		item := reportItem{heading: heading, first: len(v.rows)}
		if index, isFile := fileIndex[outcome.Path]; isFile {
			item.path, item.file = outcome.Path, index
		}
		v.add(outcome.String(), reportRow{plain: true})
		item.last = len(v.rows) - 1
		v.items = append(v.items, item)
	}
}

// addHeading gives the heading's row.
func (v *reportView) addHeading(title string) int {
	if len(v.rows) > 0 {
		v.rows = append(v.rows, reportRow{})
	}
	v.rows = append(v.rows, reportRow{text: title, ink: accent, strong: true})
	return len(v.rows) - 1
}

// add wraps untrusted text into rows that look like the given one.
func (v *reportView) add(text string, look reportRow) {
	for _, line := range wrapped(text, v.width-reportMargins) {
		look.text = line
		v.rows = append(v.rows, look)
	}
}

// item is a copy of the selected item, or nil.
func (v *reportView) item() *reportItem {
	if v.selected < 0 {
		return nil
	}
	return new(v.items[v.selected])
}

// key moves through the report, by item or by section. With Alt, or with no items, it scrolls by a row.
func (v *reportView) key(name string, height int) {
	var step int
	switch name {
	case "up", "pgup", "alt+up":
		step = -1
	case "down", "pgdown", "alt+down":
		step = 1
	default:
		return
	}
	switch {
	case name == "alt+up" || name == "alt+down" || len(v.items) == 0:
		v.top += step
	case name == "pgup" || name == "pgdown":
		v.moveBySection(step, height)
	default:
		v.choose(v.neighbour(step), height)
	}
}

// neighbour is the item one step away, which may lie outside the list. With none selected, it is the
// first or the last.
func (v *reportView) neighbour(step int) int {
	if v.selected < 0 && step < 0 {
		return len(v.items) - 1
	}
	return v.selected + step
}

// moveBySection selects the first item of the nearest section that has any, with its heading on top.
func (v *reportView) moveBySection(step, height int) {
	exists := func(index int) bool { return index >= 0 && index < len(v.items) }
	next := v.neighbour(step)
	for exists(v.selected) && exists(next) && v.items[next].heading == v.items[v.selected].heading {
		next += step
	}
	if !exists(next) {
		return
	}
	v.top = v.items[next].heading
	for exists(next-1) && v.items[next-1].heading == v.top {
		next--
	}
	v.choose(next, height)
}

// choose selects an item and scrolls it into view. Of one that is taller than the pane, the start is shown.
func (v *reportView) choose(index, height int) {
	v.selected = clamp(index, 0, len(v.items)-1)
	item := v.items[v.selected]
	v.top = min(max(v.top, item.last-height+1), item.first)
}

func (v *reportView) draw(theme *Theme, height int) []string {
	v.top = clamp(v.top, 0, len(v.rows)-height)
	selected := v.item()
	var lines []string
	for i := v.top; i < min(v.top+height, len(v.rows)); i++ {
		row := v.rows[i]
		gutter := "  "
		if !row.plain {
			row.text = theme.paint(row.ink, row.text)
		}
		if row.strong {
			row.text = strong(row.text)
			gutter = " "
		}
		if selected != nil && i >= selected.first && i <= selected.last {
			gutter = theme.paint(accent, "▌ ")
		}
		lines = append(lines, gutter+row.text)
	}
	return lines
}
