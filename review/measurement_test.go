package review_test

import (
	"testing"

	"github.com/orangu/orangu/review"
)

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

func TestAMinimumNeedsACurrentMeasurement(t *testing.T) {
	for _, measured := range []*review.Measurement{nil, {Recall: 1, Cases: 400, Outdated: true}} {
		if gap, _ := (review.Minimum{Recall: new(10)}).Shortfall(measured); gap.Reason != review.BelowMinimum {
			t.Errorf("%+v gives %+v", measured, gap)
		}
		if _, short := (review.Minimum{}).Shortfall(measured); short {
			t.Errorf("%+v falls short of no minimum", measured)
		}
	}
}

func TestAMeasurementHoldsForOneModelUnderOneSetOfSettings(t *testing.T) {
	measured := review.Reviewer{Model: "model", Weights: "weights"}
	for reviewer, want := range map[review.Reviewer]bool{
		{Model: "model", Weights: "weights", Endpoint: "http://localhost:8080"}: true,
		{Model: "model-2030", RequestedModel: "model", Weights: "weights"}:      true,
		{Model: "model", Weights: "others"}:                                     false,
		{Model: "model", Weights: "weights", PromptVersion: 9}:                  false,
		{Model: "model", Weights: "weights", Blocks: review.DefaultThreshold()}: false,
	} {
		if got := reviewer.Key() == measured.Key(); got != want {
			t.Errorf("it holds for %+v: %t", reviewer, got)
		}
	}
}
