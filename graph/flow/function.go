package flow

// This file runs the functions that a file defines, to make their summaries.

import (
	"slices"

	"github.com/orangu/orangu/graph/flow/ir"
)

// maxCallDepth limits how deeply summaries nest. A deeper call is treated like a call into another file.
const maxCallDepth = 50

// function is a function that the file defines, with its summary once it has been run.
type function struct {
	name  string
	node  *ir.Node
	outer *scope

	hasBegun, isSummarised bool
	parameters             []*parameter
	// returned, waiting and checked are the summary: the result, the parameter data that reaches sinks, and the checks
	// made. They are in terms of the parameters; each call substitutes its arguments.
	returned  value
	waiting   []arrival
	isWaiting map[waitingKey]bool
	checked   map[string]weaknessSet
}

// waitingKey tells apart the ways in which parameters reach sinks.
type waitingKey struct {
	sink *Sink
	at   *ir.Node
	data string
}

// wait saves the taints of an arrival that come from parameters, so that each call can be judged with its arguments.
func (f *function) wait(at arrival) {
	at.data.taints = slices.DeleteFunc(slices.Clone(at.data.taints), func(t taint) bool { return t.parameter == nil })
	key := waitingKey{sink: at.sink, at: at.at}
	for _, t := range at.data.taints {
		key.data += t.key + " "
	}
	if f.isWaiting == nil {
		f.isWaiting = map[waitingKey]bool{}
	}
	if !f.isWaiting[key] {
		f.isWaiting[key] = true
		f.waiting = append(f.waiting, at)
	}
}

func (a *analysis) define(n *ir.Node, name string) value {
	if known, has := a.scope.variables[name]; has && known.function != nil && known.function.node == n {
		return known
	}
	defined := value{function: &function{name: name, node: n, outer: a.scope}, route: &route{name: name}}
	a.functions = append(a.functions, defined.function)
	a.scope.set(name, defined, false)
	return defined
}

func (a *analysis) evalFunction(n *ir.Node) value {
	if n.Text != "" {
		return a.define(n, n.Text)
	}
	// A lambda that is not passed to a call is kept for later, as in "const f = () => ...".
	kept := &function{node: n, outer: a.scope}
	if a.scope.function.node == nil {
		a.functions = append(a.functions, kept) // at the top of a file, it may use what is defined below
	} else {
		a.summarise(kept)
	}
	return value{function: kept}
}

// summarise runs a function, unless that has been done or begun.
func (a *analysis) summarise(f *function) {
	if f.hasBegun || a.callDepth >= maxCallDepth {
		return
	}
	f.hasBegun = true
	a.callDepth++
	inside := newScope(f.outer, f)
	if slices.ContainsFunc(f.node.Annotations, a.namesValidator) || inside.class != nil && inside.class.hasValidator {
		inside.isBehindValidator = true
	}
	a.run(f.node, inside, func() { f.parameters = a.bindParameters(f.node, f, a.isHandler(f)) })
	a.callDepth--
	f.returned, f.checked, f.isSummarised = inside.returned, inside.checked, true
}

// run evaluates a function's body in a scope.
func (a *analysis) run(n *ir.Node, inside *scope, bindParameters func()) {
	outer, inCondition := a.scope, a.inCondition
	a.scope, a.inCondition = inside, false
	bindParameters()
	last := a.eval(n.Of)
	isExpression := n.Of.Op < ir.Assign && n.Text == ""
	if !inside.hasEnded && (isExpression || a.facts.ImplicitReturns) {
		a.returns(n.Of, last)
	}
	a.scope, a.inCondition = outer, inCondition
}

func (a *analysis) returns(n *ir.Node, v value) {
	a.reachSinks(n, &route{name: "return"}, value{}, []entry{{value: v}})
	a.scope.returned = either(a.scope.returned, a.vetted(v).asFlag(a.scope.checked))
}

// runLambda runs a lambda that is passed to a call, and returns its result. If the call iterates over some data, the
// lambda's first parameter is bound to an element of that data.
func (a *analysis) runLambda(n *ir.Node, c call) value {
	given := a.elementFor(c)
	inside := newScope(a.scope, a.scope.function)
	isMiddleware := func(argument *ir.Node) bool {
		return argument.Op != ir.Function && argument.Op != ir.String && a.namesValidator(argument)
	}
	if slices.ContainsFunc(c.node.Items[:min(len(c.node.Items), maxEntries)], isMiddleware) {
		inside.isBehindValidator = true
	}
	a.run(n, inside, func() {
		a.bindParameters(n, nil, a.facts.Mappings.match(c.route))
		if given == nil {
			return
		}
		for i, declared := range n.Items {
			if i > 0 && !a.facts.IteratesPairs {
				a.bind(declared, declared.Of, constant(nil)) // the index
			} else {
				a.bind(declared, declared.Of, a.ofType(declared.Type, *given))
			}
		}
	})
	return inside.returned
}
