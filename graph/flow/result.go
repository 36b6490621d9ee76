package flow

// This file models what library calls return.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// removesMarks matches what a hand-made escape looks for: a quote, a bracket, or all but some letters.
var removesMarks = regexp.MustCompile(`['"<]|\[\^|\\[WD]`)

var pathMark = Expression{regexp.MustCompile(`['"](\\*\.|/)['"]`)}

// resultOf returns the value of a library call, according to the facts. The first model that recognises the call wins.
func (a *analysis) resultOf(c call) value {
	for _, resultIfKnown := range []func(call) (value, bool){a.resultOfSafe, a.resultOfBuilder, a.resultOfReshaper} {
		if result, isKnown := resultIfKnown(c); isKnown {
			return result
		}
	}
	return a.resultOfUnknown(c)
}

// resultOfSafe is for the calls that escape, test or clean.
func (a *analysis) resultOfSafe(c call) (value, bool) {
	f, r := a.facts, c.route
	switch safe := f.escapedBy(r); {
	case safe != 0:
		return anyOf(c.operands()).derived().mapped(func(t *taint) { t.safe |= safe }), true
	case f.Decodes.match(r):
		return value{}, false // "unescape" and "unquote" only look like the names that clean
	case f.Trivial.match(r):
		return anyOf(c.operands()).verdict(), true
	case f.Tests.match(r):
		return a.tested(c), true
	case f.Cleans.match(r), f.Replaces.match(r) && isMarkToRemove(c.argument(0)), slices.ContainsFunc(c.arguments, a.isConversion(c)):
		return constant(nil), true
	case f.Filters.match(r) && len(c.lambdas.verdict().ifTrue) > 0:
		checks := c.lambdas.verdict().ifTrue
		kept := c.receiver.vettedBy(asMap(checks))
		kept.ifTrue, kept.ifFalse = checks, checks // the result may be a list of rejected items that is tested later
		return kept, true
	default:
		return value{}, false
	}
}

// resultOfBuilder is for the calls that make or read strings and containers.
func (a *analysis) resultOfBuilder(c call) (value, bool) {
	switch f, r := a.facts, c.route; {
	case f.Fills.match(r):
		a.fill(c)
		return constant(nil), true
	case f.Formats.match(r):
		return a.formatted(c), true
	case f.Appends.match(r) && c.node.Of.Op == ir.Member:
		return a.appended(c), true
	case f.Collects.match(r):
		return collected(c), true
	case f.Joins.match(r):
		return joined(c), true
	case f.Reads.match(r) && c.node.Of.Op == ir.Member:
		return either(a.element(c.node, c.receiver, c.argument(0)), c.argument(1)), true
	case f.Maps.match(r) && c.hasLambdas:
		return container([]entry{{value: c.lambdas}}), true
	default:
		return value{}, false
	}
}

// resultOfReshaper is for the calls that hand back their operands' data.
func (a *analysis) resultOfReshaper(c call) (value, bool) {
	switch f, r := a.facts, c.route; {
	case f.Wraps.match(r):
		return c.argument(0), true
	case f.Decodes.match(r):
		return anyOf(c.operands()).plain(), true
	case f.BreaksLines.match(r), f.Replaces.match(r) && slices.ContainsFunc(c.operands(), isLineBreak):
		return passed(c).mapped(func(t *taint) { t.isPlainText = true }), true
	case f.Cuts.match(r) && slices.ContainsFunc(c.node.Items, pathMark.matchCode):
		return passed(c).mapped(func(t *taint) { t.safe |= PathTraversal.set() }), true
	case f.Passes.match(r), f.Replaces.match(r):
		return passed(c), true
	default:
		return value{}, false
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

// passed returns the first operand if it is a container, and otherwise a value derived from all the operands.
func passed(c call) value {
	operands := c.operands()
	if len(operands) > 0 && operands[0].isContainer {
		return operands[0]
	}
	return anyOf(operands).derived()
}

// tested returns the truth value of a call that asks something about its operands.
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
		// Testing a prefix or suffix restricts where a path or URL leads, but not what else the text contains.
		checks = checksOf(c.receiver, addressWeaknesses)
		if c.argument(0).text == "/" {
			checks = checksOf(c.receiver, PathTraversal.set()) // "//other.example" starts with a slash too
		}
	}
	return condition(together(checks, c.lambdas.ifTrue))
}

// resultOfUnknown models a call that the facts do not describe. A method of request data returns request data. Any
// other call may return anything, but is trusted not to return the data that it was given.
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
		filled.taints[0].kind = object
	}
	a.update(target, filled)
}
