package tui

import (
	"fmt"
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/internal/highlight"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
)

// contextLines is how many unchanged lines are shown around a change.
const contextLines = 3

var tokenInks = map[highlight.Kind]ink{
	highlight.Keyword:  keyword,
	highlight.Literal:  literal,
	highlight.Comment:  muted,
	highlight.Function: function,
}

// remark is shown below a line, or with line 0 above the diff.
type remark struct {
	mark, text string
	ink        ink
}

func findingRemark(text string) remark { return remark{mark: "▲", text: text, ink: keyword} }

// diffRow is a line of code or, if it has no Op, text that is ready to draw.
type diffRow struct {
	change.Row
	// line is where the row is in the file as it is now.
	line int
	ink  ink
}

// diffView is one file's hunks, with a cursor. A line is coloured only when it comes into view.
type diffView struct {
	scroll
	path string
	rows []diffRow
	// digits is the width of the line numbers.
	digits int
	// coloured remembers the lines that have been in view.
	coloured map[string]string
}

// lay keeps the changed lines, those with remarks, and some around each.
func (v *diffView) lay(diff *change.Diff, remarks map[int][]remark, width int) {
	v.rows = v.rows[:0]
	v.path = diff.Entry.Path()
	v.digits = len(strconv.Itoa(len(diff.Lines)))
	v.addRemarks(remarks[0], 0, width)
	shown := rowsToShow(diff.Rows, remarks)
	// A removed row counts as the line before it, or as the first if it is at the top.
	firstLine := min(len(diff.Lines), 1)
	line := 0
	for i, row := range diff.Rows {
		line = max(line, row.New)
		switch {
		case shown[i]:
			v.rows = append(v.rows, diffRow{Row: row, line: max(line, firstLine)})
			if row.New > 0 {
				v.addRemarks(remarks[row.New], line, width)
			}
		case i == 0 || shown[i-1]:
			v.rows = append(v.rows, diffRow{Row: change.Row{Text: "⋯"}, line: line, ink: muted})
		}
	}
}

func rowsToShow(rows []change.Row, remarks map[int][]remark) []bool {
	shown := make([]bool, len(rows))
	for i, row := range rows {
		if row.Op == change.Keep && remarks[row.New] == nil {
			continue
		}
		for near := max(i-contextLines, 0); near <= min(i+contextLines, len(rows)-1); near++ {
			shown[near] = true
		}
	}
	return shown
}

// layExcerpt shows some lines of a file whose diff is not at hand.
func (v *diffView) layExcerpt(path string, firstLine int, lines []string, remarks map[int][]remark, width int) {
	v.path = path
	v.digits = len(strconv.Itoa(firstLine + len(lines)))
	for i, text := range lines {
		line := firstLine + i
		v.rows = append(v.rows, diffRow{Row: change.Row{Op: change.Keep, New: line, Text: text}, line: line})
		v.addRemarks(remarks[line], line, width)
	}
}

func (v *diffView) addRemarks(remarks []remark, line, width int) {
	for _, remark := range remarks {
		for _, text := range hang(remark.mark+" ", "  ", wrapped(remark.text, width-v.digits-7)) {
			v.rows = append(v.rows, diffRow{Row: change.Row{Text: text}, line: line, ink: remark.ink})
		}
	}
}

// say shows a sentence in place of a diff.
func (v *diffView) say(text string, width int) {
	v.rows = nil
	v.addRemarks([]remark{{text: text, ink: muted}}, 0, width)
}

// line is the file's line at the cursor, or 0.
func (v *diffView) line() int {
	if v.cursor >= len(v.rows) {
		return 0
	}
	return v.rows[v.cursor].line
}

// seek puts the cursor on a file's line, in the middle of the view.
func (v *diffView) seek(line, height int) {
	for i, row := range v.rows {
		if row.line < line || row.New == line {
			v.cursor = i
		}
	}
	v.top = v.cursor - height/2
}

func (v *diffView) draw(theme *Theme, width, height int) []string {
	v.move(0, len(v.rows), height)
	lines := make([]string, 0, height)
	for i := v.top; i < min(v.top+height, len(v.rows)); i++ {
		row := v.rows[i]
		gutter := fmt.Sprintf(" %*s", v.digits, "")
		if row.New > 0 {
			gutter = fmt.Sprintf(" %*d", v.digits, row.New)
		}
		if i == v.cursor {
			gutter = inverse("›" + gutter[1:])
		}
		text := "  " + theme.paint(row.ink, row.Text)
		if row.Op != 0 {
			text = theme.sign(row.Op) + " " + ansi.TruncateLeft(v.code(theme, row.Row, width), v.pan, "")
		}
		lines = append(lines, theme.paint(muted, gutter)+" "+text)
	}
	return lines
}

func (t *Theme) sign(op change.Op) string {
	switch op {
	case change.Add:
		return t.paint(added, strong("+"))
	case change.Remove:
		return t.paint(removed, strong("-"))
	default:
		return " "
	}
}

// code colours no more of a line than can be seen.
func (v *diffView) code(theme *Theme, row change.Row, width int) string {
	const bytesACell = 4
	text := safe.Clip(row.Text, bytesACell*(v.pan+width))
	if row.Op == change.Remove {
		return theme.paint(removed, visible(text))
	}
	// The colours change when the terminal reports its background, so one of them is part of the key.
	key := theme.codes[keyword] + text
	if v.coloured == nil {
		v.coloured = map[string]string{}
	}
	if v.coloured[key] == "" {
		v.coloured[key] = theme.highlighted(v.path, text)
	}
	return v.coloured[key]
}

func (t *Theme) highlighted(path, line string) (coloured string) {
	for _, token := range highlight.Line(path, line) {
		if with, ok := tokenInks[token.Kind]; ok {
			coloured += t.paint(with, visible(token.Text))
		} else {
			coloured += visible(token.Text)
		}
	}
	return coloured
}
