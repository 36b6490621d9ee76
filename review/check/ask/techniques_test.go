package ask_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/tuning"
)

func TestOnlyACompleteFalseWithdrawsAFinding(t *testing.T) {
	const no = `{"reason":"It is guarded.","confirmed":false}`
	for name, test := range map[string]struct {
		verdict Script
		want    review.State
	}{
		"false": {Say(no), review.Passed}, "true": {Say(`{"confirmed":true}`), review.Failed}, "no field": {Say(Pass), review.Failed},
		"a string": {Say(`{"confirmed":"false"}`), review.Failed}, "cut off": {Finish(no, "length"), review.Failed},
		"an error": {Raw(500, "oops"), review.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			rig := newRig(t, InTurn(Say(Verdict("fail", Finding(2, "major", 90, "x"))), test.verdict))
			rig.reviewer.Techniques = tuning.Techniques{tuning.Verify}
			report := rig.run(smallFile.job(codeOnly))
			wantEveryCheck(t, report, test.want, "")
			if findings := report.Files[0].Checks[0].Findings; len(findings) != 1 || findings[0].Stands() != (test.want == review.Failed) ||
				!strings.Contains(rig.Calls()[1].Prompt, "3 + three") {
				t.Errorf("got %+v", findings)
			}
		})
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

func TestTheSchemaAsksForAnAnalysisOnlyUnderThatTechnique(t *testing.T) {
	for _, techniques := range []tuning.Techniques{{}, tuning.DefaultTechniques()} {
		rig := newRig(t, Say(Pass))
		rig.reviewer.Techniques = techniques
		rig.run(smallFile.job(codeOnly))
		schema := string(rig.Calls()[0].Fields["response_format"])
		if strings.Contains(schema, `"has_mistake"`) != (len(techniques) > 0) {
			t.Errorf("%v: got %s", techniques, schema)
		}
	}
}

func TestASecondLookThatNeverArrivedIsTakenNextTime(t *testing.T) {
	found := Say(Verdict("fail", Finding(2, "major", 90, "x"), Finding(3, "minor", 90, "y")))
	rig := newRig(t, InTurn(found, Raw(400, "no")))
	rig.cache, rig.reviewer.Techniques = &memoryCache{}, tuning.Techniques{tuning.Verify}
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Failed, "")
	rig.Reset(InTurn(found, Say(`{"reason":"It is guarded.","confirmed":false}`)))
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Passed, "")
	rig.wantCalls(2) // the minor finding is not worth a second look
}
