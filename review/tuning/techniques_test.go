package tuning_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review/tuning"
)

func TestTechniquesComeOnceAndInAFixedOrder(t *testing.T) {
	got, unknown := tuning.ParseTechniques([]string{"Verify", "guess", "analysis", "verify"})
	if got.String() != "analysis,verify" || !slices.Equal(unknown, []string{"guess"}) {
		t.Errorf("got %q, and does not know %q", got, unknown)
	}
}

// A nil set would stand for a setting that was not made, and so for the default.
func TestNoneIsAnEmptySet(t *testing.T) {
	if got, unknown := tuning.ParseTechniques([]string{"none"}); got == nil || len(got) > 0 || unknown != nil {
		t.Errorf("got %#v, and does not know %q", got, unknown)
	}
}
