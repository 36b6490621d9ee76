package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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

// ValidateRules refuses a policy that turns off a rule which is not among the known ones.
func (p Policy) ValidateRules(known []string) error {
	names := slices.Clone(p.DisabledRules)
	for _, section := range p.Paths {
		names = append(names, section.DisabledRules...)
	}
	for _, name := range names {
		exists := slices.ContainsFunc(known, func(rule string) bool { return inGroup(rule, name) })
		if !exists && !inGroup(name, ImportedRules) {
			return fmt.Errorf("%s: disable_rules names %q, which is no rule; `orangu rules` lists them", p.placeOf(name), name)
		}
	}
	return nil
}

// ValidateCheckers refuses a policy that sets the mode of a checker which is not among the known ones.
// A mistyped name would leave an opt-in checker off, and the gate open.
func (p Policy) ValidateCheckers(known []string) error {
	for _, name := range slices.Sorted(maps.Keys(p.Checkers)) {
		if !slices.Contains(known, name) && name != ImportedRules {
			return fmt.Errorf("%s sets checker.%s, but the checkers are %s", p.placeOf(name), name, strings.Join(known, ", "))
		}
	}
	return nil
}
