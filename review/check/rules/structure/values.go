package structure

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// This file follows a name back to what was last assigned to it. It goes by the order of the text
// within one function, and knows nothing of branches, calls or types.

// maxSteps limits the assignments that are followed from one node.
const maxSteps = 24

// variable is a name in one function, or at the root.
type variable struct {
	function parse.Node
	name     string
}

// assigningKinds are the nodes that give a name a value, in all the grammars that have built-in rules.
var assigningKinds = strings.Fields(`assignment assignment_expression assignment_statement augmented_assignment
	augmented_assignment_expression init_declarator let_declaration short_var_declaration var_spec
	variable_assignment variable_declarator`)

func (s *source) isName(n parse.Node) bool {
	kind := s.Kind(n)
	return kind == "identifier" || kind == "variable_name" || kind == "shorthand_property_identifier_pattern"
}

// indexAssignments lists each variable's values in the order of the text.
func (s *source) indexAssignments() {
	s.assignments = map[variable][]parse.Node{}
	for n := range s.Len() {
		if !slices.Contains(assigningKinds, s.Kind(n)) {
			continue
		}
		target, value := s.Field(n, "left", "name", "pattern", "declarator"), s.Field(n, "right", "value")
		// An assignment to a.b or a[i] does not assign to a or i.
		if target == parse.None || value == parse.None || strings.ContainsAny(s.Text(target), ".[>") {
			continue
		}
		for part := target; part < s.End(target); part++ {
			if s.isName(part) {
				assigned := variable{s.function(n), s.Text(part)}
				s.assignments[assigned] = append(s.assignments[assigned], value)
			}
		}
	}
}

// lastValue returns the value last assigned to a name before this use of it, or parse.None.
func (s *source) lastValue(name parse.Node) parse.Node {
	s.work.visits++
	if !s.isName(name) {
		return parse.None
	}
	if s.assignments == nil {
		s.indexAssignments()
	}
	values := s.assignments[variable{s.function(name), s.Text(name)}]
	before, _ := slices.BinarySearch(values, name)
	for _, value := range slices.Backward(values[:before]) {
		if s.End(value) <= name {
			return value
		}
	}
	return parse.None
}

// namesIn lists the identifiers in a node, including the node itself.
func (s *source) namesIn(node parse.Node) []string {
	var names []string
	for n := node; n < s.End(node); n++ {
		s.work.visits++
		if s.isName(n) {
			names = append(names, s.Text(n))
		}
	}
	return names
}

// valuesOf lists every value assigned to a name anywhere in the file. An empty assignment, such as the shell's "A=", is
// parse.None.
func (s *source) valuesOf(name string) []parse.Node {
	if s.values != nil {
		return s.values[name]
	}
	s.values = map[string][]parse.Node{}
	for n := range s.Len() {
		if !slices.Contains(assigningKinds, s.Kind(n)) && s.Kind(n) != "for_statement" {
			continue
		}
		target := s.Field(n, "left", "name", "pattern", "declarator", "variable")
		if target == parse.None {
			continue
		}
		// A shell for loop assigns each word of its list in turn.
		values := slices.DeleteFunc(slices.Collect(s.Children(n)), func(child parse.Node) bool {
			return !s.IsField(child, "right") && !s.IsField(child, "value")
		})
		if len(values) == 0 {
			values = []parse.Node{parse.None}
		}
		for _, assigned := range s.namesIn(target) {
			s.values[assigned] = append(s.values[assigned], values...)
		}
	}
	return s.values[name]
}

// onlyAssigned reports whether the name is assigned at least once in the file, and isAccepted is true of every value
// assigned to it. The same must be true of each name used in those values.
func (s *source) onlyAssigned(name string, isAccepted func(parse.Node) bool) bool {
	met := map[string]bool{name: true}
	for pending := []string{name}; len(pending) > 0; pending = pending[1:] {
		values := s.valuesOf(pending[0])
		if len(values) == 0 || len(met) > maxSteps {
			return false
		}
		for _, value := range values {
			if value == parse.None || !isAccepted(value) {
				return false
			}
			for _, part := range s.namesIn(value) {
				if !met[part] {
					met[part] = true
					pending = append(pending, part)
				}
			}
		}
	}
	return true
}

// inflow returns a node and the values that flow into it through assignments. It does not include or follow a value for
// which isBarrier is true.
func (s *source) inflow(node parse.Node, isBarrier func(parse.Node) bool) []parse.Node {
	var values []parse.Node
	add := func(value parse.Node) {
		if value == parse.None || slices.Contains(values, value) {
			return
		}
		if !isBarrier(value) {
			values = append(values, value)
		}
	}
	add(node)
	for step := 0; step < len(values); step++ { //nolint:intrange // the list grows meanwhile
		value := values[step]
		for part := value; part < s.End(value) && len(values) < maxSteps; part++ {
			add(s.lastValue(part))
		}
	}
	return values
}

// usesParameter reports whether a node uses a parameter of its function that has not been reassigned.
func (s *source) usesParameter(node parse.Node) bool {
	function := s.function(node)
	if !s.IsFunction(function) {
		return false
	}
	s.work.visits += int(s.End(node) - node)
	parameters := s.Field(function, "parameters", "parameter")
	// In C, the parameters lie within one or more declarators.
	for n := function; n != parse.None && parameters == parse.None; n = s.Field(n, "declarator") {
		parameters = s.Field(n, "parameters")
	}
	if parameters == parse.None {
		return false
	}
	s.work.visits += int(s.End(parameters) - parameters)
	names := map[string]bool{}
	for n := parameters; n < s.End(parameters); n++ {
		if s.isName(n) && s.Text(n) != "self" && s.Text(n) != "cls" {
			names[s.Text(n)] = true
		}
	}
	for n := node; n < s.End(node); n++ {
		if s.isName(n) && names[s.Text(n)] && s.lastValue(n) == parse.None {
			return true
		}
	}
	return false
}

// localUses are the kinds of parent node that only inspect a name's value: a field access, an index, a comparison or a
// loop.
var localUses = strings.Fields(`attribute binary_expression comparison_operator field_access field_expression
	for_in_clause for_statement index_expression member_expression method_invocation not_operator
	selector_expression subscript subscript_expression`)

// isPassedOn reports whether a name's value may outlive its function: later in the function it is returned, stored, or
// passed to a call for which borrows is false.
func (s *source) isPassedOn(name parse.Node, borrows func(call parse.Node) bool) bool {
	uses := s.usesOf(s.Text(name))
	first, _ := slices.BinarySearch(uses, s.End(name))
	last, _ := slices.BinarySearch(uses, s.End(s.function(name)))
	for _, n := range uses[first:last] {
		s.work.steps++
		if s.isOnlyLookedAt(n) {
			continue
		}
		arguments := s.Parent(n)
		call := s.Parent(arguments)
		isLent := s.IsField(arguments, "arguments") && borrows(call)
		if !isLent {
			return true
		}
	}
	return false
}

// usesOf lists, in order, the identifier nodes with the name.
func (s *source) usesOf(name string) []parse.Node {
	if s.uses == nil {
		s.uses = map[string][]parse.Node{}
		for n := range s.Len() {
			if s.isName(n) {
				s.uses[s.Text(n)] = append(s.uses[s.Text(n)], n)
			}
		}
	}
	return s.uses[name]
}

func (s *source) isOnlyLookedAt(name parse.Node) bool {
	parent := s.Parent(name)
	if s.Kind(parent) == "unary_expression" {
		return strings.HasPrefix(s.Text(parent), "!")
	}
	return slices.Contains(localUses, s.Kind(parent))
}
