package spelling_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
)

func TestOnlyASlipIsAMisspelling(t *testing.T) {
	known := []string{"runs-on", "branches", "ubuntu-24.04", "locked", "if"}
	for name, want := range map[string]string{
		"run-on": "runs-on", "Runs_On": "runs-on", "branhces": "branches", "ubunto-24.04": "ubuntu-24.04",
		"branches": "", "ubuntu-26.04": "", "unlocked": "", "id": "", "": "",
	} {
		if got := spelling.Meant(name, known); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
