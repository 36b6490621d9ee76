package flow

// This file is about data that the code checks before it uses it, as in "if sort not in ALLOWED: abort(400)".

import (
	"maps"
	"slices"
	"strings"
)

// check says that the data under a key, and all parts of it, are safe from some weaknesses.
type check struct {
	key  string
	safe weaknessSet
}

// anyField starts the key of a check that holds for a field of that name, by whichever way it is read.
const anyField = "*."

// checksOf gives the checks that clear all the data in a value.
func checksOf(v value, safe weaknessSet) []check {
	var checks []check
	for _, t := range v.taints {
		next := check{key: t.key, safe: safe}
		if t.isAddressPart {
			next.safe &= addressWeaknesses
		}
		checks = append(checks, next)
	}
	return checks
}

func together(x, y []check) []check {
	if len(y) == 0 {
		return x
	}
	all := slices.Concat(x, y)
	return all[:min(len(all), maxChecks)]
}

// condition is a truth value that has checked something, whichever way it turns out.
func condition(checks []check) value { return value{text: hole, ifTrue: checks, ifFalse: checks} }

// verdict gives a harmless value that stands for the same checks as another, as len(errors) does for errors.
func (v value) verdict() value { return condition(together(v.ifTrue, v.ifFalse)) }

// assume notes that checks hold from here on.
func (s *scope) assume(checks []check) {
	for _, c := range checks {
		s.checkLog = append(s.checkLog, check{key: c.key, safe: s.checked[c.key]})
		s.checked[c.key] |= c.safe
	}
}

// forget takes back what was assumed since the log had a length, and gives it.
func (s *scope) forget(length int) map[string]weaknessSet {
	assumed := map[string]weaknessSet{}
	for _, old := range slices.Backward(s.checkLog[length:]) {
		assumed[old.key] |= s.checked[old.key]
		s.checked[old.key] = old.safe
	}
	s.checkLog = s.checkLog[:length]
	return assumed
}

// clearedBy gives the weaknesses that some checks rule out for a key or for anything that it is a part of.
func clearedBy(checked map[string]weaknessSet, key string) weaknessSet {
	if len(checked) == 0 {
		return 0
	}
	safe := checked[anyField+key[strings.LastIndexByte(key, '.')+1:]]
	for end := len(key); end > 0; end = strings.LastIndexByte(key[:end], '.') {
		safe |= checked[key[:end]]
	}
	return safe
}

func (v value) vettedBy(checked map[string]weaknessSet) value {
	if !isAnyChecked(v, checked) {
		return v
	}
	vet := func(t *taint) { t.safe |= clearedBy(checked, t.key) }
	v.entries = slices.Clone(v.entries)
	for i := range v.entries {
		v.entries[i].value = v.entries[i].mapped(vet)
	}
	return v.mapped(vet)
}

func asMap(checks []check) map[string]weaknessSet {
	checked := map[string]weaknessSet{}
	for _, c := range checks {
		checked[c.key] |= c.safe
	}
	return checked
}

// asFlag has a "true" that is returned after some checks stand for them.
func (v value) asFlag(checked map[string]weaknessSet) value {
	if v.text != "true" || len(checked) > maxChecks {
		return v
	}
	for _, key := range slices.Sorted(maps.Keys(checked)) {
		if checked[key] != 0 {
			v.ifTrue = together(v.ifTrue, []check{{key, checked[key]}})
		}
	}
	return v
}

// vetted marks in a value what has been checked on the way here.
func (a *analysis) vetted(v value) value {
	for s := a.scope; s != nil && s.function == a.scope.function && a.spend(1); s = s.parent {
		v = v.vettedBy(s.checked)
	}
	return v
}

// equality checks data that is compared with a constant. A comparison with null or "" checks nothing,
// but passes on what its operand has checked, as in "match(x) == nil".
func equality(x, y value) value {
	inherited := condition(together(x.ifTrue, y.ifTrue))
	if x.has(Parameter) && y.has(Parameter) {
		return inherited
	}
	if x.text != "" && y.text != "" {
		inherited.ifTrue = together(inherited.ifTrue, together(checksOf(x, everyWeakness), checksOf(y, everyWeakness)))
	}
	return inherited
}

// membership checks data that is looked for in a collection, or in which a mark such as ".." is looked for.
func membership(element, collection value) value {
	switch {
	case len(element.taints) > 0:
		return value{text: hole, ifTrue: checksOf(element, everyWeakness)}
	case isWord(element.text):
		return constant(nil) // as in: "sort" in request.args
	default:
		return condition(checksOf(collection, everyWeakness))
	}
}

func isWord(text string) bool {
	return !strings.ContainsAny(text, `./\'"<>;|&$:`+hole)
}
