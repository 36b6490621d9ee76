package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// access makes the rule for a.b, from the fields that hold the two parts.
func access(object, property string) rule {
	return func(l *lowering, n parse.Node) *Node {
		return l.member(n, l.field(n, object), withoutTypeArguments(l.Text(l.Field(n, property))))
	}
}

// subscript lowers a[b], where a is the first child and b the last.
func subscript(l *lowering, n parse.Node) *Node {
	element := l.on(n, Index, l.lower(l.child(n, 0)))
	if len(l.children(n)) > 1 {
		element.Items = []*Node{l.lower(l.child(n, -1))}
	}
	return element
}

func withoutTypeArguments(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return name
}

// dotted lowers a qualified name, such as java.io.File or App\Models\User.
func dotted(l *lowering, n parse.Node) *Node {
	var path *Node
	for part := range strings.FieldsFuncSeq(withoutTypeArguments(l.Text(n)), isSeparator) {
		if path == nil {
			path = l.leaf(n, Name, part)
		} else {
			path = l.member(n, path, part)
		}
	}
	if path == nil {
		return nothing(l, n)
	}
	return path
}

func isSeparator(r rune) bool { return r == '.' || r == '\\' || r == ':' }

func call(l *lowering, n parse.Node) *Node {
	return l.on(n, Call, l.field(n, "function"), l.arguments(n)...)
}

// methodCall makes the rule for a call whose node holds the receiver and the method's name itself.
func methodCall(receiver, method string) rule {
	return func(l *lowering, n parse.Node) *Node {
		called := l.leaf(n, Name, l.Text(l.Field(n, method)))
		if object := l.Field(n, receiver); object != parse.None {
			called = l.member(n, l.lower(object), called.Text)
		}
		return l.on(n, Call, called, l.arguments(n)...)
	}
}

// creation lowers new T(...) to a call of T. The fields of an initializer become named arguments.
func creation(l *lowering, n parse.Node) *Node {
	class := l.Field(n, "type")
	if class == parse.None {
		class = l.find(n, "name", "qualified_name")
	}
	made := l.on(n, Call, dotted(l, class), l.arguments(n)...)
	made.Items = append(made.Items, l.field(n, "initializer").Items...)
	if body := l.find(n, "class_body"); body != parse.None {
		made.Items = append(made.Items, l.node(body, Class, l.all(l.children(body))...))
	}
	return made
}

func (l *lowering) arguments(n parse.Node) []*Node {
	return l.elements(l.find(n, "arguments", "argument_list", "annotation_argument_list", "attribute_argument_list"))
}

// elements lowers the children of a list of arguments or values.
func (l *lowering) elements(n parse.Node) []*Node {
	var elements []*Node
	for child := range l.Children(n) {
		// Ruby's parser puts a heredoc's body wherever its line ends.
		if l.Kind(child) != "heredoc_body" {
			elements = append(elements, l.lower(child))
		}
	}
	return elements
}

// argument lowers an argument, which may be named.
func argument(l *lowering, n parse.Node) *Node {
	return keyed(l.Text(l.Field(n, "name")), l.lower(l.child(n, -1)))
}

func spread(l *lowering, n parse.Node) *Node {
	value := firstChild(l, n)
	value.Spreads = true
	return value
}

func list(l *lowering, n parse.Node) *Node { return l.node(n, List, l.elements(n)...) }

// pair lowers a key and its value, or a value alone.
func pair(l *lowering, n parse.Node) *Node {
	key, value := l.child(n, 0), l.child(n, -1)
	if key == value {
		return l.lower(value)
	}
	return keyed(strings.Trim(l.Text(key), `"':`), l.lower(value))
}

// cast keeps its operand, unless it makes a number or a truth value of it.
func cast(l *lowering, n parse.Node) *Node {
	converted := l.field(n, "value")
	switch strings.ToLower(l.Text(l.Field(n, "type"))) {
	case "int", "integer", "long", "short", "float", "double", "decimal", "bool", "boolean":
		return l.node(n, Scalar, converted)
	default:
		return converted
	}
}

func unary(l *lowering, n parse.Node) *Node {
	operand := l.lower(l.child(n, -1))
	switch source := l.Text(n); {
	case strings.HasPrefix(source, "!"), strings.HasPrefix(source, "not"):
		return l.on(n, Not, operand)
	case strings.HasPrefix(source, "&"), strings.HasPrefix(source, "*"), strings.HasPrefix(source, "<-"), strings.HasPrefix(source, "@"):
		return operand
	case strings.HasPrefix(source, "+") && operand.Op == String:
		return operand // Ruby's way to write a string that can be added to
	default:
		return l.node(n, Scalar, operand)
	}
}

func binary(l *lowering, n parse.Node) *Node {
	left, right := l.child(n, 0), l.child(n, -1)
	if left == right {
		return l.lower(left)
	}
	return l.operation(n, l.between(left, right), l.lower(left), l.lower(right))
}

func (l *lowering) operation(n parse.Node, operator string, left, right *Node) *Node {
	switch operator {
	case "+", ".":
		if isNumber(left) && !isText(right) || isNumber(right) && !isText(left) {
			return l.node(n, Scalar, left, right)
		}
		return l.node(n, Concat, left, right)
	case "||", "or", "??", "?:":
		return l.node(n, Or, left, right)
	case "&&", "and":
		return l.node(n, And, left, right)
	case "==", "===", "is":
		return l.node(n, Equal, left, right)
	case "!=", "!==", "is not":
		return l.on(n, Not, l.node(n, Equal, left, right))
	case "in":
		return l.node(n, In, left, right)
	case "not in", "!in":
		return l.on(n, Not, l.node(n, In, left, right))
	case "%", "/", "-", "<<", "=~", "!~":
		// The meaning of these operators depends on the language, so they become calls that its facts can describe.
		return l.on(n, Call, l.member(n, left, operator), right)
	default:
		return l.node(n, Scalar, left, right)
	}
}

func isNumber(n *Node) bool {
	return n.Op == Scalar && n.Text != "" && n.Text[0] >= '0' && n.Text[0] <= '9'
}
func isText(n *Node) bool { return n.Op == String || n.Op == Concat }
