package ir

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

var pythonRules = rules{
	"attribute":                            access("object", "attribute"),
	"subscript":                            subscript,
	"call":                                 pythonCall,
	"keyword_argument":                     argument,
	"list_splat dictionary_splat":          spread,
	"list set dictionary expression_list":  list,
	"pattern_list tuple_pattern":           list,
	"interpolation":                        pythonInterpolation,
	"binary_operator boolean_operator":     binary,
	"comparison_operator":                  binary,
	"not_operator unary_operator":          unary,
	"conditional_expression":               pythonConditional,
	"augmented_assignment":                 assignment,
	"named_expression as_pattern":          pythonBinding,
	"list_comprehension set_comprehension": comprehension,
	"generator_expression":                 comprehension,
	"dictionary_comprehension":             comprehension,

	"for_statement":        forEach("left", "right"),
	"except_clause":        handler,
	"raise_statement":      leaves,
	"assert_statement":     pythonAssert,
	"match_statement":      pythonMatch,
	"lambda":               function,
	"decorated_definition": pythonDecorated,
	"class_definition":     pythonClass,

	"import_statement import_from_statement": pythonImport,
}

func pythonCall(l *lowering, n parse.Node) *Node {
	made := call(l, n)
	if generator := l.Field(n, "arguments"); l.Kind(generator) == "generator_expression" {
		made.Items = []*Node{l.lower(generator)}
	}
	return made
}

// pythonInterpolation lowers a value in an f-string. A format such as {n:d} or {n:.2f} implies a number.
func pythonInterpolation(l *lowering, n parse.Node) *Node {
	value := l.field(n, "expression")
	if format := l.Text(l.Field(n, "format_specifier")); strings.HasSuffix(format, "d") || strings.HasSuffix(format, "f") {
		return l.node(n, Scalar, value)
	}
	return value
}

func pythonConditional(l *lowering, n parse.Node) *Node {
	return l.on(n, If, l.lower(l.child(n, 1)), l.lower(l.child(n, 0)), l.lower(l.child(n, 2)))
}

// pythonBinding lowers "a := b" and "b as a".
func pythonBinding(l *lowering, n parse.Node) *Node {
	target, value := l.child(n, 0), l.child(n, -1)
	if l.Kind(n) == "as_pattern" {
		target, value = value, target
	}
	return l.on(n, Assign, l.lower(target), l.lower(value))
}

// comprehension lowers [a for b in c if d] to: b = some element of c; if d, then [a].
func comprehension(l *lowering, n parse.Node) *Node {
	element := l.field(n, "body")
	element.Key = ""
	result := l.node(n, List, element)
	for _, clause := range slices.Backward(l.ofKind(n, "for_in_clause", "if_clause")) {
		if l.Kind(clause) == "if_clause" {
			result = l.on(clause, If, firstChild(l, clause), result, l.node(n, List))
		} else {
			result = l.perhaps(clause, l.next(clause, l.field(clause, "left"), l.field(clause, "right")), result)
		}
	}
	return result
}

func pythonAssert(l *lowering, n parse.Node) *Node {
	return l.on(n, If, firstChild(l, n), l.node(n, Block), l.node(n, Leave))
}

func pythonMatch(l *lowering, n parse.Node) *Node {
	return l.cases(n, l.Field(n, "subject"), l.children(l.Field(n, "body")), l.hasKind("case_pattern"))
}

func pythonDecorated(l *lowering, n parse.Node) *Node {
	definition := l.field(n, "definition")
	definition.Annotations = l.annotations(n)
	return definition
}

func pythonClass(l *lowering, n parse.Node) *Node {
	bases := l.Text(l.Field(n, "superclasses"))
	if strings.Contains(bases, "Enum") || strings.Contains(bases, "Choices") {
		return enum(l, n)
	}
	return class(l, n)
}

func pythonImport(l *lowering, n parse.Node) *Node {
	imports := l.node(n, Block)
	module := l.Text(l.Field(n, "module_name"))
	for _, imported := range l.fields(n, "name") {
		path, local := l.Text(imported), l.Text(l.Field(imported, "alias"))
		if local != "" {
			path = l.Text(l.Field(imported, "name"))
		}
		switch {
		case module != "":
			path = module + "." + path
		case local == "":
			path, _, _ = strings.Cut(path, ".") // import a.b binds a
		}
		imports.Items = append(imports.Items, l.importAs(imported, local, path))
	}
	return imports
}
