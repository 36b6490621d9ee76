package flow

// This file is about declared types, and the classes and enums that a file defines.

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/orangu/orangu/graph/flow/ir"
)

// class is a type that the file defines.
type class struct {
	isEnum bool
	// members holds its fields and methods. It is nil until the class is met.
	members *scope
	// fields maps each field's lower-cased name to its declaration, so that a getter such as getName finds it too.
	fields map[string]*ir.Node
	// hasValidator is set if a method says that it checks the fields.
	hasValidator bool
}

// declare makes the types and the named functions among some statements known, since code may use them above
// their definitions.
func (a *analysis) declare(statements []*ir.Node) {
	for _, n := range statements {
		switch {
		case n.Op == ir.Block:
			a.declare(n.Items)
		case n.Op == ir.Function && n.Text != "":
			a.define(n, n.Text)
		case (n.Op == ir.Class || n.Op == ir.Enum) && a.types[n.Text] == nil:
			a.types[n.Text] = &class{isEnum: n.Op == ir.Enum}
		}
	}
}

func (a *analysis) evalClass(n *ir.Node) value {
	own := a.types[n.Text]
	if own == nil || n.Text == "" {
		own = &class{}
	}
	outer := a.scope
	if own.members == nil {
		// A placeholder function keeps assignments to the class's fields from changing the variables around the class.
		own.members = newScope(outer, &function{})
		own.members.class, own.fields = own, map[string]*ir.Node{}
	}
	a.scope = own.members
	a.declare(n.Items)
	for _, member := range n.Items {
		a.evalMember(member)
	}
	a.scope = outer

	made := constant(&route{name: n.Text})
	made.class = own
	if n.Text != "" {
		a.types[n.Text] = own
		outer.set(n.Text, made, false)
	}
	return made
}

// evalMember evaluates a class member. A field without an initial value is assumed to be set elsewhere, so it is tainted.
func (a *analysis) evalMember(n *ir.Node) {
	own := a.scope.class
	if n.Op == ir.Assign && n.Type != "" {
		own.fields[strings.ToLower(n.Of.Text)] = n
	}
	if a.mayValidate(n) {
		own.hasValidator = true
	}
	switch {
	case n.Op == ir.Block:
		for _, item := range n.Items {
			a.evalMember(item)
		}
	case n.Op == ir.Assign && len(n.Items) == 0:
		origin := Variable
		if a.isAnnotated(n, &a.facts.BoundParameters) {
			origin = Request
		}
		a.bind(n, n.Of, a.ofType(n.Type, tainted(origin, n, "this."+n.Of.Text, nil)))
	default:
		a.eval(n)
	}
}

func (a *analysis) declaredMember(of *class, name string) (value, bool) {
	if of == nil || of.members == nil {
		return value{}, false
	}
	member, isDeclared := of.members.variables[name]
	return member, isDeclared
}

// mayValidate reports whether a class's member is a validator by its annotation, as Pydantic's are,
// or names one to be run first, as Rails' before_action does.
func (a *analysis) mayValidate(member *ir.Node) bool {
	if member.Op == ir.Call && a.facts.Callbacks.match(spelledRoute(member)) {
		return a.namesValidator(member)
	}
	return member.Op == ir.Function && a.isAnnotated(member, &a.facts.FieldValidators)
}

// asField refines the taints of an object's field by the field's declared type, if this file declares the class.
func (a *analysis) asField(part value, of *class, name string) value {
	if of == nil {
		return part
	}
	name = strings.ToLower(name)
	declared := cmp.Or(of.fields[name], of.fields[strings.TrimPrefix(name, "get")])
	if declared == nil {
		return part
	}
	if a.facts.isConstrained(declared) {
		return constant(part.route)
	}
	typed := a.ofType(declared.Type, tainted(Variable, declared, "", nil))
	if len(typed.taints) == 0 {
		return constant(part.route) // a number or an enum
	}
	part.class = typed.class
	return part.mapped(func(t *taint) {
		t.kind = typed.taints[0].kind
		t.mayBeValid = t.mayBeValid || of.hasValidator
	})
}

// ofType returns v as seen through a declared type. A number or an enum is clean.
func (a *analysis) ofType(declared string, v value) value {
	var named *route
	isText, isClean := false, false
	for word := range strings.FieldsFuncSeq(declared, isOutsideName) {
		r := dottedRoute(word)
		if own := a.types[r.name]; own != nil && own.isEnum || a.facts.CleanTypes.match(r) {
			isClean = true
		} else if a.facts.TextTypes.match(r) {
			isText = true
		} else if named == nil && !a.facts.WrapperTypes.match(r) {
			named = r
		}
	}
	switch {
	case named != nil && !isClean && !isText:
		return a.asObject(v, named)
	case isClean && !isText || strings.Contains(declared, "Literal[") || strings.ContainsAny(declared, `"'`) && named != nil:
		return value{text: hole, ifTrue: v.ifTrue, ifFalse: v.ifFalse}
	default:
		return v
	}
}

// asObject gives v a named type. Its taints become objects, unless v already has a route or they were assigned or
// derived earlier.
func (a *analysis) asObject(v value, named *route) value {
	if v.route == nil {
		v = v.mapped(func(t *taint) {
			if t.trail == nil && !t.isDerived {
				t.kind = object
			}
		})
	}
	v.route, v.class = named, a.types[named.name]
	return v
}

func isOutsideName(r rune) bool {
	return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}
