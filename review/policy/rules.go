package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/dustin/go-humanize/english"
)

// ImportedRules is the group of the rules that other tools report. Only those tools know their names.
const ImportedRules = "sarif"

// Mention is a name, and the file and line where it stands.
type Mention struct{ Name, Place string }

func (p Policy) placeOf(name string) string {
	for _, mention := range p.Mentions {
		if mention.Name == name {
			return mention.Place
		}
	}
	return "policy"
}

// inGroup reports whether a name means the rule: it is its ID, or the ID's start up to a slash.
func inGroup(rule, name string) bool {
	rule, name = strings.ToLower(rule), strings.ToLower(name)
	return rule == name || strings.HasPrefix(rule, name+"/")
}

// DisablesEverywhere reports whether [policy] itself turns a rule off.
func (p Policy) DisablesEverywhere(rule string) bool {
	return slices.ContainsFunc(p.DisabledRules, func(name string) bool { return inGroup(rule, name) })
}

// Disables reports whether a rule is turned off for a file. A claim that names no rule never is.
func (p Policy) Disables(rule, path string) bool {
	if p.DisablesEverywhere(rule) {
		return true
	}
	means := func(name string) bool { return inGroup(rule, name) }
	for _, section := range p.Paths {
		if slices.ContainsFunc(section.DisabledRules, means) && section.Glob.Match(path) {
			return true
		}
	}
	return false
}

// Known is the names that policy may use.
type Known struct {
	Checkers, Rules []string
	// Grouped are those of the checkers that belong to a group, whose name stands for them in a message.
	Grouped []string
}

// hintFor gives the checker that a name is a slip for, or else all that there are.
func (k Known) hintFor(name string) string {
	names := append(slices.Clone(k.Checkers), ImportedRules)
	distance := func(known string) int { return levenshtein.Distance(name, known, nil) }
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= min(2, len(nearest)/3) {
		return "did you mean checker." + nearest + "?"
	}
	names = slices.DeleteFunc(names, func(known string) bool { return slices.Contains(k.Grouped, known) })
	hint := "the checkers are " + english.WordSeries(names, "and")
	if len(k.Grouped) > 0 {
		hint += ", and each tool that `orangu analysers` lists"
	}
	return hint
}

// Unknown is a name in policy that means nothing. A mistyped one could leave an opt-in checker off, and the gate open.
type Unknown struct {
	Name string
	Err  error
}

// Validate refuses a policy that sets the mode of a checker, or turns off a rule, which is not among the known ones.
func (p Policy) Validate(known Known) error {
	_, unknown := p.WithoutUnknown(known)
	var errs []error
	for _, name := range unknown {
		errs = append(errs, name.Err)
	}
	return errors.Join(errs...)
}

// WithoutUnknown gives the policy without what it says about checkers and rules that are not known, and lists those.
func (p Policy) WithoutUnknown(known Known) (_ Policy, unknown []Unknown) {
	p.Checkers = maps.Clone(p.Checkers)
	for _, name := range slices.Sorted(maps.Keys(p.Checkers)) {
		if !slices.Contains(known.Checkers, name) && name != ImportedRules {
			err := fmt.Errorf("%s sets checker.%s, which is no checker; %s", p.placeOf(name), name, known.hintFor(name))
			unknown = append(unknown, Unknown{Name: name, Err: err})
			delete(p.Checkers, name)
		}
	}
	knownRules := func(names []string) (kept []string) {
		for _, name := range names {
			isNamed := func(rule string) bool { return inGroup(rule, name) }
			if slices.ContainsFunc(known.Rules, isNamed) || inGroup(name, ImportedRules) {
				kept = append(kept, name)
				continue
			}
			remedy := "`orangu rules` lists them"
			if slices.Contains(known.Checkers, name) {
				remedy = "to turn off that checker, set checker." + name + " = off"
			}
			err := fmt.Errorf("%s: disable_rules names %q, which is no rule; %s", p.placeOf(name), name, remedy)
			unknown = append(unknown, Unknown{Name: name, Err: err})
		}
		return kept
	}
	p.DisabledRules = knownRules(p.DisabledRules)
	p.Paths = slices.Clone(p.Paths)
	for i := range p.Paths {
		p.Paths[i].DisabledRules = knownRules(p.Paths[i].DisabledRules)
	}
	return p, unknown
}
