package tui

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/orangu/orangu/internal/highlight"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
)

var tokenInks = map[highlight.Kind]ink{
	highlight.Keyword:  keyword,
	highlight.Literal:  literal,
	highlight.Comment:  muted,
	highlight.Function: function,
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

func (v *diffView) draw(theme *Theme, width, height int) []string {
	v.move(0, len(v.rows), height)
	lines, sought := make([]string, 0, height), v.soughtPattern()
	for i := v.top; i < min(v.top+height, len(v.rows)); i++ {
		row := v.rows[i]
		gutter := fmt.Sprintf(" %*s", v.digits, "")
		if row.kind == codeRow && !row.continues && v.source[row.source].New > 0 {
			gutter = fmt.Sprintf(" %*d", v.digits, v.source[row.source].New)
		}
		if i == v.cursor {
			gutter = inverse("›" + gutter[1:])
		}
		text := "  " + theme.paint(row.ink, row.text)
		if row.kind == codeRow {
			text = v.code(theme, row, sought, width-v.digits-gutterWidth)
		}
		lines = append(lines, theme.paint(muted, gutter)+" "+text)
	}
	if v.search != nil {
		v.search.SetWidth(width - len(v.search.Prompt) - 1)
		lines = append(lines, make([]string, height)...)[:height]
		lines[height-1] = v.search.View()
	}
	return lines
}

// codeStyle is how one byte of code is drawn.
type codeStyle struct {
	token              highlight.Kind
	isEdited, isSought bool
}

// code draws a row's sign and text. An added or removed row gets a tinted background across its full width.
func (v *diffView) code(theme *Theme, row diffRow, sought *regexp.Regexp, width int) string {
	const bytesACell = 4
	op, text := v.source[row.source].Op, row.text[row.start:row.end]
	if v.unwrapped {
		text = safe.Clip(text, bytesACell*(v.pan+width))
	}
	tint, styles := theme.tintOf(op), v.stylesOf(row, text, sought)
	var drawn strings.Builder
	for start := 0; start < len(text); {
		end := start + 1
		for end < len(text) && styles[end] == styles[start] {
			end++
		}
		drawn.WriteString(theme.styled(styles[start], tint, text[start:end]))
		start = end
	}
	sign := string(op)
	if row.continues {
		sign = "↪"
	}
	sign = theme.paint(signInks[op], strong(sign))
	return tint.line + sign + " " + fit(ansi.TruncateLeft(drawn.String(), v.pan, ""), width) + resetBackground
}

var signInks = map[change.Op]ink{change.Keep: muted, change.Add: added, change.Remove: removed}

func (t *Theme) styled(with codeStyle, tint tint, text string) string {
	ink, isColoured := tokenInks[with.token]
	switch {
	case with.isSought:
		return inverse(t.paint(warning, text))
	case with.isEdited:
		return tint.words + tint.text + strong(text) + resetForeground + tint.line
	case isColoured:
		return t.paint(ink, text)
	}
	return tint.text + text + resetForeground
}

// stylesOf returns a style for each byte of part, the visible part of a line.
func (v *diffView) stylesOf(row diffRow, part string, sought *regexp.Regexp) []codeStyle {
	const longestSearched = 4000
	styles := make([]codeStyle, len(part))
	each := func(start, end int, set func(*codeStyle)) {
		for at := max(start-row.start, 0); at < min(end-row.start, len(styles)); at++ {
			set(&styles[at])
		}
	}
	// A huge line is too slow to tokenise, so it is not highlighted, and only its visible part is searched.
	if len(row.text) > longestSearched {
		row.text, row.start = part, 0
	} else {
		start := 0
		for _, token := range v.tokensOf(row.text) {
			each(start, start+len(token.Text), func(style *codeStyle) { style.token = token.Kind })
			start += len(token.Text)
		}
		for _, span := range v.editedWords(row) {
			each(span[0], span[1], func(style *codeStyle) { style.isEdited = true })
		}
	}
	if sought != nil {
		for _, span := range sought.FindAllStringIndex(row.text, -1) {
			each(span[0], span[1], func(style *codeStyle) { style.isSought = true })
		}
	}
	return styles
}

func (v *diffView) tokensOf(line string) []highlight.Token {
	if v.tokens == nil {
		v.tokens = map[string][]highlight.Token{}
	}
	if v.tokens[line] == nil {
		v.tokens[line] = highlight.Line(v.path, line)
	}
	return v.tokens[line]
}

// partnerOf returns the added line that replaces a removed line, or the reverse. Lines are paired by position within
// the block's removed and added halves. Lines of a long block are not paired.
func (v *diffView) partnerOf(source int) (partner int, found bool) {
	const longestBlock = 200
	block, isEdit := v.blockAt(source)
	if !isEdit || block.Rows.Len() > longestBlock {
		return 0, false
	}
	removed := len(block.Removed)
	if v.source[source].Op == change.Remove {
		return source + removed, source+removed < block.Rows.To
	}
	return source - removed, source-removed < block.Rows.From+removed
}

var wordOrSign = regexp.MustCompile(`[\pL\pN_]+|\s+|.`)

// editedWords returns the byte ranges of a line that its partner lacks, or nil if the two lines have little in common.
func (v *diffView) editedWords(row diffRow) (spans [][2]int) {
	const longestCompared = 500
	partner, found := v.partnerOf(row.source)
	if !found || max(len(row.text), len(v.source[partner].Text)) > longestCompared {
		return nil
	}
	// The diff library compares lines, so put each word on its own line.
	asLines := func(text string) string { return wordOrSign.ReplaceAllString(text, "$0\n") }
	at, shared, other := 0, 0, visible(v.source[partner].Text)
	for _, part := range diff.Do(asLines(other), asLines(row.text)) {
		length := len(part.Text) - strings.Count(part.Text, "\n")
		switch part.Type {
		case diffmatchpatch.DiffInsert:
			spans = append(spans, [2]int{at, at + length})
			at += length
		case diffmatchpatch.DiffEqual:
			shared += len(strings.Join(strings.Fields(part.Text), ""))
			at += length
		}
	}
	if 3*shared < max(len(strings.TrimSpace(row.text)), len(strings.TrimSpace(other))) {
		return nil
	}
	return spans
}
