package ir

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

var goRules = rules{
	"interpreted_string_literal": text,
	"selector_expression":        access("operand", "field"),
	"index_expression":           subscript,
	"keyed_element":              pair,
	"literal_value":              list,
	"composite_literal":          goLiteral,
	"expression_list":            goExpressions,
	"variadic_argument":          spread,

	"slice_expression type_conversion_expression type_assertion_expression": fieldOf("operand"),

	"assignment_statement short_var_declaration": goAssignment,
	"var_spec const_spec":                        goSpec,
	"for_statement":                              goFor,
	"range_clause":                               goRange,

	"expression_switch_statement type_switch_statement select_statement": goSwitch,

	"method_declaration": goMethod,
	"func_literal":       function,
	"type_spec":          goType,
	"import_spec":        goImport,
}

func goExpressions(l *lowering, n parse.Node) *Node {
	if len(l.children(n)) == 1 {
		return firstChild(l, n)
	}
	return list(l, n)
}

// goLiteral keeps the type of T{...}, which the facts may know.
func goLiteral(l *lowering, n parse.Node) *Node {
	literal := l.field(n, "body")
	literal.Type = l.Text(l.Field(n, "type"))
	return literal
}

func goAssignment(l *lowering, n parse.Node) *Node {
	assign := assignment(l, n)
	assign.Declares = l.Kind(n) == "short_var_declaration"
	return assign
}

func goSpec(l *lowering, n parse.Node) *Node {
	names := l.all(l.fields(n, "name"))
	target := l.node(n, List, names...)
	if len(names) == 1 {
		target = names[0]
	}
	return l.declare(n, target, l.Field(n, "type"), l.Field(n, "value"))
}

func goFor(l *lowering, n parse.Node) *Node {
	if l.find(n, "range_clause") == parse.None {
		return loop(l, n)
	}
	return l.node(n, Each, l.elements(n)...)
}

// goRange binds the last loop variable to an element. The first of two variables is usually an index.
func goRange(l *lowering, n parse.Node) *Node {
	variables := l.Field(n, "left")
	collection := l.field(n, "right")
	index := l.next(n, l.lower(l.child(variables, -2)), l.node(n, List))
	return l.node(n, Block, index, l.next(n, l.lower(l.child(variables, -1)), collection))
}

func goSwitch(l *lowering, n parse.Node) *Node {
	arms := l.ofKind(n, "expression_case", "type_case", "communication_case", "default_case")
	isLabel := func(part parse.Node) bool {
		return l.isValue(part) || l.IsField(part, "type") || l.IsField(part, "communication")
	}
	choice := l.cases(n, l.Field(n, "value"), arms, isLabel)
	if alias := l.Field(n, "alias"); alias != parse.None {
		subject := choice.Of
		choice.Of = nil
		return l.node(n, Block, l.on(n, Assign, l.lower(alias), subject), choice)
	}
	return l.node(n, Block, l.field(n, "initializer"), choice)
}

// goMethod lowers a method to a class with that one member, in which the receiver's name stands for "this". The
// analysis later merges classes of the same name.
func goMethod(l *lowering, n parse.Node) *Node {
	method := function(l, n)
	receiver := l.child(l.Field(n, "receiver"), 0)
	self := l.on(receiver, Assign, l.field(receiver, "name"), l.leaf(receiver, Name, "this"))
	self.Declares = true
	method.Of = l.node(n, Block, self, method.Of)

	owner := l.node(n, Class, method)
	owner.Text, _, _ = strings.Cut(strings.TrimPrefix(l.Text(l.Field(receiver, "type")), "*"), "[")
	return owner
}

func goType(l *lowering, n parse.Node) *Node {
	definition := l.Field(n, "type")
	if l.Kind(definition) == "type_identifier" {
		return enum(l, n) // as in "type Status string"
	}
	made := l.leaf(n, Class, l.Text(l.Field(n, "name")))
	for _, field := range l.parameters(l.find(definition, "field_declaration_list")) {
		field.Of.Op = Name
		made.Items = append(made.Items, asField(field))
	}
	return made
}

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

// goImport identifies a package by the last part of its path, ignoring a major version such as /v2.
func goImport(l *lowering, n parse.Node) *Node {
	path := majorVersion.ReplaceAllString(l.field(n, "path").Text, "")
	return l.importAs(n, l.Text(l.Field(n, "name")), path[strings.LastIndexByte(path, '/')+1:])
}
