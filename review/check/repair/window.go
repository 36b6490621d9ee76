package repair

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
)

// Sizes in bytes. The time of a review grows with each of them.
const (
	// pieceBytes bounds the changed lines that are scored together, and windowBytes all that is shown with them.
	pieceBytes  = 1600
	windowBytes = 2400
	// A definition is shown whole if no more than this of it lies outside the change.
	wholeDefinitionBytes = 600
	// Of a longer one, or where there is none, this much is shown on each side.
	bytesBefore = 320
	bytesAfter  = 120
	// leadBytes of text, blanks aside, start a reply, so that the model can tell where in the code it is.
	leadBytes = 50
)

// lineRange is the lines of a file from one index up to, and without, another. The first line's is 0.
type lineRange struct{ from, to int }

func (r lineRange) len() int { return r.to - r.from }

// A piece is a hunk of the change, or a part of a large one.
type piece struct {
	// added is empty where lines were only removed, and then says where they stood.
	added   lineRange
	removed []string
	// whole is set unless the hunk was split.
	whole bool
}

// A window is a stretch of the file that the model is shown, with the changes in it.
type window struct {
	shown lineRange
	// heading is the first line of a definition that starts above the stretch.
	heading string
	pieces  []piece
}

// windows covers every added and removed line of a diff.
func windows(diff *change.Diff, file *source) []window {
	var definitions []parse.Symbol
	if file.grammar != nil {
		definitions = file.grammar.Read(file.text).Symbols
	}
	var all []window
	for _, hunk := range hunks(diff) {
		for _, next := range split(hunk, file, definitions) {
			shown := surroundings(next.added, file, definitions)
			if len(all) > 0 && all[len(all)-1].absorb(next, shown, file) {
				continue
			}
			all = append(all, window{shown, heading(shown, file, definitions), []piece{next}})
		}
	}
	return all
}

// absorb takes a piece into the window if the two nearly touch and still fit.
func (w *window) absorb(next piece, shown lineRange, file *source) bool {
	const nearLines = 2
	joined := lineRange{min(w.shown.from, shown.from), max(w.shown.to, shown.to)}
	if shown.from > w.shown.to+nearLines || joined.from < w.shown.from || file.size(joined) > windowBytes {
		return false
	}
	w.shown, w.pieces = joined, append(w.pieces, next)
	return true
}

func hunks(diff *change.Diff) []piece {
	var found []piece
	line, open := 0, false
	for _, row := range diff.Rows {
		if row.Op == change.Keep {
			line, open = line+1, false
			continue
		}
		if !open {
			found, open = append(found, piece{added: lineRange{line, line}, whole: true}), true
		}
		hunk := &found[len(found)-1]
		if row.Op == change.Remove {
			hunk.removed = append(hunk.removed, validText(row.Text))
		} else {
			line++
			hunk.added.to = line
		}
	}
	return found
}

// split cuts a hunk into pieces of at most pieceBytes a side, or of one line.
func split(hunk piece, file *source, definitions []parse.Symbol) []piece {
	var pieces []piece
	for hunk.added.len() > 0 || len(hunk.removed) > 0 {
		removed, size := 0, 0
		for removed < len(hunk.removed) && (removed == 0 || size+len(hunk.removed[removed]) < pieceBytes) {
			size += len(hunk.removed[removed]) + 1
			removed++
		}
		end := endOfPiece(hunk.added, file, definitions)
		pieces = append(pieces, piece{added: lineRange{hunk.added.from, end}, removed: hunk.removed[:removed]})
		hunk.added.from, hunk.removed = end, hunk.removed[removed:]
	}
	pieces[0].whole = len(pieces) == 1
	return pieces
}

// endOfPiece prefers to cut above a definition, and then at a blank line.
func endOfPiece(added lineRange, file *source, definitions []parse.Symbol) int {
	end := min(added.from+1, added.to)
	for end < added.to && file.size(lineRange{added.from, end + 1}) <= pieceBytes {
		end++
	}
	if end == added.to {
		return end
	}
	earliest, best := added.from+(end-added.from)/3+1, 0
	for _, definition := range definitions {
		if start := definition.CommentLine - 1; earliest <= start && start <= end {
			best = max(best, start)
		}
	}
	for line := end; best == 0 && line >= earliest; line-- {
		if file.isBlank(line - 1) {
			best = line
		}
	}
	if best == 0 {
		return end
	}
	return best
}

// surroundings widens changed lines to the definitions that their ends lie in.
func surroundings(changed lineRange, file *source, definitions []parse.Symbol) lineRange {
	// A blank line between two definitions belongs to neither.
	first, last := changed.from, max(changed.to-1, changed.from)
	for first < last && file.isBlank(first) {
		first++
	}
	for first < last && file.isBlank(last) {
		last--
	}
	limits := lineRange{0, len(file.lines)}
	above, inAbove := enclosing(first, definitions)
	if inAbove {
		limits.from = min(above.from, changed.from)
	}
	below, inBelow := enclosing(last, definitions)
	if inBelow {
		limits.to = min(max(below.to, changed.to), len(file.lines))
	}
	if inAbove && inBelow && file.size(limits)-file.size(changed) <= wholeDefinitionBytes {
		return limits
	}
	shown := changed
	for shown.from > limits.from && file.size(lineRange{shown.from - 1, changed.from}) <= bytesBefore {
		shown.from--
	}
	for shown.to < limits.to && file.size(lineRange{changed.to, shown.to + 1}) <= bytesAfter {
		shown.to++
	}
	return shown
}

// enclosing gives the outermost function around a line, with its comment, or else the innermost type.
func enclosing(line int, definitions []parse.Symbol) (around lineRange, found bool) {
	// Definitions are in pre-order, so an outer one comes first.
	for _, definition := range definitions {
		lines := lineRange{definition.CommentLine - 1, definition.EndLine}
		if line < lines.from || line >= lines.to {
			continue
		}
		around, found = lines, true
		if definition.Kind != parse.Type {
			break
		}
	}
	return around, found
}

// heading gives the first line of the innermost function that starts above a window and reaches into it.
func heading(shown lineRange, file *source, definitions []parse.Symbol) string {
	const longest = 200
	text := ""
	for _, definition := range definitions {
		line := definition.Line - 1
		cut := line < shown.from && shown.from < definition.EndLine
		if !cut || definition.Kind == parse.Type || len(file.lines[line]) > longest {
			continue
		}
		text = file.lines[line] + "\n"
		if line+1 < shown.from {
			text += "...\n"
		}
	}
	return text
}

// A passage is the part of a window that one reply writes again: changed lines,
// with a lead above them and one line below. The rest would cost time and tell nothing.
type passage struct {
	lines  lineRange
	pieces []piece
}

func (w window) passages(file *source) []passage {
	var all []passage
	for _, next := range w.pieces {
		lines := lineRange{leadStart(file.lines, next.added.from, w.shown.from), next.added.to}
		for lines.to < w.shown.to && file.isBlank(lines.to) {
			lines.to++
		}
		lines.to = min(lines.to+1, w.shown.to)
		if last := len(all) - 1; last >= 0 && lines.from <= all[last].lines.to {
			all[last].lines.to = max(all[last].lines.to, lines.to)
			all[last].pieces = append(all[last].pieces, next)
			continue
		}
		all = append(all, passage{lines, []piece{next}})
	}
	return all
}

// leadStart gives the line at which a reply starts, if it is to be scored from line on.
func leadStart(lines []string, line, earliest int) int {
	for size := 0; line > earliest && size < leadBytes; {
		line--
		size += len(strings.TrimSpace(lines[line]))
	}
	return line
}

// changed spans the passage's pieces.
func (p passage) changed() lineRange {
	return lineRange{p.pieces[0].added.from, p.pieces[len(p.pieces)-1].added.to}
}

// adds reports whether the change added any of these lines.
func (p passage) adds(lines lineRange) bool {
	for _, piece := range p.pieces {
		if max(piece.added.from, lines.from) < min(piece.added.to, lines.to) {
			return true
		}
	}
	return false
}

// borders reports whether the place above a line is within a piece, or at its edge.
func (p passage) borders(line int) bool {
	for _, piece := range p.pieces {
		if piece.added.from <= line && line <= piece.added.to {
			return true
		}
	}
	return false
}

// validText makes a line fit for JSON, which would otherwise shift the offsets in it.
func validText(line string) string { return strings.ToValidUTF8(line, "\uFFFD") }
