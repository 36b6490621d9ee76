package ir

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// function lowers a function, a method or a lambda.
func function(l *lowering, n parse.Node) *Node {
	made := l.on(n, Function, l.field(n, "body"), l.parameters(l.Field(n, "parameters", "parameter"))...)
	made.Text = l.Text(l.Field(n, "name"))
	made.Annotations = l.annotations(n)
	return made
}

// lambda lowers a function whose name, if it has one, is not known outside it.
func lambda(l *lowering, n parse.Node) *Node {
	made := function(l, n)
	made.Text = ""
	return made
}

// parameters lowers a parameter list, or a single bare parameter as in x => x.
func (l *lowering) parameters(n parse.Node) []*Node {
	written := l.children(n)
	if kind := l.Kind(n); kind == "identifier" || kind == "implicit_parameter" {
		written = []parse.Node{n}
	}
	var parameters []*Node
	for _, each := range written {
		targets := l.fields(each, "name") // Go gives several names one type
		if len(targets) == 0 {
			targets = []parse.Node{l.parameterTarget(each)}
		}
		for _, target := range targets {
			parameter := l.on(each, Parameter, l.lower(target))
			parameter.Type = strings.TrimLeft(l.Text(l.Field(each, "type")), ": ")
			parameter.Annotations = l.annotations(each)
			// FastAPI says where a parameter comes from by a call in its default value.
			if value := l.field(each, "value"); value.Op == Call {
				parameter.Annotations = append(parameter.Annotations, value)
			}
			parameters = append(parameters, parameter)
		}
	}
	return parameters
}

func (l *lowering) parameterTarget(n parse.Node) parse.Node {
	if target := l.Field(n, "pattern", "declarator", "left"); target != parse.None {
		return target
	}
	switch l.Kind(n) {
	case "typed_parameter":
		return l.child(n, 0)
	case "spread_parameter":
		return l.Field(l.child(n, -1), "name")
	default:
		return n
	}
}

// annotations returns the decorators or attributes among a definition's children.
func (l *lowering) annotations(n parse.Node) []*Node {
	var found []*Node
	for child := range l.Children(n) {
		switch l.Kind(child) {
		case "modifiers", "attribute_list", "attribute_group":
			found = append(found, l.annotations(child)...)
		case "decorator":
			found = append(found, firstChild(l, child))
		case "annotation", "marker_annotation", "attribute":
			found = append(found, l.annotation(child))
		}
	}
	return found
}

func (l *lowering) annotation(n parse.Node) *Node {
	named := l.child(n, 0)
	if l.Kind(named) == "constructor_invocation" {
		named = l.child(named, 0)
	}
	return l.on(n, Call, dotted(l, named), l.arguments(n)...)
}

func class(l *lowering, n parse.Node) *Node {
	made := l.node(n, Class, l.members(l.Field(n, "body"))...)
	made.Text = l.Text(l.Field(n, "name"))
	// A record's parameters are its fields.
	for _, parameter := range l.parameters(l.find(n, "formal_parameters", "parameter_list")) {
		made.Items = append(made.Items, asField(parameter))
	}
	return made
}

func asField(parameter *Node) *Node {
	field := *parameter
	field.Op, field.Declares = Assign, true
	return &field
}

// members lowers a class's body. TypeScript puts a method's decorators before it, and not in it.
func (l *lowering) members(body parse.Node) []*Node {
	var members, decorators []*Node
	for child := range l.Children(body) {
		member := l.lower(child)
		if l.Kind(child) == "decorator" {
			decorators = append(decorators, member)
			continue
		}
		member.Annotations, decorators = slices.Concat(member.Annotations, decorators), nil
		members = append(members, member)
	}
	return members
}

func enum(l *lowering, n parse.Node) *Node { return l.leaf(n, Enum, l.Text(l.Field(n, "name"))) }

// importAs binds a local name to a dotted path. With no name, that is the path's last part.
func (l *lowering) importAs(n parse.Node, local, path string) *Node {
	if local == "" {
		local = path[strings.LastIndexByte(path, '.')+1:]
	}
	return keyed(path, l.leaf(n, Import, local))
}
