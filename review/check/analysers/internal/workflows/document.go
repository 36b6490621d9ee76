package workflows

// This file maps actionlint's positions to the real places in a workflow's text.

import (
	"errors"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errTooComplex = errors.New("the workflow is too complex")

// actionlint expands aliases and recurses on brackets without a limit, so these limits apply first. They are far above
// what GitHub accepts.
const (
	maxExpandedBytes = 1 << 20
	bytesPerNode     = 32
	maxBrackets      = 20_000
)

// document is the text of a workflow, with its values in order.
type document struct {
	lines  []string
	values []value
	// keys lists each mapping's keys, by the line and the column at which the mapping starts.
	keys map[[2]int][]string
	// topKeys are the keys of the outermost mapping.
	topKeys []string
}

// value is a scalar, with the key that it belongs to, if any.
type value struct {
	*yaml.Node
	key string
}

// newDocument returns the parser's error, or [errTooComplex] for a text that actionlint must not be given.
func newDocument(content []byte) (document, error) {
	if len(content) > maxExpandedBytes {
		return document{}, errTooComplex
	}
	var root yaml.Node
	if err := yaml.Unmarshal(content, &root); err != nil {
		return document{}, err
	}
	if expandedSize(&root, map[*yaml.Node]int{}) > maxExpandedBytes {
		return document{}, errTooComplex
	}
	d := document{lines: strings.Split(string(content), "\n"), keys: map[[2]int][]string{}}
	d.collect(&root, "")
	for _, top := range root.Content {
		d.topKeys = d.keys[[2]int{top.Line, top.Column}]
	}
	return d, nil
}

// expandedSize stops counting just past [maxExpandedBytes]. It notes the size of each node that it has finished.
func expandedSize(node *yaml.Node, sizes map[*yaml.Node]int) int {
	if strings.Count(node.Value, "(")+strings.Count(node.Value, "[")+strings.Count(node.Value, "!") > maxBrackets {
		return maxExpandedBytes + 1
	}
	size := bytesPerNode + len(node.Value) + sizes[node.Alias]
	for _, child := range node.Content {
		size = min(size+expandedSize(child, sizes), maxExpandedBytes+1)
	}
	sizes[node] = size
	return size
}

func (d *document) collect(node *yaml.Node, key string) {
	if node.Kind == yaml.ScalarNode {
		d.values = append(d.values, value{node, key})
	}
	for i, child := range node.Content {
		key = ""
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
			start := [2]int{node.Line, node.Column}
			d.keys[start] = append(d.keys[start], key)
		}
		d.collect(child, key)
	}
}

// spot is a place in an expression.
type spot struct {
	// line is the real line in the file. key is the YAML key whose value contains the expression.
	line int
	key  string
	// before and after are the value's text on either side.
	before, after string
}

// spotAt converts actionlint's position for an error in an expression. actionlint counts from the start of the YAML
// value, as if all the text before the expression were on one line.
func (d document) spotAt(line, column int) spot {
	next := sort.Search(len(d.values), func(i int) bool {
		return d.values[i].Line > line || d.values[i].Line == line && d.values[i].Column > column
	})
	if next == 0 {
		return spot{line: line}
	}
	in := d.values[next-1]
	offset := in.offsetOf(line-in.Line, column-in.Column)
	return spot{line: d.lineOf(in, offset), key: in.key, before: in.Value[:offset], after: in.Value[offset:]}
}

// offsetOf undoes actionlint's counting. It returns 0 for a position that lies in no expression.
func (v value) offsetOf(linesDown, columnsRight int) int {
	const opening = "${{"
	starts := []int{0} // a condition needs no braces
	if strings.Contains(v.Value, opening) {
		starts = endsOf(v.Value, opening)
		if v.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			columnsRight--
		}
	}
	for _, start := range starts {
		expression, _, _ := strings.Cut(v.Value[start:], opening)
		lines := strings.SplitAfter(expression, "\n")
		if linesDown >= len(lines) {
			continue
		}
		characters, column := []rune(lines[linesDown]), columnsRight-start
		if 0 <= column && column <= len(characters) {
			return start + len(strings.Join(lines[:linesDown], "")) + len(string(characters[:column]))
		}
	}
	return 0
}

// endsOf returns the offset after each occurrence of a marker.
func endsOf(text, marker string) (ends []int) {
	for offset := 0; ; {
		at := strings.Index(text[offset:], marker)
		if at < 0 {
			return ends
		}
		offset += at + len(marker)
		ends = append(ends, offset)
	}
}

// lineOf returns the file's line for an offset in a value. It counts the words before the offset, since YAML's folding
// and indenting change only the space between words.
func (d document) lineOf(in value, offset int) int {
	if in.Line > len(d.lines) {
		return in.Line
	}
	remaining := len(strings.Fields(in.Value[:offset] + "x"))
	if in.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		first := []rune(d.lines[in.Line-1])
		remaining -= len(strings.Fields(string(first[min(in.Column-1, len(first)):])))
	}
	line := in.Line
	for remaining > 0 && line < len(d.lines) {
		remaining -= len(strings.Fields(d.lines[line]))
		line++
	}
	return line
}
