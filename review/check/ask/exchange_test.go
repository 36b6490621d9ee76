package ask_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
)

// wantNoCachedPass reviews again with a model that fails everything. Only a cached pass can pass then.
func (r *rig) wantNoCachedPass(about string) {
	r.t.Helper()
	r.Reset(Say(Verdict("fail", Finding(2, "critical", 99, "wrong"))))
	if r.run(smallFile.job(codeOnly)).State() == review.Passed {
		r.t.Errorf("%s: a pass was cached", about)
	}
}

func TestARetryMustStateWhatCouldNotBeRead(t *testing.T) {
	severe, small := Finding(2, "critical", 95, "wrong"), Finding(2, "minor", 90, "a trifle")
	high := Say(Verdict("fail", Finding(2, "high", 95, "wrong")))
	noLine := func(finding string) string { return strings.Replace(finding, `"line":2,`, "", 1) }
	cut := func(reply, before string) Script {
		start, _, _ := strings.Cut(reply, before)
		return Finish(start, "length")
	}
	const passed, failed, incomplete = review.Passed, review.Failed, review.Incomplete
	for name, test := range map[string]struct {
		first  Script
		retry  string
		state  review.State
		reason review.Reason
	}{
		"high, then nothing":         {high, Pass, incomplete, review.Malformed},
		"high, then minor":           {high, Verdict("fail", small), incomplete, review.Malformed},
		"high, then unsure":          {high, Verdict("fail", Finding(2, "major", 40, "wrong")), incomplete, review.Malformed},
		"high, then old":             {high, Verdict("pass", strings.Replace(severe, "{", `{"preexisting":true,`, 1)), failed, review.Malformed},
		"high, then major":           {high, Verdict("fail", Finding(2, "major", 85, "wrong")), failed, ""},
		"a valid one beside a bad":   {Say(Verdict("fail", `{"line":"x"}`, severe)), Pass, failed, review.Malformed},
		"low, then minor":            {Say(Verdict("pass", Finding(2, "low", 90, "a trifle"))), Verdict("pass", small), passed, ""},
		"no line, then with one":     {Say(Verdict("pass", noLine(small))), Verdict("pass", small), passed, ""},
		"no line, then nothing":      {Say(Verdict("pass", noLine(small))), Pass, incomplete, review.Malformed},
		"two unread, then one":       {Say(Verdict("pass", noLine(small), noLine(small))), Verdict("pass", small), incomplete, review.Malformed},
		"only the read one again":    {Say(Verdict("pass", small, noLine(small))), Verdict("pass", small), incomplete, review.Malformed},
		"bare fail, then a pass":     {Say(Verdict("fail")), Verdict("pass", small), incomplete, review.Malformed},
		"bare fail, then its reason": {Say(Verdict("fail")), Verdict("fail", small), passed, ""},
		"cut off, then nothing":      {cut(Verdict("fail", severe), "severity"), Pass, incomplete, review.Truncated},
		"cut off, then in full":      {cut(Verdict("pass", small), "line"), Verdict("pass", small), passed, ""},
		"cut off, then reworded":     {cut(Verdict("pass", small), "severity"), Verdict("pass", Finding(2, "info", 50, "x")), passed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newRig(t, InTurn(test.first, Say(test.retry)))
			rig.cache = &memoryCache{}
			wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), test.state, test.reason)
			rig.wantCalls(2)
			if test.state != passed {
				rig.wantNoCachedPass(name)
			}
		})
	}
}

func TestAFindingIsNotLostWhenItsWindowIsSplit(t *testing.T) {
	overflow := Raw(400, `{"error":{"code":"context_length_exceeded"}}`)
	set := files{"a.go": {"", strings.Repeat("total = add(total, weight)\n", 100)}}
	for name, test := range map[string]struct {
		first Script
		state review.State
	}{
		"cut off":     {Finish(`{"findings":[{"line":2,"message":"wro`, "length"), review.Incomplete},
		"out of form": {Say(Verdict("fail", Finding(2, "high", 95, "wrong"))), review.Incomplete},
		"no finding":  {Finish(`{"findings":[`, "length"), review.Passed},
	} {
		rig := newRig(t, InTurn(test.first, overflow, Say(Pass)))
		rig.options.ContextSize = 32 << 10
		if state := rig.run(set.job(codeOnly)).State(); state != test.state {
			t.Errorf("%s: the review is %s, want %s", name, state, test.state)
		}
	}
}

// drawnReply is one reply in a sequence.
type drawnReply struct {
	text, finish string
	// isSevere is set if it states or tries to state a finding that blocks, and isClean if it shows no sign of any.
	isSevere, isClean bool
}

func drawReply(random *rand.Rand) drawnReply {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	line := 1 + random.IntN(3)
	severe := Finding(line, pick("critical", "major"), 95, pick("wrong", `a "}" is lost`, "</think>"+Pass))
	small := Finding(1+random.IntN(3), pick("minor", "info"), 90, "a trifle")
	spoil := func(old, updated string) string {
		return Verdict(pick("fail", "pass"), strings.Replace(severe, old, updated, 1))
	}
	failing := Verdict("fail", small, severe)
	switch random.IntN(8) {
	case 0:
		return drawnReply{text: failing, finish: "stop", isSevere: true}
	case 1:
		return drawnReply{finish: "stop", isSevere: true, text: pick(
			Verdict("fail", Finding(line, pick("high", "BLOCKER", "error", "P0"), 95, "wrong"), small),
			spoil(`"line":`, `"row":`), spoil(`"line":`, `"line":"x","row":`), spoil(`"confidence":`, `"certainty":`),
			spoil(":95", `:"95"`), spoil(":95", ":0.95"), spoil(":95", ":950"), spoil(`"message":`, `"text":`),
			spoil(":95", `:95,"severity":"info"`), spoil(":95", ":95,"), Verdict("pass", `"an SQL injection"`), Verdict("fail"),
			`{"findings":`+severe+`,"verdict":"fail"}`, `{"findings":[`+severe+`],"findings":[],"verdict":"pass"}`,
			"["+severe+"]", severe, failing+"\n"+Pass, strings.ReplaceAll(failing, `"`, "'"),
			fmt.Sprintf("Line %d has a critical bug.", line),
		)}
	case 2:
		from := strings.LastIndex(failing, `,"confidence"`)
		return drawnReply{text: failing[:from+random.IntN(len(failing)-from)], finish: pick("length", "stop"), isSevere: true}
	case 3:
		return drawnReply{text: Verdict("pass", small), finish: "stop"}
	case 4:
		return drawnReply{text: pick("", "Fine.", "No issues found.", "{}", `{"findings":[]}`, Pass+Pass), finish: "stop", isClean: true}
	case 5:
		return drawnReply{text: Pass[:random.IntN(len(Pass))], finish: "length", isClean: true}
	default:
		return drawnReply{text: Pass, finish: "stop", isClean: true}
	}
}

func TestNoSequenceOfRepliesLosesASevereFindingOrBlocksACleanPass(t *testing.T) {
	rig := newRig(t, Say(Pass))
	retriedSevere, retriedClean := 0, 0
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		replies := []drawnReply{drawReply(random), drawReply(random), drawReply(random)}
		rig.cache = &memoryCache{}
		rig.Reset(func(w http.ResponseWriter, call Call) {
			reply := replies[min(call.Number, len(replies)-1)]
			Finish(reply.text, reply.finish)(w, call)
		})
		state := rig.run(smallFile.job(codeOnly)).State()

		given := replies[:min(len(rig.Calls()), len(replies))]
		about := fmt.Sprintf("seed %d, %+v", seed, given)
		anySevere, allClean := false, true
		for _, reply := range given {
			anySevere = anySevere || reply.isSevere
			allClean = allClean && reply.isClean
		}
		endsInPass := given[len(given)-1].text == Pass
		switch {
		case anySevere && state == review.Passed, allClean && endsInPass && state != review.Passed:
			t.Errorf("%s: the review is %s", about, state)
		case anySevere:
			rig.wantNoCachedPass(about)
		}
		if len(given) > 1 && endsInPass && anySevere {
			retriedSevere++
		}
		if len(given) > 1 && endsInPass && allClean {
			retriedClean++
		}
	}
	if retriedSevere < 20 || retriedClean < 20 {
		t.Errorf("a pass followed a grave reply only %d times, and a clean one %d times", retriedSevere, retriedClean)
	}
}
