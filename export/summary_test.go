package export_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
)

func TestASummaryFitsItsLimitAndCutsTheLeastWeightyFirst(t *testing.T) {
	const advisories = 500
	report := sample(t, "model")
	check := &report.Files[1].Checks[0]
	advisory := check.Findings[1]
	for i := range advisories {
		advisory.Fingerprint = fmt.Sprintf("%032x", i)
		check.Findings = append(check.Findings, advisory)
	}
	all := len(export.Findings(report))
	for _, limit := range []int{4000, 10_000, 65_000} {
		text := export.Summary(report, export.SummaryOptions{Limit: limit, Dismissible: true})
		if len(text) > limit {
			t.Errorf("%d bytes are over the limit of %d", len(text), limit)
		}
		if !strings.Contains(text, "summed as floats") {
			t.Errorf("within %d bytes, a finding that blocks is cut", limit)
		}
		shown := strings.Count(text, ", confidence ")
		if rest := fmt.Sprintf("holds %d more findings", all-shown); !strings.Contains(text, rest) {
			t.Errorf("within %d bytes, it does not say that it %s", limit, rest)
		}
	}
}
