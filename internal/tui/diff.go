package tui

import (
	"fmt"
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/internal/highlight"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
)

const contextLines = 3

var tokenInks = map[highlight.Kind]ink{highlight.Keyword: keyword, highlight.Literal: literal, highlight.Comment: muted, highlight.Function: function}

// remark is shown below a line, or with line 0 above the diff.
type remark struct {
	mark, text string
	ink        ink
}

// diffRow is a line of code or, if it has no Op, text that is ready to draw.
type diffRow struct {
	change.Row
	// line is where the row is in the file as it is now.
	line int
	ink  ink
}

// diffView is one file's hunks.
type diffView struct {
	scroll
	path     string
	rows     []diffRow
	digits   int
	coloured map[string]string
}

// lay keeps the changed lines, those with remarks, and some around each.
func (v *diffView) lay(diff *change.Diff, remarks map[int][]remark, width int) {
	v.rows, v.path, v.digits = v.rows[:0], diff.Entry.Path(), len(strconv.Itoa(len(diff.Lines)))
	shown, line := make([]bool, len(diff.Rows)), 0
	for i, row := range diff.Rows {
		for near := max(i-contextLines, 0); near <= min(i+contextLines, len(shown)-1) && (row.Op != change.Keep || remarks[row.New] != nil); near++ {
			shown[near] = true
		}
	}
	v.addRemarks(remarks[0], 0, width)
	for i, row := range diff.Rows {
		switch line = max(line, row.New); {
		case shown[i]:
			v.rows = append(v.rows, diffRow{Row: row, line: max(line, min(len(diff.Lines), 1))})
			if row.New > 0 {
				v.addRemarks(remarks[row.New], line, width)
			}
		case i == 0 || shown[i-1]:
			v.rows = append(v.rows, diffRow{Row: change.Row{Text: "⋯"}, line: line, ink: muted})
		}
	}
}

func (v *diffView) addRemarks(remarks []remark, line, width int) {
	for _, remark := range remarks {
		for _, text := range wrapped(remark.text, width-v.digits-7) {
			v.rows, remark.mark = append(v.rows, diffRow{Row: change.Row{Text: remark.mark + " " + text}, line: line, ink: remark.ink}), " "
		}
	}
}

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
		row, gutter := v.rows[i], fmt.Sprintf(" %*s", v.digits, "")
		if row.New > 0 {
			gutter = fmt.Sprintf(" %*d", v.digits, row.New)
		}
		if i == v.cursor {
			gutter = inverse("›" + gutter[1:])
		}
		text := "  " + theme.paint(row.ink, row.Text)
		if row.Op != 0 {
			sign := theme.paint(map[change.Op]ink{change.Add: added, change.Remove: removed}[row.Op], strong(string(row.Op)))
			text = sign + " " + ansi.TruncateLeft(v.code(theme, row.Row, width), v.pan, "")
		}
		lines = append(lines, theme.paint(muted, gutter)+" "+text)
	}
	return lines
}

// code colours no more of a line than can be seen.
func (v *diffView) code(theme *Theme, row change.Row, width int) string {
	const bytesACell = 4
	text := safe.Clip(row.Text, bytesACell*(v.pan+width))
	if row.Op == change.Remove {
		return theme.paint(removed, visible(text))
	}
	if key := theme.codes[keyword] + text; v.coloured[key] == "" {
		if v.coloured == nil {
			v.coloured = map[string]string{}
		}
		v.coloured[key] = theme.highlighted(v.path, text)
	}
	return v.coloured[theme.codes[keyword]+text]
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
