package flow

// This file says what data the parameters of a function hold.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// parameter is a parameter of a function or a lambda.
type parameter struct {
	// owner is nil for a lambda's parameter.
	owner *function
	name  string
	// place is the position, from 0, not counting self or cls.
	place int
	key   string
	// isPassed is set if the file calls the function. getsVariable is set if some call passes non-constant data here, and
	// passedFrom lists the callers' own parameters that are passed here.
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

// getsOnlyConstants reports whether the file calls the function, and always passes a constant for this parameter. It
// follows forwarded parameters through at most the given number of callers.
func (p *parameter) getsOnlyConstants(callers int) bool {
	varies := func(outer *parameter) bool { return callers == 0 || !outer.getsOnlyConstants(callers-1) }
	return p.isPassed && !p.getsVariable && !slices.ContainsFunc(p.passedFrom, varies)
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
			if t.kind == text && mentions(declared.Type, &a.facts.BodyTypes) {
				t.kind = body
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
