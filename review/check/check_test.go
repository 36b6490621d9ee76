package check_test

import (
	"context"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

func TestAClaimThatSaysLittleStillBlocks(t *testing.T) {
	for name, claim := range map[string]check.Claim{
		"nothing set":         {},
		"no confidence":       {Severity: review.Critical},
		"a mistyped severity": {Severity: "blocker"},
		"too much confidence": {Confidence: new(900)},
	} {
		stated := claim.Stated()
		_, err := review.ParseSeverity(string(stated.Severity))
		if !review.DefaultThreshold().Reached(stated) || stated.Confidence != 100 || err != nil {
			t.Errorf("%s: %+v", name, stated)
		}
	}
}

func TestAStatedDoubtIsKept(t *testing.T) {
	stated := check.Claim{Severity: "Minor", Confidence: new(0)}.Stated()
	if stated.Severity != review.Minor || stated.Confidence != 0 {
		t.Errorf("got %+v", stated)
	}
}

func TestACheckerNeedsANameAndOneScope(t *testing.T) {
	file := unfinished.File
	whole := func(context.Context, *check.Change) (check.Result, error) { return check.Finished(), nil }
	settings := func(*check.File) string { return "" }
	for name, test := range map[string]struct {
		checker check.Checker
		valid   bool
	}{
		"one file":              {check.Checker{Name: "a", File: file, Settings: settings}, true},
		"the whole change":      {check.Checker{Name: "a", Change: whole}, true},
		"no name":               {check.Checker{File: file}, false},
		"no scope":              {check.Checker{Name: "a"}, false},
		"two scopes":            {check.Checker{Name: "a", File: file, Change: whole}, false},
		"a cached whole change": {check.Checker{Name: "a", Change: whole, Settings: settings}, false},
	} {
		if err := test.checker.Validate(); (err == nil) != test.valid {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestATimeLimitIsNoInterrupt(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expired, release := context.WithTimeout(t.Context(), 0)
	defer release()
	for ctx, want := range map[context.Context]review.Reason{
		t.Context(): "", cancelled: review.Cancelled, expired: review.Timeout,
	} {
		if gap, interrupted := check.Interruption(ctx); gap.Reason != want || interrupted != (want != "") {
			t.Errorf("got %+v, want %q", gap, want)
		}
	}
}
