package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

var rustRules = rules{
	"scoped_identifier":    dotted,
	"generic_function":     fieldOf("function"),
	"field_expression":     access("value", "field"),
	"index_expression":     subscript,
	"reference_expression": fieldOf("value"),
	"type_cast_expression": nothing,
	"macro_invocation":     rustMacro,

	"array_expression tuple_expression tuple_pattern": list,
	"tuple_struct_pattern":                            rustVariant,

	"compound_assignment_expr":             assignment,
	"let_declaration let_condition":        rustLet,
	"const_item static_item":               rustLet,
	"if_expression":                        branch,
	"match_expression":                     rustMatch,
	"for_expression":                       forEach("pattern", "value"),
	"while_expression loop_expression":     loop,
	"return_expression":                    returns,
	"break_expression continue_expression": leaves,

	"function_item closure_expression": function,
	"impl_item":                        class,
	"enum_item":                        enum,
	"use_declaration attribute_item":   nothing,
}

// rustMacro lowers m!(a, b.c) to a call of "m!". The grammar gives only tokens there, so an argument is
// taken for a chain of members.
func rustMacro(l *lowering, n parse.Node) *Node {
	made := l.builtIn(n, l.Text(l.Field(n, "macro"))+"!")
	previous := parse.None
	for token := range l.Children(l.find(n, "token_tree")) {
		last := len(made.Items) - 1
		switch operator := l.between(previous, token); {
		case previous == parse.None || strings.Contains(operator, ","):
			made.Items = append(made.Items, l.lower(token))
		case operator == "=":
			made.Items[last] = keyed(made.Items[last].Text, l.lower(token))
		case l.Kind(token) == "token_tree":
			made.Items[last] = l.on(n, Call, made.Items[last], l.elements(token)...)
		case operator == "." || operator == "::":
			made.Items[last] = l.member(token, made.Items[last], l.Text(token))
		default:
			made.Items[last] = l.operation(token, operator, made.Items[last], l.lower(token))
		}
		previous = token
	}
	return made
}

// rustVariant lowers the pattern Some(a) to a.
func rustVariant(l *lowering, n parse.Node) *Node { return l.lower(l.child(n, -1)) }

func rustLet(l *lowering, n parse.Node) *Node {
	return l.declare(n, l.field(n, "pattern", "name"), l.Field(n, "type"), l.Field(n, "value"))
}

func rustMatch(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.Field(n, "value"), l.children(l.Field(n, "body")), l.hasKind("match_pattern"))
}
