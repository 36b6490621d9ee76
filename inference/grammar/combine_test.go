package grammar_test

import (
	"testing"

	"github.com/orangu/orangu/inference/grammar"
)

func TestACodeBlockEndsAtItsFirstClosingFence(t *testing.T) {
	for text, want := range map[string]bool{
		"```\na\n```":                          true,
		"```c++\n\tsay(\"é\")\n\n`b`\n``\n```": true,
		"I will fix it.":                       false,
		"```go\n```":                           false,
		"```go\na\n":                           false,
		"```go\na\n```\nb\n```":                false,
		"```the fixed code\na\n```":            false,
	} {
		after, _ := grammar.CodeBlock().After(text)
		if got := after.Whole() && after.Closed(); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
