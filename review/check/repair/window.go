package repair

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
)

// Sizes in bytes. The time of a review grows with each of them.
const (
	// pieceBytes bounds the changed lines that are scored together, and windowBytes all that is shown with them.
	pieceBytes  = 1600
	windowBytes = 2400
	// A definition is shown in full if no more than this many of its bytes lie outside the change.
	fullDefinitionBytes = 600
	// For a longer definition, or outside any definition, this much is shown on each side of the change.
	bytesBefore = 320
	bytesAfter  = 120
	// leadBytes is the size of a reply's lead: the unchanged code before the scored lines, not counting indentation.
	// The lead tells the model where in the code it is.
	leadBytes = 50
)

// A piece is a block of the change, or a part of a large one.
type piece struct {
	// added is empty if lines were only removed, and then marks where they were.
	added   change.Span
	removed []string
	// isEntireBlock is set unless the block was split.
	isEntireBlock bool
}

// changesCode is false for a piece that only changes comments, imports, blank lines or the wording of a message. No
// repair is ever reported for those.
func (p piece) changesCode(file *source) bool {
	if len(file.atoms(p.added)) > 0 {
		return true
	}
	undo := p.undoing()
	return len(p.removed) > 0 && len(file.with(undo).atoms(undo.result())) > 0
}

// undoing returns the edit that reverts the piece.
func (p piece) undoing() edit { return edit{p.added, p.removed} }

// A window is a stretch of the file that the model is shown, with the changes in it. It is not the model's context window.
type window struct {
	shown change.Span
	// heading is the first line of a definition that starts above the stretch.
	heading string
	pieces  []piece
}

// windows splits a diff into windows that together cover every added and removed line.
func windows(diff *change.Diff, file *source) []window {
	definitions := file.grammar.Read(file.text).Symbols
	var all []window
	for _, block := range diff.Blocks() {
		for _, next := range split(pieceOf(block), file, definitions) {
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
func (w *window) absorb(next piece, shown change.Span, file *source) bool {
	const nearLines = 2
	joined := change.Span{From: min(w.shown.From, shown.From), To: max(w.shown.To, shown.To)}
	if shown.From > w.shown.To+nearLines || joined.From < w.shown.From || file.size(joined) > windowBytes {
		return false
	}
	w.shown, w.pieces = joined, append(w.pieces, next)
	return true
}

func pieceOf(block change.Block) piece {
	all := piece{added: block.Added, isEntireBlock: true}
	for _, row := range block.Removed {
		all.removed = append(all.removed, validText(row.Text))
	}
	return all
}

// split cuts a block into pieces with at most pieceBytes of added and of removed text, or a single longer line.
func split(block piece, file *source, definitions []parse.Symbol) []piece {
	var pieces []piece
	for block.added.Len() > 0 || len(block.removed) > 0 {
		removed, size := 0, 0
		for removed < len(block.removed) && (removed == 0 || size+len(block.removed[removed]) < pieceBytes) {
			size += len(block.removed[removed]) + 1
			removed++
		}
		end := endOfPiece(block.added, file, definitions)
		pieces = append(pieces, piece{added: change.Span{From: block.added.From, To: end}, removed: block.removed[:removed]})
		block.added.From, block.removed = end, block.removed[removed:]
	}
	pieces[0].isEntireBlock = len(pieces) == 1
	return pieces
}

// endOfPiece prefers to cut above a definition, and then at a blank line.
func endOfPiece(added change.Span, file *source, definitions []parse.Symbol) int {
	end := min(added.From+1, added.To)
	for end < added.To && file.size(change.Span{From: added.From, To: end + 1}) <= pieceBytes {
		end++
	}
	if end == added.To {
		return end
	}
	earliest, best := added.From+(end-added.From)/3+1, 0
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
func surroundings(changed change.Span, file *source, definitions []parse.Symbol) change.Span {
	// A blank line between two definitions belongs to neither.
	first, last := changed.From, max(changed.To-1, changed.From)
	for first < last && file.isBlank(first) {
		first++
	}
	for first < last && file.isBlank(last) {
		last--
	}
	limits := change.Span{From: 0, To: len(file.lines)}
	above, inAbove := enclosing(first, definitions)
	if inAbove {
		limits.From = min(above.From, changed.From)
	}
	below, inBelow := enclosing(last, definitions)
	if inBelow {
		limits.To = min(max(below.To, changed.To), len(file.lines))
	}
	if inAbove && inBelow && file.size(limits)-file.size(changed) <= fullDefinitionBytes {
		return limits
	}
	shown := changed
	for shown.From > limits.From && file.size(change.Span{From: shown.From - 1, To: changed.From}) <= bytesBefore {
		shown.From--
	}
	for shown.To < limits.To && file.size(change.Span{From: changed.To, To: shown.To + 1}) <= bytesAfter {
		shown.To++
	}
	return shown
}

// enclosing returns the outermost function around a line, with its comment, or else the innermost type.
func enclosing(line int, definitions []parse.Symbol) (around change.Span, found bool) {
	// Definitions are in pre-order, so an outer one comes first.
	for _, definition := range definitions {
		lines := change.Span{From: definition.CommentLine - 1, To: definition.EndLine}
		if line < lines.From || line >= lines.To {
			continue
		}
		around, found = lines, true
		if definition.Kind != parse.Type {
			break
		}
	}
	return around, found
}

// heading returns the first line of the innermost function that starts above a window and reaches into it.
func heading(shown change.Span, file *source, definitions []parse.Symbol) string {
	const longest = 200
	text := ""
	for _, definition := range definitions {
		line := definition.Line - 1
		cut := line < shown.From && shown.From < definition.EndLine
		if !cut || definition.Kind == parse.Type || len(file.lines[line]) > longest {
			continue
		}
		text = file.lines[line] + "\n"
		if line+1 < shown.From {
			text += "...\n"
		}
	}
	return text
}

// A passage is the part of a window that one reply rewrites: changed lines, with a lead above them and one line below.
// Scoring the rest of the window would cost time and reveal nothing.
type passage struct {
	lines  change.Span
	pieces []piece
}

func (w window) passages(file *source) []passage {
	var all []passage
	for _, next := range w.pieces {
		lines := change.Span{
			From: leadStart(file.lines, next.added.From, w.shown.From),
			To:   endOfNextLine(file, next.added.To, w.shown.To),
		}
		if last := len(all) - 1; last >= 0 && lines.From <= all[last].lines.To {
			all[last].lines.To = max(all[last].lines.To, lines.To)
			all[last].pieces = append(all[last].pieces, next)
			continue
		}
		all = append(all, passage{lines, []piece{next}})
	}
	return all
}

// leadStart returns the line at which a reply must start to have a lead of leadBytes before line. It is never before
// earliest.
func leadStart(lines []string, line, earliest int) int {
	for size := 0; line > earliest && size < leadBytes; {
		line--
		size += len(strings.TrimSpace(lines[line]))
	}
	return line
}

// endOfNextLine returns the index just past the first non-blank line at or after line, but at most latest.
func endOfNextLine(file *source, line, latest int) int {
	for line < latest && file.isBlank(line) {
		line++
	}
	return min(line+1, latest)
}

// changed spans the passage's pieces.
func (p passage) changed() change.Span {
	return change.Span{From: p.pieces[0].added.From, To: p.pieces[len(p.pieces)-1].added.To}
}

// scored is the passage without its lead.
func (p passage) scored() change.Span { return change.Span{From: p.changed().From, To: p.lines.To} }

// adds reports whether the change added any of these lines.
func (p passage) adds(lines change.Span) bool {
	return slices.ContainsFunc(p.pieces, func(next piece) bool { return next.added.Overlaps(lines) })
}

// borders reports whether the position just above a line is inside a piece or at its edge.
func (p passage) borders(line int) bool {
	for _, piece := range p.pieces {
		if piece.added.From <= line && line <= piece.added.To {
			return true
		}
	}
	return false
}

// validText replaces invalid UTF-8. JSON encoding would otherwise replace it later, which would shift the offsets.
func validText(line string) string { return strings.ToValidUTF8(line, "\uFFFD") }
