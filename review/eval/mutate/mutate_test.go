package mutate_test

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/eval/mutate"
)

func TestEachKindIsPlantedOnlyInChangedLines(t *testing.T) {
	const source = `package p
func f(a, b int) error {
	old(a == b, a, b)
	defer mu.Unlock()
	err := move(a, b)
	if err != nil {
		return err
	}
	return check(a < b, "x == y")
}
`
	got := map[string]string{}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		mutant, defect, _ := mutate.Plant(parse.LanguageOf("a.go"), source, []int{4, 5, 6, 7, 8, 9}, random)
		line := strings.TrimSpace(strings.Split(mutant, "\n")[defect.StartLine-1])
		if other, seen := got[defect.Note]; seen && other != line {
			t.Errorf("%s: both %q and %q", defect.Note, other, line)
		}
		got[defect.Note] = line
	}
	if want := (map[string]string{
		"flipped condition":       "if err == nil {",
		"boundary off by one":     `return check(a <= b, "x == y")`,
		"swapped arguments":       "err := move(b, a)",
		"dropped error check":     `return check(a < b, "x == y")`,
		"missing unlock or close": "err := move(a, b)",
	}); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
