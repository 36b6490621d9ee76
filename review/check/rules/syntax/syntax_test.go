package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/checktest"
)

func TestChecker(t *testing.T) { checktest.Run(t, Checker, "testdata/*.txtar") }

// A parser that overflowed its stack would end the whole program.
func TestDeepNestingIsRefused(t *testing.T) {
	const depth = 300_000
	for file, text := range map[string]string{
		"a.go":   "package a\nvar a = " + strings.Repeat("(", depth),
		"a.json": strings.Repeat("[", depth),
		"a.yaml": strings.Repeat("[", depth),
		"a.toml": "a = " + strings.Repeat("[", depth),
		"a.tf":   "a = " + strings.Repeat("(", depth),
		"a.sh":   strings.Repeat("$(a ", depth),
	} {
		failed := languageOf(file, text).parse(file, text)
		if failed == nil || !strings.Contains(failed.message, "depth") && !strings.Contains(failed.message, "nest") {
			t.Errorf("%s: %+v", file, failed)
		}
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	var text strings.Builder
	text.WriteString("a0: &a0 x\n")
	for i := 1; i < 60; i++ {
		fmt.Fprintf(&text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	failed := parseYAML("", text.String())
	if failed != nil {
		t.Errorf("got %+v", failed)
	}
}
