package repair

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
)

// class is what a byte of a file is part of.
type class uint8

const (
	inCode class = iota
	// inLiteral is a string that is not prose, such as a key or a name.
	inLiteral
	// inProse is a string that reads as a message.
	inProse
	inComment
	inImport
)

// source is the text of a file, with the syntax information that this package needs.
type source struct {
	path  string
	lines []string
	// grammar is nil if the file's language is unknown or the file cannot be parsed.
	grammar *parse.Language
	text    string
	// starts has the offset in text of each line and of the end.
	starts  []int
	classes []class
	// faults counts the syntax errors. Valid code has some if the grammar is older than the language, so a repair is
	// only required not to add any.
	faults int
	// declared maps a line's index to the name of the function that is declared there.
	declared map[int]string
}

func newSource(file string, lines []string) *source {
	s := &source{path: file, lines: lines, text: strings.Join(lines, "\n") + "\n"}
	offset := 0
	for _, line := range lines {
		s.starts = append(s.starts, offset)
		offset += len(line) + 1
	}
	s.starts = append(s.starts, offset)
	s.classes = make([]class, len(s.text))

	language := parse.LanguageOf(file)
	if language != nil && len(s.text) <= parse.MaxBytes {
		tree, omitted := language.Syntax(s.text)
		if omitted == "" {
			s.grammar = language
			s.classifyByTree(tree)
			return s
		}
	}
	s.faults = math.MaxInt // rejects any repair that makes the file unparsable
	return s
}

// with returns the source after an edit.
func (s *source) with(e edit) *source { return newSource(s.path, e.apply(s.lines)) }

var (
	stringKind = regexp.MustCompile(`^(\w*string|\w*string_literal|char_literal|character_literal|rune_literal)$`)
	// embeddedKind matches the nodes for code inside a string, such as ${x}.
	embeddedKind = regexp.MustCompile(`interpolation|substitution|expansion`)
	importKind   = regexp.MustCompile(
		`^(import(_from)?(_statement|_declaration|_header)?|package_(clause|declaration|header)|` +
			`preproc_include|use_declaration|using_directive)$`)
)

// classifyByTree marks nodes in pre-order, so an inner one overrides what encloses it.
func (s *source) classifyByTree(tree *parse.Tree) {
	if tree.HasError() {
		s.faults++
	}
	s.declared = map[int]string{}
	for node := range tree.Len() {
		if tree.IsFunction(node) {
			s.noteName(tree, tree.Field(node, "name"))
		}
		kind := tree.Kind(node)
		start, end := tree.Span(node)
		switch {
		case kind == "ERROR":
			s.faults++
		case strings.HasSuffix(kind, "comment"):
			s.mark(start, end, inComment)
		case importKind.MatchString(kind):
			s.mark(start, end, inImport)
		case start >= len(s.classes) || s.classes[start] == inImport:
		case stringKind.MatchString(kind) && tree.Kind(tree.Parent(node)) == "expression_statement":
			s.mark(start, end, inComment) // a docstring
		case stringKind.MatchString(kind):
			s.markString(start, end)
		case embeddedKind.MatchString(kind):
			s.mark(start, end, inCode)
		}
	}
}

func (s *source) noteName(tree *parse.Tree, name parse.Node) {
	if name != parse.None {
		line, _ := tree.Lines(name)
		s.declared[line-1] = tree.Text(name)
	}
}

var twoWords = regexp.MustCompile(`\pL{2}[:,.]? `)

func (s *source) markString(start, end int) {
	if twoWords.MatchString(s.text[start:end]) {
		s.mark(start, end, inProse)
	} else {
		s.mark(start, end, inLiteral)
	}
}

func (s *source) mark(start, end int, as class) {
	for at := start; at < min(end, len(s.classes)); at++ {
		s.classes[at] = as
	}
}

// size is the number of bytes in some lines.
func (s *source) size(lines change.Span) int { return s.starts[lines.To] - s.starts[lines.From] }

func (s *source) isBlank(line int) bool { return strings.TrimSpace(s.lines[line]) == "" }

// repeatsCall reports whether any of these lines calls a method of this name and also occurs elsewhere in the file.
func (s *source) repeatsCall(name string, lines change.Span) bool {
	for at := lines.From; at < lines.To; at++ {
		call := strings.TrimSpace(s.lines[at])
		if !strings.Contains(call, "."+name+"(") {
			continue
		}
		same := func(line string) bool { return strings.TrimSpace(line) == call }
		if slices.ContainsFunc(s.lines[:at], same) || slices.ContainsFunc(s.lines[at+1:], same) {
			return true
		}
	}
	return false
}

// An atom is a lexical token that affects what the code does: a name, a number or an operator.
type atom struct {
	text  string
	class class
}

var atomPattern = regexp.MustCompile(`[\pL\pN_]+|[-+*/%<>=!&|^]+|\S`)

// atoms returns the atoms of some lines, leaving out layout, comments, imports, and the wording of messages. Two texts
// with the same atoms differ in nothing that this reviewer reports.
func (s *source) atoms(lines change.Span) []atom {
	var atoms []atom
	start := s.starts[lines.From]
	for _, match := range atomPattern.FindAllStringIndex(s.text[start:s.starts[lines.To]], -1) {
		found := atom{s.text[start+match[0] : start+match[1]], s.classes[start+match[0]]}
		switch {
		case found.class == inComment || found.class == inImport:
		case found.class == inProse && !hasDigit(found.text):
		case strings.ContainsAny(found.text, ";,'\"`"):
		default:
			atoms = append(atoms, found)
		}
	}
	return atoms
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// unclosed returns the number of brackets that some lines open, minus the number that they close.
func (s *source) unclosed(lines change.Span) (count int) {
	for at := s.starts[lines.From]; at < s.starts[lines.To]; at++ {
		switch {
		case s.classes[at] != inCode:
		case strings.IndexByte("([{", s.text[at]) >= 0:
			count++
		case strings.IndexByte(")]}", s.text[at]) >= 0:
			count--
		}
	}
	return count
}

// endingComment returns the comment at the end of a line, which may be the entire line, or "".
func (s *source) endingComment(line int) string {
	text := strings.TrimRight(s.lines[line], " \t")
	start := len(text)
	for start > 0 && s.classes[s.starts[line]+start-1] == inComment {
		start--
	}
	return text[start:]
}

// lacksCode reports whether a line is blank or a comment.
func (s *source) lacksCode(line int) bool {
	return strings.TrimSpace(s.lines[line]) == strings.TrimSpace(s.endingComment(line))
}

// comments concatenates the ending comments of some lines.
func (s *source) comments(lines change.Span) string {
	var all strings.Builder
	for line := lines.From; line < lines.To; line++ {
		all.WriteString(strings.TrimSpace(s.endingComment(line)))
	}
	return all.String()
}

// withoutComments returns some lines without their comments, except for comments that occur in kept. A model likes to
// annotate its own fix.
func (s *source) withoutComments(lines change.Span, kept string) []string {
	var bare []string
	for line := lines.From; line < lines.To; line++ {
		text, comment := s.lines[line], s.endingComment(line)
		switch {
		case strings.Contains(kept, strings.TrimSpace(comment)):
			bare = append(bare, text)
		case !s.lacksCode(line):
			code := text[:strings.LastIndex(text, comment)]
			bare = append(bare, strings.TrimRight(code, " \t"))
		}
	}
	return bare
}
