package review_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// joined gives the one check that the parts come to.
func joined(parts ...review.Check) review.Check {
	return review.File{}.Join(review.File{Checks: parts}).Checks[0]
}

func TestACheckIsNarrowOnlyWhileEachOfItsCheckersIs(t *testing.T) {
	model := answered(change.Security, review.Ask)
	secrets := answered(change.Security, "secrets", "secrets")
	text := answered(change.Security, "text", "hidden text", "secrets")
	for name, test := range map[string]struct {
		parts    []review.Check
		by, only []string
	}{
		"one narrow checker": {[]review.Check{secrets}, []string{"secrets"}, []string{"secrets"}},
		"two narrow ones":    {[]review.Check{secrets, text}, []string{"secrets", "text"}, []string{"secrets", "hidden text"}},
		"the same one twice": {[]review.Check{secrets, secrets}, []string{"secrets"}, []string{"secrets"}},
		"a broad one first":  {[]review.Check{model, secrets, text}, []string{"ask", "secrets", "text"}, nil},
		"a broad one last":   {[]review.Check{secrets, text, model}, []string{"secrets", "text", "ask"}, nil},
		"a gap that no checker has left": {
			[]review.Check{review.Unfinished(change.Security, timeout), secrets}, []string{"secrets"}, []string{"secrets"},
		},
	} {
		if got := joined(test.parts...); !slices.Equal(got.ExaminedBy, test.by) || !slices.Equal(got.Only, test.only) {
			t.Errorf("%s: examined by %q for only %q, want %q and %q", name, got.ExaminedBy, got.Only, test.by, test.only)
		}
	}
}

func TestEachCheckerMustFinishItsOwnPartOfACheck(t *testing.T) {
	complete, pending := answered(change.Code, review.Ask), review.Check{Category: change.Code}
	timedOut, unreached := review.Unfinished(change.Code, timeout), review.Unfinished(change.Code, outage)
	for name, test := range map[string]struct {
		one, other review.Check
		want       review.Reason
	}{
		"both are complete":                   {complete, complete, ""},
		"one has a gap":                       {complete, timedOut, review.Timeout},
		"one never ended":                     {complete, pending, review.NotReviewed},
		"an outage and another reason":        {unreached, timedOut, review.Timeout},
		"an outage and a part that never ran": {unreached, pending, review.NotReviewed},
	} {
		for _, got := range []review.Check{joined(test.one, test.other), joined(test.other, test.one)} {
			if got.Reason != test.want || (got.State() == review.Passed) != (test.want == "") {
				t.Errorf("%s: %s for the reason %q, want the reason %q", name, got.State(), got.Reason, test.want)
			}
		}
	}
}

func TestAJoinedCheckAddsUpWhatWasShownAndSpent(t *testing.T) {
	showing := func(lines change.LineRange, related string) review.Check {
		tally := review.NewTally(change.Code, 1)
		tally.Showed(lines)
		tally.ShowedRelated(review.Context{Path: related})
		check := tally.End()
		check.Usage = review.Usage{Requests: 1, PromptTokens: 100, Seconds: 0.1}
		return check
	}
	got := joined(
		showing(change.LineRange{Start: 20, End: 25}, "a.go"),
		showing(change.LineRange{Start: 1, End: 5}, "b.go"),
		showing(change.LineRange{Start: 6, End: 9}, "c.go"),
	)
	if want := []change.LineRange{{Start: 1, End: 9}, {Start: 20, End: 25}}; !slices.Equal(got.Covered, want) {
		t.Errorf("covered %v, want %v", got.Covered, want)
	}
	if want := (review.Usage{Requests: 3, PromptTokens: 300, Seconds: 0.3}); got.Usage != want || len(got.Context) != 3 {
		t.Errorf("spent %+v, and was shown %v", got.Usage, got.Context)
	}
	wantState(t, "a check whose lines were shown and not answered for", got.State(), review.Incomplete)
}
