package eval

import (
	"testing"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/review"
)

func TestASevereFindingThatOnlyAdvisesCountsForAModelAlone(t *testing.T) {
	for checker, want := range map[string]review.State{review.Ask: review.Failed, "ruff": review.Passed} {
		advice := forgetest.Finding{Path: "a.py", Line: 1, Checker: checker, Advisory: true}
		report := forgetest.Review{Findings: []forgetest.Finding{advice}}.Report(t)
		report.Files[0].Checks[0].Findings[0].Severity = review.Major
		if got := outcomeOf(Case{}, 0, report, review.DefaultThreshold()).state; got != want {
			t.Errorf("with a finding of %s, the case is %s", checker, got)
		}
	}
}
