package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// scriptRules are for JavaScript and TypeScript.
var scriptRules = rules{
	"template_string":      text,
	"member_expression":    access("object", "property"),
	"subscript_expression": subscript,
	"call_expression":      scriptCall,
	"new_expression":       scriptNew,
	"satisfies_expression": firstChild,
	"jsx_attribute":        jsxAttribute,
	"regex":                pattern,

	"object object_pattern array_pattern": list,
	"spread_element rest_pattern":         spread,
	"pair_pattern":                        pair,
	"assignment_pattern":                  fieldOf("left"),
	"object_assignment_pattern":           fieldOf("left"),

	"shorthand_property_identifier shorthand_property_identifier_pattern": shorthand,

	"variable_declarator":                      scriptDeclarator,
	"field_definition public_field_definition": scriptDeclarator,
	"for_in_statement":                         forEach("left", "right"),
	"switch_statement":                         switchInBody,
	"import_statement":                         scriptImport,

	"method_definition generator_function_declaration": function,
	"function_expression function generator_function":  lambda,
	"abstract_class_declaration":                       class,
	"interface_declaration":                            nothing,
}

func scriptCall(l *lowering, n parse.Node) *Node {
	made := call(l, n)
	if template := l.Field(n, "arguments"); l.Kind(template) == "template_string" {
		// A tag such as sql`...` gets the values apart from the text, and escapes them.
		return l.node(n, Scalar, made.Of, l.lower(template))
	}
	if made.Of.Op == Name && made.Of.Text == "require" && len(made.Items) == 1 && made.Items[0].Op == String {
		return l.importAs(n, "_", modulePath(made.Items[0].Text))
	}
	return made
}

// modulePath turns "node:fs/promises" into "fs.promises".
func modulePath(module string) string {
	return strings.ReplaceAll(strings.TrimPrefix(module, "node:"), "/", ".")
}

func scriptNew(l *lowering, n parse.Node) *Node {
	return l.on(n, Call, l.field(n, "constructor"), l.arguments(n)...)
}

// pattern lowers a regular expression to its text.
func pattern(l *lowering, n parse.Node) *Node { return l.leaf(n, String, l.Text(n)) }

func shorthand(l *lowering, n parse.Node) *Node { return keyed(l.Text(n), name(l, n)) }

// jsxAttribute lowers <a b={c}> to a call of "jsx.b".
func jsxAttribute(l *lowering, n parse.Node) *Node {
	attribute := l.member(n, l.leaf(n, Name, "jsx"), l.Text(l.child(n, 0)))
	return l.on(n, Call, attribute, l.lower(l.child(n, 1)))
}

func scriptDeclarator(l *lowering, n parse.Node) *Node {
	target := l.Field(n, "name", "property")
	variable := l.lower(target)
	if variable.Op == Scalar {
		variable = name(l, target)
	}
	assign := l.declare(n, variable, l.child(l.Field(n, "type"), 0), l.Field(n, "value"))
	assign.Declares = l.Kind(l.Parent(n)) != "variable_declaration" // var outlasts its block
	return assign
}

func scriptImport(l *lowering, n parse.Node) *Node {
	imports := l.node(n, Block)
	module := modulePath(l.field(n, "source").Text)
	for part := range l.Children(l.find(n, "import_clause")) {
		if l.Kind(part) != "named_imports" {
			imports.Items = append(imports.Items, l.importAs(part, l.lower(part).Text, module))
			continue
		}
		for specifier := range l.Children(part) {
			path := module + "." + l.Text(l.Field(specifier, "name"))
			imports.Items = append(imports.Items, l.importAs(specifier, l.Text(l.Field(specifier, "alias")), path))
		}
	}
	return imports
}
