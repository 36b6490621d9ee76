package flow

import (
	"slices"
	"strings"
)

// route is the chain of names through which code reached a value, as in flask.request.args. The facts identify values
// by their routes. A route ignores call parentheses, and has imported names expanded to their full paths.
type route struct {
	name string
	// alias is the name of the variable that the value was assigned to, if any.
	alias  string
	parent *route
	// isConstant is set where the spelling says so, as in MAX_SIZE or Status.Open.
	isConstant bool
	// folded caches fold(name). It is computed when a pattern first needs it.
	folded folded
}

// folded is a lower-cased text, with a bitmask of the bytes that occur in it. The mask alone rules out most patterns
// with a star.
type folded struct {
	text  string
	bytes uint64
}

func fold(text string) folded {
	f := folded{text: strings.ToLower(text)}
	for _, b := range []byte(f.text) {
		f.bytes |= 1 << (b % 64)
	}
	return f
}

func (r *route) then(name string) *route { return &route{name: name, parent: r} }

// heldBy returns the route of the value once a variable holds it.
func (r *route) heldBy(variable string) *route {
	variable = strings.TrimLeft(variable, "$@_")
	if r == nil {
		return &route{alias: variable}
	}
	return &route{name: r.name, alias: variable, parent: r.parent, isConstant: r.isConstant}
}

func dottedRoute(dotted string) *route {
	var r *route
	for name := range strings.SplitSeq(dotted, ".") {
		r = r.then(name)
	}
	return r
}

// Patterns match routes by their ends. In a file of facts they are separated by spaces.
//
//	os.{system,popen}   either of the two
//	*cursor.execute     a star at either end of a part in small letters matches anything, and ignores case
//	^open               the name alone, and no method of that name
type Patterns struct {
	// byName indexes the patterns whose last part has no star, so that they need not be tried one by one.
	byName  map[string][]pattern
	starred []pattern
}

// pattern is one dotted pattern, with its parts in reverse order.
type pattern struct {
	parts    []string
	isRooted bool
	// needs is the bitmask of the bytes in the last part, without its stars. See folded.
	needs uint64
}

// UnmarshalText adds to the patterns, so that a language's facts extend the common ones.
func (p *Patterns) UnmarshalText(text []byte) error {
	if p.byName == nil {
		p.byName = map[string][]pattern{}
	}
	for written := range strings.FieldsSeq(string(text)) {
		for _, expanded := range expandBraces(written) {
			dotted, isRooted := strings.CutPrefix(expanded, "^")
			next := pattern{parts: strings.Split(dotted, "."), isRooted: isRooted}
			slices.Reverse(next.parts)
			if last := next.parts[0]; strings.Contains(last, "*") {
				next.needs = fold(strings.Trim(last, "*")).bytes
				p.starred = append(p.starred, next)
			} else {
				p.byName[last] = append(p.byName[last], next)
			}
		}
	}
	return nil
}

func expandBraces(written string) []string {
	before, rest, isOpened := strings.Cut(written, "{")
	choices, after, isClosed := strings.Cut(rest, "}")
	if !isOpened || !isClosed {
		return []string{written}
	}
	var expanded []string
	for choice := range strings.SplitSeq(choices, ",") {
		for _, ending := range expandBraces(after) {
			expanded = append(expanded, before+choice+ending)
		}
	}
	return expanded
}

func (p *Patterns) match(r *route) bool {
	if r == nil {
		return false
	}
	for _, each := range p.byName[r.name] {
		if each.matchesReceivers(r) {
			return true
		}
	}
	if len(p.starred) == 0 {
		return false
	}
	if r.folded.text == "" {
		r.folded = fold(r.name)
	}
	for _, each := range p.starred {
		if each.needs&^r.folded.bytes == 0 && starMatches(each.parts[0], r.folded.text) && each.matchesReceivers(r) {
			return true
		}
	}
	return false
}

func (p *Patterns) matchName(name string) bool { return p.match(&route{name: name}) }

// matchesReceivers matches all parts but the last. The leftmost part may also match a variable's name (route.alias).
func (p pattern) matchesReceivers(r *route) bool {
	receivers := p.parts[1:]
	for i, part := range receivers {
		if r = r.parent; r == nil {
			return false
		}
		if i == len(receivers)-1 && r.alias != "" && partMatches(part, r.alias) {
			return true
		}
		if !partMatches(part, r.name) {
			return false
		}
	}
	return r.parent == nil || !p.isRooted
}

func partMatches(part, name string) bool {
	if strings.Contains(part, "*") {
		return starMatches(part, strings.ToLower(name))
	}
	return part == name
}

// starMatches takes a part with a star at its start, its end or both.
func starMatches(part, name string) bool {
	rest, isOpenAtStart := strings.CutPrefix(part, "*")
	rest, isOpenAtEnd := strings.CutSuffix(rest, "*")
	switch {
	case isOpenAtStart && isOpenAtEnd:
		return strings.Contains(name, rest)
	case isOpenAtStart:
		return strings.HasSuffix(name, rest)
	default:
		return strings.HasPrefix(name, rest)
	}
}

// String returns the last two parts, which is how people know a call.
func (r *route) String() string {
	if r.parent == nil || r.parent.name == "jsx" {
		return r.name
	}
	return strings.TrimPrefix(r.parent.name+"."+r.name, ".")
}
