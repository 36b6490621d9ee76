package php

// This file finds the variables that a function reads and never assigns. It ignores control flow: one assignment
// anywhere is enough.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

const closure = "anonymous_function_creation_expression"

var (
	predefined = strings.Fields("$this $GLOBALS $_SERVER $_GET $_POST $_FILES $_COOKIE $_SESSION $_REQUEST $_ENV $http_response_header $php_errormsg")
	// assignsUnseen are the functions that can create variables of any name.
	assignsUnseen = strings.Fields("extract eval parse_str mb_parse_str")
)

// scope contains the variables of one function, with those of the arrow functions in it.
type scope struct {
	// settled is the set of variables that are assigned, or that the code expects may be unset.
	settled map[string]bool
	// reads lists each variable's other uses. arguments lists those that are call arguments, which the callee may
	// assign by reference.
	reads, arguments map[string][]parse.Node
}

func (f file) undefinedVariables() (diagnostics []tool.Diagnostic) {
	for node := range f.Len() {
		if !f.hasOwnScope(node) {
			continue
		}
		variables, isClosed := f.scopeOf(node)
		if !isClosed {
			continue
		}
		assigned := slices.Collect(maps.Keys(variables.settled))
		for _, name := range slices.Sorted(maps.Keys(variables.reads)) {
			if variables.settled[name] || slices.Contains(predefined, name) {
				continue
			}
			reads, hint := variables.reads[name], spelling.Hint(name, assigned)
			mayAssign := func(argument parse.Node) bool { return f.mayAssign(argument, len(reads) == 1, hint != "") }
			if !slices.ContainsFunc(variables.arguments[name], mayAssign) {
				message := fmt.Sprintf("%s is never assigned in this function.%s", name, hint)
				diagnostics = append(diagnostics, f.diagnostic(reads[0], codeUndefinedVariable, message))
			}
		}
	}
	return diagnostics
}

func (f file) hasOwnScope(node parse.Node) bool {
	kind := f.Kind(node)
	return kind == "function_definition" || kind == "method_declaration" || kind == closure
}

// scopeOf returns a function's variables. isClosed is false if the function can get others, such as from an included file.
func (f file) scopeOf(function parse.Node) (_ scope, isClosed bool) {
	s := scope{settled: map[string]bool{}, reads: map[string][]parse.Node{}, arguments: map[string][]parse.Node{}}
	for node := function + 1; node < f.End(function); node++ {
		kind, parent := f.Kind(node), f.Parent(node)
		switch {
		// Skip nested classes and functions, except for a closure's use clause, which reads this function's variables.
		case kind == "declaration_list", parent != function && f.hasOwnScope(parent) && kind != "anonymous_function_use_clause":
			node = f.End(node) - 1
		case kind == "dynamic_variable_name", strings.HasPrefix(kind, "include_"), strings.HasPrefix(kind, "require_"),
			kind == "function_call_expression" && slices.Contains(assignsUnseen, f.callee(node)):
			return scope{}, false
		case kind == "string" && f.Kind(parent) == "argument" && f.callsFunction(parent, "compact"):
			name := "$" + strings.Trim(f.Text(node), `'"`)
			s.reads[name] = append(s.reads[name], node)
		case kind == "variable_name":
			f.addVariable(s, function, node)
		}
	}
	return s, true
}

func (f file) addVariable(s scope, function, variable parse.Node) {
	name, parent := f.Text(variable), f.Parent(variable)
	if f.Kind(parent) == "scoped_property_access_expression" && f.IsField(variable, "name") {
		return
	}
	access := f.accessAround(variable)
	isCaptured := f.Kind(parent) == "anonymous_function_use_clause" && f.Parent(parent) == function
	if isCaptured || f.isAssigned(access) || f.mayBeUnset(access, function) {
		s.settled[name] = true
		return
	}
	s.reads[name] = append(s.reads[name], variable)
	// Passing $a->b by reference cannot create $a.
	if f.Kind(f.Parent(access)) == "argument" && f.Kind(parent) != "member_access_expression" {
		s.arguments[name] = append(s.arguments[name], f.Parent(access))
	}
}

// accessAround returns the outermost access expression that starts with a node: $a['b']->c for $a.
func (f file) accessAround(node parse.Node) parse.Node {
	for {
		switch f.Kind(f.Parent(node)) {
		case "subscript_expression", "member_access_expression", "nullsafe_member_access_expression", "parenthesized_expression", "variadic_unpacking":
			if f.isFirst(node) {
				node = f.Parent(node)
				continue
			}
		}
		return node
	}
}

func (f file) isAssigned(node parse.Node) bool {
	parent := f.Parent(node)
	switch f.Kind(parent) {
	case "simple_parameter", "variadic_parameter", "property_promotion_parameter", "catch_clause", "static_variable_declaration",
		"global_declaration", "by_ref", "reference_assignment_expression", "list_literal", "update_expression", "unset_statement":
		return true
	case "assignment_expression", "augmented_assignment_expression":
		return f.IsField(node, "left")
	// The grammar reads (int) $a = 1 as an assignment to the cast, where PHP casts the result of the assignment.
	case "cast_expression":
		return f.isAssigned(parent)
	case "foreach_statement":
		return !f.isFirst(node)
	case "pair", "array_element_initializer", "array_creation_expression":
		return f.isAssigned(parent)
	default:
		return false
	}
}

// mayBeUnset reports whether a node is read in a way that allows for its being unset.
func (f file) mayBeUnset(node, function parse.Node) bool {
	parent := f.Parent(node)
	if f.Kind(parent) == "argument" && f.callsFunction(parent, "isset", "empty") ||
		f.Kind(parent) == "binary_expression" && f.IsField(node, "left") && strings.Contains(f.operator(parent), "??") {
		return true
	}
	for ; parent != function; parent = f.Parent(parent) {
		if f.Kind(parent) == "error_suppression_expression" {
			return true
		}
	}
	return false
}

// callee returns the unqualified name of the function or method in a call, in lower case.
func (f file) callee(call parse.Node) string {
	return strings.ToLower(shortName(f.Text(f.Field(call, "function", "name"))))
}

func (f file) callsFunction(argument parse.Node, names ...string) bool {
	call := f.Parent(f.Parent(argument))
	return f.Kind(call) == "function_call_expression" && slices.Contains(names, f.callee(call))
}

// mayAssign reports whether a callee may take an argument by reference. A variable that occurs only once is hardly ever
// passed by reference, since nothing would read the result. The exception is a later argument of a built-in function,
// as in exec($command, $unused, $status).
func (f file) mayAssign(argument parse.Node, isOnlyUse, isNearMiss bool) bool {
	call := f.Parent(f.Parent(argument))
	isDeclared, takesReference := f.project.passing(f.callee(call))
	receiver := f.Text(f.Field(call, "object", "scope"))
	switch {
	case takesReference:
		return true
	case f.Kind(call) == "function_call_expression":
		return !isOnlyUse || !isNearMiss || !f.isFirst(argument)
	case isDeclared && slices.Contains([]string{"$this", "self", "static"}, receiver):
		return false
	default:
		return !isOnlyUse || !isNearMiss && !isDeclared
	}
}
