package parse

// This file takes from a tree what the search for copies compares.

import (
	"bytes"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
)

// Copyable is the part of a file that the search for duplicates compares.
type Copyable struct {
	// Shapes go with the file's Symbols by index.
	Shapes []Shape
	// Unnamed are the functions that are not symbols, such as callbacks.
	Unnamed []Unnamed
	Code    CodeLines
}

// Shape is a function's structure. The shape of a type is empty.
type Shape struct {
	// Nodes counts the named nodes, comments left out.
	Nodes int
	// Pairs is the multiset of pairs of adjacent node kinds. It is a flat list of (pair, count), sorted by pair.
	Pairs []uint32
	// Words is the sorted set of hashed literals and names, without the function's own locals.
	// A literal of several lines gives a word for each.
	Words []uint32
	// TextLines counts the lines of such literals.
	TextLines int
	// Decides is set if it has a branch or a loop.
	Decides bool
}

// Unnamed is a function with no name. Its Symbol is named after the call that it is passed to, if there is one.
type Unnamed struct {
	Symbol
	Shape
}

// CodeLines are a file's lines that hold more than blanks, comments and imports. The lists go together by index.
type CodeLines struct {
	// Hashes are of the text without its blanks.
	Hashes  []uint32
	Numbers []uint32
	Tokens  []uint8
}

const (
	// MinNodes is the size below which a function is not compared at all.
	MinNodes = 20
	// deepestUnnamed limits the nesting of unnamed functions that get a shape, and so how often a node is processed.
	deepestUnnamed = 8
)

func hashOf(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

func (e *extractor) shape(function Node) Shape {
	var (
		shape        Shape
		pairs, words []uint32
		previous     uint32
	)
	name := e.nameOf(function)
	for n := function; n < e.after[function]; n++ {
		info := e.info(n)
		if info.comment {
			n = e.after[n] - 1
			continue
		}
		shape.Nodes++
		if shape.Nodes > 1 {
			pairs = append(pairs, previous<<16|uint32(info.id))
		}
		previous, shape.Decides = uint32(info.id), shape.Decides || info.decides
		if isWord := e.isLeaf(n) || strings.HasSuffix(info.name, "string_literal"); !isWord || e.isLocal[n] || n == name {
			continue
		}
		if e.isDocstring(n) {
			continue
		}
		for line := range strings.Lines(e.Text(n)) {
			words = append(words, hashOf(strings.TrimSpace(line)))
		}
		if first, last := e.Lines(n); e.isLeaf(n) {
			shape.TextLines += last - first
		}
	}
	slices.Sort(pairs)
	for i, pair := range pairs {
		if i == 0 || pair != pairs[i-1] {
			shape.Pairs = append(shape.Pairs, pair, 0)
		}
		shape.Pairs[len(shape.Pairs)-1]++
	}
	slices.Sort(words)
	shape.Pairs, shape.Words = slices.Clone(shape.Pairs), slices.Clone(slices.Compact(words))
	return shape
}

// isDocstring reports a part of a string that is a statement by itself, which is Python's way to write a comment.
func (e *extractor) isDocstring(n Node) bool {
	return e.Kind(e.Parent(n)) == "string" && e.Kind(e.Parent(e.Parent(n))) == "expression_statement"
}

// unnamedFunctions must run after the walk, which identifies the locals and the named functions.
func (e *extractor) unnamedFunctions() (functions []Unnamed) {
	// around holds the end of each unnamed function that encloses the current node.
	var around []Node
	for _, n := range e.unnamed {
		around = slices.DeleteFunc(around, func(end Node) bool { return end <= n })
		if e.after[n]-n < MinNodes || len(around) == deepestUnnamed {
			continue
		}
		first, last := e.Lines(n)
		around = append(around, e.after[n])
		symbol := Symbol{Name: e.describeUnnamed(n), Kind: Function, CommentLine: first, Line: first, EndLine: last, Parent: Outside}
		functions = append(functions, Unnamed{symbol, e.shape(n)})
	}
	return functions
}

var (
	routeOrSentence = regexp.MustCompile(`^.(/[\w/:.*{}-]*|[\pL\pN'.,()-]+( [\pL\pN'.,()-]+)+).$`)
	wordInTitle     = regexp.MustCompile(`[\pL\pN]+`)
	// plainWord is in lower case or camel case, or is as short as "v2", "404" or "HTTP".
	plainWord = regexp.MustCompile(`^(\p{Lu}?\p{Ll}{1,15}(\p{Lu}\p{Ll}{2,15})*|.{1,6})$`)
)

// isTitle reports whether a string literal is a route or a sentence of plain words. Any other string may be a secret,
// so it must not appear in a function's name.
func isTitle(literal string) bool {
	isOdd := func(word string) bool { return !plainWord.MatchString(word) }
	return routeOrSentence.MatchString(literal) && !slices.ContainsFunc(wordInTitle.FindAllString(literal, -1), isOdd)
}

// describeUnnamed makes up a name for an unnamed function, such as `callback of app.get('/users')`.
func (e *extractor) describeUnnamed(function Node) string {
	const longest = 60
	if own := e.Field(function, "name"); e.info(own).identifier {
		return safe.Clip(strings.Clone(e.Text(own)), longest)
	}
	arguments := e.Parent(function)
	call := e.Parent(arguments)
	if e.info(call).role != callRole {
		return "unnamed function"
	}
	callee := or(e.Field(call, "function", "constructor", "name", "method"), e.first(call))
	name := e.Text(callee)
	if len(name) > longest || strings.ContainsAny(name, "(\"'`[ \n") {
		name = e.lastWord(e.last(callee))
	}
	if name == "" || len(name) > longest || strings.ContainsAny(name, "\"'`") {
		return "callback"
	}
	if first := e.first(arguments); strings.Contains(e.Kind(first), "string") && isTitle(e.Text(first)) {
		name += "(" + safe.Clip(e.Text(first), longest) + ")"
	}
	return "callback of " + name
}

// codeLines hashes the file's lines of code. It skips a line that repeats the previous one, so that a table of equal
// rows is not reported as a copy of itself.
func (e *extractor) codeLines() (code CodeLines) {
	text := []byte(e.Source)
	for _, n := range e.uncopyable {
		start, end := e.Span(n)
		for i := start; i < end; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
	}
	number := uint32(0)
	for line := range bytes.Lines(text) {
		number++
		squeezed, tokens := squeeze(line)
		hash := crc32.ChecksumIEEE(squeezed)
		if tokens == 0 || len(code.Hashes) > 0 && code.Hashes[len(code.Hashes)-1] == hash && tokens > 1 {
			continue
		}
		code.Hashes = append(code.Hashes, hash)
		code.Numbers = append(code.Numbers, number)
		code.Tokens = append(code.Tokens, uint8(min(tokens, math.MaxUint8)))
	}
	return CodeLines{slices.Clone(code.Hashes), slices.Clone(code.Numbers), slices.Clone(code.Tokens)} // without spare room
}

// squeeze removes a line's blanks in place. Each word and each sign counts as a token.
func squeeze(line []byte) (squeezed []byte, tokens int) {
	squeezed = line[:0]
	wasInWord := false
	for _, b := range line {
		isInWord := b >= 0x80 || b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
		if b > ' ' {
			squeezed = append(squeezed, b)
		}
		if b > ' ' && (!isInWord || !wasInWord) {
			tokens++
		}
		wasInWord = isInWord
	}
	return squeezed, tokens
}
