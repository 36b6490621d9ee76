package text_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/text"
)

// The archives spell out the markers and the controls, which git and editors would otherwise act on.
func TestChecker(t *testing.T) {
	checktest.RunFilled(t, text.Checker, "testdata/*.txtar", strings.NewReplacer(
		"«<»", "<<<<<<<", "«>»", ">>>>>>>",
		"«RLE»", "\u202b", "«PDF»", "\u202c", "«RLO»", "\u202e",
		"«LRI»", "\u2066", "«RLI»", "\u2067", "«FSI»", "\u2068", "«PDI»", "\u2069",
	))
}
