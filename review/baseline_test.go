package review_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func TestAReportsBaselineLetsAllItsFindingsThroughAndClosesNoGap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		report, _ := drawReport(t)
		text, err := json.Marshal(review.NewBaseline(report))
		if err != nil {
			t.Fatal(err)
		}
		baseline, err := review.ParseBaseline(string(text))
		if err != nil {
			t.Fatal(err)
		}
		want := review.Passed
		if !report.Finished() {
			want = review.Incomplete
		}
		waived := report.Waived(baseline.Waivers())
		wantState(t, "the review", waived.State(), want)
		for _, entry := range review.NewBaseline(waived).Findings {
			if entry.Reason != "" {
				t.Errorf("a finding that is only old has gained the reason %q", entry.Reason)
			}
		}
	})
}

func reasonsIn(baseline review.Baseline) (reasons []string) {
	for _, entry := range baseline.Findings {
		reasons = append(reasons, fmt.Sprintf("%s: %s", entry.Message, entry.Reason))
	}
	return reasons
}

func TestABaselineHoldsOnlyTheReasonsThatWereWrittenForTheTeam(t *testing.T) {
	advice := fault{checker: review.Ask, category: change.Code, line: 1, message: "advice", ruling: review.Advise}.placed(t)
	old, team, local := blocker(t, 2, "old"), blocker(t, 3, "team"), blocker(t, 4, "local")
	report := &review.Report{Files: []review.File{reviewed("a", advice, old, team, local)}}
	report = report.Waived(review.Waivers{team.ID(): ada, local.ID(): {By: "ada", Reason: "Private.", Local: true}})
	if got, want := reasonsIn(review.NewBaseline(report)), []string{"old: ", "team: Checked.", "local: "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARenewedBaselineKeepsEveryReason(t *testing.T) {
	entry := func(id, reason string) review.BaselineEntry {
		return review.BaselineEntry{ID: id, Message: id, Reason: reason}
	}
	earlier := review.Baseline{Findings: []review.BaselineEntry{entry("fixed", ""), entry("again", "Meant."), entry("unsaid", "Wrong.")}}
	fresh := review.Baseline{Findings: []review.BaselineEntry{entry("new", ""), entry("again", "")}}
	if got, want := reasonsIn(fresh.Keeping(earlier)), []string{"new: ", "again: Meant.", "unsaid: Wrong."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABaselineMayNameAFindingByItsFullFingerprint(t *testing.T) {
	finding := blocker(t, 1, "Wrong.")
	baseline := review.Baseline{Findings: []review.BaselineEntry{{ID: finding.Fingerprint}}}
	if waiver := baseline.Waivers().Naming(finding); waiver == nil || waiver.By != review.BaselineName || waiver.Reason == "" {
		t.Errorf("got %+v", waiver)
	}
}

func TestWhatIsNoBaselineIsRefused(t *testing.T) {
	for _, text := range []string{"", "null", "{}", "[]", `{"schema_version":2}`, "<<<<<<< HEAD\n" + `{"schema_version":1}`} {
		if _, err := review.ParseBaseline(text); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
