package ir

import "github.com/orangu/orangu/graph/parse"

var javaRules = rules{
	"field_access":              access("object", "field"),
	"array_access":              subscript,
	"method_invocation":         methodCall("object", "name"),
	"method_reference":          javaMethodReference,
	"array_creation_expression": fieldOf("value"),
	"element_value_pair":        pair,

	"local_variable_declaration field_declaration constant_declaration": declarators(javaDeclarator),

	"resource":               javaResource,
	"enhanced_for_statement": forEach("name", "value"),
	"switch_expression":      javaSwitch,
	"import_declaration":     javaImport,
}

func javaDeclarator(l *lowering, n parse.Node) (name, value parse.Node) {
	return l.Field(n, "name"), l.Field(n, "value")
}

func javaMethodReference(l *lowering, n parse.Node) *Node {
	return l.member(n, firstChild(l, n), l.Text(l.child(n, -1)))
}

func javaResource(l *lowering, n parse.Node) *Node {
	return l.declare(n, l.field(n, "name"), l.Field(n, "type"), l.Field(n, "value"))
}

func javaSwitch(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.Field(n, "condition"), l.children(l.Field(n, "body")), l.hasKind("switch_label"))
}

func javaImport(l *lowering, n parse.Node) *Node {
	if l.find(n, "asterisk", "wildcard_import") != parse.None {
		return nothing(l, n)
	}
	return l.importAs(n, l.Text(l.child(l.find(n, "import_alias"), 0)), l.Text(l.child(n, 0)))
}
