package flow

// This file applies the summary of one of the file's functions where it is called.

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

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
	return entryAt(arguments, p.place)
}

// substitute replaces a function's parameters with a call's arguments, in a summary value and in its entries.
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

// continues applies to an argument's taint (outer) what happened to the parameter's taint (inner) in the function.
func (inner taint) continues(outer *taint) {
	outer.follow(inner.before)
	outer.safe |= inner.safe
	if inner.isDerived {
		outer.derive()
	}
	if outer.joinedAt == nil {
		outer.joinedAt = inner.joinedAt
	}
	for _, at := range inner.trail.places() {
		outer.trail = &trail{at: at, previous: outer.trail}
	}
}
