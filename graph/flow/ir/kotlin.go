package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// kotlinRules go by the place and the kind of each child, since this grammar names no fields.
var kotlinRules = rules{
	"interpolated_identifier this_expression": name,
	"navigation_expression":                   kotlinAccess,
	"directly_assignable_expression":          kotlinAccess,
	"indexing_expression":                     subscript,
	"call_expression":                         kotlinCall,
	"value_argument":                          pair,
	"infix_expression":                        kotlinInfix,
	"prefix_expression":                       kotlinPrefix,

	"additive_expression multiplicative_expression comparison_expression equality_expression": binary,
	"conjunction_expression disjunction_expression elvis_expression check_expression":         binary,

	"assignment":                 kotlinAssignment,
	"property_declaration":       kotlinProperty,
	"variable_declaration":       firstChild,
	"multi_variable_declaration": list,
	"if_expression":              kotlinIf,
	"when_expression":            kotlinWhen,
	"for_statement":              kotlinFor,
	"catch_block":                handler,
	"jump_expression":            kotlinJump,

	"function_declaration anonymous_function": kotlinFunction,
	"lambda_literal":                       kotlinLambda,
	"class_declaration object_declaration": kotlinClass,
	"import_header":                        javaImport,
	"package_header":                       nothing,
}

func kotlinAccess(l *lowering, n parse.Node) *Node {
	switch suffix := l.child(n, -1); l.Kind(suffix) {
	case "navigation_suffix":
		return l.member(n, firstChild(l, n), l.Text(l.child(suffix, 0)))
	case "indexing_suffix":
		return subscript(l, n)
	default:
		return firstChild(l, n)
	}
}

func kotlinCall(l *lowering, n parse.Node) *Node {
	called, suffix := firstChild(l, n), l.child(n, -1)
	written := l.find(suffix, "value_arguments")
	arguments := l.elements(written)
	if trailing := l.find(suffix, "annotated_lambda"); trailing != parse.None {
		arguments = append(arguments, l.lower(l.child(trailing, -1)))
	}
	// The grammar reads f(a) { ... } as two calls.
	if written == parse.None && l.Kind(l.child(n, 0)) == "call_expression" && called.Op == Call {
		called.Items = append(called.Items, arguments...)
		return called
	}
	return l.on(n, Call, called, arguments...)
}

// kotlinInfix lowers "a to b" to a pair, and any other to a call.
func kotlinInfix(l *lowering, n parse.Node) *Node {
	method := l.Text(l.child(n, 1))
	if method == "to" {
		return pair(l, n)
	}
	return l.on(n, Call, l.member(n, firstChild(l, n), method), l.lower(l.child(n, -1)))
}

// kotlinPrefix makes up for the grammar, which reads "!a && b" as "!(a && b)".
func kotlinPrefix(l *lowering, n parse.Node) *Node {
	lowered := unary(l, n)
	if lowered.Op != Not || l.Kind(l.child(n, -1)) == "parenthesized_expression" {
		return lowered
	}
	whole := lowered.Of
	first := &whole
	for (*first).Op == And || (*first).Op == Or {
		first = &(*first).Items[0]
	}
	*first = l.on(n, Not, *first)
	return whole
}

func kotlinAssignment(l *lowering, n parse.Node) *Node {
	return l.assign(n, l.child(n, 0), l.child(n, -1))
}

var kotlinTypes = []string{"user_type", "nullable_type", "function_type"}

func kotlinProperty(l *lowering, n parse.Node) *Node {
	variable, value := l.find(n, "variable_declaration", "multi_variable_declaration"), l.child(n, -1)
	if value == variable {
		value = parse.None
	}
	return l.declare(n, l.lower(variable), l.find(variable, kotlinTypes...), value)
}

func kotlinIf(l *lowering, n parse.Node) *Node {
	return l.on(n, If, firstChild(l, n), l.lower(l.child(n, 1)), l.lower(l.child(n, 2)))
}

func kotlinWhen(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.find(n, "when_subject"), l.ofKind(n, "when_entry"), l.hasKind("when_condition"))
}

func kotlinFor(l *lowering, n parse.Node) *Node {
	return l.node(n, Each, l.next(n, firstChild(l, n), l.lower(l.child(n, 1))), l.lower(l.child(n, 2)))
}

func kotlinJump(l *lowering, n parse.Node) *Node {
	if strings.HasPrefix(l.Text(n), "return") {
		return returns(l, n)
	}
	return leaves(l, n)
}

func kotlinFunction(l *lowering, n parse.Node) *Node {
	made := l.on(n, Function, l.lower(l.find(n, "function_body")))
	made.Text = l.Text(l.find(n, "simple_identifier"))
	made.Annotations = l.annotations(n)
	// A parameter's annotations are the sibling node before it.
	var annotations []*Node
	for child := range l.Children(l.find(n, "function_value_parameters")) {
		switch l.Kind(child) {
		case "parameter_modifiers":
			annotations = l.annotations(child)
		case "parameter":
			parameter := l.kotlinParameter(child)
			parameter.Annotations, annotations = annotations, nil
			made.Items = append(made.Items, parameter)
		}
	}
	return made
}

func (l *lowering) kotlinParameter(n parse.Node) *Node {
	parameter := l.on(n, Parameter, l.lower(l.find(n, "simple_identifier")))
	parameter.Type = l.Text(l.find(n, kotlinTypes...))
	return parameter
}

func kotlinLambda(l *lowering, n parse.Node) *Node {
	made := l.on(n, Function, l.lower(l.find(n, "statements")))
	for child := range l.Children(l.find(n, "lambda_parameters")) {
		made.Items = append(made.Items, l.on(child, Parameter, l.lower(child)))
	}
	if len(made.Items) == 0 {
		made.Items = []*Node{l.on(n, Parameter, l.leaf(n, Name, "it"))}
	}
	return made
}

func kotlinClass(l *lowering, n parse.Node) *Node {
	className := l.Text(l.find(n, "type_identifier"))
	if l.find(n, "enum_class_body") != parse.None {
		return l.leaf(n, Enum, className)
	}
	made := l.leaf(n, Class, className)
	for _, parameter := range l.ofKind(l.find(n, "primary_constructor"), "class_parameter") {
		made.Items = append(made.Items, asField(l.kotlinParameter(parameter)))
	}
	made.Items = append(made.Items, l.members(l.find(n, "class_body"))...)
	return made
}
