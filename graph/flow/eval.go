package flow

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/orangu/orangu/graph/flow/ir"
)

// eval interprets a node abstractly, and returns its value.
func (a *analysis) eval(n *ir.Node) value {
	if !a.spend(1) {
		return value{}
	}
	switch n.Op {
	case ir.Scalar:
		return a.evalScalar(n)
	case ir.String:
		return literal(n.Text)
	case ir.Name:
		return a.evalName(n)
	case ir.Member:
		return a.member(n, a.eval(n.Of), n.Text)
	case ir.Index:
		return a.element(n, a.eval(n.Of), a.evalAll(n.Items))
	case ir.Call:
		return a.evalCall(n)
	case ir.Concat:
		return a.evalConcat(n)
	case ir.List:
		return a.evalList(n)
	case ir.Or, ir.And:
		return a.evalLogic(n)
	case ir.Not:
		operand := a.eval(n.Of)
		return value{text: hole, ifTrue: operand.ifFalse, ifFalse: operand.ifTrue}
	case ir.Equal:
		return equality(a.eval(n.Items[0]), a.eval(n.Items[1]))
	case ir.In:
		return membership(a.eval(n.Items[0]), a.eval(n.Items[1]))
	default:
		return a.evalStatement(n)
	}
}

func (a *analysis) evalStatement(n *ir.Node) value {
	switch n.Op {
	case ir.Assign:
		return a.evalAssign(n)
	case ir.Import:
		imported := constant(dottedRoute(n.Key))
		a.scope.set(n.Text, imported, false)
		return imported
	case ir.If:
		return a.evalIf(n)
	case ir.Each:
		return a.branch([]arm{{body: n.Items}, {hasNoData: true}})
	case ir.Switch:
		return a.evalSwitch(n)
	case ir.Return:
		a.returns(n, a.evalAll(n.Items))
		a.scope.hasEnded = true
	case ir.Leave:
		a.evalAll(n.Items)
		a.scope.hasEnded = true
	case ir.Function:
		return a.evalFunction(n)
	case ir.Class:
		return a.evalClass(n)
	case ir.Enum:
		a.declare([]*ir.Node{n})
	default:
		return a.evalAll(n.Items)
	}
	return value{}
}

// evalAll returns the value of the last node.
func (a *analysis) evalAll(nodes []*ir.Node) value {
	var last value
	for _, n := range nodes {
		last = a.eval(n)
	}
	return last
}

// evalScalar keeps what the operands have checked, as in "allowed.indexOf(x) < 0".
func (a *analysis) evalScalar(n *ir.Node) value {
	if len(n.Items) == 0 {
		if n.Text == "true" || n.Text == "True" {
			return literal("true")
		}
		return value{}
	}
	var checks []check
	for _, operand := range n.Items {
		checks = together(checks, a.eval(operand).ifTrue)
	}
	return condition(checks)
}

func (a *analysis) evalConcat(n *ir.Node) value {
	var joined value
	for i, part := range n.Items {
		next := a.eval(part)
		switch {
		case i == 0 && next.isContainer && len(n.Items) == 2 && part.Op != ir.String:
			return spreadInto(next, a.eval(n.Items[1])) // two lists
		case next.text == "" && part.Op == ir.Scalar:
			next.text = hole
		}
		joined = concatenated(n, joined, next)
	}
	return joined
}

func (a *analysis) evalList(n *ir.Node) value {
	made := value{isContainer: true}
	for _, item := range n.Items {
		if item.Spreads {
			made = spreadInto(made, a.eval(item))
		} else {
			made = made.with(entry{item.Key, a.eval(item)})
		}
	}
	if n.Type != "" {
		made.route = dottedRoute(n.Type)
		made.class = a.types[n.Type]
		a.reachSinks(n, made.route, value{}, made.entries)
	}
	return made
}

// spreadInto adds the elements of from to a container. If from is a full request body, the result still counts as one.
func spreadInto(into, from value) value {
	if !from.isContainer {
		into = into.with(entry{value: from})
	}
	for _, e := range from.entries {
		into = into.with(e)
	}
	for _, t := range from.taints {
		if t.kind == body {
			into.taints = append([]taint{t}, into.taints[:min(len(into.taints), maxTaints-1)]...)
		}
	}
	return into
}

func isSelf(name string) bool { return name == "this" || name == "self" }

func (a *analysis) evalName(n *ir.Node) value {
	if holder := a.find(n.Text); holder != nil {
		v := holder.variables[n.Text]
		// Ruby calls a method by its name alone.
		if v.function != nil && a.facts.BareCalls && len(v.function.node.Items) == 0 {
			return a.callOwn(n, v.function, nil)
		}
		return a.asSource(n, v)
	}
	r := &route{name: n.Text}
	if isSelf(n.Text) {
		self := tainted(Variable, n, "this", r)
		self.class = a.scope.class
		return self
	}
	if r.isConstant = isCapitals(n.Text); r.isConstant || startsWithCapital(n.Text) || a.facts.FreeNamesAreConstant {
		return a.asSource(n, constant(r))
	}
	return a.asSource(n, tainted(Variable, n, n.Text, r))
}

func isCapitals(name string) bool {
	return len(name) > 1 && startsWithCapital(strings.TrimLeft(name, "_")) && !strings.ContainsFunc(name, unicode.IsLower)
}

func startsWithCapital(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// asSource marks a value as request data if the facts list its route as a source.
func (a *analysis) asSource(n *ir.Node, v value) value {
	isBody := a.facts.Bodies.match(v.route)
	if !isBody && !a.facts.Sources.match(v.route) || v.has(Request) || a.facts.Trusted.match(v.route) {
		return v
	}
	source := tainted(Request, n, keyOf(v.route), v.route)
	source.taints[0].mayBeValid = a.scope.isBehindValidator
	if isBody {
		source.taints[0].kind = body
	}
	return source
}

// keyOf names a source by the end of its route, so that each mention of it has the same key.
func keyOf(r *route) string {
	if r.parent == nil {
		return r.name
	}
	return r.parent.name + ":" + r.name
}
