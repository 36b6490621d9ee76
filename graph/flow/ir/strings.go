package ir

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// openingQuote matches how a literal starts, with any prefix such as f, $@, r# or Ruby's %Q.
var openingQuote = regexp.MustCompile(`^(?:[a-zA-Z$@]{0,2}#*("""|'''|["'` + "`" + `])|%[qQx]?(\W))`)

// unescaped undoes the escapes that bear on how SQL or markup reads.
var unescaped = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ", `\'`, `'`, `\"`, `"`)

// text lowers a string literal, to a Concat if values are written into it.
func text(l *lowering, n parse.Node) *Node {
	start, end := l.Span(n)
	if quotes := openingQuote.FindStringSubmatch(l.Text(n)); quotes != nil {
		start += len(quotes[0])
		end -= len(quotes[1]) + len(quotes[2]) + strings.Count(quotes[0], "#")
	}
	var parts []*Node
	addLiteral := func(upTo int) {
		if start < upTo {
			parts = append(parts, l.leaf(n, String, unescaped.Replace(l.Source[start:upTo])))
		}
	}
	for child := range l.Children(n) {
		if isLiteralPart(l.Kind(child)) {
			continue
		}
		holeStart, holeEnd := l.holeAround(child)
		addLiteral(holeStart)
		parts = append(parts, l.lower(child))
		start = holeEnd
	}
	addLiteral(end)
	switch {
	case len(parts) == 0:
		return l.leaf(n, String, "")
	case len(parts) == 1 && parts[0].Op == String:
		return parts[0]
	default:
		return l.node(n, Concat, parts...)
	}
}

func isLiteralPart(kind string) bool {
	for _, suffix := range []string{"_content", "_fragment", "_start", "_end", "_quote", "_delimiter", "_encoding"} {
		if strings.HasSuffix(kind, suffix) {
			return true
		}
	}
	return strings.HasPrefix(kind, "escape_")
}

// holeAround returns the byte range of an interpolated value, including the $ and braces, which the PHP and Kotlin
// grammars leave out of the node.
func (l *lowering) holeAround(n parse.Node) (start, end int) {
	start, end = l.Span(n)
	if strings.HasSuffix(l.Source[:start], "{") && strings.HasPrefix(l.Source[end:], "}") {
		start, end = start-1, end+1
	}
	if strings.HasPrefix(l.Kind(n), "interpolated_") {
		start = len(strings.TrimSuffix(l.Source[:start], "$"))
	}
	return start, end
}

// concatenation lowers literals that stand side by side.
func concatenation(l *lowering, n parse.Node) *Node { return l.node(n, Concat, l.elements(n)...) }

// backticks lowers a command that Ruby or PHP runs in a shell.
func backticks(l *lowering, n parse.Node) *Node { return l.builtIn(n, "`", text(l, n)) }
