package ir

import "github.com/orangu/orangu/graph/parse"

// commonRules are for the kinds of node that mean the same in each grammar that has them.
var commonRules = rules{
	"identifier simple_identifier type_identifier namespace_identifier this self": name,
	"ERROR package_clause package_declaration type_alias_declaration":             nothing,

	"string string_literal raw_string_literal": text,
	"concatenated_string":                      concatenation,
	"binary_expression":                        binary,
	"unary_expression":                         unary,
	"cast_expression":                          cast,
	"as_expression":                            firstChild,
	"call_expression":                          call,
	"object_creation_expression":               creation,
	"argument":                                 argument,
	"pair":                                     pair,
	"array tuple array_initializer":            list,

	"assignment assignment_expression augmented_assignment_expression": assignment,

	"if_statement ternary_expression conditional_expression": branch,
	"for_statement while_statement do_statement":             loop,
	"catch_clause":                                                handler,
	"return_statement":                                            returns,
	"throw_statement throw_expression":                            leaves,
	"break_statement continue_statement goto_statement":           leaves,
	"function_declaration function_definition method_declaration": function,
	"constructor_declaration lambda_expression arrow_function":    function,
	"class_declaration class_definition class record_declaration": class,
	"interface_declaration trait_declaration struct_declaration":  class,
	"enum_declaration":                                            enum,
}

func nothing(l *lowering, n parse.Node) *Node    { return l.node(n, Scalar) }
func name(l *lowering, n parse.Node) *Node       { return l.leaf(n, Name, l.Text(n)) }
func firstChild(l *lowering, n parse.Node) *Node { return l.lower(l.child(n, 0)) }

// fieldOf makes a rule that lowers a node to one of its fields.
func fieldOf(field string) rule {
	return func(l *lowering, n parse.Node) *Node { return l.field(n, field) }
}
