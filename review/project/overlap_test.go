package project_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// A rule that is renamed or deleted would otherwise stay in review's table, and its findings be shown twice.
func TestEveryRuleThatOverlapsAnotherExists(t *testing.T) {
	p, _ := open(t, t.TempDir(), project.Options{})
	rules, err := p.Rules(t.Context())
	must(t, err)
	for _, id := range review.OverlappingRules() {
		if !slices.ContainsFunc(rules, func(rule project.Rule) bool { return rule.ID == id }) {
			t.Errorf("review/fault.go names %s, which is not a rule", id)
		}
	}
}
