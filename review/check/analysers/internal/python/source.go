package python

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/graph/parse"
)

const byteOrderMark = "\uFEFF"

// source is one Python file. It is parsed only if something asks for its tree.
type source struct {
	path, text   string
	parsed       *parse.Tree
	declarations declarations
	// lineStarts has the offset of each line.
	lineStarts []int
}

// tree returns the file's syntax tree, or that of an empty file if the parser gives up.
func (s *source) tree() *parse.Tree {
	python := parse.LanguageOf(".py")
	if s.parsed == nil {
		s.parsed, _ = python.Syntax(s.text)
	}
	if s.parsed == nil {
		s.parsed, _ = python.Syntax("")
	}
	return s.parsed
}

// offset returns the byte at a line and a column. Both count from 1, and columns count characters.
func (s *source) offset(line, column int) int {
	if s.lineStarts == nil {
		start := len(s.text) - len(strings.TrimPrefix(s.text, byteOrderMark))
		for text := range strings.Lines(s.text[start:]) {
			s.lineStarts = append(s.lineStarts, start)
			start += len(text)
		}
	}
	if line < 1 || line > len(s.lineStarts) {
		return len(s.text)
	}
	offset := s.lineStarts[line-1]
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[offset:])
		offset += size
	}
	return offset
}

// lines returns the text from the start of one line to the end of another.
func (s *source) lines(first, last int) string {
	return s.text[s.offset(first, 1):s.offset(max(first, last)+1, 1)]
}

var templateTag = regexp.MustCompile(`\{%|\{\{ ?[\w.]+ ?(\||\}\})|<%`)

func (s *source) isTemplate() bool { return templateTag.MatchString(s.text) }

// at returns the innermost node at a line and a column.
func (s *source) at(line, column int) node {
	offset := s.offset(line, column)
	return node{s, s.tree().Covering(offset, offset+1)}
}

// node is a node of a file's syntax tree. On a node that does not exist, the methods return zero values.
type node struct {
	file *source
	id   parse.Node
}

func (n node) exists() bool             { return n.id != parse.None }
func (n node) kind() string             { return n.file.tree().Kind(n.id) }
func (n node) text() string             { return n.file.tree().Text(n.id) }
func (n node) parent() node             { return node{n.file, n.file.tree().Parent(n.id)} }
func (n node) field(name string) node   { return node{n.file, n.file.tree().Field(n.id, name)} }
func (n node) isField(name string) bool { return n.file.tree().IsField(n.id, name) }

func (n node) children() iter.Seq[node] {
	return func(yield func(node) bool) {
		for child := range n.file.tree().Children(n.id) {
			if !yield(node{n.file, child}) {
				return
			}
		}
	}
}

// all yields the nodes of a kind, at any depth below this one.
func (n node) all(kind string) iter.Seq[node] {
	return func(yield func(node) bool) {
		tree := n.file.tree()
		for id := n.id + 1; n.exists() && id < tree.End(n.id); id++ {
			if tree.Kind(id) == kind && !yield(node{n.file, id}) {
				return
			}
		}
	}
}

// outwards yields the node and all that enclose it.
func (n node) outwards() iter.Seq[node] {
	return func(yield func(node) bool) {
		for n.exists() && yield(n) {
			n = n.parent()
		}
	}
}

// within returns the innermost node of one of these kinds that is this one or encloses it.
func (n node) within(kinds ...string) node {
	for next := range n.outwards() {
		if slices.Contains(kinds, next.kind()) {
			return next
		}
	}
	return node{n.file, parse.None}
}

// lastName returns "c" for a.b.c, for a.b.c(x) and for a.b.c[x].
func (n node) lastName() string {
	switch n.kind() {
	case "attribute":
		return n.field("attribute").text()
	case "call":
		return n.field("function").lastName()
	case "subscript":
		return n.field("value").lastName()
	default:
		return n.text()
	}
}

// decorators returns the unqualified name of each of a definition's decorators.
func (n node) decorators() (names []string) {
	if n.parent().kind() != "decorated_definition" {
		return nil
	}
	for sibling := range n.parent().children() {
		if sibling.kind() == "decorator" {
			for expression := range sibling.children() {
				names = append(names, expression.lastName())
			}
		}
	}
	return names
}

// isInQuotedAnnotation reports whether Python never evaluates a name, since it is inside a string.
func (n node) isInQuotedAnnotation() bool {
	return n.within("string", "interpolation").kind() == "string"
}

var (
	expectation = regexp.MustCompile(`[rR]aises|suppress\(`)
	probedError = regexp.MustCompile(`\b(?:Attribute|Type|Import|ModuleNotFound|Name)Error\b`)
	probe       = regexp.MustCompile(`hasattr\(|(?i:version)|\bPY\d|sys\.platform|os\.name|(?:globals|locals|dir)\(\)`)
)

// expectsError reports whether the code around a node is ready for it to fail: a test of an error,
// or a probe for what only some versions and platforms have.
func (n node) expectsError() bool {
	for inner := range n.outwards() {
		switch outer := inner.parent(); outer.kind() {
		case "with_statement":
			if inner.isField("body") && outer.hasChild("with_clause", expectation) {
				return true
			}
		case "try_statement":
			if inner.isField("body") && outer.catches(probedError) {
				return true
			}
		case "if_statement", "elif_clause":
			if !inner.isField("condition") && probe.MatchString(outer.field("condition").text()) {
				return true
			}
		case "call":
			if inner.isField("arguments") && expectation.MatchString(outer.lastName()) && n.within("lambda").exists() {
				return true
			}
		}
	}
	return false
}

func (n node) hasChild(kind string, text *regexp.Regexp) bool {
	for child := range n.children() {
		if child.kind() == kind && text.MatchString(child.text()) {
			return true
		}
	}
	return false
}

// catches reports whether a try statement has a handler that names such an error.
func (n node) catches(errors *regexp.Regexp) bool {
	for clause := range n.children() {
		if header, _, _ := strings.Cut(clause.text(), ":"); clause.kind() == "except_clause" && errors.MatchString(header) {
			return true
		}
	}
	return false
}
