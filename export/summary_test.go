package export_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/forge"
)

func TestASummaryKeepsABarWithinInlineCode(t *testing.T) {
	report := sample(t, "model")
	report.Files[1].Checks[0].Findings[0].Message = "`a || b` is always true."
	if text := export.Summary(report, export.SummaryOptions{Limit: 65_000}); !strings.Contains(text, "`a || b` is") {
		t.Error(text)
	}
}

func TestASummaryLinksEachFindingToItsLines(t *testing.T) {
	report := sample(t, "model")
	report.Scope.Uncommitted, report.Scope.Head = false, "abc"
	report.Files[1].Path, report.Files[2].Path = "docs/a (b).md", "pay/ledger.go"
	links := forge.Address{Platform: forge.GitLab, Web: "https://example.com/o/shop"}.LinesURL
	text := export.Summary(report, export.SummaryOptions{Limit: 65_000, LinesURL: links})
	for _, want := range []string{
		"[docs/a (b).md:9-10](https://example.com/o/shop/-/blob/abc/docs/a%20%28b%29.md?plain=1#L9-10)",
		"[pay/ledger.go](https://example.com/o/shop/-/blob/abc/pay/ledger.go)",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("it lacks %s:\n%s", want, text)
		}
	}
}

func TestASummaryFitsItsLimitAndCutsTheLeastSevereFirst(t *testing.T) {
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
