// Package grammar constrains a reply to a JSON Schema, one byte at a time.
//
// The JSON that it admits is compact and has its properties in the schema's order. That is narrower than the schema
// allows, and never wider.
package grammar

// maxBranches limits how many alternative parses are followed at once. Dropping the rest rejects some valid texts, but
// never leads to a state that cannot be completed.
const maxBranches = 640

// rule is a node of a grammar. Exactly one of literal, class, sequence, choice and repeated is set.
type rule struct {
	literal  string
	class    *[256]bool
	sequence []*rule
	choice   []*rule
	// repeated occurs from least to most times, or without bound if most is negative.
	repeated    *rule
	least, most int
}

func literal(text string) *rule     { return &rule{literal: text} }
func sequence(parts ...*rule) *rule { return &rule{sequence: parts} }
func choice(options ...*rule) *rule { return &rule{choice: options} }
func optional(part *rule) *rule     { return repeat(part, 0, 1) }

func repeat(part *rule, least, most int) *rule {
	return &rule{repeated: part, least: least, most: most}
}

// class returns a rule that matches one byte. Each pair of bytes in ranges is an inclusive range, as in "09af".
func class(ranges string) *rule {
	var members [256]bool
	for i := 0; i < len(ranges); i += 2 {
		for b := int(ranges[i]); b <= int(ranges[i+1]); b++ {
			members[b] = true
		}
	}
	return &rule{class: &members}
}

// place is a position in a rule, with what follows that rule. Places are never
// changed, so states share them.
type place struct {
	rule *rule
	at   int
	then *place
}

// State is the position that a text has reached in a grammar. The zero State admits nothing.
type State struct {
	// next holds places that each expect one byte.
	next  []place
	whole bool
	// root is set until the first byte is taken.
	root *rule
}

func begin(root *rule) State {
	state := State{root: root}
	state.reach(&place{rule: root})
	return state
}

// reach adds every place that can take the next byte from p on.
func (s *State) reach(p *place) {
	if p == nil {
		s.whole = true
		return
	}
	switch r := p.rule; {
	case len(s.next) >= maxBranches:
	case r.class != nil && p.at == 0 || p.at < len(r.literal):
		s.next = append(s.next, *p)
	case r.choice != nil:
		for _, option := range r.choice {
			s.reach(&place{rule: option, then: p.then})
		}
	case p.at < len(r.sequence):
		s.reach(&place{rule: r.sequence[p.at], then: &place{r, p.at + 1, p.then}})
	case r.repeated != nil:
		if p.at >= r.least {
			s.reach(p.then)
		}
		if r.most < 0 || p.at < r.most {
			s.reach(&place{rule: r.repeated, then: &place{r, p.at + 1, p.then}})
		}
	default:
		s.reach(p.then)
	}
}

func (p place) takes(b byte) bool {
	if p.rule.class != nil {
		return p.rule.class[b]
	}
	return p.rule.literal[p.at] == b
}

// After returns the state that follows text, and reports whether the grammar admits it.
func (s State) After(text string) (State, bool) {
	for i := range len(text) {
		var after State
		for _, p := range s.next {
			if p.takes(text[i]) {
				after.reach(&place{p.rule, p.at + 1, p.then})
			}
		}
		if s = after; len(s.next) == 0 && !s.whole {
			return s, false
		}
	}
	return s, true
}

// Whole reports whether the text so far is a complete value.
func (s State) Whole() bool { return s.whole }

// Closed reports whether nothing can follow.
func (s State) Closed() bool { return len(s.next) == 0 }

// FirstBytes marks the bytes that can come next.
func (s State) FirstBytes() (first [256]bool) {
	for _, p := range s.next {
		if p.rule.class == nil {
			first[p.rule.literal[p.at]] = true
			continue
		}
		for b, member := range p.rule.class {
			first[b] = first[b] || member
		}
	}
	return first
}

// Forced returns the text that must come next, which the model need not be asked for.
func (s State) Forced() string {
	const limit = 256
	var forced []byte
	for !s.whole && !s.Closed() && len(forced) < limit {
		first := s.next[0]
		for _, p := range s.next {
			if p.rule.class != nil || !p.takes(first.rule.literal[first.at]) {
				return string(forced)
			}
		}
		forced = append(forced, first.rule.literal[first.at])
		s, _ = s.After(string(forced[len(forced)-1:]))
	}
	return string(forced)
}
