package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

var phpRules = rules{
	"name":           name,
	"variable_name":  phpVariable,
	"relative_scope": phpSelf,
	"qualified_name": dotted,

	"encapsed_string heredoc_body": text,
	"heredoc":                      fieldOf("value"),
	"nowdoc":                       pattern,
	"shell_command_expression":     backticks,

	"member_access_expression nullsafe_member_access_expression":         access("object", "name"),
	"class_constant_access_expression scoped_property_access_expression": phpStatic,
	"member_call_expression nullsafe_member_call_expression":             methodCall("object", "name"),

	"scoped_call_expression":                 methodCall("scope", "name"),
	"function_call_expression":               call,
	"subscript_expression":                   subscript,
	"variadic_unpacking":                     spread,
	"array_creation_expression list_literal": list,
	"array_element_initializer":              pair,
	"unary_op_expression":                    unary,
	"conditional_expression":                 phpConditional,

	"echo_statement print_intrinsic": phpEcho,
	"expression_statement":           phpStatement,

	"include_expression include_once_expression require_expression require_once_expression": phpInclude,

	"const_element property_element": phpMember,
	"foreach_statement":              phpForEach,
	"switch_statement":               switchInBody,
	"match_expression":               phpMatch,
	"exit_statement":                 leaves,
	"anonymous_function_creation_expression anonymous_function": function,
	"namespace_use_declaration text text_interpolation":         nothing,
}

// phpVariable keeps the $, since a function may have the same name. The object itself is "this" in every language.
func phpVariable(l *lowering, n parse.Node) *Node {
	if l.Text(n) == "$this" {
		return phpSelf(l, n)
	}
	return name(l, n)
}

func phpSelf(l *lowering, n parse.Node) *Node { return l.leaf(n, Name, "this") }

func phpStatic(l *lowering, n parse.Node) *Node {
	return l.member(n, firstChild(l, n), strings.TrimPrefix(l.Text(l.child(n, -1)), "$"))
}

func phpConditional(l *lowering, n parse.Node) *Node {
	if l.Field(n, "body") == parse.None {
		return l.node(n, Or, l.field(n, "condition"), l.field(n, "alternative"))
	}
	return branch(l, n)
}

func phpEcho(l *lowering, n parse.Node) *Node {
	printed := l.child(n, 0)
	if l.Kind(printed) == "sequence_expression" {
		return l.builtIn(n, "echo", phpSequence(l, printed))
	}
	return l.builtIn(n, "echo", l.lower(printed))
}

func phpSequence(l *lowering, n parse.Node) *Node {
	parts := l.elements(n)
	for _, part := range parts {
		if part.Op == Block { // the rest of the sequence
			part.Op = Concat
		}
	}
	return l.node(n, Concat, parts...)
}

// phpStatement lowers an expression statement, which is an echo if it follows <?=.
func phpStatement(l *lowering, n parse.Node) *Node {
	start, _ := l.Span(n)
	if strings.HasSuffix(strings.TrimRight(l.Source[:start], " \t\n"), "<?=") {
		return phpEcho(l, n)
	}
	return firstChild(l, n)
}

func phpInclude(l *lowering, n parse.Node) *Node { return l.builtIn(n, "include", firstChild(l, n)) }

func phpMember(l *lowering, n parse.Node) *Node {
	member := l.leaf(n, Name, strings.TrimPrefix(l.Text(l.child(n, 0)), "$"))
	return l.declare(n, member, l.Field(l.Parent(n), "type"), l.child(n, 1))
}

func phpForEach(l *lowering, n parse.Node) *Node {
	variable := l.child(n, 1)
	target := l.lower(variable)
	if l.Kind(variable) == "pair" {
		target = l.node(variable, List, l.all(l.children(variable))...)
	}
	return l.node(n, Each, l.next(n, target, firstChild(l, n)), l.field(n, "body"))
}

func phpMatch(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.Field(n, "condition"), l.children(l.Field(n, "body")), l.hasKind("match_condition_list"))
}
