package ask_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
	. "github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
	"github.com/orangu/orangu/review/tuning"
	"github.com/orangu/orangu/schemas"
)

var twoSides = files{"api/client.go": {"a\nb\n", "a\nsend(id)\n"}, "api/server.go": {"", "x\ny\nread(ID)\n"}}

// newWholeRig reviews as a large model's review does by default. Each file passes by itself.
func newWholeRig(t *testing.T, whole Script) *rig {
	t.Helper()
	rig := newRig(t, forCrossFile(whole, Say(Pass)))
	rig.reviewer.Requests, rig.crossFile = tuning.AutoRequests, true
	return rig
}

func forCrossFile(whole, others Script) Script {
	return func(w http.ResponseWriter, call Call) {
		if call.Schema == WholeChange {
			whole(w, call)
		} else {
			others(w, call)
		}
	}
}

func (r *rig) wholePrompts() (prompts []string) {
	for _, call := range r.Calls() {
		if call.Schema == WholeChange {
			prompts = append(prompts, call.Prompt)
		}
	}
	return prompts
}

func crossFileCheckOf(report *review.Report) *review.ChangeCheck {
	return report.ChangeCheck(review.WholeChecker)
}

func crossFileState(report *review.Report) review.State {
	if crossFileCheckOf(report) == nil {
		return review.Skipped
	}
	return report.StateOf(crossFileCheckOf(report))
}

func objectsIn(path string, line int) Script {
	fields := fmt.Sprintf(`"path":%q,"category":"security"`, path)
	return Say(Verdict("fail", With(Finding(line, "major", 90, "They disagree."), fields)))
}

func blockers(report *review.Report) (places []string) {
	for file, check := range report.Checks() {
		for _, finding := range check.Findings {
			if finding.Blocks() {
				places = append(places, fmt.Sprint(file.Path, ":", finding.Line, " ", check.Category, " ", finding.Checker))
			}
		}
	}
	return places
}

func TestTheCrossFileCheckSeesTheCommitsAndWritesTheWalkthrough(t *testing.T) {
	rig := newWholeRig(t, Say(`{"walkthrough":["It renames a key."],"findings":[],"verdict":"pass"}`))
	rig.summarise = true
	job := twoSides.job(policy.Policy{Instructions: "Write in German."})
	job.Change.Intent = change.Intent{Title: "Rename the key", Commits: []string{"Rename the key", "Mend the server"}}
	report := rig.run(job)
	if crossFileState(report) != review.Passed || !slices.Equal(report.Overall.Summary, []string{"It renames a key."}) {
		t.Errorf("got %+v with %+v", crossFileCheckOf(report), report.Overall)
	}
	rig.wantCalls(3)
	if report.Usage.Requests != 3 {
		t.Errorf("the usage is %+v", report.Usage)
	}
	for _, want := range []string{"Write in German.", "> Mend the server", "2 + send(id)", "3 + read(ID)"} {
		if !strings.Contains(rig.wholePrompts()[0], want) {
			t.Errorf("%q is not in\n%s", want, rig.wholePrompts()[0])
		}
	}
}

func TestACrossFileFindingBlocksWhateverFileItNames(t *testing.T) {
	for named, want := range map[string]string{
		"api/server.go": "api/server.go:3", "server.go": "api/server.go:3", "./api/server.go": "api/server.go:3",
		"": "api/server.go:3", "unchanged.go": "api/client.go:0",
	} {
		report := newWholeRig(t, objectsIn(named, 3)).run(twoSides.job(policy.Policy{}))
		if got := blockers(report); !slices.Equal(got, []string{want + " security whole-change"}) ||
			report.State() != review.Failed || crossFileState(report) != review.Failed {
			t.Errorf("%q: %s with %q", named, report.State(), got)
		}
	}
}

func TestAFaultThatBothFindIsShownOnceAndBlocksForEither(t *testing.T) {
	for _, severity := range []string{"critical", "minor"} {
		rig := newWholeRig(t, nil)
		rig.Reset(forCrossFile(objectsIn("a.go", 2), Say(Verdict("fail", Finding(2, severity, 90, "Both sides disagree.")))))
		report := rig.run(smallFile.job(codeOnly))
		if shown := export.Findings(report); len(shown) != 1 || !shown[0].Blocks() || crossFileState(report) != review.Failed {
			t.Errorf("beside a %s one: %+v", severity, shown)
		}
	}
}

func TestAnotherFaultOnTheSameLineIsShownToo(t *testing.T) {
	rig := newWholeRig(t, nil)
	rig.Reset(forCrossFile(objectsIn("a.go", 2), Say(Verdict("fail", Finding(2, "major", 90, "None crashes here.")))))
	if shown := export.Findings(rig.run(smallFile.job(codeOnly))); len(shown) != 2 {
		t.Errorf("got %+v", shown)
	}
}

func TestACallerLeftBehindIsShownAndItsFindingLiesInItsFile(t *testing.T) {
	const caller = "from price import total\n\ndef invoice():\n    return total([])\n"
	project := checktest.Project{
		Before: map[string]string{"invoice.py": caller, "price.py": "def total(items):\n    return 1\n"},
		After:  map[string]string{"invoice.py": caller, "price.py": "def total(items, off):\n    return 1\n", "README.md": "Hi\n"},
	}
	// The model is shown no line numbers there, so a line outside what it saw is a guess.
	for guessed, want := range map[int]string{4: "invoice.py:4", 40: "invoice.py:3"} {
		rig := newWholeRig(t, objectsIn("invoice.py", guessed))
		report := savedAndRead(t, rig.run(run.Job{Change: project.Change(change.Rules{})}))
		if got := blockers(report); !slices.Equal(got, []string{want + " security whole-change"}) ||
			!strings.Contains(rig.wholePrompts()[0], ">     return total([])") {
			t.Fatalf("got %q after\n%s", got, rig.wholePrompts()[0])
		}
		if found := export.Findings(report)[0]; found.File.Status != change.Unchanged || found.Related[0].Path != "price.py" {
			t.Errorf("got %+v", found)
		}
	}
}

func TestItsFindingOutlastsAnInterrupt(t *testing.T) {
	rig := newWholeRig(t, Raw(400, "no"))
	job := smallFile.job(codeOnly)
	first := rig.run(job)
	ctx, interrupt := context.WithCancel(t.Context())
	rig.Reset(objectsIn("a.go", 2))
	driver := rig.driver(ctx)
	asks := driver.Checkers[0].Change
	driver.Checkers[0].Change = func(ctx context.Context, whole *check.Change) (check.Result, error) {
		defer interrupt()
		return asks(ctx, whole)
	}
	if report, err := driver.Rerun(ctx, job, first); err != nil || report.State() != review.Failed {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestACrossFileCheckThatFailsLeavesTheReviewIncomplete(t *testing.T) {
	for reason, script := range map[review.Reason]Script{
		review.Malformed: Say(`{"walkthrough":["Fine."]}`), review.Truncated: Finish(Pass, "length"),
		review.ServerError: Raw(400, "no"), review.Unreachable: Raw(503, "down"),
	} {
		rig := newWholeRig(t, script)
		rig.cache = &memoryCache{}
		report := savedAndRead(t, rig.run(twoSides.job(policy.Policy{})))
		if report.State() != review.Incomplete || crossFileCheckOf(report).Reason != reason || len(report.FilesIn(review.Passed)) != 2 ||
			report.IsOutage() != reason.IsOutage() {
			t.Errorf("%s: %s with %+v", reason, report.State(), crossFileCheckOf(report))
		}

		if issues := export.Issues(report); len(issues) != 1 || !issues[0].Blocks {
			t.Errorf("%s: other tools get %+v", reason, issues)
		}

		// It is not remembered, and the files are.
		rig.Reset(Say(Pass))
		if again := rig.run(twoSides.job(policy.Policy{})); again.State() != review.Passed {
			t.Errorf("%s: then %s", reason, again.State())
		}
		rig.wantCalls(1)
	}
}

func TestARerunRepeatsOnlyTheCrossFileCheckAndKeepsWhatItFinds(t *testing.T) {
	rig := newWholeRig(t, Raw(400, "no"))
	job := twoSides.job(policy.Policy{})
	first := rig.run(job)
	rig.Reset(objectsIn("api/server.go", 3))
	report, err := rig.driver(t.Context()).Rerun(t.Context(), job, first)
	if err != nil {
		t.Fatal(err)
	}
	rig.wantCalls(1)
	if got := blockers(report); len(got) != 1 || !crossFileCheckOf(report).Finished() || crossFileCheckOf(first).Finished() {
		t.Errorf("got %q with %+v", got, crossFileCheckOf(report))
	}
}

func TestAPersonClosesItsGapByApprovingEachFile(t *testing.T) {
	report := newWholeRig(t, Raw(400, "no")).run(twoSides.job(policy.Policy{}))
	for path, want := range []review.State{review.Incomplete, review.Passed} {
		report.Approve(report.Files[path].Path, review.Waiver{By: "me"})
		if report.State() != want {
			t.Errorf("after %d: %s", path+1, report.State())
		}
	}
}

func TestALargeChangeIsGroupedAndNeverClipped(t *testing.T) {
	set, added := longFile()
	for i := range 30 {
		line := fmt.Sprintf("only%d := %q", i, strings.Repeat("word ", 60))
		set[fmt.Sprintf("f%02d.go", i)], added = [2]string{"", line + "\n"}, append(added, "\n1 + "+line+"\n")
	}
	for name, known := range map[string]bool{"a window that is known": true, "a refusal": false} {
		t.Run(name, func(t *testing.T) {
			const window = 4096
			rig := newWholeRig(t, func(w http.ResponseWriter, call Call) {
				if len(call.Prompt)/3 > window {
					Raw(400, `{"error":{"code":"context_length_exceeded"}}`)(w, call)
					return
				}
				Say(Pass)(w, call)
			})
			if known {
				rig.options.ContextSize = window
			}
			report := rig.run(set.job(codeOnly))
			if report.State() != review.Passed || crossFileCheckOf(report).Groups < 2 || crossFileCheckOf(report).Files != len(set) {
				t.Fatalf("%s with %+v", report.State(), crossFileCheckOf(report))
			}
			seen := strings.Join(slices.DeleteFunc(rig.wholePrompts(), func(p string) bool { return len(p)/3 > window }), "")
			for _, line := range added {
				if !strings.Contains(seen, line) {
					t.Fatalf("never shown in a prompt that fitted: %q", line)
				}
			}
		})
	}
}

func TestOneShardRunsTheCrossFileCheckAndNoFindingIsLost(t *testing.T) {
	for _, path := range []string{"api/client.go", "api/server.go"} {
		rig := newWholeRig(t, objectsIn(path, 2))
		var parts []*review.Report
		for index := range 2 {
			job, err := twoSides.job(policy.Policy{}).Shard(index+1, 2)
			if err != nil {
				t.Fatal(err)
			}
			parts = append(parts, savedAndRead(t, rig.run(job)))
		}
		merged, err := review.Merge(parts)
		if err != nil {
			t.Fatal(err)
		}
		if got := blockers(savedAndRead(t, merged)); !slices.Equal(got, []string{path + ":2 security whole-change"}) ||
			!crossFileCheckOf(merged).Finished() || len(rig.wholePrompts()) != 1 {
			t.Errorf("got %+v with %q", crossFileCheckOf(merged), got)
		}

		silent := slices.DeleteFunc(parts, func(part *review.Report) bool { return crossFileCheckOf(part) != nil })
		if merged, err := review.Merge(silent); err != nil || crossFileState(merged) != review.Incomplete {
			t.Errorf("without the shard that asked: %+v, %v", merged, err)
		}
	}
}

func savedAndRead(t *testing.T, report *review.Report) *review.Report {
	t.Helper()
	data, err := json.Marshal(report)
	var read review.Report
	if err := errors.Join(err, schemas.Validate(schemas.Report, data), json.Unmarshal(data, &read)); err != nil {
		t.Fatalf("%v: %s", err, data)
	}
	return &read
}

func TestWhereThereIsNoCrossFileCheck(t *testing.T) {
	off := twoSides.job(policy.Policy{Checkers: map[string]policy.Mode{review.WholeChecker: policy.Off}})
	whole := twoSides.job(policy.Policy{})
	for i := range whole.Change.Items {
		whole.Change.Items[i].Whole = true
	}
	for name, job := range map[string]run.Job{"policy turns it off": off, "files are read whole": whole} {
		rig := newWholeRig(t, Raw(400, "no"))
		if report := rig.run(job); crossFileState(report) != review.Skipped || report.State() != review.Passed {
			t.Errorf("%s: %s with %+v", name, report.State(), crossFileCheckOf(report))
		}
	}
}
