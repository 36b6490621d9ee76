package run_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

func beside(checkers ...check.Checker) run.Driver {
	return run.Driver{Reviewer: checktest.Approver(), Checkers: checkers}
}

// withCaller changes a.go, and leaves old.go alone.
func withCaller(caller string) run.Job {
	return jobOf(checktest.Project{
		Before: map[string]string{"old.go": caller}, After: map[string]string{"old.go": caller, "a.go": "one\ntwo\n"},
	})
}

func TestAFailedCheckerOfTheChangeCountsThoughEveryFileIsSkipped(t *testing.T) {
	panicking := check.Checker{Name: "x", Change: func(context.Context, *check.Change) (check.Result, error) { panic("oops") }}
	job := jobOf(checktest.Project{After: map[string]string{"go.sum": "x\n", "empty.go": ""}})
	for _, checker := range []check.Checker{changeChecker("x", check.Finished(), errors.New("broken")), panicking} {
		report := mustReview(t, beside(checker), job)
		wantReport(t, report, review.Incomplete, "x incomplete checker_error")
		for _, file := range []string{"go.sum", "empty.go"} {
			report.Approve(file, review.Waiver{By: "someone"})
		}
		wantReport(t, report, review.Passed)
	}
}

func TestAClaimMayLieInAnUnchangedFileOrInNone(t *testing.T) {
	tests := changeChecker("tests", check.Finished(
		check.Claim{Path: "old.go", Line: 2, Message: "It no longer compiles."},
		check.Claim{Key: "TestPay", Category: change.TestSuite, Message: "It fails."},
	), nil)
	report := mustReview(t, beside(tests), withCaller("first\nsecond\n"))
	wantReport(t, report, review.Failed, "old.go:2 code major", "change test_suite major")
	outside := report.Files[1]
	if outside.Status != change.Unchanged || !slices.Equal(outside.Checks[0].Findings[0].Source.Lines, []string{"first", "second"}) {
		t.Errorf("got %+v", outside)
	}

	job := withCaller("first\nsecond\n")
	job.Policy.Baseline = review.NewBaseline(report).Waivers()
	waived := mustReview(t, beside(tests), job)
	if waived.State() != review.Passed || waived.Files[1].State() != review.Skipped {
		t.Errorf("%s, with %+v", waived.State(), waived.Files[1])
	}
}

func TestAClaimInAFileThatIsOnlyRenamedKeepsItsLine(t *testing.T) {
	const text = "first\nsecond\n"
	job := jobOf(checktest.Project{
		Before: map[string]string{"a.go": text}, After: map[string]string{"b.go": text}, Renamed: map[string]string{"a.go": "b.go"},
	})
	compiler := changeChecker("compiler", check.Finished(check.Claim{Path: "b.go", Line: 2, Message: "It no longer compiles."}), nil)
	wantReport(t, mustReview(t, beside(compiler), job), review.Failed, "b.go:2 code major")
}

func TestAnIDComesFromTheFaultAndNotFromItsPlaceInAList(t *testing.T) {
	for name, pair := range map[string][2]check.Claim{
		"on a file, by their words": {{Path: "a.go", Message: "One."}, {Path: "a.go", Message: "Two."}},
		"on a line, by their keys":  {{Path: "a.go", Line: 1, Key: "one"}, {Path: "a.go", Line: 1, Key: "two"}},
		"in no file, by their keys": {{Key: "TestOne", Message: "It fails."}, {Key: "TestTwo", Message: "It fails."}},
	} {
		reviewOf := func(dismissals review.Waivers, claims ...check.Claim) *review.Report {
			job := added("a.go")
			job.Dismissals = dismissals
			return mustReview(t, beside(changeChecker("x", check.Finished(claims...), nil)), job)
		}
		first := review.NewBaseline(reviewOf(nil, pair[0], pair[1])).Findings[0]
		// A dismissal on a pull request contains nothing but the id.
		dismissals := review.Waivers{first.ID: {By: "someone"}}
		both := reviewOf(dismissals, pair[1], pair[0]).State()
		if alone, other := reviewOf(dismissals, pair[0]).State(), reviewOf(dismissals, pair[1]).State(); alone != review.Passed ||
			other != review.Failed || both != review.Failed {
			t.Errorf("%s: the dismissed one is %s, the other %s, and both %s", name, alone, other, both)
		}
	}
}

func TestAKeyOutlastsARewording(t *testing.T) {
	idOf := func(message string) string {
		report := mustReview(t, beside(changeChecker("x", check.Finished(check.Claim{Key: "TestPay", Message: message}), nil)), added("a.go"))
		return report.ChangeChecks[0].Findings[0].ID()
	}
	if idOf("It fails after 1s.") != idOf("It fails after 2s.") {
		t.Error("the id follows the message")
	}
}

func TestWhatAFindingBringsAlongIsMaskedAndBounded(t *testing.T) {
	token := secrettest.Token()
	sound := check.Claim{
		Path: "a.go", Line: 1, Related: []review.Location{{Line: 2, Message: "holds " + token}},
		Fix:      []review.Edit{{Line: 1, Old: "one\n", New: "1\n"}, {Path: "old.go", Line: 1, New: "0\n"}},
		Evidence: &review.Evidence{Command: "run " + token, Output: token + strings.Repeat("long ", 20_000)},
	}
	leaking := check.Claim{Path: "a.go", Line: 2, Fix: []review.Edit{{Line: 1, New: "fine\n"}, {Line: 2, New: token}}}
	found := mustReview(t, beside(changeChecker("x", check.Finished(sound, leaking), nil)), withCaller("x\n")).Files[0].Checks[0].Findings

	if want := (review.Location{Path: "a.go", Line: 2, EndLine: 2, Message: "holds " + secrets.Mask}); found[0].Related[0] != want {
		t.Errorf("got %+v", found[0].Related)
	}
	if evidence := found[0].Evidence; strings.Contains(evidence.Command+evidence.Output, token) || len(evidence.Output) > 20_000 {
		t.Errorf("got %.100q, of %d bytes", evidence, len(evidence.Output))
	}
	if len(found[0].Fix) != 2 || found[0].Fix[0].Path != "a.go" || found[1].Fix != nil {
		t.Errorf("the fixes are %+v and %+v", found[0].Fix, found[1].Fix)
	}
}

func TestCheckersOfTheChangeRunBesideEachOtherAndTheModel(t *testing.T) {
	// Each waits for all the others to have begun, so the review ends only if they run at once.
	var begun sync.WaitGroup
	begun.Add(3)
	meet := func() {
		begun.Done()
		begun.Wait()
	}
	ofChange := func(name string) check.Checker {
		return check.Checker{Name: name, Change: func(_ context.Context, whole *check.Change) (check.Result, error) {
			whole.Review.Working("compiling")
			meet()
			return check.Finished(), nil
		}}
	}
	driver := beside(ofChange("x"), ofChange("y"))
	driver.Reviewer.File = func(context.Context, *check.File) (check.Result, error) {
		meet()
		return check.Finished(), nil
	}
	var progress run.Progress
	var activities []string
	driver.Observe = func(event run.Event) {
		progress.Observe(event, time.Now())
		activities = append(activities, progress.Activity)
	}
	wantReport(t, mustReview(t, driver, added("a.go")), review.Passed)
	if !slices.Contains(activities, "x: compiling") || !slices.Contains(activities, "y: compiling") || len(progress.Running) > 0 {
		t.Errorf("saw %q, and %q still run", activities, progress.Running)
	}
}

func TestOnceKeepsOnlyACompleteResultUnderItsKey(t *testing.T) {
	runs, key, result := 0, "first", check.Result{Coverage: []check.Coverage{{Gap: timedOut}}}
	driver := beside(check.Checker{Name: "x", Change: func(_ context.Context, whole *check.Change) (check.Result, error) {
		return whole.Review.Once(key, func() (check.Result, error) {
			runs++
			return result, nil
		}), nil
	}})
	driver.Cache = &memoryCache{}
	wantRuns := func(want int, cached bool) {
		t.Helper()
		if got := mustReview(t, driver, added("a.go")).ChangeChecks[0]; runs != want || got.Cached != cached {
			t.Errorf("%d runs, want %d: %+v", runs, want, got)
		}
	}
	wantRuns(1, false)
	result = check.Finished(check.Claim{Path: "a.go", Line: 1})
	wantRuns(2, false)
	wantRuns(2, true)
	wantReport(t, mustReview(t, driver, added("a.go")), review.Failed, "a.go:1")
	key = "second"
	wantRuns(3, false)
	driver.Checkers[0].Version++
	wantRuns(4, false)
}

func TestOneShardRunsEachCheckerOfTheChange(t *testing.T) {
	runs := 0
	driver := beside(check.Checker{Name: "x", Change: func(_ context.Context, whole *check.Change) (check.Result, error) {
		runs++
		if len(whole.Items) != 3 {
			t.Errorf("it got %d files", len(whole.Items))
		}
		return check.Finished(), nil
	}})
	for index := range 3 {
		job, err := added("a.go", "b.go", "c.go").Shard(index+1, 3)
		if err != nil {
			t.Fatal(err)
		}
		mustReview(t, driver, job)
	}
	if runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
}

// countingSource counts the loads of each file.
type countingSource struct {
	change.Source
	mu    sync.Mutex
	loads map[string]int
}

func (s *countingSource) Load(entry change.Entry) (before, after change.Content, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loads[entry.Path()]++
	return s.Source.Load(entry)
}

func TestEachFileIsLoadedOnce(t *testing.T) {
	job := added("a.go", "b.go")
	source := &countingSource{Source: job.Change.Source, loads: map[string]int{}}
	job.Change.Source, job.Dismissals = source, review.Waivers{"some": {}}
	reader := check.Checker{Name: "x", Change: func(_ context.Context, whole *check.Change) (check.Result, error) {
		for _, item := range whole.Review.Selected() {
			if _, err := whole.Review.ForModel(item, whole.Intent); err != nil {
				return check.Result{}, err
			}
		}
		return check.Finished(check.Claim{Path: "a.go", Line: 1}), nil
	}}
	driver := beside(reader)
	driver.Reviewer.ReadsRelated = true
	wantReport(t, mustReview(t, driver, job), review.Failed, "a.go:1")
	if source.loads["a.go"] != 1 || source.loads["b.go"] != 1 {
		t.Errorf("got %v", source.loads)
	}
}
