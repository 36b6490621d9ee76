package parse

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// Expression describes how a value or a type is reached, in terms that are valid outside its function: a name and then
// steps, separated by spaces. Locals are replaced by their values, so "x := pkg.New(); x.f.Go" is "pkg .New (0 .f .Go".
// A type and a value of that type are not distinguished.
type Expression string

// Unknown is an expression, or the start of one, about which nothing is known.
const Unknown Expression = "?"

// The first byte of each step.
const (
	// MemberStep is followed by a name, and ResultStep by the index of a call's result.
	MemberStep = '.'
	ResultStep = '('
	// WrapStep makes a collection of something, and ElementStep takes from one.
	WrapStep    = '['
	ElementStep = ']'
)

const (
	maxExpressionBytes = 300
	maxExpressionDepth = 24
)

// Parts returns the name and the steps.
func (x Expression) Parts() (name string, steps iter.Seq[string]) {
	name, rest, _ := strings.Cut(string(x), " ")
	return name, strings.FieldsSeq(rest)
}

func (x Expression) then(step byte, argument string) Expression {
	if len(x) > maxExpressionBytes || x == "" || x[0] == Unknown[0] {
		x = Unknown
	}
	// The name of an unknown thing's member is kept, so that the call can be counted.
	if x == Unknown && step != MemberStep {
		return x
	}
	return x + " " + Expression(step) + Expression(argument)
}

func (x Expression) lastName() string {
	if x == Unknown {
		return ""
	}
	return strings.TrimPrefix(string(x[strings.LastIndexByte(string(x), ' ')+1:]), string(MemberStep))
}

var (
	// transparentKind matches the node kinds that we treat as their first child, such as parentheses.
	transparentKind = regexp.MustCompile(`^(parenthesized_\w+|pointer_\w+|generic_\w+|template_\w+|await\w*|try_expression|unary_expression|user_type|named_type|nullable_type|` +
		`optional_type|non_null_expression|type|type_annotation|type_elem|extends_clause|command_name|variable_name|expression_list|equals_value_clause|module_path|pattern)$`)
	selfNames = map[string]bool{"self": true, "this": true, "Self": true, "cls": true, "static": true}
)

func (e *extractor) expression(n Node, depth int) Expression {
	if n == None || depth > maxExpressionDepth {
		return Unknown
	}
	inner := func(child Node) Expression { return e.expression(child, depth+1) }
	info := e.info(n)
	switch {
	case e.isLeaf(n) && info.identifier:
		return e.lookUp(strings.TrimSpace(e.Text(n)), n)
	case info.role == callRole || e.isGenericCall(n):
		return e.callResult(n, depth)
	case info.role == memberRole && e.first(n) != e.last(n):
		return inner(e.first(n)).then(MemberStep, e.lastWord(e.last(n)))
	case info.role == memberRole || info.transparent:
		return inner(e.first(n))
	}
	switch info.name {
	case "composite_literal", "type_assertion_expression", "type_conversion_expression", "cast_expression", "reference_type", "struct_expression":
		return inner(e.Field(n, "type", "name"))
	case "reference_expression":
		return inner(e.last(n))
	case "slice_type", "array_type", "map_type", "channel_type", "implicit_length_array_type":
		return inner(e.Field(n, "element", "value")).then(WrapStep, "")
	case "index_expression":
		return inner(e.first(n)).then(ElementStep, "")
	case "slice_expression":
		return inner(e.first(n))
	}
	return Unknown
}

// isGenericCall reports a call in Go such as f[T](x). With one argument, the grammar takes that for a conversion.
func (e *extractor) isGenericCall(n Node) bool {
	return e.Kind(n) == "type_conversion_expression" && e.Kind(e.Field(n, "type")) == "generic_type"
}

func (e *extractor) callResult(n Node, depth int) Expression {
	callee := e.callee(n, depth+1)
	if e.language.Name == "go" && (callee == "new" || callee == "make" || callee == "append") {
		return e.expression(e.first(e.Field(n, "arguments")), depth+1)
	}
	return callee.then(ResultStep, "0")
}

// lastWord is the name in the second half of "a.b", without any type arguments.
func (e *extractor) lastWord(n Node) string {
	for n != None && !e.isLeaf(n) {
		n = or(e.Field(n, "name", "suffix"), e.first(n))
	}
	return strings.Join(strings.Fields(e.Text(n)), "")
}

func (e *extractor) callee(call Node, depth int) Expression {
	if e.language.Name == "lua" {
		return e.luaCallee(call)
	}
	if object, name := e.Field(call, "object", "receiver", "scope"), e.Field(call, "name", "method"); object != None && name != None {
		return e.expression(object, depth+1).then(MemberStep, e.lastWord(name))
	}
	callee := or(e.Field(call, "function", "constructor", "type", "name", "method"), e.first(call))
	if e.Kind(callee) == "index_expression" && e.language.Name == "go" {
		callee = e.first(callee) // a generic function, or else something that resolves to nothing
	}
	return e.expression(callee, depth+1)
}

// Lua's grammar lists the names of "a.b:c()" side by side.
func (e *extractor) luaCallee(call Node) Expression {
	callee := Expression("")
	for child := range e.Children(call) {
		switch kind := e.Kind(child); {
		case callee == "":
			callee = e.expression(child, maxExpressionDepth)
		case kind == "identifier":
			callee = callee.then(MemberStep, e.lastWord(child))
		}
	}
	return callee
}

func result(call Expression, index int) Expression {
	if stem, ok := strings.CutSuffix(string(call), " (0"); ok {
		return Expression(stem).then(ResultStep, strconv.Itoa(index))
	}
	if index == 0 {
		return call
	}
	return Unknown
}
