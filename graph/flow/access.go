package flow

// This file reads and writes the parts of values: fields, elements and the patterns that take a value apart.

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// maxKey limits the length of a taint's key. Beyond it, a field or element reuses the key of its container.
const maxKey = 200

// member returns a field of a value, or the entry of a literal key.
func (a *analysis) member(n *ir.Node, of value, name string) value {
	if known, isKnown := of.lookUp(name); isKnown {
		return known
	}
	r := of.route.then(name)
	r.isConstant = isCapitals(name) || of.route != nil && of.route.isConstant
	declared, isDeclared := a.declaredMember(of.class, name)
	switch {
	case a.facts.CleanFields.match(r):
		return of.verdict()
	case isDeclared && !of.has(Parameter):
		return declared
	case of.isContainer:
		of = unkeyed(of)
	}
	part := partOf(n, of, name)
	part.route = r
	part = a.asField(a.asNamed(part, r), of.class, name)
	if r.isConstant && !of.has(Request) {
		part.taints = nil
	}
	return a.asSource(n, part)
}

// asNamed marks a field's taints with what its name implies: already escaped, part of an address, or plain text.
func (a *analysis) asNamed(part value, r *route) value {
	if len(part.taints) == 0 {
		return part
	}
	safe, isAddressPart, isPlainText := a.facts.escapedBy(r), a.facts.AddressChecks.match(r), a.facts.PlainTexts.match(r)
	part = part.mapped(func(t *taint) {
		t.safe |= safe
		t.isAddressPart, t.isPlainText = t.isDerived && isAddressPart, isPlainText
	})
	if slices.ContainsFunc(part.taints, func(t taint) bool { return t.isAddressPart }) {
		// Even testing whether a URL has a host counts as checking where the URL leads.
		checks := checksOf(part, addressWeaknesses)
		part.ifTrue, part.ifFalse = checks, checks
	}
	return part
}

// unkeyed merges the entries of a container that have no known key.
func unkeyed(of value) value {
	var rest value
	for _, v := range inOrder(of.entries) {
		rest = either(rest, v.plain())
	}
	return rest
}

// enumValues are the ways to get at the value of an enum, or of a type that wraps one value.
var enumValues = []string{"value", "name()", "0"}

// partOf returns a field or element of a value whose entries are unknown. An empty name means any part.
func partOf(n *ir.Node, of value, name string) value {
	part := of.plain().mapped(func(t *taint) {
		t.before = ""
		switch {
		case t.kind == body && (n.Op != ir.Index || len(n.Items) > 0): // iterating over a body still yields all its fields
			t.kind = text
		case t.kind == object && !slices.Contains(enumValues, name):
			t.kind = field
		}
		if t.isDerived || len(t.key) > maxKey {
			return
		}
		// A finding names the source as exactly as it is written: request.args["q"], and not request.args.
		if t.trail == nil && t.source.Line >= n.Line && n.Op != ir.Assign {
			t.source = n
		}
		if name != "" {
			t.key += "." + strings.ReplaceAll(name, ".", " ")
		}
		if t.origin == Variable && isIdentifierName(name) {
			t.safe = everyWeakness
		}
	})
	part.text = hole
	return part
}

// isIdentifierName reports whether a field is named like a database-assigned key, such as id or user_id.
func isIdentifierName(name string) bool {
	for _, suffix := range []string{"_id", "Id", "ID"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return name == "id" || name == "pk"
}

// element returns the value of of[key]. The key's taints do not flow into the result, which is why a look-up in a
// constant table is safe. Testing whether the look-up found anything counts as a check of the key.
func (a *analysis) element(n *ir.Node, of, key value) value {
	if key.isLiteral() && key.text != "" {
		return a.member(n, of, key.text)
	}
	found := partOf(n, of, "")
	found.route = of.route
	if of.isContainer {
		found = of.anyEntry()
	}
	if !of.has(Parameter) {
		checks := checksOf(key, everyWeakness)
		found.ifTrue, found.ifFalse = checks, checks
	}
	return found
}

func (a *analysis) evalAssign(n *ir.Node) value {
	if len(n.Items) == 0 {
		declared := a.ofType(n.Type, value{})
		a.bind(n, n.Of, declared)
		return declared
	}
	assigned := a.ofType(n.Type, a.eval(n.Items[0]))
	a.bind(n, n.Of, assigned.passing(n))
	return assigned
}

// bind stores a value in a variable, in a part of one, or in each name of a pattern.
func (a *analysis) bind(n, target *ir.Node, v value) {
	switch target.Op {
	case ir.Name:
		v.route = v.route.heldBy(target.Text)
		a.store(target.Text, v, n.Declares || n.Op == ir.Parameter)
	case ir.List:
		a.destructure(n, target, v)
	case ir.Member:
		a.bindPart(n, target.Of, target.Text, v)
	case ir.Index:
		key := a.evalAll(target.Items)
		if !key.isLiteral() {
			key.text = ""
		}
		a.bindPart(n, target.Of, key.text, v)
	default:
	}
}

func (a *analysis) destructure(n, pattern *ir.Node, v value) {
	values := inOrder(v.entries)
	for i, target := range pattern.Items {
		switch {
		case target.Spreads:
			a.bind(n, target, partOf(n, v, ""))
		case target.Key != "":
			a.bind(n, target, a.member(target, v, target.Key))
		case v.isContainer && len(values) == len(pattern.Items):
			a.bind(n, target, values[i])
		case v.isContainer:
			a.bind(n, target, v.anyEntry())
		case i > 0 && a.facts.LastResultIsStatus && i == len(pattern.Items)-1:
			a.bind(n, target, condition(v.ifTrue)) // err, or ok
		default:
			a.bind(n, target, v)
		}
	}
}

// bindPart assigns to a field or an element. For matching sinks, a.b = c counts as a call of "a.b=".
func (a *analysis) bindPart(n, holder *ir.Node, key string, v value) {
	whole := a.eval(holder)
	a.reachSinks(n, whole.route.then(key+"="), whole, []entry{{value: v}})
	a.update(holder, whole.with(entry{key, v}))
}

// update stores a value that was changed in place, if holder is a variable or a variable's field.
func (a *analysis) update(holder *ir.Node, changed value) {
	switch {
	case holder.Op == ir.Name:
		a.store(holder.Text, changed, false)
	case holder.Op == ir.Member && holder.Of.Op == ir.Name:
		a.store(holder.Of.Text, a.eval(holder.Of).with(entry{holder.Text, changed}), false)
	}
}
