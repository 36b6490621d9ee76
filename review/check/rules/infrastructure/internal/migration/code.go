package migration

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// code is a migration in Python, Ruby or PHP, whose grammars have calls, arguments and strings much alike.
type code struct {
	*parse.Tree
	*plan
}

func readCode(file, text string) (*plan, error) {
	if len(text) > parse.MaxBytes {
		return nil, fmt.Errorf("%w, as it has over %d MiB", format.ErrTooComplex, parse.MaxBytes>>20)
	}
	tree, omitted := parse.LanguageOf(file).Syntax(text)
	if omitted != "" {
		return nil, fmt.Errorf("%w to parse", format.ErrTooComplex)
	}
	if tree.HasError() {
		return nil, format.ErrUnreadable
	}
	c := code{Tree: tree, plan: &plan{}}
	switch {
	case path.Ext(file) == ".rb":
		c.readRails()
	case path.Ext(file) == ".php":
		c.readLaravel()
	case strings.Contains(text, "down_revision"):
		c.readAlembic()
	default:
		c.readDjango()
	}
	return c.plan, nil
}

// call is a call of a function or a method.
type call struct {
	node, receiver parse.Node
	name           string
	line           int
	args           []parse.Node
	options        map[string]parse.Node
}

// arg returns the positional argument at the position, or else the keyword argument with the name.
func (c call) arg(position int, name string) parse.Node {
	if position < len(c.args) {
		return c.args[position]
	}
	return c.option(name)
}

func (c call) option(name string) parse.Node {
	if node, isGiven := c.options[name]; isGiven {
		return node
	}
	return parse.None
}

func (c call) hasOption(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.option(name) != parse.None })
}

// callAt returns the call at node n. If n is not a call, the result has an empty name.
func (c code) callAt(n parse.Node) call {
	if !slices.Contains([]string{"call", "member_call_expression", "scoped_call_expression"}, c.Kind(n)) {
		return call{node: n, receiver: parse.None}
	}
	found := call{node: n, receiver: c.Field(n, "receiver", "object", "scope"), options: map[string]parse.Node{}}
	name := c.Field(n, "method", "name", "function")
	if c.Kind(name) == "attribute" {
		found.receiver, name = c.Field(name, "object"), c.Field(name, "attribute")
	}
	found.name = format.Short(c.Text(name))
	found.line, _ = c.Lines(n)
	for arg := range c.Children(c.Field(n, "arguments")) {
		switch c.Kind(arg) {
		case "keyword_argument", "pair":
			found.options[strings.Trim(format.Short(c.Text(c.Field(arg, "name", "key"))), `:"'`)] = c.Field(arg, "value")
		case "argument":
			found.args = append(found.args, c.lastChild(arg))
		default:
			found.args = append(found.args, arg)
		}
	}
	return found
}

func (c code) lastChild(n parse.Node) parse.Node {
	last := parse.None
	for child := range c.Children(n) {
		last = child
	}
	return last
}

// functions yields the functions that have one of the names, except those nested in a function already yielded.
func (c code) functions(names ...string) iter.Seq[parse.Node] {
	return func(yield func(parse.Node) bool) {
		for n := parse.Node(0); n < c.Len(); n++ {
			if c.IsFunction(n) && slices.Contains(names, c.Text(c.Field(n, "name"))) {
				if !yield(n) {
					return
				}
				n = c.End(n) - 1
			}
		}
	}
}

// maxNesting limits how many calls deep a walk goes, so that a crafted file cannot overflow the stack. No real
// migration nests this deeply.
const maxNesting = 50

// walker visits the outermost calls under a node. The visitor can descend into a call by using the walker that it is
// passed, which tracks the depth.
type walker struct {
	code
	depth int
}

func (w walker) walk(root parse.Node, visit func(walker, call)) {
	if w.depth > maxNesting {
		return
	}
	for n := root + 1; n < w.End(root); n++ {
		if found := w.callAt(n); found.name != "" {
			visit(walker{code: w.code, depth: w.depth + 1}, found)
			n = w.End(n) - 1
		}
	}
}

// stringAt returns the content of a string or symbol, with its escapes as written. isLiteral is false if anything is
// interpolated.
func (c code) stringAt(n parse.Node) (content string, isLiteral bool) {
	switch c.Kind(n) {
	case "simple_symbol":
		return strings.TrimPrefix(c.Text(n), ":"), true
	case "string", "concatenated_string", "encapsed_string", "heredoc_body":
	default:
		return "", false
	}
	var text strings.Builder
	for part := n + 1; part < c.End(n); part++ {
		switch c.Kind(part) {
		case "string_content", "string_value", "heredoc_content":
			text.WriteString(c.Text(part))
			part = c.End(part) - 1
		case "escape_sequence":
			text.WriteString(c.Text(part))
		case "string", "string_start", "string_end", "heredoc_end":
		default:
			return "", false
		}
	}
	return text.String(), true
}

// name returns the table or column name at n, or "" if the name is computed.
func (c code) name(n parse.Node) string {
	content, _ := c.stringAt(n)
	return nameOf(content)
}

// names returns the names at n, which may be a list or a single name.
func (c code) names(n parse.Node) []string {
	if !slices.Contains([]string{"array_creation_expression", "array", "list"}, c.Kind(n)) {
		return []string{c.name(n)}
	}
	var names []string
	for element := range c.Children(n) {
		if c.Kind(element) == "array_element_initializer" {
			element = c.lastChild(element)
		}
		names = append(names, c.name(element))
	}
	return names
}

// unescaper undoes the escapes that would change how SQL splits into tokens. It turns \n into a space, so that line
// numbers stay correct.
var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, " ", `\t`, " ", "\\\n", "\n")

// addEmbeddedSQL adds the steps of the SQL string at n. SQL that is computed or unreadable is assumed to move data.
func (c code) addEmbeddedSQL(n parse.Node) {
	if text, isLiteral := c.stringAt(n); isLiteral {
		line, _ := c.Lines(n)
		if c.addSQL(unescaper.Replace(text), line) == nil {
			return
		}
	}
	c.add(step{action: movesData})
}
