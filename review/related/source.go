package related

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/safe"
)

const (
	// Up to maxDefinitionLines of a definition are shown. A function that contains a use is shown in full up to maxUserLines.
	maxDefinitionLines = 50
	maxUserLines       = 25
	linesAroundUse     = 5
	maxLineBytes       = 240
	omitted            = "..."
)

// A definition is a symbol, or a constant or variable outside any function.
type definition struct {
	name, fullName string
	// commentLine is where the comment above the definition starts. It equals line if there is no comment.
	commentLine, line, endLine int
	isFunction                 bool
}

// A source is one file with what it defines, in pre-order.
type source struct {
	path        string
	lines       []string
	definitions []definition
	// names is the set of defined names. enclosing maps each line to 1 + the index of its enclosing definition, or 0 if none.
	names     map[string]bool
	enclosing []int
	// linesWith returns the lines that contain each sought word.
	linesWith func() map[string][]int
}

// usedAs returns the name by which other code uses the definition. For a constructor, that is the class's name.
func (d definition) usedAs() string {
	if owner, name, isMethod := strings.Cut(d.fullName, "."); isMethod && (name == "__init__" || name == "constructor") {
		return owner
	}
	return d.name
}

var (
	// assignment finds constants and variables, which the parser does not list. It need not be exact, since it only
	// picks what to show.
	assignment = regexp.MustCompile(`^\s*(?:#\s*define\s+(\w+)|(?:[\w<>\[\]]+\s+)*?(\w+)\s*(?::[^=]+)?=[^=>])`)
	// notAUse matches a comment or an import, which mention a name without using it.
	notAUse = regexp.MustCompile(`^\s*(//|/\*|\* |#(\s|$)|import\b|from\b|use\b)`)
)

func readSource(path string, lines []string) *source {
	return newSource(path, lines, parse.LanguageOf(path).Read(strings.Join(lines, "\n")).Symbols, nil)
}

func newSource(path string, lines []string, symbols []parse.Symbol, sought map[string]bool) *source {
	s := &source{path: path, lines: lines}
	inFunction := make([]bool, len(lines)+1)
	for _, symbol := range symbols {
		end := min(symbol.EndLine, len(lines))
		if symbol.Line > end {
			continue
		}
		isFunction := symbol.Kind != parse.Type
		s.definitions = append(s.definitions, definition{
			symbol.Name, symbol.FullName(), symbol.CommentLine, symbol.Line, end, isFunction,
		})
		for line := symbol.Line; isFunction && line <= end; line++ {
			inFunction[line] = true
		}
		inFunction[symbol.Line] = true
	}
	for i, text := range lines {
		if name := assignedIn(text); name != "" && !inFunction[i+1] {
			s.definitions = append(s.definitions, definition{name, name, s.commentAbove(i + 1), i + 1, i + 1, false})
		}
	}
	s.names, s.enclosing = map[string]bool{}, make([]int, len(lines)+1)
	for i, d := range s.definitions {
		s.names[d.name] = true
		if outer, found := s.definitionAt(d.line); found && outer.isFunction {
			continue
		}
		for line := d.line; line <= d.endLine; line++ {
			s.enclosing[line] = i + 1
		}
	}
	s.linesWith = sync.OnceValue(func() map[string][]int { return s.indexWords(sought) })
	return s
}

// indexWords maps each sought word to its lines. Indexing every word would take more memory than the file itself.
func (s *source) indexWords(sought map[string]bool) map[string][]int {
	linesWith := map[string][]int{}
	for i, text := range s.lines {
		for word := range wordsIn(text) {
			if sought[word] {
				linesWith[word] = append(linesWith[word], i+1)
			}
		}
	}
	return linesWith
}

// assignedIn returns the name that a line assigns to, or "". It skips an indented lower-case name, which is usually a
// local variable of an anonymous function.
func assignedIn(text string) string {
	if len(text) > maxLineBytes || !strings.ContainsAny(text, "=#") || strings.Contains(text, "require(") {
		return ""
	}
	match := assignment.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	name := match[1] + match[2]
	isIndented := text[0] == ' ' || text[0] == '\t'
	if isIndented && 'a' <= name[0] && name[0] <= 'z' {
		return ""
	}
	return name
}

func (s *source) commentAbove(line int) int {
	if line > 1 && notAUse.MatchString(s.lines[line-2]) {
		return line - 1
	}
	return line
}

func (s *source) defines(name string) bool { return s.names[name] }

// definitionAt returns the outermost function that contains a line, or else the innermost other definition.
func (s *source) definitionAt(line int) (around definition, found bool) {
	if s.enclosing[line] == 0 {
		return definition{}, false
	}
	return s.definitions[s.enclosing[line]-1], true
}

// usesOf lists the lines that contain a sought name, other than those that define it.
func (s *source) usesOf(name string) []int {
	return slices.DeleteFunc(slices.Clone(s.linesWith()[name]), func(line int) bool {
		d, _ := s.definitionAt(line)
		return d.name == name && d.line == line
	})
}

// An excerpt is the lines of a source that one piece shows.
type excerpt struct {
	of *source
	// name is the enclosing definition's name. heading is that definition's first line if the excerpt starts below it,
	// or else 0.
	name        string
	heading     int
	first, last int
	// continues is set if the definition goes on below.
	continues bool
}

func (s *source) excerptOf(d definition) excerpt {
	// Keep the end of a long comment: it usually describes the parameters, which matter most to a caller.
	first := max(d.commentLine, d.line-maxDefinitionLines/2)
	last := min(d.endLine, d.line+maxDefinitionLines-1)
	return excerpt{of: s, name: d.fullName, first: first, last: last, continues: last < d.endLine}
}

// around returns the function that contains a line. For a long function, or outside any, it returns the nearby lines.
func (s *source) around(line int) excerpt {
	near := excerpt{of: s, first: max(line-linesAroundUse, 1), last: min(line+linesAroundUse, len(s.lines))}
	d, found := s.definitionAt(line)
	if !found || !d.isFunction {
		return near
	}
	if d.endLine-d.line < maxUserLines {
		return excerpt{of: s, name: d.fullName, first: d.line, last: d.endLine}
	}
	near.name, near.first, near.last = d.fullName, max(near.first, d.line), min(near.last, d.endLine)
	near.continues = near.last < d.endLine
	if near.first > d.line {
		near.heading = d.line
	}
	return near
}

func (e excerpt) overlaps(other excerpt) bool {
	return e.of == other.of && e.first <= other.last && other.first <= e.last
}

// cutFrom takes the excerpt out of the file's masked lines.
func (e excerpt) cutFrom(masked []string) []string {
	var lines []string
	if e.heading > 0 {
		lines = append(lines, masked[e.heading-1], omitted)
	}
	lines = append(lines, masked[e.first-1:e.last]...)
	if e.continues {
		lines = append(lines, omitted)
	}
	return clipped(lines)
}

// outlineFrom returns the first line of each function.
func (s *source) outlineFrom(masked []string) []string {
	var lines []string
	for _, d := range s.definitions {
		if d.isFunction {
			lines = append(lines, masked[d.line-1])
		}
	}
	if len(lines) > maxUserLines {
		lines = append(lines[:maxUserLines], omitted)
	}
	return clipped(lines)
}

func clipped(lines []string) []string {
	for i, line := range lines {
		lines[i] = safe.Clip(line, maxLineBytes)
	}
	return lines
}
