package flow

// This file is about data that the code checks before it uses it, as in "if sort not in ALLOWED: abort(400)".

import (
	"maps"
	"slices"
	"strings"
)

// check records that the data under a key, including its fields and elements, is safe from some weaknesses.
type check struct {
	key  string
	safe weaknessSet
}

// anyField prefixes the key of a check that applies to every field of a given name, however the field is accessed.
const anyField = "*."

// checksOf returns the checks that clear all the data in a value.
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

// condition returns a boolean value that establishes checks whether it is true or false.
func condition(checks []check) value { return value{text: hole, ifTrue: checks, ifFalse: checks} }

// verdict returns an untainted value that carries v's checks. For example, testing len(errors) is like testing errors.
func (v value) verdict() value { return condition(together(v.ifTrue, v.ifFalse)) }

// assume records that checks apply from here on.
func (s *scope) assume(checks []check) {
	for _, c := range checks {
		s.checkLog = append(s.checkLog, check{key: c.key, safe: s.checked[c.key]})
		s.checked[c.key] |= c.safe
	}
}

// forget undoes the checks recorded since checkLog had the given length, and returns them.
func (s *scope) forget(length int) map[string]weaknessSet {
	assumed := map[string]weaknessSet{}
	for _, old := range slices.Backward(s.checkLog[length:]) {
		assumed[old.key] |= s.checked[old.key]
		s.checked[old.key] = old.safe
	}
	s.checkLog = s.checkLog[:length]
	return assumed
}

// clearedBy returns the weaknesses that checked rules out for key. A check of a.b also covers a.b.c.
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

// asFlag attaches the checks passed so far to a returned "true", so that a caller who tests the result gains them.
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

// vetted returns v with its taints marked safe according to the checks on the current path.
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

// membership evaluates "element in collection". It counts as a check of a tainted element, or of a tainted text that is
// searched for a dangerous string such as "..".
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
