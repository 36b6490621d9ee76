package review_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// drawCheck plays random events, and says by its own count what the state must be.
func drawCheck(t *rapid.T) (review.Check, review.State) {
	if rapid.IntRange(0, 9).Draw(t, "never ended") == 0 {
		return review.Check{Category: change.Code}, review.Incomplete
	}
	answered := make([]bool, rapid.IntRange(0, 3).Draw(t, "edits"))
	tally, blocked, missed := review.NewTally(change.Code, len(answered)), false, false
	for range rapid.IntRange(0, 6).Draw(t, "events") {
		switch event := rapid.IntRange(0, 9).Draw(t, "event"); event {
		case 0:
			tally.Missed(review.Gap{Reason: rapid.SampledFrom(append(review.Reasons(), "")).Draw(t, "reason")})
			missed = true
		case 1, 2:
			ruling := review.Advise
			if event == 1 {
				ruling = review.Block
			}
			tally.Found(onNothing(review.Claim{Severity: review.Minor}, ruling))
			blocked = blocked || event == 1
		default:
			from := rapid.IntRange(0, len(answered)).Draw(t, "from")
			to := rapid.IntRange(from, len(answered)).Draw(t, "to")
			tally.Answered(change.Span{From: from, To: to})
			for i := from; i < to; i++ {
				answered[i] = true
			}
		}
	}
	switch {
	case blocked:
		return tally.End(), review.Failed
	case missed || len(answered) == 0 || slices.Contains(answered, false):
		return tally.End(), review.Incomplete
	default:
		return tally.End(), review.Passed
	}
}

func TestNothingPassesUnlessEveryCheckPassed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		report := &review.Report{}
		var states []review.State
		for range rapid.IntRange(0, 3).Draw(t, "files") {
			file := review.File{Path: "a", Skip: rapid.SampledFrom([]change.Skip{"", change.SkipIgnored}).Draw(t, "skip")}
			for range rapid.IntRange(0, 2).Draw(t, "checks") {
				check, state := drawCheck(t)
				file.Checks, states = append(file.Checks, check), append(states, state)
			}
			if len(file.Checks) == 0 && file.Skip == "" {
				states = append(states, review.Incomplete)
			}
			report.Files = append(report.Files, file)
		}
		want := review.Passed
		for _, worse := range []review.State{review.Incomplete, review.Failed} {
			if slices.Contains(states, worse) {
				want = worse
			}
		}
		data, err := json.Marshal(report)
		var reread review.Report
		if err != nil || json.Unmarshal(data, &reread) != nil || report.State() != want || reread.State() != want {
			t.Fatalf("%s, and %s when read back, want %s: %s", report.State(), reread.State(), want, data)
		}
	})
}

func TestAStoredStateDecidesNothing(t *testing.T) {
	data, err := json.Marshal(&review.Report{Files: []review.File{{
		Path: "a", Checks: []review.Check{review.Unfinished(change.Code, review.Gap{Reason: review.Timeout})},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, edits := range []int{1, 2, 3} {
		forged := strings.Replace(string(data), `"incomplete"`, `"passed"`, edits)
		if json.Unmarshal([]byte(forged), &review.Report{}) == nil {
			t.Errorf("accepted %s", forged)
		}
	}
}

func TestAnOutageNeverHidesAnotherReason(t *testing.T) {
	for _, order := range [][]review.Reason{{review.Unreachable, review.Malformed}, {review.Malformed, review.Unreachable}} {
		tally := review.NewTally(change.Code, 1)
		for _, reason := range order {
			tally.Missed(review.Gap{Reason: reason})
		}
		if got := tally.End().Reason; got != review.Malformed {
			t.Errorf("%v gives %s", order, got)
		}
	}
}

func place(t *testing.T, text string, claim review.Claim) review.Finding {
	t.Helper()
	diff, _, err := change.Compare(change.Entry{New: change.Side{Path: "a.go", Kind: change.Regular}}, change.Content{}, change.Content{Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	claim.Severity = review.Major
	return review.NewPlacer(diff, diff, nil).Place(claim, review.Origin{Category: change.Code}, review.Block)
}

func onNothing(claim review.Claim, ruling review.Ruling) review.Finding {
	return review.NewPlacer(&change.Diff{}, &change.Diff{}, nil).Place(claim, review.Origin{}, ruling)
}

func TestTheLastingPartOfAFingerprintFollowsItsLines(t *testing.T) {
	original := place(t, "a\nbad()\n", review.Claim{Line: 2, Message: "one wording"}).Lasting()
	if moved := place(t, "new\na\nbad()\n", review.Claim{Line: 3, Message: "another"}).Lasting(); moved != original {
		t.Error("moving or rewording changed the fingerprint")
	}
	if edited := place(t, "a\n\tbad()\n", review.Claim{Line: 2}).Lasting(); edited == original {
		t.Error("other code has the same fingerprint")
	}
	const twice = "x\nx\nx\nx\n"
	if place(t, twice, review.Claim{Line: 2}).Lasting() == place(t, twice, review.Claim{Line: 3}).Lasting() {
		t.Error("two equal lines share a fingerprint")
	}
}

func TestAReplacementNeedsItsExactRange(t *testing.T) {
	if got := place(t, "a\nb\n", review.Claim{Line: 2, EndLine: 9, Replacement: "c"}); got.EndLine != 2 || got.Replacement != "" {
		t.Errorf("got %+v", got.Claim)
	}
	if got := place(t, "a\nb\n", review.Claim{Line: 2, Replacement: "c"}); got.EndLine != 2 || got.Replacement != "c" {
		t.Errorf("got %+v", got.Claim)
	}
}

func TestAMeasurementOfIncompleteCasesMeetsNoMinimum(t *testing.T) {
	minimum := review.Minimum{FalseAlarmRate: new(10)}
	for rate, want := range map[float64]bool{0: false, 1: true} {
		if _, short := minimum.Shortfall(&review.Measurement{IncompleteRate: rate, Cases: 100}); short != want {
			t.Errorf("with %v incomplete: %v", rate, short)
		}
	}
}

func TestAMinimumIsJudgedByTheBoundOfItsInterval(t *testing.T) {
	minimum := review.Minimum{Recall: new(60), FalseAlarmRate: new(20)}
	for _, test := range []struct {
		measured review.Measurement
		short    bool
	}{
		{review.Measurement{Recall: 1, Cases: 2}, true},
		{review.Measurement{Recall: 1, Cases: 40}, false},
		{review.Measurement{Recall: 0.65, Cases: 40}, true},
		{review.Measurement{Recall: 1, Cases: 40, Defective: 1}, true},
		{review.Measurement{Recall: 1, Cases: 40, Defective: 39}, true},
	} {
		if _, short := minimum.Shortfall(&test.measured); short != test.short {
			t.Errorf("%+v: %v", test.measured, short)
		}
	}
}

func TestNoZeroValueLetsACriticalFindingThrough(t *testing.T) {
	critical := review.Claim{Severity: review.Critical, Confidence: 95}
	for _, threshold := range []review.Threshold{{}, {Confidence: 80}, {Severity: "mistyped"}} {
		if !threshold.Reached(critical) || threshold.Reached(review.Claim{Severity: review.Minor, Confidence: 95}) {
			t.Errorf("%+v is not the default threshold", threshold)
		}
	}
	var unset review.Ruling
	var silent review.Finding
	if err := json.Unmarshal([]byte(`{"severity":"critical"}`), &silent); err != nil {
		t.Fatal(err)
	}
	for name, finding := range map[string]review.Finding{
		"with no ruling":          onNothing(critical, unset),
		"that nobody placed":      {Claim: review.Claim{Severity: review.Critical}},
		"whose JSON does not say": silent,
	} {
		if !finding.Blocks() {
			t.Errorf("a finding %s does not block", name)
		}
	}
}

func TestBlockingFollowsFromWhatIsOnRecord(t *testing.T) {
	finding := place(t, "a\n", review.Claim{Line: 1})
	finding.Dismissed = &review.Waiver{By: "someone"}
	data, err := json.Marshal(finding)
	if err != nil || finding.Blocks() || !strings.Contains(string(data), `"blocking":false`) {
		t.Errorf("dismissed: %s, %v", data, err)
	}
	finding.Dismissed = nil
	if !finding.Blocks() {
		t.Error("the dismissal outlived its record")
	}
}

func TestRemovingNoFindingRemovesNone(t *testing.T) {
	file := review.File{Checks: []review.Check{review.Marked(true, []review.Finding{place(t, "a\n", review.Claim{Line: 1})})}}
	report := review.Report{Files: []review.File{file}}
	if report.Remove("", "", review.Waiver{}) || report.State() != review.Failed {
		t.Errorf("got %+v", file)
	}
}
