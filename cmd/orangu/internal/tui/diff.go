package tui

// This file lays a diff out in rows. diffkeys.go moves through them, and diffpaint.go draws those in view.

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/highlight"
	"github.com/orangu/orangu/review/change"
)

// gutterWidth is the width before the code, apart from the line number: the cursor, the sign, and two spaces.
const gutterWidth = 4

// remark is a finding or a comment, shown below its line. A remark on line 0 is shown above the diff.
type remark struct {
	mark, text string
	ink        ink
}

func findingRemark(text string) remark { return remark{mark: "▲", text: text, ink: keyword} }

type rowKind int

const (
	codeRow rowKind = iota
	remarkRow
	// foldRow is the placeholder for folded lines.
	foldRow
)

// diffRow is one row of the screen. A long line or remark takes several.
type diffRow struct {
	kind rowKind
	// source is an index into diffView.source. For a fold it is the first hidden line, and for a remark it is the line
	// above, which may be -1.
	source int
	// line is the row's line number in the new version of the file.
	line int
	// text is safe to draw. For code it is all of the line, of which this row shows the bytes from start to end.
	text       string
	start, end int
	// continues is set for all rows of a line or a remark but the first.
	continues bool
	ink       ink
}

// diffSettings are the view's settings that carry over from file to file.
type diffSettings struct {
	unwrapped bool
	// sought is what was last searched for.
	sought string
}

// diffView is one file's hunks, with a cursor. A line is coloured only when it comes into view.
type diffView struct {
	scroll
	diffSettings
	path    string
	source  []change.Row
	blocks  []change.Block
	remarks map[int][]remark
	width   int
	// unfolded marks the lines of the source that the person has asked to see.
	unfolded []bool

	rows []diffRow
	// digits is the width of the line numbers.
	digits int
	// tokens remembers the lines that have been in view.
	tokens map[string][]highlight.Token
	// search is set while a search is being typed.
	search *textinput.Model
}

// lay shows the changed lines, those with remarks, and some around each.
func (v *diffView) lay(diff *change.Diff, remarks map[int][]remark, width int) {
	if len(v.unfolded) != len(diff.Rows) {
		v.unfolded = make([]bool, len(diff.Rows))
	}
	v.path, v.source, v.remarks, v.width = diff.Entry.Path(), diff.Rows, remarks, width
	v.blocks = diff.Blocks()
	v.digits = len(strconv.Itoa(len(diff.Lines)))
	v.arrange()
}

// layExcerpt shows some lines of a file whose diff is not available.
func (v *diffView) layExcerpt(path string, firstLine int, lines []string, remarks map[int][]remark, width int) {
	v.path, v.source, v.remarks, v.width = path, nil, remarks, width
	v.blocks = nil
	for i, text := range lines {
		v.source = append(v.source, change.Row{Op: change.Keep, New: firstLine + i, Text: text})
	}
	v.unfolded = slices.Repeat([]bool{true}, len(lines))
	v.digits = len(strconv.Itoa(firstLine + len(lines)))
	v.arrange()
}

// say shows a sentence in place of a diff.
func (v *diffView) say(text string, width int) {
	v.source, v.blocks, v.unfolded, v.width = nil, nil, nil, width
	v.remarks = map[int][]remark{0: {{text: text, ink: muted}}}
	v.arrange()
}

// arrange rebuilds the rows. The cursor keeps its line, and its place on the screen.
func (v *diffView) arrange() {
	before, hadRows := v.here(), len(v.rows) > 0
	v.rows = v.rows[:0]
	v.addRemarks(0, -1)
	shown := v.shown()
	// A removed row counts as the line before it, or as the first if it is at the top.
	firstLine, line := 0, 0
	if slices.ContainsFunc(v.source, func(row change.Row) bool { return row.New > 0 }) {
		firstLine = 1
	}
	for i, row := range v.source {
		line = max(line, row.New)
		switch {
		case shown[i]:
			v.addCode(i, max(line, firstLine))
			if row.New > 0 {
				v.addRemarks(row.New, i)
			}
		case i == 0 || shown[i-1]:
			text := "⋯ " + english.Plural(runOf(shown[i:], false), "line", "")
			v.rows = append(v.rows, diffRow{kind: foldRow, source: i, line: line, text: text, ink: muted})
		}
	}
	if hadRows {
		cursor := v.rowOf(before.source)
		v.top, v.cursor = v.top+cursor-v.cursor, cursor
	}
}

// runOf counts how many elements at the start of list equal value.
func runOf(list []bool, value bool) int {
	if other := slices.Index(list, !value); other >= 0 {
		return other
	}
	return len(list)
}

func (v *diffView) shown() []bool {
	shown := slices.Clone(v.unfolded)
	for i, row := range v.source {
		if row.Op != change.Keep || v.remarks[row.New] != nil {
			showAround(shown, i, change.ContextRows)
		}
	}
	return shown
}

func showAround(shown []bool, at, reach int) {
	for near := max(at-reach, 0); near <= min(at+reach, len(shown)-1); near++ {
		shown[near] = true
	}
}

// codeWidth is the room for code in a row.
func (v *diffView) codeWidth() int { return max(v.width-v.digits-gutterWidth, 4) }

func (v *diffView) addCode(source, line int) {
	text := visible(v.source[source].Text)
	row := diffRow{source: source, line: line, text: text, end: len(text)}
	// A character never takes more columns than it has bytes, so len is a safe upper bound on the width.
	if v.unwrapped || len(text) <= v.codeWidth() {
		v.rows = append(v.rows, row)
		return
	}
	for row.end = 0; row.end < len(text); row.continues = true {
		row.start = row.end
		row.end += bytesThatFit(text[row.start:], v.codeWidth())
		v.rows = append(v.rows, row)
	}
}

// bytesThatFit returns how many bytes of text fit in width. It breaks after a space near the edge if there is one, and
// never inside a character.
func bytesThatFit(text string, width int) int {
	const nearEdge = 16
	end, used, afterBlank := 0, 0, 0
	for end < len(text) {
		character, cells := text[end:end+1], 1
		if text[end] >= utf8.RuneSelf || end+1 < len(text) && text[end+1] >= utf8.RuneSelf {
			character, cells = ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
		}
		if used+cells > width && end > 0 {
			return cmp.Or(afterBlank, end)
		}
		end, used = end+len(character), used+cells
		if character == " " && used > max(width-nearEdge, width/2) {
			afterBlank = end
		}
	}
	return end
}

func (v *diffView) addRemarks(line, source int) {
	for _, remark := range v.remarks[line] {
		for i, text := range hang(remark.mark+" ", "  ", wrapped(remark.text, v.codeWidth()-3)) {
			v.rows = append(v.rows, diffRow{kind: remarkRow, source: source, line: line, text: text, continues: i > 0, ink: remark.ink})
		}
	}
}

// here is the row at the cursor, or the zero row.
func (v *diffView) here() diffRow {
	if v.cursor >= len(v.rows) {
		return diffRow{}
	}
	return v.rows[v.cursor]
}

// rowOf returns the first row of a line of the source, or the fold that hides it.
func (v *diffView) rowOf(source int) int {
	at, found := slices.BinarySearchFunc(v.rows, source, func(row diffRow, source int) int { return row.source - source })
	if found {
		return at
	}
	return max(at-1, 0)
}

// blockAt returns the block that a line of the source is part of. An unchanged line has none.
func (v *diffView) blockAt(source int) (block change.Block, found bool) {
	at := sort.Search(len(v.blocks), func(i int) bool { return source < v.blocks[i].Rows.To })
	if at == len(v.blocks) || source < v.blocks[at].Rows.From {
		return change.Block{}, false
	}
	return v.blocks[at], true
}

// seek puts the cursor on a file's line, in the middle of the view.
func (v *diffView) seek(line, height int) {
	if at := slices.IndexFunc(v.source, func(row change.Row) bool { return row.New == line }); at >= 0 && line > 0 {
		v.centre(v.rowOf(at), height)
	}
}

func (v *diffView) centre(row, height int) { v.cursor, v.top = row, row-height/2 }
