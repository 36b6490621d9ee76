package ir

import (
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

var csharpRules = rules{
	"implicit_parameter predefined_type":                     name,
	"generic_name qualified_name":                            dotted,
	"verbatim_string_literal interpolated_string_expression": text,
	"interpolation":                 csharpInterpolation,
	"member_access_expression":      csharpAccess,
	"conditional_access_expression": csharpConditionalAccess,
	"element_access_expression":     subscript,
	"invocation_expression":         call,
	"prefix_unary_expression":       unary,
	"is_pattern_expression":         csharpIs,
	"initializer_expression":        csharpInitializer,
	"collection_expression":         list,
	"declaration_expression":        fieldOf("name"),

	"implicit_object_creation_expression":  csharpImplicitCreation,
	"anonymous_object_creation_expression": list,

	"variable_declaration":               declarators(csharpDeclarator),
	"property_declaration":               csharpProperty,
	"foreach_statement":                  forEach("left", "right"),
	"switch_statement switch_expression": csharpSwitch,
	"local_function_statement":           function,
	"using_directive":                    nothing,
}

func csharpInterpolation(l *lowering, n parse.Node) *Node {
	value := l.lower(l.child(n, 1)) // after the brace
	if l.find(n, "interpolation_format_clause") != parse.None {
		return l.node(n, Scalar, value) // a number or a date, since a string takes no format
	}
	return value
}

// csharpAccess lowers a.b. The grammar has no node for "this", so a missing object means "this".
func csharpAccess(l *lowering, n parse.Node) *Node {
	member := access("expression", "name")(l, n)
	if l.Field(n, "expression") == parse.None {
		member.Of = l.leaf(n, Name, "this")
	}
	return member
}

func csharpConditionalAccess(l *lowering, n parse.Node) *Node {
	binding := l.child(n, -1)
	if l.Kind(binding) != "member_binding_expression" {
		return subscript(l, n)
	}
	return l.member(n, firstChild(l, n), withoutTypeArguments(l.Text(l.Field(binding, "name"))))
}

// csharpIs treats `a is "x" or "y"` as a comparison with a literal.
func csharpIs(l *lowering, n parse.Node) *Node {
	tested := l.Text(l.child(n, -1))
	if !strings.Contains(tested, `"`) {
		return l.node(n, Scalar, firstChild(l, n))
	}
	equal := l.node(n, Equal, firstChild(l, n), l.leaf(n, String, tested))
	if strings.HasPrefix(tested, "not") {
		return l.on(n, Not, equal)
	}
	return equal
}

func csharpInitializer(l *lowering, n parse.Node) *Node {
	values := l.node(n, List)
	for child := range l.Children(n) {
		if l.Kind(child) == "assignment_expression" {
			values.Items = append(values.Items, pair(l, child))
		} else {
			values.Items = append(values.Items, l.lower(child))
		}
	}
	return values
}

func csharpImplicitCreation(l *lowering, n parse.Node) *Node {
	return l.node(n, List, append(l.arguments(n), l.lower(l.find(n, "initializer_expression")).Items...)...)
}

func csharpDeclarator(l *lowering, n parse.Node) (name, value parse.Node) {
	return l.child(n, 0), l.child(n, 1)
}

func csharpProperty(l *lowering, n parse.Node) *Node {
	// The initial value says nothing about later values, so only the property's type is kept.
	property := l.declare(n, l.field(n, "name"), l.Field(n, "type"), parse.None)
	property.Annotations = l.annotations(n)
	accessors := l.on(n, Function, l.node(n, Block, l.field(n, "accessors"), l.field(n, "value")))
	return l.node(n, Block, property, accessors)
}

func csharpSwitch(l *lowering, n parse.Node) *Node {
	arms := append(l.ofKind(n, "switch_expression_arm"), l.children(l.Field(n, "body"))...)
	isLabel := func(part parse.Node) bool {
		return strings.HasSuffix(l.Kind(part), "_pattern") || l.Kind(part) == "discard"
	}
	return l.cases(n, l.child(n, 0), arms, isLabel)
}
