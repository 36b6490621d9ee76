package flow

// This file runs the functions that a file defines, and applies their summaries where they are called.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// maxCallDepth bounds the chain of functions that are summarised for one another. Past it, a call is taken for one
// into another file.
const maxCallDepth = 50

// function is a named one of the file, with its summary once it has been run.
type function struct {
	name  string
	node  *ir.Node
	outer *scope

	hasBegun, isSummarised bool
	parameters             []*parameter
	// returned, waiting and checked are the summary. They speak of the parameters, for which a call puts its arguments.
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

// wait keeps, for the calls of the function, the part of an arrival that comes from parameters.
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

// parameter is one of a function or of a lambda.
type parameter struct {
	// owner is nil for a lambda's.
	owner *function
	name  string
	// place counts from 0, without a parameter for the object itself.
	place int
	key   string
	// isPassed, getsVariable and passedFrom say whether the file calls its function, and with what:
	// some data that varies, or other parameters.
	isPassed, getsVariable bool
	passedFrom             []*parameter
}

// notePassed records an argument for the parameter.
func (p *parameter) notePassed(argument value) {
	p.isPassed = true
	for _, t := range argument.taints {
		switch {
		case t.parameter == nil || len(p.passedFrom) >= maxTaints:
			p.getsVariable = true
		case !slices.Contains(p.passedFrom, t.parameter):
			p.passedFrom = append(p.passedFrom, t.parameter)
		}
	}
}

// getsOnlyConstants reports whether the file calls the function, and always with a constant here.
// It looks up through some callers.
func (p *parameter) getsOnlyConstants(callers int) bool {
	varies := func(outer *parameter) bool { return callers == 0 || !outer.getsOnlyConstants(callers-1) }
	return p.isPassed && !p.getsVariable && !slices.ContainsFunc(p.passedFrom, varies)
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

// isHandler reports whether a framework fills a function's parameters from the request.
func (a *analysis) isHandler(f *function) bool {
	return a.isAnnotated(f.node, &a.facts.Handlers) || a.facts.HandlerNames.matchName(f.name)
}

func (a *analysis) isAnnotated(n *ir.Node, with *Patterns) bool {
	return slices.ContainsFunc(n.Annotations, func(annotation *ir.Node) bool { return with.match(spelledRoute(annotation)) })
}

func spelledRoute(n *ir.Node) *route {
	switch n.Op {
	case ir.Call:
		return spelledRoute(n.Of)
	case ir.Member:
		return spelledRoute(n.Of).then(n.Text)
	case ir.Name:
		return &route{name: n.Text}
	default:
		return &route{}
	}
}

// bindParameters gives each parameter of a function or a lambda its data.
func (a *analysis) bindParameters(n *ir.Node, owner *function, isHandler bool) []*parameter {
	var parameters []*parameter
	for i, declared := range n.Items {
		name := declared.Of.Text
		if i == 0 && (isSelf(name) || name == "cls") {
			a.bind(declared, declared.Of, a.evalName(&ir.Node{Op: ir.Name, Text: "this"}))
			continue
		}
		p := &parameter{owner: owner, name: name, place: len(parameters), key: name + "@" + strconv.Itoa(n.Line) + ":" + strconv.Itoa(i)}
		parameters = append(parameters, p)
		a.bind(declared, declared.Of, a.parameterValue(n, declared, p, isHandler))
	}
	return parameters
}

func (a *analysis) parameterValue(function, declared *ir.Node, p *parameter, isHandler bool) value {
	v := tainted(Parameter, declared.Of, p.key, nil)
	v.taints[0].parameter = p
	v = a.ofType(declared.Type, v)
	if v.route == nil {
		v.route = &route{name: strings.TrimPrefix(p.name, "$")}
	}
	isInjected := a.isAnnotated(declared, &a.facts.Injected) || a.facts.Injected.match(v.route) || mentions(declared.Type, &a.facts.Injected)
	isBound := a.isAnnotated(declared, &a.facts.BoundParameters) || mentions(declared.Type, &a.facts.BoundTypes)
	switch {
	case a.isValidated(function, declared):
		return constant(v.route)
	case isBound || isHandler && !isInjected:
		mayBeValid := a.scope.isBehindValidator || v.class == nil && slices.ContainsFunc(declared.Annotations, a.namesValidator)
		return v.mapped(func(t *taint) {
			t.origin, t.parameter, t.mayBeValid = Request, nil, mayBeValid
			if t.form == text && mentions(declared.Type, &a.facts.BodyTypes) {
				t.form = body
			}
		})
	case a.facts.Cleans.matchName(strings.TrimPrefix(p.name, "$")):
		return constant(v.route) // such as "placeholders" or "escaped"
	default:
		return v
	}
}

// mentions reports whether a declared type has some name in it, as Annotated[User, Depends(f)] has Depends.
func mentions(declared string, names *Patterns) bool {
	for word := range strings.FieldsFuncSeq(declared, isOutsideName) {
		if names.match(dottedRoute(word)) {
			return true
		}
	}
	return false
}

// isValidated reports whether the framework lets only some values through to a parameter.
func (a *analysis) isValidated(function, declared *ir.Node) bool {
	// Flask and ASP.NET write the type into the route: <int:id> and {id:int}.
	for _, annotation := range function.Annotations {
		for _, kind := range []string{"int", "float", "uuid", "guid", "long"} {
			if strings.Contains(annotation.Source, kind+":"+declared.Of.Text+">") || strings.Contains(annotation.Source, "{"+declared.Of.Text+":"+kind) {
				return true
			}
		}
	}
	return a.facts.isConstrained(declared)
}

// namesValidator reports whether a middleware, a decorator or a callback is named as one that checks the request.
func (a *analysis) namesValidator(n *ir.Node) bool {
	return a.facts.Validators.matchCode(n) && !a.facts.OtherValidators.matchCode(n) && !a.facts.Handlers.match(spelledRoute(n))
}

// runLambda runs one that is passed to a call, and gives what it returns. If the call is a method of some data,
// the first parameter gets that data or an element of it.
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

// callOwn applies the summary of one of the file's functions.
func (a *analysis) callOwn(n *ir.Node, f *function, arguments []entry) value {
	a.summarise(f)
	if !f.isSummarised {
		return tainted(Variable, n, n.Source, nil)
	}
	for _, p := range f.parameters {
		p.notePassed(argumentFor(p, arguments))
	}
	for _, waiting := range f.waiting {
		if !a.spend(1) {
			break
		}
		waiting.data = a.substitute(n, f, waiting.data, arguments)
		a.arrive(waiting)
	}
	result := a.substitute(n, f, f.returned, arguments)
	for key, safe := range f.checked {
		if a.spend(1) && safe != 0 {
			a.scope.assume([]check{{key, safe}}) // such as a request's parameter, which has one key everywhere
		}
	}
	// A function that throws on bad data has checked it. One that returns a truth value may have.
	for _, p := range f.parameters {
		argument := argumentFor(p, arguments)
		a.scope.assume(checksOf(argument, f.checked[p.key]))
		if slices.ContainsFunc(slices.Concat(f.returned.ifTrue, f.returned.ifFalse), func(c check) bool { return c.key == p.key }) || a.inCondition {
			checks := together(result.ifTrue, checksOf(argument, everyWeakness))
			result.ifTrue, result.ifFalse = checks, checks
		}
	}
	return result
}

func argumentFor(p *parameter, arguments []entry) value {
	if named, isNamed := (value{entries: arguments}).lookUp(strings.TrimPrefix(p.name, "$")); isNamed {
		return named
	}
	if values := inOrder(arguments); p.place < len(values) {
		return values[p.place]
	}
	return value{}
}

// substitute puts the arguments of a call for a function's parameters, in a value of its summary and in its entries.
func (a *analysis) substitute(n *ir.Node, f *function, summary value, arguments []entry) value {
	result := a.substituteData(n, f, summary, arguments)
	result.entries = nil
	for _, e := range summary.entries {
		inside := a.substituteData(n, f, e.value, arguments)
		inside.entries, inside.isContainer = nil, false
		result.entries = append(result.entries, entry{e.key, inside})
	}
	return result
}

func (a *analysis) substituteData(n *ir.Node, f *function, summary value, arguments []entry) value {
	result := summary
	result.taints, result.ifTrue, result.ifFalse = nil, nil, nil
	for _, inner := range summary.taints {
		a.spend(1)
		if inner.parameter == nil || inner.parameter.owner != f {
			result.taints = unite(result.taints, []taint{inner})
			continue
		}
		argument := argumentFor(inner.parameter, arguments)
		for part := range strings.FieldsFuncSeq(strings.TrimPrefix(inner.key, inner.parameter.key), func(r rune) bool { return r == '.' }) {
			argument = a.member(n, argument, part)
		}
		if argument.isContainer && inner.joinedAt == nil {
			argument = argument.anyEntry()
		}
		if result.text == hole && argument.text != "" {
			result.text = argument.text
		}
		result.taints = unite(result.taints, a.vetted(argument).passing(n).mapped(inner.continues).taints)
	}
	return result
}

// continues has the data of an argument go on as that of its parameter did.
func (inner taint) continues(outer *taint) {
	outer.follow(inner.before)
	outer.safe |= inner.safe
	outer.isDerived = outer.isDerived || inner.isDerived
	if outer.form == body && inner.isDerived {
		outer.form = text
	}
	if outer.joinedAt == nil {
		outer.joinedAt = inner.joinedAt
	}
	for _, at := range inner.trail.places() {
		outer.trail = &trail{at: at, previous: outer.trail}
	}
}

// maxPlaces is how many of the latest places of a trail are shown.
const maxPlaces = 8

// places gives the latest places in the order in which they were passed.
func (t *trail) places() []*ir.Node {
	var places []*ir.Node
	for ; t != nil && len(places) < maxPlaces; t = t.previous {
		places = append(places, t.at)
	}
	slices.Reverse(places)
	return places
}
