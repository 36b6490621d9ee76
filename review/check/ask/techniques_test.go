package ask_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/policy"
)

func TestOnlyAWholeFalseWithdrawsAFinding(t *testing.T) {
	const no = `{"reason":"It is guarded.","confirmed":false}`
	for name, test := range map[string]struct {
		verdict Script
		want    review.State
	}{
		"false": {Say(no), review.Passed}, "true": {Say(`{"confirmed":true}`), review.Failed}, "no field": {Say(Pass), review.Failed},
		"a string": {Say(`{"confirmed":"false"}`), review.Failed}, "cut off": {Finish(no, "length"), review.Failed},
		"an error": {Raw(500, "oops"), review.Failed}, "a cut prompt": {Counting(no, "stop", 9), review.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			rig := newRig(t, InTurn(Say(Verdict("fail", Finding(2, "major", 90, "x"))), test.verdict))
			rig.reviewer.Techniques = ask.Techniques{ask.Verify}
			report := rig.run(smallFile.job(codeOnly))
			wantEveryCheck(t, report, test.want, "")
			if findings := report.Files[0].Checks[0].Findings; len(findings) != 1 || findings[0].Stands() != (test.want == review.Failed) ||
				!strings.Contains(rig.Calls()[1].Prompt, "3 + three") {
				t.Errorf("got %+v", findings)
			}
		})
	}
}

func TestAQuoteMendsTheLineAndNeverLosesAFinding(t *testing.T) {
	for quote, want := range map[string]int{"3 + three": 3, "nowhere": 1, "": 1} {
		reply := fmt.Sprintf(`{"quoted_code":%q,"line":1,"severity":"major","confidence":90,"message":"x"}`, quote)
		if got := newRig(t, Say(Verdict("fail", reply))).run(smallFile.job(codeOnly)).Files[0].Checks[0].Findings[0]; got.Line != want || !got.Blocks() {
			t.Errorf("%q: %+v", quote, got)
		}
	}
}

func TestOddsReplaceTheStatedConfidence(t *testing.T) {
	type token struct {
		Token   string  `json:"token"`
		LogProb float64 `json:"logprob"`
	}
	tokens := []token{{`{"findings":[{"line":`, -1}, {"2", math.Log(0.9)}, {`,"message":"\"line\":7","severity":"major","confidence":0}],"verdict":"fail"}`, -1}}
	listed, _ := json.Marshal(tokens)
	rig := newRig(t, Raw(200, fmt.Sprintf(`{"choices":[{"message":{"content":%q},"finish_reason":"stop","logprobs":{"content":%s}}]}`,
		tokens[0].Token+tokens[1].Token+tokens[2].Token, listed)))
	rig.reviewer.Techniques = ask.Techniques{ask.Odds}
	if got := rig.run(smallFile.job(codeOnly)).Files[0].Checks[0].Findings[0]; got.Confidence != 90 || string(rig.Calls()[0].Fields["logprobs"]) != "true" {
		t.Errorf("got %+v", got)
	}
}

func TestARepeatedFindingIsMarkedAndStillBlocks(t *testing.T) {
	report := newRig(t, func(w http.ResponseWriter, call Call) {
		message := call.Category + ": SQL injection through name"
		if call.Category == "Memory" {
			message = "The lock is never released."
		}
		Say(Verdict("fail", Finding(2, "major", 90, message)))(w, call)
	}).run(smallFile.job(policy.Policy{}))
	wantEveryCheck(t, report, review.Failed, "")
	for _, check := range report.Checks() {
		if own := check.Category == change.Code || check.Category == change.Memory; own != (check.Findings[0].Echoes == "") {
			t.Errorf("%s: %+v", check.Category, check.Findings[0])
		}
	}
}

func TestAnUnexplainedMistakeIsNoPass(t *testing.T) {
	report := newRig(t, Say(`{"has_mistake":true,"findings":[],"verdict":"pass"}`)).run(smallFile.job(codeOnly))
	wantEveryCheck(t, report, review.Incomplete, review.Malformed)
}

// docs/accuracy.md gives the figures of exactly these defaults.
func TestTheSchemaAsksForWhatTheTechniquesNeed(t *testing.T) {
	for name, test := range map[string]struct {
		techniques      ask.Techniques
		analysis, quote bool
	}{
		"none":    {},
		"default": {techniques: ask.DefaultTechniques(), analysis: true},
		"quote":   {techniques: ask.Techniques{ask.Quote}, quote: true},
	} {
		t.Run(name, func(t *testing.T) {
			rig := newRig(t, Say(Pass))
			rig.reviewer.Techniques = test.techniques
			rig.run(smallFile.job(codeOnly))
			fields := rig.Calls()[0].Fields
			schema := string(fields["response_format"])
			if strings.Contains(schema, `"has_mistake"`) != test.analysis || strings.Contains(schema, `"quoted_code"`) != test.quote || fields["logprobs"] != nil {
				t.Errorf("got %s", fields)
			}
		})
	}
}

func TestASecondLookThatNeverArrivedIsTakenNextTime(t *testing.T) {
	found := Say(Verdict("fail", Finding(2, "major", 90, "x"), Finding(3, "minor", 90, "y")))
	rig := newRig(t, InTurn(found, Raw(400, "no")))
	rig.cache, rig.reviewer.Techniques = &memoryCache{}, ask.Techniques{ask.Verify}
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Failed, "")
	rig.Reset(InTurn(found, Say(`{"reason":"It is guarded.","confirmed":false}`)))
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Passed, "")
	rig.wantCalls(2) // the minor finding is not worth a second look
}
