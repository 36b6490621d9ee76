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

// Mention is a checker or rule name, and the file and line where it appears.
type Mention struct{ Name, Place string }

func (p Policy) placeOf(name string) string {
	for _, mention := range p.Mentions {
		if mention.Name == name {
			return mention.Place
		}
	}
	return "policy"
}

// inGroup reports whether name refers to the rule: it is the rule's ID, or a prefix of the ID that ends before a slash.
func inGroup(rule, name string) bool {
	rule, name = strings.ToLower(rule), strings.ToLower(name)
	return rule == name || strings.HasPrefix(rule, name+"/")
}

// DisablesEverywhere reports whether [policy] itself turns a rule off.
func (p Policy) DisablesEverywhere(rule string) bool {
	return slices.ContainsFunc(p.DisabledRules, func(name string) bool { return inGroup(rule, name) })
}

// Disables reports whether a rule is turned off for a file. A claim with no rule cannot be turned off.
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
	// Grouped are the checkers that belong to a group. Error messages list the group's name instead of each of them.
	Grouped []string
}

// hintFor suggests the checker that name is probably a typo of, or else lists the valid names.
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

// Unknown is a name in policy that matches no checker or rule.
// It is an error, because a typo could leave an opt-in checker off without anyone noticing.
type Unknown struct {
	Name string
	Err  error
}

// Validate returns an error if the policy sets the mode of an unknown checker, or turns off an unknown rule.
func (p Policy) Validate(known Known) error {
	_, unknown := p.WithoutUnknown(known)
	var errs []error
	for _, name := range unknown {
		errs = append(errs, name.Err)
	}
	return errors.Join(errs...)
}

// WithoutUnknown returns the policy without its settings for unknown checkers and rules, and lists those names.
func (p Policy) WithoutUnknown(known Known) (_ Policy, unknown []Unknown) {
	p.Checkers = maps.Clone(p.Checkers)
	for _, name := range slices.Sorted(maps.Keys(p.Checkers)) {
		if !slices.Contains(known.Checkers, name) && name != ImportedRules {
			err := fmt.Errorf("%s sets checker.%s, which is not a checker; %s", p.placeOf(name), name, known.hintFor(name))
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
			err := fmt.Errorf("%s: disable_rules names %q, which is not a rule; %s", p.placeOf(name), name, remedy)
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
