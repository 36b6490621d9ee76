package fix

// This file picks the part of a file that a small model rewrites. It goes by indentation, so it needs no grammar.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
)

const (
	// maxPassageLines bounds the code that the model must write out again.
	maxPassageLines = 24
	// margin is how many lines are shown on each side of a fault that is not inside a short block.
	margin = 4
)

var (
	importLine = regexp.MustCompile(`^(import\b|from \S+ import\b|use \S|using [\w.= ]+;|require(_relative)?\b|#include\b|` +
		`(const|let|var) .*= require\()`)
	// preamble matches what must stay above the imports.
	preamble    = regexp.MustCompile(`^(#!|<\?php|package |namespace .*;|declare\(|["']use \w+["'])`)
	closingLine = regexp.MustCompile(`^\s*([})\]]|</|@?end|fi\b|done\b|esac\b)`)
)

// passage is the code around one finding. Its spans index lines.
type passage struct {
	// lines are all of the file's lines, without their endings.
	lines []string
	// fault extends flagged to nearby related lines, such as the source of a data flow. body is the block around fault.
	fault, body change.Span
	// flagged is the finding's own lines.
	flagged change.Span
	// imports is where the file's imports are, or would go.
	imports change.Span
}

// passageOf returns the passage around a finding, whose lines the fixer follows to their place in the file's present
// text. The passage is cut from masked, which is that text with its secrets masked.
func passageOf(found export.Located, fixer *desk.Fixer, text, masked string) (passage, error) {
	lines := change.LinesOf(masked)
	length := min(max(found.EndLine-found.Line+1, 1), maxPassageLines)
	flagged, isThere := fixer.Follow(change.Span{From: found.Line - 1, To: found.Line - 1 + length}, text)
	if !isThere || len(lines) != len(change.LinesOf(text)) {
		return passage{}, errLineGone
	}
	fault := flagged
	for _, related := range found.Related {
		if related.Path != found.File.Path {
			continue
		}
		at, isThere := fixer.Follow(change.Span{From: related.Line - 1, To: related.Line}, text)
		if wider := (change.Span{From: min(fault.From, at.From), To: max(fault.To, at.To)}); isThere && wider.Len() <= 2*margin {
			fault = wider
		}
	}
	return passage{lines: lines, flagged: flagged, fault: fault, body: blockAround(lines, fault), imports: importsIn(lines)}, nil
}

// blockAround returns the largest block around a span that fits in maxPassageLines, or else the span with a margin. A
// model that is shown half a block adds the closing lines itself.
func blockAround(lines []string, span change.Span) change.Span {
	best := span
	for depth := len(commonIndent(lines[span.From:span.To])); depth >= 0; depth-- {
		isInside := func(at int) bool { return isBlank(lines[at]) || len(indentOf(lines[at])) > depth }
		block := span
		for block.From > 0 && isInside(block.From) {
			block.From--
		}
		// A brace on a line of its own belongs to the heading above it.
		if block.From > 0 && strings.TrimSpace(lines[block.From]) == "{" {
			block.From--
		}
		for block.To < len(lines) && isInside(block.To) {
			block.To++
		}
		if block.To < len(lines) && len(indentOf(lines[block.To])) == depth && closingLine.MatchString(lines[block.To]) {
			block.To++
		}
		for block.To > span.To && isBlank(lines[block.To-1]) {
			block.To--
		}
		if block.Len() > maxPassageLines {
			break
		}
		best = block
	}
	if best == span {
		return change.Span{From: max(span.From-margin, 0), To: min(span.To+margin, len(lines))}
	}
	return best
}

// importsIn returns the first run of imports. For a file with none, it returns the empty span where they belong.
func importsIn(lines []string) change.Span {
	first := slices.IndexFunc(lines, importLine.MatchString)
	if first < 0 {
		at := endOfPreamble(lines)
		return change.Span{From: at, To: at}
	}
	imports := change.Span{From: first, To: first}
	open := 0
	for at := first; at < len(lines) && (open > 0 || isBlank(lines[at]) || importLine.MatchString(lines[at])); at++ {
		line := lines[at]
		open += openBrackets(line)
		if !isBlank(line) {
			imports.To = at + 1
		}
	}
	return imports
}

// openBrackets returns the number of opening brackets in a text, minus the number of closing ones.
func openBrackets(text string) (open int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		open += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	return open
}

// endOfPreamble returns the line after a file's package clause, its #! line, its docstring and the like.
func endOfPreamble(lines []string) int {
	const docstring = `"""`
	end, inDocstring := 0, false
	for at, line := range lines {
		switch {
		case inDocstring || strings.HasPrefix(line, docstring):
			inDocstring = inDocstring != (strings.Count(line, docstring) == 1)
			end = at + 1
		case preamble.MatchString(line):
			end = at + 1
		case isCode(line):
			return end
		}
	}
	return end
}

// hasImportsApart reports whether the imports are above the body. Otherwise they are inside the body or below it, and
// get no special handling.
func (p passage) hasImportsApart() bool { return p.imports.To <= p.body.From }

// shown returns the code that the model sees: the imports and the body.
func (p passage) shown() string {
	if !p.hasImportsApart() || p.imports.Len() == 0 || p.imports.Len() > maxPassageLines {
		return p.text(p.body)
	}
	return p.text(p.imports) + "\n\n" + p.text(p.body)
}

// text returns the lines of a span, without their common indentation.
func (p passage) text(span change.Span) string {
	return strings.Join(indented(p.lines[span.From:span.To], ""), "\n")
}

// indented shifts all lines by the same amount, so that the least indented line starts with indent.
func indented(lines []string, indent string) (moved []string) {
	common := commonIndent(lines)
	for _, line := range lines {
		if isBlank(line) {
			moved = append(moved, "")
		} else {
			moved = append(moved, indent+strings.TrimPrefix(line, common))
		}
	}
	return moved
}

var onlyComment = regexp.MustCompile(`^\s*(//|# |#$|/\*|\* |\*/|-- |<!--)`)

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func isCode(line string) bool { return !isBlank(line) && !onlyComment.MatchString(line) }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// commonIndent returns the shortest indentation of a line that is not blank.
func commonIndent(lines []string) string {
	shortest, isSet := "", false
	for _, line := range lines {
		if indent := indentOf(line); !isBlank(line) && (!isSet || len(indent) < len(shortest)) {
			shortest, isSet = indent, true
		}
	}
	return shortest
}
