package ask

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
)

func TestAReplyIsReadCompletelyOrNotAtAll(t *testing.T) {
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

		if got, err := parseFindings(wrap[0]+object+wrap[1], mustExplainFailure); err != nil || len(got.claims) != len(claims) {
			t.Fatalf("read %d of %d findings: %v", len(got.claims), len(claims), err)
		}
		cut := wrap[0] + object[:rapid.IntRange(0, len(object)-1).Draw(t, "cut")]
		got, err := parseFindings(cut, mustExplainFailure)
		if err == nil {
			t.Fatalf("read the cut reply %q", cut)
		}
		if hasBegun := strings.Contains(cut, `"findings":[{`); hasBegun != (len(got.unread) > 0) {
			t.Fatalf("the cut reply %q has the unread findings %+v", cut, got.unread)
		}
	})
}

// Whatever a server sends, what is read from it is fit for a report, and wrapping changes nothing.
func FuzzParseFindings(f *testing.F) {
	const severe = `{"line":2,"message":"x","severity":"Critical","confidence":90.0,"replacement":"y"}`
	for _, seed := range []string{
		`{"findings":[],"verdict":"pass"}`,
		`{"findings":[` + severe + `],"verdict":"fail"}`,
		`{"findings":[` + severe + `],"findingſ":[],"verdict":"pass"}`,
		`{"findings":[{"line":1e99,"end_line":-3,"message":" x ","severity":"info","confidence":0}],"verdict":"PASS"}`,
		`{"has_mistake":true,"findings":[],"verdict":"pass"}`,
		"<think>```{}```</think>Here:\n```json\n{\"findings\":[],\"verdict\":\"pass\"}\n```",
		"</think></think>", "[", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := parseFindings(text, mustExplainFailure)
		findings := read.claims
		for _, claim := range findings {
			_, severityErr := review.ParseSeverity(string(claim.Severity))
			inRange := claim.Line >= 0 && claim.EndLine >= 0 && *claim.Confidence >= 0 && *claim.Confidence <= 100
			if severityErr != nil || !inRange || strings.TrimSpace(claim.Message) == "" {
				t.Fatalf("read %+v", claim)
			}
		}
		if err != nil || !json.Valid([]byte(text)) {
			return
		}
		thought, err := parseFindings("<think>Let me see.</think>"+text, mustExplainFailure)
		if err != nil || len(thought.claims) != len(findings) {
			t.Fatalf("after thinking, read %d of %d findings: %v", len(thought.claims), len(findings), err)
		}
		if _, err := parseFindings(text+text, mustExplainFailure); err == nil && !strings.Contains(text, "```") {
			t.Fatal("picked one of two replies")
		}
	})
}
