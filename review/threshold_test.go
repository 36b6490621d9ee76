package review_test

import (
	"testing"

	"github.com/orangu/orangu/review"
)

func TestWhatTheDefaultThresholdBlocks(t *testing.T) {
	for claim, want := range map[review.Claim]review.Ruling{
		{Severity: review.Major, Confidence: 80}:    review.Block,
		{Severity: review.Critical, Confidence: 79}: review.Advise,
		{Severity: review.Minor, Confidence: 100}:   review.Advise,
		{Severity: "mistyped", Confidence: 80}:      review.Block,
	} {
		if got := review.DefaultThreshold().Judge(claim); got != want {
			t.Errorf("%+v gets the ruling %d, want %d", claim, got, want)
		}
	}
}

func TestASeverityIsReadInAnyLetterCase(t *testing.T) {
	if got, err := review.ParseSeverity(" Major "); got != review.Major || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := review.ParseSeverity("high"); err == nil {
		t.Error("high is no severity")
	}
}
