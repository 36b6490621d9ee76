package fix

// This file picks the part of a file that a small model rewrites. It goes by indentation, so it needs no grammar.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/change"
)

const (
	// maxPassageLines bounds the code that the model must write out again.
	maxPassageLines = 24
	// margin is how many lines are shown on each side of a fault that lies in no short block.
	margin = 4
	// maxShift is how far other fixes may have moved a finding's line.
	maxShift = 30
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
	// lines are all of the file's, without their endings.
	lines []string
	// fault holds the finding's lines, and the related ones that are near. body is the block around them.
	fault, body change.Span
	// flagged holds the finding's lines alone.
	flagged change.Span
	// imports is where the file's imports are, or would go.
	imports change.Span
}

// passageOf reports false if the finding's line is no longer in the file.
func passageOf(lines []string, found export.Located) (passage, bool) {
	line, isThere := nearest(lines, found.Line-1, firstLineOf(found.Finding))
	if !isThere {
		return passage{}, false
	}
	shift := line - (found.Line - 1)
	length := min(max(found.EndLine-found.Line+1, 1), maxPassageLines)
	flagged := change.Span{From: line, To: min(line+length, len(lines))}
	fault := flagged
	for _, related := range found.Related {
		at := related.Line - 1 + shift
		wider := change.Span{From: min(fault.From, at), To: max(fault.To, at+1)}
		if related.Path == found.File.Path && at >= 0 && at < len(lines) && wider.Len() <= 2*margin {
			fault = wider
		}
	}
	return passage{lines: lines, flagged: flagged, fault: fault, body: blockAround(lines, fault), imports: importsIn(lines)}, true
}

// nearest finds the line that starts with a text, as close to where it was as can be.
func nearest(lines []string, was int, text string) (int, bool) {
	for distance := range maxShift {
		for _, at := range []int{was + distance, was - distance} {
			if at >= 0 && at < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[at]), text) {
				return at, true
			}
		}
	}
	return 0, false
}

// blockAround gives the widest short block that holds a span. A model that is shown half a block closes it itself.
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

// importsIn gives the first run of imports. For a file with none, it gives the empty span where they belong.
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

// openBrackets counts the brackets that a text opens, less those that it closes.
func openBrackets(text string) (open int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		open += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	return open
}

// endOfPreamble gives the line after a file's package clause, its #! line, its docstring and the like.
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

// hasImportsApart reports whether the imports lie above the body. Otherwise they are a part of it, or of no concern.
func (p passage) hasImportsApart() bool { return p.imports.To <= p.body.From }

// shown gives the code that the model sees: the imports and the body.
func (p passage) shown() string {
	if !p.hasImportsApart() || p.imports.Len() == 0 || p.imports.Len() > maxPassageLines {
		return p.text(p.body)
	}
	return p.text(p.imports) + "\n\n" + p.text(p.body)
}

// text gives some lines, moved to the left margin.
func (p passage) text(span change.Span) string {
	return strings.Join(indented(p.lines[span.From:span.To], ""), "\n")
}

// indented moves lines together, so that the least indented of them has this indentation.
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

// commonIndent gives the shortest indentation of a line that is not blank.
func commonIndent(lines []string) string {
	shortest, isSet := "", false
	for _, line := range lines {
		if indent := indentOf(line); !isBlank(line) && (!isSet || len(indent) < len(shortest)) {
			shortest, isSet = indent, true
		}
	}
	return shortest
}
