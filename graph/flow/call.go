package flow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// call is one whose receiver and arguments have been evaluated.
type call struct {
	node *ir.Node
	// route names what is called. The receiver is the zero value for a plain function.
	route     *route
	receiver  value
	arguments []entry
	// lambdas may be what any lambda among the arguments returns.
	lambdas    value
	hasLambdas bool
}

// operands gives the receiver, if it is data and not a module or a class, and then the arguments.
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
	if values := inOrder(c.arguments); place < len(values) {
		return values[place]
	}
	return value{}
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
			c.route.parent = &route{} // so that it is not taken for a plain function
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
			return constant(nil) // its name says that it escapes, and how it does is hard to see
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

// evalArguments runs lambdas last, where they are passed.
func (a *analysis) evalArguments(c *call) {
	inCondition := a.inCondition
	a.inCondition = false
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

// elementFor gives what a call passes to its lambda, or nil if that is not known.
func (a *analysis) elementFor(c call) *value {
	if !a.facts.Iterates.match(c.route) {
		return nil
	}
	element := a.element(c.node, c.receiver, value{})
	return &element
}

// validate notes the checks of a call that throws or aborts on bad data, and ends the path at one that never returns.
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

// assumeRules checks the fields of the request that have a strict rule, or one that is an object.
func (a *analysis) assumeRules(rules value) {
	for _, rule := range rules.entries {
		if !rule.isLiteral() || a.facts.Constraint.MatchString(rule.text) {
			a.scope.assume([]check{{anyField + rule.key, everyWeakness}})
		}
	}
}

// asSourceCall gives a client's data for a call such as request.getParameter("q").
func (a *analysis) asSourceCall(c call, result value) value {
	source := a.asSource(c.node, value{route: c.route})
	switch name := c.argument(0); {
	case len(source.taints) == 0 && name.isLiteral() && a.facts.Sources.match(c.route.then(name.text)):
		return a.asSource(c.node, value{route: c.route.then(name.text)}) // a source only for that argument
	case len(source.taints) == 0:
		return result
	case len(c.arguments) == 0, source.taints[0].form == body:
		return source
	case name.isLiteral():
		return a.member(c.node, source, name.text)
	default:
		return partOf(c.node, source, "")
	}
}

// removesMarks matches what a hand-made escape looks for: a quote, a bracket, or all but some letters.
var removesMarks = regexp.MustCompile(`['"<]|\[\^|\\[WD]`)

var pathMark = Expression{regexp.MustCompile(`['"](\\*\.|/)['"]`)}

// resultOf gives what a call of a library returns, by the facts.
func (a *analysis) resultOf(c call) value {
	f, r := a.facts, c.route
	if safe := f.escapedBy(r); safe != 0 {
		return anyOf(c.operands()).derived().mapped(func(t *taint) { t.safe |= safe })
	}
	switch {
	case f.Decodes.match(r):
		return anyOf(c.operands()).plain()
	case f.Trivial.match(r):
		return anyOf(c.operands()).verdict()
	case f.Tests.match(r):
		return a.tested(c)
	case (f.Maps.match(r) || f.Reads.match(r)) && slices.ContainsFunc(c.arguments, a.isConversion(c)):
		return constant(nil)
	case f.Filters.match(r) && len(c.lambdas.ifTrue)+len(c.lambdas.ifFalse) > 0:
		checks := c.lambdas.verdict().ifTrue
		kept := c.receiver.vettedBy(asMap(checks))
		kept.ifTrue, kept.ifFalse = checks, checks // it may be the list of those that are refused
		return kept
	case f.Wraps.match(r):
		return c.argument(0)
	case f.BreaksLines.match(r), f.Replaces.match(r) && slices.ContainsFunc(c.operands(), isLineBreak):
		return passed(c).mapped(func(t *taint) { t.isPlainText = true })
	case f.Cleans.match(r), f.Replaces.match(r) && isMarkToRemove(c.argument(0)):
		return constant(nil)
	case f.Fills.match(r):
		a.fill(c)
		return constant(nil)
	case f.Formats.match(r):
		return a.formatted(c)
	case f.Appends.match(r):
		return a.appended(c)
	case f.Collects.match(r):
		return collected(c)
	case f.Joins.match(r):
		return joined(c)
	case f.Reads.match(r) && c.node.Of.Op == ir.Member:
		return either(a.element(c.node, c.receiver, c.argument(0)), c.argument(1))
	case f.Maps.match(r) && c.hasLambdas:
		return container([]entry{{value: c.lambdas}})
	case f.Cuts.match(r) && slices.ContainsFunc(c.node.Items, pathMark.matchCode):
		return passed(c).mapped(func(t *taint) { t.safe |= PathTraversal.set() })
	case f.Passes.match(r), f.Replaces.match(r):
		return passed(c)
	default:
		return a.resultOfUnknown(c)
	}
}

// isConversion recognises a function that cleans, as in ids.map(Number), array_map("intval", ids) and get("n", type=int).
func (a *analysis) isConversion(c call) func(entry) bool {
	return func(e entry) bool {
		if a.facts.Maps.match(c.route) {
			return a.facts.Cleans.match(e.route) && !e.has(Parameter) || e.isLiteral() && a.facts.Cleans.matchName(e.text)
		}
		return e.key == "type" && a.facts.Cleans.match(e.route)
	}
}

func isLineBreak(v value) bool { return v.isLiteral() && strings.HasPrefix(v.text, "<br") }

func isMarkToRemove(v value) bool {
	return len(v.taints) == 0 && len(v.text) < 40 && removesMarks.MatchString(v.text)
}

// passed keeps a container as it is, and takes anything else for reshaped.
func passed(c call) value {
	operands := c.operands()
	if len(operands) > 0 && operands[0].isContainer {
		return operands[0]
	}
	return anyOf(operands).derived()
}

// tested gives the truth value of a call that asks something about its operands.
func (a *analysis) tested(c call) value {
	safe := everyWeakness
	if a.facts.AddressChecks.match(c.route) {
		safe = addressWeaknesses
	}
	var checks []check
	for _, operand := range c.operands() {
		checks = together(checks, checksOf(operand, safe))
	}
	if c.receiver.has(Parameter) && c.argument(0).isLiteral() && a.facts.Searches.match(c.route) {
		if isWord(c.argument(0).text) {
			return constant(nil)
		}
		// How a text starts or ends bears on a path or an address, and says nothing of what else is in it.
		checks = checksOf(c.receiver, addressWeaknesses)
		if c.argument(0).text == "/" {
			checks = checksOf(c.receiver, PathTraversal.set()) // "//other.example" starts with a slash too
		}
	}
	return condition(together(checks, c.lambdas.ifTrue))
}

// resultOfUnknown is for a call that the facts do not know. A method of a client's data gives more of the same.
// Any other call may give anything, but is trusted not to hand back the data that it was given.
func (a *analysis) resultOfUnknown(c call) value {
	receiver := c.receiver
	var result value
	switch {
	case receiver.isContainer:
		result = receiver
	case receiver.has(Request), receiver.has(Parameter) && a.facts.Getters.match(c.route):
		result = a.asField(a.asNamed(partOf(c.node, receiver, c.route.name+"()"), c.route), receiver.class, c.route.name)
	case receiver.route != nil && receiver.route.isConstant, receiver.text != "" && receiver.isLiteral():
		result = constant(nil)
	default:
		result = tainted(Variable, c.node, c.node.Source[:min(len(c.node.Source), maxKey)], nil)
		result = a.asNamed(result, c.route)
		result.class = a.types[c.route.name]
		if isIdentifierName(c.route.name) {
			result.taints = nil
		}
	}
	if a.inCondition && !a.facts.Getters.match(c.route) {
		test := a.tested(call{route: c.route, arguments: c.arguments, lambdas: c.lambdas})
		result.ifTrue, result.ifFalse = together(result.ifTrue, test.ifTrue), together(result.ifFalse, test.ifFalse)
	}
	return result
}

// fill puts a client's data into the variable that is passed last, as Go's decoders do.
func (a *analysis) fill(c call) {
	isFromRequest := a.facts.Sources.match(c.route) || anyOf(c.operands()).has(Request)
	if !isFromRequest || len(c.arguments) == 0 {
		return
	}
	target, old := c.node.Items[len(c.node.Items)-1], c.arguments[len(c.arguments)-1]
	filled := tainted(Request, c.node, target.Source, old.route)
	if filled.class = old.class; old.route != nil && old.route.name != "" {
		filled.taints[0].form = object
	}
	a.update(target, filled)
}
