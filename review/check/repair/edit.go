package repair

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/orangu/orangu/review/change"
)

// An edit replaces a range of lines, which may be empty, with other lines.
type edit struct {
	at    change.Span
	lines []string
}

func (e edit) apply(lines []string) []string {
	return slices.Concat(lines[:e.at.From], e.lines, lines[e.at.To:])
}

// result is where the new lines lie once the edit is applied.
func (e edit) result() change.Span { return change.Span{From: e.at.From, To: e.at.From + len(e.lines)} }

// growth is the number of lines by which the edit moves what follows it.
func (e edit) growth() int { return len(e.lines) - e.at.Len() }

// trimmed drops lines from both ends of the edit: those that it does not change, blank lines, and the file's
// comment-only lines, which the model tends to skip.
func (e edit) trimmed(file *source) edit {
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	for {
		last := len(e.lines) - 1
		switch {
		case last >= 0 && e.at.Len() > 0 && sameLine(e.lines[0], file.lines[e.at.From]):
			e.lines, e.at.From = e.lines[1:], e.at.From+1
		case last >= 0 && e.at.Len() > 0 && sameLine(e.lines[last], file.lines[e.at.To-1]):
			e.lines, e.at.To = e.lines[:last], e.at.To-1
		case last >= 0 && blank(e.lines[0]):
			e.lines = e.lines[1:]
		case last >= 0 && blank(e.lines[last]):
			e.lines = e.lines[:last]
		case e.at.Len() > 0 && file.lacksCode(e.at.From):
			e.at.From++
		case e.at.Len() > 0 && file.lacksCode(e.at.To-1):
			e.at.To--
		default:
			return e
		}
	}
}

// sameLine compares the text of two lines and the depth of their indentation.
func sameLine(a, b string) bool {
	even := func(line string) string {
		return strings.ReplaceAll(strings.TrimRight(line, " \t"), "\t", "    ")
	}
	return even(a) == even(b)
}

// parses reports whether an edit leaves the file's syntax no worse than it was.
func (e edit) parses(before, after *source) bool {
	return after.faults <= before.faults && after.unclosed(e.result()) == before.unclosed(e.at)
}

// shape is what can be told of an edit without the model.
type shape struct {
	// size counts the atoms (names, numbers and operators) removed and added. It is 0 if the edit changes only
	// layout, comments, imports, parentheses, braces or the wording of messages.
	size int
	// tweak is set if the edit swaps one atom for another, or only adds or drops an operator or a value, as in "!" or "+ 1".
	tweak bool
	// habit is set if the edit removes a method call from a line that occurs more than once in the file, and adds a
	// line that occurs nowhere in it. A mistake is seldom repeated, so the likelier cause is a library that is newer
	// than the model.
	habit bool
	// renames is set if the edit only renames a function, which is a matter of taste.
	renames bool
}

func (e edit) shape(before, after *source) shape {
	removed, added := difference(before.atoms(e.at), after.atoms(e.result()))
	changed := slices.Concat(removed, added)
	if every(changed, isBracket) {
		return shape{}
	}
	swaps := len(removed) == 1 && len(added) == 1
	adjusts := len(changed) <= 2 && !slices.ContainsFunc(changed, isName)
	dropsRepeated := slices.ContainsFunc(removed, func(a atom) bool { return before.repeatsCall(a.text, e.at) })
	isNew := func(line string) bool { return !strings.Contains(before.text, strings.TrimSpace(line)) }
	return shape{
		size: len(changed), tweak: e.at.Len() > 0 && (swaps || adjusts),
		habit:   dropsRepeated && slices.ContainsFunc(e.lines, isNew),
		renames: swaps && before.declared[e.at.From] == removed[0].text && after.declared[e.at.From] == added[0].text,
	}
}

// difference returns the atoms of each side that are outside their longest common subsequence.
func difference(before, after []atom) (removed, added []atom) {
	// common[i][j] is the length of that subsequence for before[i:] and after[j:].
	common := make([][]int, len(before)+1)
	for i := range common {
		common[i] = make([]int, len(after)+1)
	}
	for i, was := range slices.Backward(before) {
		for j, now := range slices.Backward(after) {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if was.text == now.text {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	i, j := 0, 0
	for i < len(before) && j < len(after) {
		switch {
		case before[i].text == after[j].text:
			i, j = i+1, j+1
		case common[i+1][j] >= common[i][j+1]:
			removed, i = append(removed, before[i]), i+1
		default:
			added, j = append(added, after[j]), j+1
		}
	}
	return append(removed, before[i:]...), append(added, after[j:]...)
}

func every(atoms []atom, holds func(atom) bool) bool {
	return !slices.ContainsFunc(atoms, func(a atom) bool { return !holds(a) })
}

func isBracket(a atom) bool { return a.class == inCode && strings.ContainsAny(a.text, "(){}") }

func isName(a atom) bool {
	first, _ := utf8.DecodeRuneInString(a.text)
	return a.class == inCode && (unicode.IsLetter(first) || first == '_')
}
