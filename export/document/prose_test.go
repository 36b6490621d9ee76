package document

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestProseKeepsWhatOnlyLooksLikeMarkup(t *testing.T) {
	for source, want := range map[string]string{
		"a*b*c": "a*b*c", `C:\dir\_x`: `C:\dir\_x`, `a \* b`: "a * b",
		"__init__": "__init__", "*so* **much**": "so much",
		"| a | b |\n|---|---|\n| `x || y` | z |": "| `x || y` | z |",
	} {
		if got := fmt.Sprint(Prose(source)); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", source, got)
		}
	}
}

func TestProseLosesNoWord(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"word", "word", " ", "\n", "|", "\n|-|\n", "*", "__", "`", "> ", "- ",
		"[", "](", ")", "<", ">", "# ", `\`,
	})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		got := fmt.Sprint(Prose(source))
		if !strings.Contains(source, "```") && strings.Count(got, "word") < strings.Count(source, "word") {
			t.Fatalf("%q gives %s", source, got)
		}
	})
}
