package structure

import (
	"os"
	"strings"
	"testing"
)

func builtInRules(tb testing.TB) *set {
	tb.Helper()
	rules, err := builtIn()
	if err != nil {
		tb.Fatal(err)
	}
	return rules
}

func TestEveryRuleHoldsToItsExamples(t *testing.T) {
	rules := builtInRules(t)
	for _, r := range rules.rules {
		t.Run(r.ID, func(t *testing.T) {
			if err := rules.verify(t.Context(), r); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEveryMessageSaysWhatIsWrongAndThenWhatToDo(t *testing.T) {
	for _, r := range builtInRules(t).rules {
		if !strings.Contains(r.Message, ". ") || !strings.HasSuffix(r.Message, ".") {
			t.Errorf("%s: the message is not two sentences", r.ID)
		}
	}
}

func TestTheDocsNameEveryPredicateAndTerm(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range predicates {
		if !strings.Contains(string(page), "#"+name) {
			t.Errorf("docs/rules.md lacks #%s", name)
		}
	}
	for name := range terms() {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/rules.md lacks %s", name)
		}
	}
}
