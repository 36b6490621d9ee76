package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow/ir"
)

// These keep each value small, and so each step's cost constant.
const (
	maxTaints  = 8
	maxEntries = 32
	maxChecks  = 16
	// maxText is how many bytes are kept from each end of a value's text. maxBefore is the same for taint.before.
	maxText   = 2000
	maxBefore = 120
)

// hole is the placeholder for a non-literal part of a text.
const hole = "\x00"

// value is what the analysis knows of an expression. It is never changed once it is made.
type value struct {
	// text is the value as a string, with a hole for each non-literal part.
	text string
	// taints are the data in it that is not constant. Those of a container's entries are here too.
	taints []taint
	route  *route

	isContainer bool
	entries     []entry

	// ifTrue and ifFalse are the checks that are established when this value is tested and found true or false.
	ifTrue, ifFalse []check

	// function and class are set if the value is a function or class that the file defines. An instance has its class.
	function *function
	class    *class
}

// entry is an element of a container or an argument of a call.
type entry struct {
	// key is "" for a positional entry.
	key string
	value
}

// taint is one piece of data that is not constant.
type taint struct {
	origin Origin
	source *ir.Node
	// key names the data, as in req.query.sort, so that a check of it can be recognised.
	key string
	// isDerived is set once the data has been parsed or joined. A check of any part then counts for all of it.
	isDerived bool
	// before is the text that precedes it in its value.
	before string
	// safe is the set of weaknesses for which the data has been escaped or checked.
	safe weaknessSet
	kind kind
	// isPlainText is set where its name says so, or where its line ends have been turned into markup.
	isPlainText bool
	// isAddressPart is set for the host or folder of a parsed URL or path. Checking that part says nothing about the rest.
	isAddressPart bool
	// mayBeValid is set if a validator that the analysis cannot follow has seen the data.
	mayBeValid bool
	// parameter is the parameter that the data came in through, if its origin is Parameter.
	parameter *parameter

	// joinedAt is where it was first written into a literal text.
	joinedAt *ir.Node
	trail    *trail
}

// kind is what is known about the type of some data.
type kind uint8

const (
	// text may be any string.
	text kind = iota
	// body is all the fields that a client has sent.
	body
	// object has a type that the program defines, such as an enum or a record. The object itself is harmless in a string,
	// though its fields may not be.
	object
	// field is a part of an object. It may well be a number.
	field
)

// trail lists the places that data has passed, the latest first.
type trail struct {
	at       *ir.Node
	previous *trail
}

func literal(text string) value { return value{text: clip(text)} }

// constant is a value that nobody outside chooses, but whose text is not known.
func constant(r *route) value { return value{text: hole, route: r} }

func tainted(origin Origin, source *ir.Node, key string, r *route) value {
	return value{text: hole, route: r, taints: []taint{{origin: origin, source: source, key: key}}}
}

// elided replaces the middle of a text that is too long.
const elided = " \x01 "

func clipTo(limit int, text string) string {
	if len(text) <= 2*limit+len(elided) {
		return text
	}
	return text[:limit] + elided + text[len(text)-limit:]
}

func clip(text string) string { return clipTo(maxText, text) }

// follow prepends text to t.before.
func (t *taint) follow(text string) { t.before = clipTo(maxBefore, clipTo(maxBefore, text)+t.before) }

func (v value) isLiteral() bool { return len(v.taints) == 0 && !strings.Contains(v.text, hole) }

func (v value) has(origin Origin) bool {
	return slices.ContainsFunc(v.taints, func(t taint) bool { return t.origin >= origin })
}

// mapped returns the value with each taint altered.
func (v value) mapped(alter func(t *taint)) value {
	v.taints = slices.Clone(v.taints)
	for i := range v.taints {
		alter(&v.taints[i])
	}
	return v
}

// passing returns v with n added to the trail of each taint.
func (v value) passing(n *ir.Node) value {
	return v.mapped(func(t *taint) { t.trail = &trail{at: n, previous: t.trail} })
}

// plain returns only the text and taints of v, for use as the result of an operation on v.
func (v value) plain() value { return value{text: v.text, taints: v.taints} }

// derived is the result of an operation that reshapes data.
func (v value) derived() value { return v.plain().mapped((*taint).derive) }

func (t *taint) derive() {
	t.isDerived = true
	if t.kind == body {
		t.kind = text
	}
}

// concatenated returns two values one after the other, as written at a node.
func concatenated(at *ir.Node, left, right value) value {
	joined := value{text: clip(left.text + right.text)}
	right = right.mapped(func(t *taint) { t.follow(left.text) })
	joined.taints = unite(left.taints, right.taints)
	hasLiteral := strings.Trim(joined.text, hole+" ") != ""
	return joined.mapped(func(t *taint) {
		t.derive()
		if t.joinedAt == nil && hasLiteral {
			t.joinedAt = at
		}
	})
}

// either merges x and y into a value that may be either of them.
func either(x, y value) value {
	if len(strings.Trim(y.text, hole)) > len(strings.Trim(x.text, hole)) || x.text == "" {
		x.text = y.text
	}
	x.isContainer = x.isContainer && (y.isContainer || len(y.taints) == 0) || y.isContainer && len(x.taints) == 0
	x.taints = unite(x.taints, y.taints)
	x.route, x.function, x.class = cmp.Or(x.route, y.route), cmp.Or(x.function, y.function), cmp.Or(x.class, y.class)
	if len(x.entries) == 0 || len(y.entries) == 0 || &x.entries[0] != &y.entries[0] {
		x.entries = bounded(slices.Concat(x.entries, y.entries))
	}
	x.ifTrue, x.ifFalse = together(x.ifTrue, y.ifTrue), together(x.ifFalse, y.ifFalse)
	return x
}

// unite merges two lists of taints without duplicates. Beyond maxTaints, it keeps the most dangerous.
func unite(x, y []taint) []taint {
	if len(y) == 0 {
		return x
	}
	if len(x) == 0 {
		return y
	}
	all := slices.Clip(x) // so that the first append copies it
	for _, next := range y {
		isSame := func(t taint) bool {
			return t.source == next.source && t.key == next.key && t.safe == next.safe && t.isQuoted() == next.isQuoted() &&
				(t.before == "") == (next.before == "")
		}
		if !slices.ContainsFunc(all, isSame) {
			all = append(all, next)
		}
	}
	if len(all) > maxTaints {
		slices.SortStableFunc(all, func(s, t taint) int { return cmp.Compare(t.weight(), s.weight()) })
		all = all[:maxTaints]
	}
	return all
}

func (t taint) weight() int {
	switch {
	case t.safe == everyWeakness:
		return 0
	case t.isQuoted():
		return 2*int(t.origin) + 1
	default:
		return 2 * int(t.origin)
	}
}

// isQuoted reports whether a quote opens just before the data, as one does around a string in SQL.
func (t taint) isQuoted() bool {
	before := strings.TrimRight(t.before, "%")
	return strings.HasSuffix(before, "'") || strings.HasSuffix(before, `"`)
}

// container makes a container of entries. Its text is their texts joined by spaces.
func container(entries []entry) value {
	made := value{isContainer: true}
	for _, e := range entries {
		made = made.with(e)
	}
	return made
}

// with returns v with an entry added, replacing any entry with the same key.
func (v value) with(added entry) value {
	if added.key != "" && slices.ContainsFunc(v.entries, func(e entry) bool { return e.key == added.key }) {
		v.entries = slices.DeleteFunc(slices.Clone(v.entries), func(e entry) bool { return e.key == added.key })
	}
	if len(v.entries) == maxEntries && len(added.taints) == 0 {
		return v // one more constant in a long table tells nothing
	}
	v.entries = bounded(append(slices.Clip(v.entries), added))
	if !v.isContainer {
		return v // an object from elsewhere, of which one field is now known
	}
	separator := " "
	if v.text == "" {
		separator = ""
	}
	inside := added.mapped(func(t *taint) {
		t.follow(v.text + separator)
		if t.kind == body {
			t.kind = text
		}
	})
	v.text, v.taints = clip(v.text+separator+added.text), unite(v.taints, inside.taints)
	return v
}

// bounded folds the entries past the limit into one that has no key.
func bounded(entries []entry) []entry {
	if len(entries) <= maxEntries {
		return entries
	}
	var rest value
	for _, e := range entries[maxEntries-1:] {
		rest = either(rest, e.plain())
	}
	return append(slices.Clip(entries[:maxEntries-1]), entry{value: rest})
}

// withoutKeys returns v without its keyed entries, so that lookUp finds nothing in it.
func (v value) withoutKeys() value {
	v.entries = slices.DeleteFunc(slices.Clone(v.entries), func(e entry) bool { return e.key != "" })
	return v
}

// lookUp returns what is known to be stored under a key.
func (v value) lookUp(key string) (found value, isFound bool) {
	for _, e := range v.entries {
		if e.key == key && key != "" {
			found, isFound = either(found, e.value), true
		}
	}
	return found, isFound
}

// anyEntry returns a value that may be any of a container's.
func (v value) anyEntry() value {
	var found value
	for _, e := range v.entries {
		found = either(found, e.value)
	}
	return found
}

// entryAt returns one of the entries that have no key, or the zero value.
func entryAt(entries []entry, place int) value {
	for _, e := range entries {
		if e.key != "" {
			continue
		}
		if place == 0 {
			return e.value
		}
		place--
	}
	return value{}
}

// inOrder returns the entries that have no key.
func inOrder(entries []entry) []value {
	var values []value
	for _, e := range entries {
		if e.key == "" {
			values = append(values, e.value)
		}
	}
	return values
}

// maxPlaces is how many of the latest places of a trail are shown.
const maxPlaces = 8

// places returns the latest places in the order in which they were passed.
func (t *trail) places() []*ir.Node {
	var places []*ir.Node
	for ; t != nil && len(places) < maxPlaces; t = t.previous {
		places = append(places, t.at)
	}
	slices.Reverse(places)
	return places
}
