package repair

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An edit puts other lines in the place of a range, which may be empty.
type edit struct {
	at    lineRange
	lines []string
}

func (e edit) apply(lines []string) []string {
	return slices.Concat(lines[:e.at.from], e.lines, lines[e.at.to:])
}

// result is where the new lines lie once the edit is applied.
func (e edit) result() lineRange { return lineRange{e.at.from, e.at.from + len(e.lines)} }

// growth is the number of lines by which the edit moves what follows it.
func (e edit) growth() int { return len(e.lines) - e.at.len() }

// trimmed leaves out the lines at either end that the edit does not change, that
// are blank, or that hold only a comment, which the model tends to skip.
func (e edit) trimmed(file *source) edit {
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	for {
		last := len(e.lines) - 1
		switch {
		case last >= 0 && e.at.len() > 0 && sameLine(e.lines[0], file.lines[e.at.from]):
			e.lines, e.at.from = e.lines[1:], e.at.from+1
		case last >= 0 && e.at.len() > 0 && sameLine(e.lines[last], file.lines[e.at.to-1]):
			e.lines, e.at.to = e.lines[:last], e.at.to-1
		case last >= 0 && blank(e.lines[0]):
			e.lines = e.lines[1:]
		case last >= 0 && blank(e.lines[last]):
			e.lines = e.lines[:last]
		case e.at.len() > 0 && file.lacksCode(e.at.from):
			e.at.from++
		case e.at.len() > 0 && file.lacksCode(e.at.to-1):
			e.at.to--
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

// Kind is what sort of thing a repair changes.
type Kind string

// The kinds of repair.
const (
	// Operator changes nothing but signs, such as < to <=.
	Operator Kind = "operator"
	// Value changes numbers or short strings, and perhaps signs with them.
	Value Kind = "value"
	// Name puts one name in the place of another.
	Name Kind = "name"
	// Insertion adds whole lines, which is most often a guard.
	Insertion Kind = "insertion"
	// Deletion takes something out, and adds nothing.
	Deletion Kind = "deletion"
	// Addition adds to a line, and takes nothing out.
	Addition Kind = "addition"
	// Rewrite is any other repair.
	Rewrite Kind = "rewrite"
)

// shape is what can be told of an edit without the model.
type shape struct {
	kind Kind
	// size counts the atoms that are taken out and put in. It is 0 for a change to layout, comments or wording.
	size int
	// strangers counts the names put in that the file does not hold, which the model may have made up.
	strangers int
}

func (e edit) shape(before, after *source) shape {
	removed, added := difference(before.atoms(e.at), after.atoms(e.result()))
	changed := slices.Concat(removed, added)
	if every(changed, isBracket) {
		return shape{}
	}
	s := shape{size: len(changed)}
	for _, put := range added {
		if isName(put) && !strings.Contains(before.text, put.text) {
			s.strangers++
		}
	}
	switch {
	case e.at.len() == 0:
		s.kind = Insertion
	case every(changed, isSign):
		s.kind = Operator
	case !slices.ContainsFunc(changed, isName):
		s.kind = Value
	case len(removed) == 1 && len(added) == 1:
		s.kind = Name
	case len(added) == 0:
		s.kind = Deletion
	case len(removed) == 0:
		s.kind = Addition
	default:
		s.kind = Rewrite
	}
	return s
}

// difference gives the atoms of each side that are outside their longest common subsequence.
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

func isSign(a atom) bool { return a.class == inCode && !isName(a) && !hasDigit(a.text) }
