package spelling_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
)

func TestFormsOfOneName(t *testing.T) {
	for other, want := range map[string]bool{"ORDER_IDS": true, "orders_id": true, "orderid": true, "order_di": false, "older_id": false} {
		if got := spelling.AreForms("order_id", other); got != want {
			t.Errorf("%q: got %t, want %t", other, got, want)
		}
	}
}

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
