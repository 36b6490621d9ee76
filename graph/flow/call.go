package flow

import (
	"regexp"
	"slices"

	"github.com/orangu/orangu/graph/flow/ir"
)

// call is a call whose receiver and arguments have been evaluated.
type call struct {
	node *ir.Node
	// route names what is called. The receiver is the zero value for a plain function.
	route     *route
	receiver  value
	arguments []entry
	// lambdas merges the return values of the lambdas among the arguments.
	lambdas    value
	hasLambdas bool
}

// operands returns the receiver, if it is data and not a module or a class, and then the arguments.
func (c call) operands() []value {
	var all []value
	if len(c.receiver.taints) > 0 || c.receiver.isContainer || c.receiver.text != hole && c.receiver.text != "" {
		all = append(all, c.receiver)
	}
	for _, e := range c.arguments {
		all = append(all, e.value)
	}
	return all
}

func (c call) argument(place int) value {
	return entryAt(c.arguments, place)
}

func anyOf(values []value) value {
	var merged value
	for _, v := range values {
		merged = either(merged, v)
	}
	return merged
}

func (a *analysis) evalCall(n *ir.Node) value {
	c := call{node: n}
	var own *function
	switch called := n.Of; called.Op {
	case ir.Member:
		c.receiver = a.eval(called.Of)
		c.route = c.receiver.route.then(called.Text)
		if c.receiver.route == nil {
			c.route.parent = &route{} // so that a method is not mistaken for a plain function
		}
		method, isKnown := c.receiver.lookUp(called.Text)
		if !isKnown {
			method, _ = a.declaredMember(c.receiver.class, called.Text)
		}
		own = method.function
	case ir.Name:
		c.route = &route{name: called.Text}
		if holder := a.find(called.Text); holder != nil {
			known := holder.variables[called.Text]
			own, c.route = known.function, known.route
		}
	default:
		known := a.eval(called)
		own, c.route = known.function, known.route
	}
	if c.route == nil {
		c.route = &route{}
	}
	a.evalArguments(&c)
	if slices.ContainsFunc(c.arguments, isPlainContentType) {
		a.scope.sendsPlainText = true
	}

	if own != nil {
		result := a.callOwn(n, own, c.arguments)
		a.validate(c)
		if a.facts.Cleans.match(c.route) {
			return constant(nil) // trust a name that says it escapes; the body is hard to verify
		}
		return result
	}
	a.reachSinks(n, c.route, c.receiver, c.arguments)
	a.validate(c)
	result := a.resultOf(c)
	if result.route == nil {
		result.route = c.route
	}
	return a.asSourceCall(c, result)
}

var plainContentType = regexp.MustCompile(`(?i)^(content-type: *)?(text/(plain|csv)|application/json)`)

func isPlainContentType(e entry) bool { return !e.isContainer && plainContentType.MatchString(e.text) }

// evalArguments evaluates a call's arguments. A lambda is run on the spot, and its result merged into c.lambdas.
func (a *analysis) evalArguments(c *call) {
	inCondition := a.inCondition
	a.inCondition = false
	c.arguments = make([]entry, 0, min(len(c.node.Items), maxEntries))
	for _, argument := range c.node.Items {
		switch {
		case argument.Op == ir.Function:
			c.lambdas = either(c.lambdas, a.runLambda(argument, *c))
			c.hasLambdas = true
		case len(c.arguments) < maxEntries:
			c.arguments = append(c.arguments, entry{argument.Key, a.eval(argument)})
		default:
			a.eval(argument)
		}
	}
	a.inCondition = inCondition
}

// elementFor returns what a call passes to its lambda, or nil if that is not known.
func (a *analysis) elementFor(c call) *value {
	if !a.facts.Iterates.match(c.route) {
		return nil
	}
	element := a.element(c.node, c.receiver, value{})
	return &element
}

// validate records the checks made by a call that throws or aborts on bad data. If the call never returns, it ends the
// current path.
func (a *analysis) validate(c call) {
	if a.facts.Exits.match(c.route) {
		a.scope.hasEnded = true
	}
	if a.facts.RuleSets.match(c.route) {
		a.assumeRules(anyOf(c.operands()))
		return
	}
	if !a.facts.Validates.match(c.route) || a.facts.Trivial.match(c.route) {
		return
	}
	if a.facts.AddressChecks.match(c.route) {
		a.scope.assume(checksOf(c.receiver, addressWeaknesses))
		return
	}
	for _, e := range c.arguments {
		a.scope.assume(checksOf(e.value, everyWeakness))
		a.scope.assume(together(e.ifTrue, e.ifFalse))
	}
}

// assumeRules marks a request field as checked if its validation rule is strict, or is an object instead of a string.
func (a *analysis) assumeRules(rules value) {
	for _, rule := range rules.entries {
		if !rule.isLiteral() || a.facts.Constraint.MatchString(rule.text) {
			a.scope.assume([]check{{anyField + rule.key, everyWeakness}})
		}
	}
}

// asSourceCall returns a client's data for a call such as request.getParameter("q").
func (a *analysis) asSourceCall(c call, result value) value {
	source := a.asSource(c.node, value{route: c.route})
	switch name := c.argument(0); {
	case len(source.taints) == 0 && name.isLiteral() && a.facts.Sources.match(c.route.then(name.text)):
		return a.asSource(c.node, value{route: c.route.then(name.text)}) // a source only for that argument
	case len(source.taints) == 0:
		return result
	case len(c.arguments) == 0, source.taints[0].kind == body:
		return source
	case name.isLiteral():
		return a.member(c.node, source, name.text)
	default:
		return partOf(c.node, source, "")
	}
}
