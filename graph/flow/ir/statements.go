package ir

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// assignment lowers a = b, and a += b to a = a + b.
func assignment(l *lowering, n parse.Node) *Node {
	left, right := l.Field(n, "left"), l.Field(n, "right")
	assign := l.assign(n, left, right)
	assign.Type = l.Text(l.Field(n, "type"))
	return assign
}

func (l *lowering) assign(n, left, right parse.Node) *Node {
	target := l.lower(left)
	if right == parse.None {
		return l.on(n, Assign, target)
	}
	value := l.lower(right)
	operator := strings.TrimSuffix(l.between(left, right), "=")
	// A colon is not an operator: it belongs to Go's := or to a type annotation, as in "a: int = 1".
	if operator != "" && !strings.HasPrefix(operator, ":") {
		value = l.operation(n, operator, target, value)
	}
	return l.on(n, Assign, target, value)
}

// declare makes a new variable. The value may be None.
func (l *lowering) declare(n parse.Node, target *Node, declaredType, value parse.Node) *Node {
	assign := l.on(n, Assign, target)
	assign.Declares, assign.Type = true, l.Text(declaredType)
	if value != parse.None {
		assign.Items = []*Node{l.lower(value)}
	}
	return assign
}

// declarators makes the rule for "T a = 1, b", from how to find the name and the value in each part.
func declarators(parts func(l *lowering, declarator parse.Node) (name, value parse.Node)) rule {
	return func(l *lowering, n parse.Node) *Node {
		block := l.node(n, Block)
		for child := range l.Children(n) {
			if l.IsField(child, "declarator") || l.Kind(child) == "variable_declarator" {
				name, value := parts(l, child)
				declared := l.declare(child, l.lower(name), l.Field(n, "type"), value)
				declared.Source = l.Text(n) // with its annotations
				block.Items = append(block.Items, declared)
			}
		}
		return block
	}
}

// branch lowers an if statement or a conditional expression. Python and PHP list every "else if" in the first node.
func branch(l *lowering, n parse.Node) *Node {
	otherwise := l.node(n, Block)
	for _, alternative := range slices.Backward(l.fields(n, "alternative")) {
		if kind := l.Kind(alternative); kind == "elif_clause" || kind == "else_if_clause" {
			otherwise = l.ifElse(alternative, otherwise)
		} else {
			otherwise = l.lower(alternative)
		}
	}
	return l.node(n, Block, l.field(n, "initializer"), l.ifElse(n, otherwise))
}

func (l *lowering) ifElse(n parse.Node, otherwise *Node) *Node {
	return l.on(n, If, l.field(n, "condition"), l.field(n, "consequence", "body"), otherwise)
}

// perhaps wraps body in an If with an unknown condition, so that it may or may not run.
func (l *lowering) perhaps(n parse.Node, body ...*Node) *Node {
	return l.on(n, If, l.node(n, Scalar), l.node(n, Block, body...), l.node(n, Block))
}

// loop lowers a loop's parts in the order in which they are written.
func loop(l *lowering, n parse.Node) *Node { return l.perhaps(n, l.elements(n)...) }

// handler lowers a catch clause, whose body is its last child.
func handler(l *lowering, n parse.Node) *Node { return l.perhaps(n, l.lower(l.child(n, -1))) }

// forEach makes the rule for a loop over a collection, from the fields of its variable and of the collection.
func forEach(variable, collection string) rule {
	return func(l *lowering, n parse.Node) *Node {
		next := l.next(n, l.field(n, variable), l.field(n, collection))
		next.Type = l.Text(l.Field(n, "type"))
		return l.node(n, Each, next, l.field(n, "body"))
	}
}

// next makes an assignment of an arbitrary element of collection to a loop's variable.
func (l *lowering) next(n parse.Node, variable, collection *Node) *Node {
	element := l.on(n, Index, collection)
	element.Source, element.Line, element.EndLine = collection.Source, collection.Line, collection.EndLine
	assign := l.on(n, Assign, variable, element)
	assign.Declares = true
	return assign
}

func returns(l *lowering, n parse.Node) *Node { return l.node(n, Return, l.elements(n)...) }
func leaves(l *lowering, n parse.Node) *Node  { return l.node(n, Leave, l.elements(n)...) }

// cases lowers a switch. Each arm is a node whose children are its labels and then its statements.
func (l *lowering) cases(n, subject parse.Node, arms []parse.Node, isLabel func(parse.Node) bool) *Node {
	choice := l.node(n, Switch)
	if subject != parse.None {
		choice.Of = l.lower(subject)
	}
	for _, arm := range arms {
		labels, body := l.node(arm, List), []*Node{}
		for child := range l.Children(arm) {
			switch source := l.Text(child); {
			case !isLabel(child):
				// A break only ends the case, so what the case has assigned still counts.
				if l.Kind(child) != "break_statement" {
					body = append(body, l.lower(child))
				}
			case source != "default" && source != "_":
				labels.Items = append(labels.Items, l.lower(child))
			}
		}
		choice.Items = append(choice.Items, l.on(arm, Case, labels, body...))
	}
	return choice
}

// isValue and hasKind tell a case's labels from its statements.
func (l *lowering) isValue(n parse.Node) bool { return l.IsField(n, "value") }

func (l *lowering) hasKind(kinds ...string) func(parse.Node) bool {
	return func(n parse.Node) bool { return slices.Contains(kinds, l.Kind(n)) }
}

// switchInBody lowers a switch as C writes it: the arms are in its body, and each has its label as its value.
func switchInBody(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.Field(n, "value", "condition"), l.children(l.Field(n, "body")), l.isValue)
}
