package ir

import "github.com/orangu/orangu/graph/parse"

// cRules are for C and C++.
var cRules = rules{
	"field_identifier":     name,
	"qualified_identifier": dotted,
	"field_expression":     access("argument", "field"),
	"subscript_expression": subscript,
	"pointer_expression":   fieldOf("argument"),
	"sizeof_expression":    nothing,
	"initializer_list":     list,
	"argument_list":        concatenation, // as in std::string a(b)

	"pointer_declarator array_declarator": fieldOf("declarator"),

	"declaration":         declarators(cDeclarator),
	"for_range_loop":      forEach("declarator", "right"),
	"switch_statement":    switchInBody,
	"function_definition": cFunction,
	"class_specifier":     class,
}

func cDeclarator(l *lowering, n parse.Node) (name, value parse.Node) {
	if l.Kind(n) != "init_declarator" {
		return n, parse.None
	}
	return l.Field(n, "declarator"), l.Field(n, "value")
}

// cFunction looks for the name and the parameters inside any pointers that the function returns.
func cFunction(l *lowering, n parse.Node) *Node {
	declarator := l.Field(n, "declarator")
	for declarator != parse.None && l.Kind(declarator) != "function_declarator" {
		declarator = l.child(declarator, -1)
	}
	made := l.on(n, Function, l.field(n, "body"), l.parameters(l.Field(declarator, "parameters"))...)
	made.Text = l.Text(l.Field(declarator, "declarator"))
	return made
}
