package review_test

import (
	"encoding/json"
	"slices"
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

func onNothing(claim review.Claim, ruling review.Ruling) review.Finding {
	return review.NewPlacer(&change.Diff{}, &change.Diff{}, nil).Place(claim, review.Origin{}, ruling)
}
