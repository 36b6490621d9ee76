package ask_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orangu/orangu/inference"
	. "github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
	"github.com/orangu/orangu/review/tuning"
)

// files lists each file's text before and after.
type files map[string][2]string

func (f files) Load(entry change.Entry) (before, after change.Content, err error) {
	texts := f[entry.Path()]
	return change.Content{Data: []byte(texts[0])}, change.Content{Data: []byte(texts[1])}, nil
}

func (f files) job(rules policy.Policy) run.Job {
	var entries []change.Entry
	for _, path := range slices.Sorted(maps.Keys(f)) {
		side := change.Side{Path: path, Kind: change.Regular}
		entries = append(entries, change.Entry{Old: side, New: side})
	}
	return run.Job{Change: check.Change{Scope: review.Scope{Mode: review.ModeBranch}, Items: rules.Rules().Plan(entries), Source: f}, Policy: rules}
}

var (
	codeOnly  = policy.Policy{Categories: []change.Category{change.Code}}
	smallFile = files{"a.go": {"one\ntwo\n", "one\n2\nthree\n"}}
)

func manyFiles(count int) files {
	set := files{}
	for i := range count {
		set[fmt.Sprintf("f%02d.go", i)] = [2]string{"", fmt.Sprintf("package p%d\n", i)}
	}
	return set
}

type memoryCache struct{ sync.Map }

func (c *memoryCache) Put(key string, value []byte) { c.Store(key, value) }

func (c *memoryCache) Get(key string) ([]byte, bool) {
	value, _ := c.Load(key)
	data, ok := value.([]byte)
	return data, ok
}

type rig struct {
	*Server
	t        *testing.T
	options  inference.Options
	reviewer ask.Options
	cache    run.Cache
	// summarise asks for the closing summary too, and crossFile for the cross-file check.
	summarise, crossFile bool
}

func newRig(t *testing.T, script Script) *rig {
	t.Helper()
	server := Start(script)
	t.Cleanup(server.Close)
	return &rig{
		Server: server, t: t,
		options:  inference.Options{Endpoint: server.URL, Model: "scripted", Backoff: time.Millisecond},
		reviewer: ask.Options{MaxTokens: 512, Requests: tuning.PerCategory},
	}
}

func (r *rig) run(job run.Job) *review.Report { return r.runUntil(r.t.Context(), job) }

func (r *rig) driver(ctx context.Context) run.Driver {
	r.t.Helper()
	client, err := inference.NewClient(r.options)
	if err != nil {
		r.t.Fatal(err)
	}
	found, err := run.Discover(ctx, client, r.cache)
	if err != nil {
		r.t.Fatal(err)
	}
	r.reviewer.Model, r.reviewer.Profile, r.reviewer.Outage = client, found.Profile, found.Outage
	reviewer, crossFile := ask.New(ctx, r.reviewer)
	driver := run.Driver{Reviewer: reviewer, Cache: r.cache}
	if r.crossFile {
		driver.Checkers = []check.Checker{crossFile}
	}
	if !r.summarise {
		driver.Reviewer.Summarise = nil
	}
	return driver
}

func (r *rig) runUntil(ctx context.Context, job run.Job) *review.Report {
	r.t.Helper()
	report, err := r.driver(ctx).Review(ctx, job)
	if err != nil {
		r.t.Fatal(err)
	}
	return report
}

func (r *rig) wantCalls(want int) {
	r.t.Helper()
	if got := len(r.Calls()); got != want {
		r.t.Errorf("%d requests, want %d", got, want)
	}
}

func wantEveryCheck(t *testing.T, report *review.Report, state review.State, reason review.Reason) {
	t.Helper()
	if report.State() != state {
		t.Errorf("the review is %s, want %s", report.State(), state)
	}
	for file, check := range report.Checks() {
		if check.State() != state || check.Reason != reason || reason != "" && check.Detail == "" {
			t.Fatalf("%s %s is %s (%+v), want %s (%s)", file.Path, check.Category, check.State(), check.Gap, state, reason)
		}
	}
}

func TestReplies(t *testing.T) {
	severe := Finding(2, "critical", 95, "wrong")
	var small []string
	for i := range 5 {
		small = append(small, Finding(2, "minor", 90, fmt.Sprint("nit ", i)))
	}
	full := Say(Verdict("pass", small...))
	halfAnswer := func(w http.ResponseWriter, _ Call) {
		w.Header().Set("Content-Length", "999")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"`)
	}
	certain := func(confidence string) string { return strings.Replace(severe, "95", confidence, 1) }
	message := func(fields string) Script {
		return Raw(200, `{"choices":[{"message":{`+fields+`},"finish_reason":"stop"}]}`)
	}
	quotedPass := fmt.Sprintf("%q", Pass)
	onlyThinking := message(`"content":"","reasoning_content":` + quotedPass)
	const passed, failed, incomplete = review.Passed, review.Failed, review.Incomplete
	for name, test := range map[string]struct {
		script Script
		state  review.State
		reason review.Reason
		calls  int
	}{
		"pass":                                  {Say(Pass), passed, "", 1},
		"length on a valid pass":                {Finish(Pass, "length"), incomplete, review.Truncated, 2},
		"length, then whole":                    {InTurn(Finish(`{"fi`, "length"), Say(Pass)), passed, "", 2},
		"reasoning used up the cap":             {Finish("", "length"), incomplete, review.Truncated, 2},
		"content filter":                        {Finish(Pass, "content_filter"), incomplete, review.Refused, 1},
		"no finish reason":                      {Finish(Pass, ""), incomplete, review.Truncated, 1},
		"tool call":                             {Finish(Pass, "tool_calls"), incomplete, review.Truncated, 1},
		"refusal":                               {Raw(200, `{"choices":[{"message":{"refusal":"No."},"finish_reason":"stop"}]}`), incomplete, review.Refused, 1},
		"empty content":                         {Say(""), incomplete, review.Malformed, 2},
		"no choices":                            {Raw(200, `{"choices":[]}`), incomplete, review.Malformed, 1},
		"HTML page":                             {Raw(200, "<html>Sign in</html>"), incomplete, review.Malformed, 1},
		"error with status 200":                 {Raw(200, `{"error":{"message":"oops"}}`), incomplete, review.Malformed, 1},
		"a stream that stops":                   {Raw(200, `data: {"choices":[{"delta":{"content":"{"}}]}`), incomplete, review.Malformed, 1},
		"a body that stops":                     {halfAnswer, incomplete, review.ServerError, 4},
		"prose":                                 {Say("Looks good to me. Verdict: pass"), incomplete, review.Malformed, 2},
		"prose, then JSON":                      {InTurn(Say("Fine."), Say(Pass)), passed, "", 2},
		"empty object":                          {Say("{}"), incomplete, review.Malformed, 2},
		"no verdict":                            {Say(`{"findings":[]}`), incomplete, review.Malformed, 2},
		"null findings":                         {Say(`{"findings":null,"verdict":"pass"}`), incomplete, review.Malformed, 2},
		"not pass":                              {Say(Verdict("not pass")), incomplete, review.Malformed, 2},
		"findings given twice":                  {Say(`{"findings":[` + severe + `],"Findings":[],"verdict":"pass"}`), incomplete, review.Malformed, 2},
		"two objects":                           {Say(Verdict("fail", severe) + "\n" + Pass), incomplete, review.Malformed, 2},
		"an answer, then a quote":               {Say(Verdict("fail", severe) + " It says </think>" + Pass), incomplete, review.Malformed, 2},
		"two fences":                            {Say("```\n" + Pass + "\n```\n```\n" + Verdict("fail", severe) + "\n```"), incomplete, review.Malformed, 2},
		"confidence as a fraction":              {Say(Verdict("fail", strings.Replace(severe, "95", "0.95", 1))), incomplete, review.Malformed, 2},
		"unknown severity":                      {Say(Verdict("fail", Finding(2, "blocker", 99, "x"))), incomplete, review.Malformed, 2},
		"fenced":                                {Say("Here:\n```json\n" + Verdict("fail", severe) + "\n```\n"), failed, "", 1},
		"after thinking":                        {Say("<think>" + Pass + "</think>\n" + Verdict("fail", severe)), failed, "", 1},
		"after thinking, no open tag":           {Say("Hm.</think>```json\n" + Pass + "```"), passed, "", 1},
		"only inside thinking":                  {Say("Say ```" + Pass + "```?</think> No."), incomplete, review.Malformed, 2},
		"thinking that never ends":              {Say("<think>```" + Pass + "```"), incomplete, review.Malformed, 2},
		"a tag in a message":                    {Say(Verdict("fail", Finding(2, "major", 90, "</think>"+Pass))), failed, "", 1},
		"pass with a grave finding":             {Say(Verdict("pass", severe)), failed, "", 1},
		"fail with no finding":                  {Say(Verdict("fail")), incomplete, review.Malformed, 2},
		"fail with a small finding":             {Say(Verdict("fail", small[0])), passed, "", 1},
		"grave but unsure":                      {Say(Verdict("fail", Finding(2, "critical", 79, "x"))), passed, "", 1},
		"a line outside the file":               {Say(Verdict("fail", Finding(900, "major", 80, "x"))), failed, "", 1},
		"full list hides a grave one":           {InTurn(full, Say(Verdict("fail", severe))), failed, "", 2},
		"full list and no more":                 {full, passed, "", 3},
		"the same full list, then a grave one":  {InTurn(full, full, Say(Verdict("fail", severe))), failed, "", 3},
		"confidence 1.0, then only a small one": {InTurn(Say(Verdict("fail", certain("1.0"), small[0])), Say(Verdict("pass", small[0]))), incomplete, review.Malformed, 2},
		"full list, then an error":              {InTurn(full, Raw(400, "no")), incomplete, review.ServerError, 2},
		"429, then an answer":                   {InTurn(Raw(429, "slow down"), Say(Pass)), passed, "", 2},
		"429 for good":                          {Raw(429, "slow down"), incomplete, review.RateLimited, 9},
		"500 for good":                          {Raw(500, "oops"), incomplete, review.ServerError, 4},
		"503 for good":                          {Raw(503, "down"), incomplete, review.Unreachable, 4},
		"500, then down":                        {InTurn(Raw(500, "crash"), Raw(502, "down")), incomplete, review.ServerError, 4},
		"503 while loading":                     {InTurn(append(slices.Repeat([]Script{Raw(503, "Loading model")}, 8), Say(Pass))...), passed, "", 9},
		"a silently cut prompt":                 {Counting(Pass, "stop", 12), incomplete, review.PromptCut, 2},
		"confidence 1.0":                        {Say(Verdict("fail", certain("1.0"))), incomplete, review.Malformed, 2},
		"confidence 1, and fail":                {Say(Verdict("fail", certain("1"))), incomplete, review.Malformed, 2},
		"confidence 1.0, then pass":             {InTurn(Say(Verdict("fail", certain("1.0"))), Say(Pass)), incomplete, review.Malformed, 2},
		"confidence 1.0, then 100":              {InTurn(Say(Verdict("fail", certain("1.0"))), Say(Verdict("fail", severe))), failed, "", 2},
		"confidence 95.0":                       {Say(Verdict("fail", certain("95.0"))), failed, "", 1},
		"a valid one with no verdict":           {InTurn(Say(`{"findings":[`+severe+`]}`), Say(Pass)), failed, "", 2},
		"429 for want of credit":                {Raw(429, `{"error":{"code":"insufficient_quota"}}`), incomplete, review.Unauthorized, 1},
		"429 for a request too large":           {Raw(429, "Request too large for m on tokens per min"), incomplete, review.TooLarge, 1},
		"503 for an unknown model":              {Raw(503, `{"error":{"code":"model_not_found"}}`), incomplete, review.UnknownModel, 1},
		"529":                                   {Raw(529, "Overloaded"), incomplete, review.Unreachable, 4},
		"eos":                                   {Finish(Pass, "eos"), passed, "", 1},
		"content in parts":                      {message(`"content":[{"type":"thinking","text":"{"},{"type":"text","text":` + quotedPass + `}]`), passed, "", 1},
		"only thinking, then content":           {InTurn(onlyThinking, Say(Verdict("fail", severe))), failed, "", 2},
		"only thinking in every form":           {onlyThinking, incomplete, review.Malformed, 4},
		"overflow on a tiny window":             {Raw(400, `{"error":{"type":"exceed_context_size_error"}}`), incomplete, review.TooLarge, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newRig(t, test.script)
			rig.cache = &memoryCache{}
			wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), test.state, test.reason)
			rig.wantCalls(test.calls)

			// Only a complete answer is remembered.
			rig.Reset(Say(Pass))
			again := rig.run(smallFile.job(codeOnly))
			if test.state == incomplete {
				wantEveryCheck(t, again, passed, "")
				rig.wantCalls(1)
			} else {
				wantEveryCheck(t, again, test.state, "")
				rig.wantCalls(0)
			}
		})
	}
}

func TestRequestForm(t *testing.T) {
	rig := newRig(t, InTurn(Finish("{", "length"), Say(Pass)))
	rig.run(smallFile.job(policy.Policy{Instructions: "Mind the gap."}))
	calls := rig.Calls()
	if first, second := string(calls[0].Fields["max_tokens"]), string(calls[1].Fields["max_tokens"]); first != "512" || second != "2048" {
		t.Errorf("caps are %s then %s, want 512 then 2048", first, second)
	}
	prefix, _, _ := strings.Cut(calls[0].Prompt, "Category: ")
	if !strings.Contains(prefix, "Mind the gap.") || !strings.Contains(prefix, "1 | one\n  - two\n2 + 2\n3 + three\n") {
		t.Errorf("the prefix lacks the instructions or the listing:\n%s", prefix)
	}
	for _, call := range calls {
		if !strings.HasPrefix(call.Prompt, prefix) || string(call.Fields["temperature"]) != "0" || call.Schema == "" || call.Fields["tools"] != nil {
			t.Errorf("%s: wrong form: %s", call.Category, call.Fields)
		}
	}
	rig.wantCalls(7)
}

func TestAFindingOutsideTheFileIsOnTheEntireFile(t *testing.T) {
	report := newRig(t, Say(Verdict("fail", Finding(900, "major", 80, "x")))).run(smallFile.job(codeOnly))
	if finding := report.Files[0].Checks[0].Findings[0]; finding.Line != 0 || !finding.Blocks() {
		t.Errorf("got %+v", finding)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	var arrivals []time.Time
	rig := newRig(t, func(w http.ResponseWriter, call Call) {
		arrivals = append(arrivals, time.Now())
		w.Header().Set("Retry-After", "0.3")
		InTurn(Raw(429, "wait"), Say(Pass))(w, call)
	})
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Passed, "")
	if pause := arrivals[1].Sub(arrivals[0]); pause < 300*time.Millisecond {
		t.Errorf("asked again after %s", pause)
	}
}

func TestAHopelessServerIsNotAskedOnAndOn(t *testing.T) {
	for name, test := range map[string]struct {
		script Script
		reason review.Reason
		most   int
	}{
		"401":           {Raw(401, "bad key"), review.Unauthorized, 1},
		"unknown model": {Raw(404, `{"error":{"message":"model 'x' not found"}}`), review.UnknownModel, 1},
		"429":           {Raw(429, "no"), review.RateLimited, 9},
		"no answer":     {Hang, review.Timeout, 3 * 6},
	} {
		t.Run(name, func(t *testing.T) {
			rig := newRig(t, test.script)
			rig.options.Slots = 1
			if test.reason == review.Timeout {
				rig.options.Timeout = 30 * time.Millisecond
			}
			wantEveryCheck(t, rig.run(manyFiles(50).job(policy.Policy{})), review.Incomplete, test.reason)
			if got := len(rig.Calls()); got > test.most {
				t.Errorf("%d requests, want at most %d", got, test.most)
			}
		})
	}
	t.Run("connection refused", func(t *testing.T) {
		rig := newRig(t, Marks)
		rig.Close()
		wantEveryCheck(t, rig.run(manyFiles(50).job(policy.Policy{})), review.Incomplete, review.Unreachable)
	})
}

func TestAReplyThatBreaksARefusedBoundNeverPasses(t *testing.T) {
	refusal := Raw(400, "schema: For 'array' type, property 'maxItems' is not supported")
	tooMany := Say(`{"findings":[{"line":2,"severity":"info","confidence":50,"message":"m",` +
		`"other_lines":[1,1,1,1,1,1,1,1,1]}],"verdict":"pass"}`)

	rig := newRig(t, InTurn(refusal, tooMany, Say(Pass)))
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Passed, "")
	if reminded := rig.Calls()[2].Prompt; !strings.Contains(reminded, "maxItems") {
		t.Errorf("the reminder is %q", reminded)
	}

	rig = newRig(t, InTurn(refusal, tooMany, tooMany))
	wantEveryCheck(t, rig.run(smallFile.job(codeOnly)), review.Incomplete, review.Malformed)
}

func TestRefusedParametersAreAskedInAnotherForm(t *testing.T) {
	rig := newRig(t, func(w http.ResponseWriter, call Call) {
		for _, name := range []string{"max_tokens", "temperature", "response_format"} {
			if call.Fields[name] != nil {
				Raw(400, fmt.Sprintf(`{"error":{"message":"Unsupported parameter: '%s'"}}`, name))(w, call)
				return
			}
		}
		Say(Pass)(w, call)
	})
	wantEveryCheck(t, rig.run(smallFile.job(policy.Policy{})), review.Passed, "")
	rig.wantCalls(4 + 6) // the refusals are learned once
	if last := rig.Calls()[9]; string(last.Fields["max_completion_tokens"]) != "512" {
		t.Errorf("the cap was lost: %s", last.Fields)
	}
}

// longFile has a change in every 60th of 20,000 lines.
func longFile() (files, []string) {
	var before, after strings.Builder
	var added []string
	for line := 1; line <= 20000; line++ {
		text := fmt.Sprintf("value%d := compute(%d)", line, line)
		before.WriteString(text + "\n")
		if line%60 == 0 {
			text += " + 1"
			added = append(added, fmt.Sprintf("\n%d + %s\n", line, text))
		}
		after.WriteString(text + "\n")
	}
	return files{"long.go": {before.String(), after.String()}}, added
}

func TestEveryChangedLineReachesTheModel(t *testing.T) {
	const window = 2048
	set, added := longFile()
	for name, tooLong := range map[string]Script{
		"a window that is known":       nil,
		"llama-server's refusal":       Raw(400, `{"error":{"type":"exceed_context_size_error","n_prompt_tokens":9000,"n_ctx":2048}}`),
		"a refusal that has no size":   Raw(400, `{"error":{"code":"context_length_exceeded"}}`),
		"a silent cut to the window":   Counting(Pass, "stop", window),
		"a silent cut to an odd count": Counting(Pass, "stop", 1234),
		"a silent cut to far less":     Counting(Pass, "stop", 100),
		"a silent cut with no count":   Counting(Pass, "stop", 0),
		"a silent cut to half":         Counting(Pass, "stop", window/2),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var seen strings.Builder
			rig := newRig(t, func(w http.ResponseWriter, call Call) {
				if len(call.Prompt)/3 >= window {
					tooLong(w, call)
					return
				}
				seen.WriteString(call.Prompt)
				Say(Pass)(w, call)
			})
			if tooLong == nil {
				rig.Routes.HandleFunc("/props", props(window, 4))
			}
			report := rig.run(set.job(codeOnly))
			wantEveryCheck(t, report, review.Passed, "")
			for _, line := range added {
				if !strings.Contains(seen.String(), line) {
					t.Fatalf("never shown in a prompt that fitted: %q", line)
				}
			}
			if covered := report.Files[0].Checks[0].Covered; len(covered) == 0 || covered[0].Start > 60 || covered[len(covered)-1].End < 19980 {
				t.Errorf("covered %v", covered)
			}
		})
	}
}

func TestOneBadWindowLeavesTheCheckIncomplete(t *testing.T) {
	set, added := longFile()
	rig := newRig(t, func(w http.ResponseWriter, call Call) {
		if strings.Contains(call.Prompt, added[100]) {
			Say("Hm.")(w, call)
			return
		}
		Say(Pass)(w, call)
	})
	wantEveryCheck(t, rig.run(set.job(codeOnly)), review.Incomplete, review.Malformed)
}

func TestALineBeyondTheContextIsIncomplete(t *testing.T) {
	rig := newRig(t, Say(Pass))
	rig.options.ContextSize = 4096
	set := files{"min.js": {"", strings.Repeat("f(x);", 100_000) + "\n"}}
	wantEveryCheck(t, rig.run(set.job(codeOnly)), review.Incomplete, review.TooLarge)
	rig.wantCalls(0)
}

func TestWithNoUsageOnlyAPromptThatSurelyFitsCounts(t *testing.T) {
	rig := newRig(t, Counting(Pass, "stop", 0))
	rig.cache = &memoryCache{}
	job := files{"min.js": {"", strings.Repeat("total ", 2500) + "\n"}}.job(codeOnly)
	wantEveryCheck(t, rig.run(job), review.Incomplete, review.PromptCut)
	rig.options.ContextSize = 8192
	wantEveryCheck(t, rig.run(job), review.Passed, "")
	rig.options.ContextSize = 4096
	wantEveryCheck(t, rig.run(job), review.Incomplete, review.TooLarge)
}

func props(window, slots int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"default_generation_settings":{"n_ctx":%d},"total_slots":%d}`, window, slots)
	}
}

func TestAFileKeepsItsSlotAndAllSlotsAreUsed(t *testing.T) {
	const slots = 3
	var arrived sync.WaitGroup
	arrived.Add(slots)
	rig := newRig(t, func(w http.ResponseWriter, call Call) {
		if call.Number < slots {
			arrived.Done()
			arrived.Wait()
		}
		Say(Pass)(w, call)
	})
	rig.Routes.HandleFunc("/props", props(8192, slots))
	rig.run(manyFiles(9).job(policy.Policy{}))
	slotOf, used := map[string]string{}, map[string]bool{}
	for _, call := range rig.Calls() {
		slot := string(call.Fields["id_slot"])
		if earlier, ok := slotOf[call.Path]; ok && earlier != slot {
			t.Errorf("%s moved from slot %s to %s", call.Path, earlier, slot)
		}
		slotOf[call.Path], used[slot] = slot, true
	}
	if len(used) != slots {
		t.Errorf("used the slots %v", used)
	}
}

func TestTheSummaryDoesNotMoveTheVerdict(t *testing.T) {
	buggy := files{"a.go": {"", "x // BUG\n"}}
	rig := newRig(t, Marks)
	rig.summarise = true
	if report := rig.run(buggy.job(codeOnly)); report.State() != review.Failed || !slices.Equal(report.Overall.Summary, []string{"All is well."}) {
		t.Errorf("praise: %s, %+v", report.State(), report.Overall)
	}
	rig.Reset(InTurn(Say(Pass), Raw(500, "oops")))
	if report := rig.run(smallFile.job(codeOnly)); report.State() != review.Passed || len(report.Overall.Notes) != 1 {
		t.Errorf("failure: %s, %+v", report.State(), report.Overall)
	}
}

func TestAnInterruptedReviewResumes(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	rig := newRig(t, InTurn(Say(Pass), Say(Pass), func(w http.ResponseWriter, call Call) { interrupt(); Hang(w, call) }))
	rig.options.Slots, rig.cache = 1, &memoryCache{}
	job := manyFiles(5).job(codeOnly)
	report := rig.runUntil(ctx, job)
	if open := report.FilesIn(review.Incomplete); len(open) != 3 || open[0].Checks[0].Reason != review.Cancelled {
		t.Errorf("incomplete files: %+v", open)
	}
	rig.Reset(Say(Pass))
	wantEveryCheck(t, rig.run(job), review.Passed, "")
	rig.wantCalls(3)
}

func TestWhatInvalidatesTheCache(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*rig, files, *policy.Policy)
		calls  int
	}{
		"nothing":       {func(*rig, files, *policy.Policy) {}, 0},
		"the threshold": {func(_ *rig, _ files, rules *policy.Policy) { rules.Confidence = new(10) }, 0},
		"an outage":     {func(r *rig, _ files, _ *policy.Policy) { r.Close() }, 0},
		"one file":      {func(_ *rig, f files, _ *policy.Policy) { f["f01.go"] = [2]string{"", "other\n"} }, 1},
		"its old side":  {func(_ *rig, f files, _ *policy.Policy) { f["f01.go"] = [2]string{"old\n", f["f01.go"][1]} }, 1},
		"the model":     {func(r *rig, _ files, _ *policy.Policy) { r.options.Model = "other" }, 3},
		"the cap":       {func(r *rig, _ files, _ *policy.Policy) { r.reviewer.MaxTokens = 99 }, 3},
		"a rule":        {func(_ *rig, _ files, rules *policy.Policy) { rules.Guides = map[string]string{".": "Be strict."} }, 3},
		"the weights behind the name": {func(r *rig, _ files, _ *policy.Policy) {
			r.Routes.HandleFunc("/props", func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, `{"default_generation_settings":{"n_ctx":8192},"model_path":"other.gguf"}`)
			})
		}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			rig, set, rules := newRig(t, Marks), manyFiles(3), codeOnly
			rig.cache = &memoryCache{}
			rig.run(set.job(rules))
			rig.Reset(Marks)
			test.change(rig, set, &rules)
			wantEveryCheck(t, rig.run(set.job(rules)), review.Passed, "")
			rig.wantCalls(test.calls)
		})
	}
}

// nits is a full list, on lines of its own for each page.
func nits(page int, severity string) Script {
	var findings []string
	for i := range 5 {
		findings = append(findings, Finding(5*page+i+1, severity, 90, "nit"))
	}
	return Say(Verdict("pass", findings...))
}

func TestAFullListIsFollowedUpUntilItEnds(t *testing.T) {
	severe := Say(Verdict("fail", Finding(30, "critical", 95, "wrong")))
	reworded := func(w http.ResponseWriter, call Call) {
		var findings []string
		for line := 1; line <= 5; line++ {
			findings = append(findings, Finding(line, "info", 90, fmt.Sprint("wording ", call.Number)))
		}
		Say(Verdict("pass", findings...))(w, call)
	}
	endless := func(w http.ResponseWriter, call Call) { nits(call.Number, "minor")(w, call) }
	for name, test := range map[string]struct {
		script   Script
		state    review.State
		reason   review.Reason
		findings int
	}{
		"a grave one on the third list":  {InTurn(nits(0, "minor"), nits(1, "minor"), severe), review.Failed, "", 11},
		"behind five that may be waived": {InTurn(nits(0, "major"), severe), review.Failed, "", 6},
		"the same ones, but graver":      {InTurn(nits(0, "minor"), nits(0, "major")), review.Failed, "", 10},
		"the same in other words":        {reworded, review.Passed, "", 20},
		"no end":                         {endless, review.Incomplete, review.Truncated, 20},
	} {
		t.Run(name, func(t *testing.T) {
			report := newRig(t, test.script).run(files{"a.go": {"", strings.Repeat("x\n", 30)}}.job(codeOnly))
			wantEveryCheck(t, report, test.state, test.reason)
			if got := len(report.Files[0].Checks[0].Findings); got != test.findings {
				t.Errorf("%d findings, want %d", got, test.findings)
			}
		})
	}
}

func TestEachCategoryHasAQuestionOfItsOwn(t *testing.T) {
	rig := newRig(t, Say(Pass))
	rig.run(smallFile.job(policy.Policy{}))
	questions := map[string]bool{}
	for _, call := range rig.Calls() {
		if _, question, found := strings.Cut(call.Prompt, "\nLook only for "); found {
			questions[question] = true
		}
	}
	if len(questions) != len(change.Categories()) {
		t.Errorf("got %q", slices.Collect(maps.Keys(questions)))
	}
}
