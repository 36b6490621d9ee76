package ir

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// maxDepth keeps the stack small. Only a sum of thousands of terms comes near it.
const maxDepth = 10_000

// ErrTooDeep is the error for code that is nested past the limit.
var ErrTooDeep = errors.New("it is nested too deeply")

// rule lowers one kind of syntax node.
type rule func(l *lowering, n parse.Node) *Node

// rules maps kinds of node, separated by spaces, to their rule.
type rules map[string]rule

// dialects has each grammar's rules by kind. The grammars share most of their names, so each lists only what is its own.
var dialects = map[string]map[string]rule{}

func init() {
	for grammars, own := range map[string]rules{
		"c cpp": cRules, "csharp": csharpRules, "go": goRules, "java": javaRules, "javascript typescript tsx": scriptRules,
		"kotlin": kotlinRules, "php": phpRules, "python": pythonRules, "ruby": rubyRules, "rust": rustRules,
	} {
		byKind := commonRules.byKind()
		maps.Copy(byKind, own.byKind())
		for grammar := range strings.FieldsSeq(grammars) {
			dialects[grammar] = byKind
		}
	}
}

func (r rules) byKind() map[string]rule {
	byKind := map[string]rule{}
	for kinds, lower := range r {
		for kind := range strings.FieldsSeq(kinds) {
			byKind[kind] = lower
		}
	}
	return byKind
}

// Lower returns a file as a Block. In a grammar that has no rules here, it is empty.
func Lower(language *parse.Language, tree *parse.Tree) (*Node, error) {
	dialect, isKnown := dialects[language.Name]
	if !isKnown {
		return &Node{Op: Block}, nil
	}
	l := &lowering{Tree: tree, dialect: dialect}
	file := l.node(0, Block, l.all(l.children(0))...)
	if l.isTooDeep {
		return nil, ErrTooDeep
	}
	return file, nil
}

// lowering is the state of the translation of one file.
type lowering struct {
	*parse.Tree
	dialect   map[string]rule
	depth     int
	isTooDeep bool
	// heredocs returns the body of each of Ruby's heredocs by its beginning. It is filled on first use.
	heredocs map[parse.Node]parse.Node
}

// lower never returns nil. A node whose kind has no rule becomes its only child, or else a Block of its children.
func (l *lowering) lower(n parse.Node) *Node {
	if n == parse.None {
		return &Node{Op: Scalar}
	}
	if l.depth >= maxDepth {
		l.isTooDeep = true
		return &Node{Op: Scalar}
	}
	l.depth++
	defer func() { l.depth-- }()

	if lower, hasRule := l.dialect[l.Kind(n)]; hasRule {
		return lower(l, n)
	}
	switch children := l.children(n); len(children) {
	case 0:
		return l.leaf(n, Scalar, l.Text(n))
	case 1:
		return l.lower(children[0])
	default:
		return l.node(n, Block, l.all(children)...)
	}
}

func (l *lowering) all(nodes []parse.Node) []*Node {
	lowered := make([]*Node, len(nodes))
	for i, n := range nodes {
		lowered[i] = l.lower(n)
	}
	return lowered
}

// field lowers the first of these fields that a node has.
func (l *lowering) field(n parse.Node, names ...string) *Node { return l.lower(l.Field(n, names...)) }

// node makes an IR node with the source text and lines of n.
func (l *lowering) node(n parse.Node, op Op, items ...*Node) *Node {
	made := &Node{Op: op, Items: items, Source: l.Text(n)}
	if n != parse.None {
		made.Line, made.EndLine = l.Lines(n)
	}
	return made
}

func (l *lowering) leaf(n parse.Node, op Op, text string) *Node {
	made := l.node(n, op)
	made.Text = text
	return made
}

// on is like node, and also sets Of.
func (l *lowering) on(n parse.Node, op Op, of *Node, items ...*Node) *Node {
	made := l.node(n, op, items...)
	made.Of = of
	return made
}

func (l *lowering) member(n parse.Node, of *Node, name string) *Node {
	made := l.on(n, Member, of)
	made.Text = name
	return made
}

// builtIn makes a call of something that the language writes as syntax, such as echo. The facts know it by that name.
func (l *lowering) builtIn(n parse.Node, name string, arguments ...*Node) *Node {
	return l.on(n, Call, l.leaf(n, Name, name), arguments...)
}

func (l *lowering) children(n parse.Node) []parse.Node { return slices.Collect(l.Children(n)) }

// child returns a child by its place, from the end if that is negative.
func (l *lowering) child(n parse.Node, place int) parse.Node {
	children := l.children(n)
	if place < 0 {
		place += len(children)
	}
	if place < 0 || place >= len(children) {
		return parse.None
	}
	return children[place]
}

// fields returns all the children under a name.
func (l *lowering) fields(n parse.Node, name string) []parse.Node {
	return slices.DeleteFunc(l.children(n), func(child parse.Node) bool { return !l.IsField(child, name) })
}

// ofKind returns all the children of some kinds.
func (l *lowering) ofKind(n parse.Node, kinds ...string) []parse.Node {
	return slices.DeleteFunc(l.children(n), func(child parse.Node) bool { return !slices.Contains(kinds, l.Kind(child)) })
}

// find returns the first child of some kinds.
func (l *lowering) find(n parse.Node, kinds ...string) parse.Node {
	for child := range l.Children(n) {
		if slices.Contains(kinds, l.Kind(child)) {
			return child
		}
	}
	return parse.None
}

// between returns the text between two nodes, which is their operator.
func (l *lowering) between(left, right parse.Node) string {
	if left == parse.None || right == parse.None {
		return ""
	}
	_, start := l.Span(left)
	end, _ := l.Span(right)
	return strings.TrimSpace(l.Source[start:max(start, end)])
}

func keyed(key string, value *Node) *Node {
	value.Key = key
	return value
}
