package review_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
)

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
