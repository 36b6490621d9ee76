package structure

import (
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// Errors for a text that is past the parser's limits.
var (
	errTooLarge = errors.New("it is too large")
	errTooSlow  = errors.New("it takes too long to parse")
)

// source is a parsed text, with the indexes that the predicates need. It is not safe for concurrent use.
type source struct {
	*parse.Document
	isTestFile bool
	// code is the text with its comments replaced by spaces, so that no comment satisfies a predicate.
	code string
	// lineStarts contains the offset of each line, followed by the length of the text.
	lineStarts []int
	// broken lists, in order, the nodes that the grammar could not read.
	broken []parse.Node

	work meter

	// The remaining fields are caches shared by all matches. All but the first two are built on first use.
	scanners    map[string]*scanner
	answers     map[question]bool
	values      map[string][]parse.Node
	wordPlaces  map[string][]int
	uses        map[string][]parse.Node
	assignments map[variable][]parse.Node
}

// span is a range of bytes.
type span struct{ start, end int }

func (part span) length() int { return part.end - part.start }

// open parses a text. The caller must close the result.
func open(language *parse.Language, text string, isTestFile bool) (*source, error) {
	if len(text) > parse.MaxBytes {
		return nil, errTooLarge
	}
	document, omitted := language.Open(text)
	if omitted != "" {
		return nil, errTooSlow
	}
	s := &source{
		Document: document, isTestFile: isTestFile, work: meterFor(text), scanners: map[string]*scanner{},
		answers: map[question]bool{},
	}
	code := []byte(text)
	for n := range s.Len() {
		if s.Kind(n) == "ERROR" {
			s.broken = append(s.broken, n)
		}
		if !s.IsComment(n) {
			continue
		}
		// Keep a shebang line. The grammar calls it a comment, but it can pass options to the interpreter.
		if start, end := s.Span(n); start > 0 || !strings.HasPrefix(text, "#!") {
			blank(code[start:end])
		}
	}
	s.code = string(code)
	s.lineStarts = []int{0}
	for line := range strings.Lines(text) {
		s.lineStarts = append(s.lineStarts, s.lineStarts[len(s.lineStarts)-1]+len(line))
	}
	return s, nil
}

func blank(text []byte) {
	for i := range text {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

func (s *source) allText() []span { return []span{{0, len(s.code)}} }

// line returns the span of a line, counted from 1. A number past the end returns the last line.
func (s *source) line(number int) span {
	number = min(number, len(s.lineStarts)-1)
	return span{s.lineStarts[max(number-1, 0)], s.lineStarts[number]}
}

// lineAt returns the number of the line that contains a byte.
func (s *source) lineAt(offset int) int {
	number, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return number
}

func (s *source) spanOf(n parse.Node) span {
	start, end := s.Span(n)
	return span{start, end}
}

// function returns the innermost function around a node, or else the root.
func (s *source) function(n parse.Node) parse.Node {
	for n > 0 && !s.IsFunction(n) {
		s.work.visits++
		n = s.Parent(n)
	}
	return n
}

// hasError reports whether a node is or contains something that the grammar could not read.
func (s *source) hasError(n parse.Node) bool {
	i, _ := slices.BinarySearch(s.broken, n)
	return i < len(s.broken) && s.broken[i] < s.End(n)
}

// isMisread reports whether a node is inside, next to or around a syntax error. The tree there is the parser's guess,
// so a finding would be unreliable.
func (s *source) isMisread(node parse.Node) bool {
	for n := node; n != parse.None; n = s.Parent(n) {
		s.work.visits++
		if s.Kind(n) == "ERROR" {
			return true
		}
	}
	parent := s.Parent(node)
	return s.hasError(node) || parent > 0 && s.hasError(parent)
}
