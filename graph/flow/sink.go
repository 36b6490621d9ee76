package flow

// This file finds the data that a call passes to a sink.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// arrival is a value that is passed to a sink.
type arrival struct {
	sink *Sink
	at   *ir.Node
	data value
}

// reach is a taint of an arrival that deserves a finding.
type reach struct {
	arrival
	taint     taint
	isCertain bool
}

// reachSinks matches a call against every sink, and judges the data passed to each match. Assignments to fields and
// return statements count as calls too.
func (a *analysis) reachSinks(n *ir.Node, called *route, receiver value, arguments []entry) {
	hasData := len(receiver.taints) > 0 || slices.ContainsFunc(arguments, func(e entry) bool { return len(e.taints) > 0 })
	if !hasData || a.facts.Binds.match(called) {
		return
	}
	for _, sink := range a.facts.Sinks {
		if !sink.Calls.match(called) || sink.Except.match(called) || !sink.appliesTo(n, arguments) {
			continue
		}
		for _, data := range sink.dataIn(receiver, arguments) {
			a.arrive(arrival{sink: sink, at: n, data: a.vetted(data)})
		}
	}
}

func (s *Sink) appliesTo(n *ir.Node, arguments []entry) bool {
	if s.Unless.matchCode(n) {
		return false
	}
	if s.If == "" {
		return true
	}
	option, _ := optionIn(arguments, s.If)
	return option.text == "true"
}

// optionIn returns the argument named key, or else the entry named key in an argument that is a map.
func optionIn(arguments []entry, key string) (value, bool) {
	if found, isFound := (value{entries: arguments}).lookUp(key); isFound {
		return found, true
	}
	for _, e := range arguments {
		if found, isFound := e.lookUp(key); isFound {
			return found, true
		}
	}
	return value{}, false
}

// holdersOfKeys returns the arguments in which to look up the sink's Keys: the named arguments, and those at the sink's
// positions. A map at another position is something else, such as a statement's bound parameters.
func (s *Sink) holdersOfKeys(arguments []entry) []entry {
	var holders []entry
	place := 0
	for _, e := range arguments {
		if e.key != "" {
			holders = append(holders, entry{e.key, e.withoutKeys()})
			continue
		}
		if slices.Contains(s.Arguments, place) || place == 0 && s.Arguments == nil {
			holders = append(holders, e)
		}
		place++
	}
	return holders
}

// dataIn picks the operands that matter to the sink.
func (s *Sink) dataIn(receiver value, arguments []entry) []value {
	var picked []value
	values := inOrder(arguments)
	if s.Takes == takesAfterContext && len(values) > 1 && !strings.Contains(values[0].text, " ") && isContext(values[0].route) {
		values = values[1:]
	}
	for _, place := range s.Arguments {
		if place < len(values) {
			picked = append(picked, values[place])
		}
	}
	for _, key := range s.Keys {
		if option, isGiven := optionIn(s.holdersOfKeys(arguments), key); isGiven {
			picked = append(picked, option)
		}
	}
	switch s.Takes {
	case takesReceiver:
		picked = append(picked, receiver)
	case takesAll:
		picked = append(picked, values...)
	case takesProgram:
		return commandIn(append([]value{receiver}, values...))
	case takesFirstOfList:
		for i, v := range picked {
			if elements := inOrder(v.entries); v.isContainer && len(elements) > 0 {
				picked[i] = elements[0]
			}
		}
	case takesArguments, takesAfterContext:
	}
	return picked
}

var contextName = regexp.MustCompile(`(?i)^c$|ctx|context|^(background|todo)$`)

func isContext(r *route) bool {
	return r != nil && (contextName.MatchString(r.name) || contextName.MatchString(r.alias))
}

var (
	shellName = regexp.MustCompile(`(?i)(^|/)((ba|z|da|k)?sh|cmd|powershell|pwsh)(\.exe)?$`)
	shellFlag = regexp.MustCompile(`(?i)^(-[a-z]*c|/c|-command)$`)
)

// commandIn finds what a shell runs in a program's arguments: the one after "sh", "-c".
func commandIn(operands []value) []value {
	var words []value
	for _, operand := range operands {
		if operand.isContainer {
			words = append(words, inOrder(operand.entries)...)
		} else {
			words = append(words, operand)
		}
	}
	for i := 1; i < len(words); i++ {
		if !shellName.MatchString(words[i-1].text) {
			continue
		}
		if shellFlag.MatchString(words[i].text) && i+1 < len(words) {
			return words[i+1 : i+2]
		}
		if flag, _, _ := strings.Cut(words[i].text, " "); shellFlag.MatchString(flag) {
			return words[i : i+1] // .NET takes all the arguments as one string
		}
	}
	return nil
}

// arrive judges data at a sink. Data from a parameter is also saved, to be judged again at each call of the function.
func (a *analysis) arrive(at arrival) {
	if at.data.isContainer && at.sink.Weakness != MassAssignment {
		return // it is sent as data, such as JSON or a list of arguments, and not as text
	}
	if at.sink.Weakness == MarkupInjection && a.scope.sendsPlainText {
		return
	}
	isWaiting := false
	for _, t := range at.data.taints {
		a.spend(1)
		if t.safe.has(at.sink.Weakness) {
			continue
		}
		isWaiting = isWaiting || t.parameter != nil && t.parameter.owner == a.scope.function
		if grade := at.sink.grade(t, at.data.text); grade != harmless {
			a.reached = append(a.reached, reach{arrival: at, taint: t, isCertain: grade == certain && !t.mayBeValid})
		}
	}
	if isWaiting && !at.sink.IsGuess {
		a.scope.function.wait(at)
	}
}

func (r reach) finding(facts *Facts) Finding {
	t := r.taint
	found := Finding{
		Weakness: r.sink.Weakness, Origin: t.origin, IsCertain: r.isCertain,
		Source: stepAt(t.source), Sink: stepAt(r.at), Fault: stepAt(cmp.Or(t.joinedAt, r.at)),
	}
	const callers = 3
	// If this file only ever passes constants for the parameter, the function is most likely an internal helper.
	if t.parameter != nil && t.parameter.getsOnlyConstants(callers) {
		found.IsCertain = false
	}
	found.Rule = facts.ruleFor(r.sink, found.IsCertain)
	for _, at := range t.trail.places() {
		found.Through = append(found.Through, stepAt(at))
	}
	return found
}
