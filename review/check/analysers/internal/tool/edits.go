package tool

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/orangu/orangu/review"
)

// Replacement puts new text in place of a file's bytes from Start up to End.
type Replacement struct {
	Start, End int
	Text       string
}

// Edits converts a tool's byte replacements in one file into edits of complete lines. It returns nil if the
// replacements overlap or lie outside the file.
func (w *Workspace) Edits(path string, replacements ...Replacement) []review.Edit {
	content, err := w.Read(path)
	if err != nil {
		return nil
	}
	replacements = slices.Clone(replacements)
	slices.SortStableFunc(replacements, func(a, b Replacement) int { return cmp.Compare(a.Start, b.Start) })
	reached := 0
	for _, next := range replacements {
		if next.Start < reached || next.End < next.Start || next.End > len(content) {
			return nil
		}
		reached = next.End
	}
	var edits []review.Edit
	for len(replacements) > 0 {
		edit, used := firstEdit(content, replacements)
		edit.Path = path
		edits = append(edits, edit)
		replacements = replacements[used:]
	}
	return edits
}

// firstEdit joins the first replacement with those that share a line with it, and says how many it has used.
func firstEdit(content []byte, replacements []Replacement) (edit review.Edit, used int) {
	start := bytes.LastIndexByte(content[:replacements[0].Start], '\n') + 1
	var text []byte
	copied, end := start, start
	for _, next := range replacements {
		if used > 0 && next.Start >= end {
			break
		}
		text = append(text, content[copied:next.Start]...)
		text = append(text, next.Text...)
		copied = next.End
		used++
		end = endOfLines(content, copied, text)
	}
	text = append(text, content[copied:end]...)
	return review.Edit{Line: bytes.Count(content[:start], []byte("\n")) + 1, Old: string(content[start:end]), New: string(text)}, used
}

// endOfLines returns the first place, from an offset on, at which both the old text and the new end with a complete line.
func endOfLines(content []byte, offset int, newText []byte) int {
	endsLine := func(text []byte) bool { return len(text) == 0 || text[len(text)-1] == '\n' }
	if endsLine(content[:offset]) && endsLine(newText) {
		return offset
	}
	if ending := bytes.IndexByte(content[offset:], '\n'); ending >= 0 {
		return offset + ending + 1
	}
	return len(content)
}
