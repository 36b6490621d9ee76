package auto

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
)

func TestAReplyIsReadWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message := rapid.SampledFrom([]string{"", "</think>", "```", `{"findings":[],"verdict":"pass"}`, `"`}).Draw(t, "trap") + "x" +
			rapid.String().Draw(t, "message")
		claims := make([]review.Claim, rapid.IntRange(1, 5).Draw(t, "count"))
		for i := range claims {
			claims[i] = review.Claim{Line: i, Severity: review.Major, Confidence: 90, Message: message}
		}
		list, _ := json.Marshal(claims)
		object := `{"findings":` + string(list) + `,"verdict":"fail"}`
		wrap := rapid.SampledFrom([][2]string{{}, {"```json\n", "\n```"}, {"<think>so</think>", ""}, {"so</think>\n```\n", "```"}}).Draw(t, "wrap")

		if got, err := parseFindings(wrap[0]+object+wrap[1], mustExplainFailure); err != nil || len(got) != len(claims) {
			t.Fatalf("read %d of %d findings: %v", len(got), len(claims), err)
		}
		cut := wrap[0] + object[:rapid.IntRange(0, len(object)-1).Draw(t, "cut")]
		if _, err := parseFindings(cut, mustExplainFailure); err == nil {
			t.Fatalf("read the cut reply %q", cut)
		}
	})
}
