package run_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

var twoCategories = policy.Policy{Categories: []change.Category{change.Code, change.Security}}

// added is a job that adds files of two lines each.
func added(paths ...string) run.Job {
	project := checktest.Project{After: map[string]string{}}
	for _, path := range paths {
		project.After[path] = "one\ntwo\n"
	}
	return jobOf(project)
}

func jobOf(project checktest.Project) run.Job {
	return run.Job{Change: project.Change(twoCategories.Rules()), Policy: twoCategories}
}

// fakeModel is a reviewer that notes what it is asked.
type fakeModel struct {
	mu       sync.Mutex
	asked    []string
	settings string
	answer   func(file *check.File) check.Result
}

func (m *fakeModel) reviewer() check.Reviewer {
	reviewer := checktest.Approver()
	reviewer.Deepens = true
	reviewer.Settings = func(*check.File) string { return m.settings }
	reviewer.File = func(_ context.Context, file *check.File) (check.Result, error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, category := range file.Categories {
			m.asked = append(m.asked, file.Diff.Entry.Path()+" "+string(category))
			file.Progress.Answered(category, review.Usage{Requests: 1})
		}
		if m.answer == nil {
			return check.Result{Coverage: []check.Coverage{{Whole: true, Usage: review.Usage{Requests: 1}}}}, nil
		}
		return m.answer(file), nil
	}
	return reviewer
}

// wantAsked also forgets what was asked.
func (m *fakeModel) wantAsked(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(m.asked, want) {
		t.Errorf("asked about %q, want %q", m.asked, want)
	}
	m.asked = nil
}

func always(result check.Result) func(*check.File) check.Result {
	return func(*check.File) check.Result { return result }
}

var timedOut = review.Gap{Reason: review.Timeout, Detail: "Too slow."}

// onlyCode leaves the security check without an answer.
func onlyCode(claims ...check.Claim) check.Result {
	return check.Result{Claims: claims, Coverage: []check.Coverage{
		{Category: change.Code, Whole: true}, {Category: change.Security, Gap: timedOut},
	}}
}

func fileChecker(name string, result check.Result, err error) check.Checker {
	return check.Checker{Name: name, File: func(context.Context, *check.File) (check.Result, error) { return result, err }}
}

func changeChecker(name string, result check.Result, err error) check.Checker {
	return check.Checker{Name: name, Change: func(context.Context, *check.Change) (check.Result, error) { return result, err }}
}

type memoryCache struct{ entries sync.Map }

func (c *memoryCache) Put(key string, value []byte) { c.entries.Store(key, value) }

func (c *memoryCache) Get(key string) ([]byte, bool) {
	value, _ := c.entries.Load(key)
	data, ok := value.([]byte)
	return data, ok
}

func mustReview(t *testing.T, driver run.Driver, job run.Job) *review.Report {
	t.Helper()
	report, err := driver.Review(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// wantReport takes the starts of the lines that checktest.Lines gives.
func wantReport(t *testing.T, report *review.Report, state review.State, lines ...string) {
	t.Helper()
	if got := checktest.Lines(report); report.State() != state || !slices.EqualFunc(got, lines, strings.HasPrefix) {
		t.Errorf("%s with %q, want %s with %q", report.State(), got, state, lines)
	}
}

func TestAFindingNamesItsCheckerAndRule(t *testing.T) {
	claim := check.Claim{Line: 2, Category: change.Security, Message: "Wrong."}
	model := fakeModel{answer: always(check.Finished(claim))}
	claim.Rule = "weak-hash"
	rules := fileChecker("rules", check.Finished(claim), nil)
	report := mustReview(t, run.Driver{Reviewer: model.reviewer(), Checkers: []check.Checker{rules}}, added("a.go"))

	findings := report.Files[0].Checks[1].Findings
	if len(findings) != 2 || findings[0].Checker != "approver" || findings[1].Checker != "rules" || findings[1].Rule != "weak-hash" {
		t.Fatalf("got %+v", findings)
	}
	if want := []review.Checker{{Name: "approver", Version: 1}, {Name: "rules"}}; !slices.Equal(report.Checkers, want) {
		t.Errorf("the report lists %v", report.Checkers)
	}
	findings = report.Waived(review.Waivers{findings[0].ID(): {By: "someone"}}).Files[0].Checks[1].Findings
	if findings[0].Blocks() || !findings[1].Blocks() {
		t.Error("a waiver of the model's finding must not cover the rule's")
	}
}

func TestNoClaimIsLost(t *testing.T) {
	for name, test := range map[string]struct {
		checker check.Checker
		state   review.State
		want    []string
	}{
		"under a category that the file lacks": {
			fileChecker("x", check.Finished(check.Claim{Line: 1, Category: change.Memory}), nil),
			review.Failed, []string{"a.go:1 code major"},
		},
		"on a line that the file lacks": {
			fileChecker("x", check.Finished(check.Claim{Line: 99}), nil),
			review.Failed, []string{"a.go:0 code major"},
		},
		"beside an error": {
			fileChecker("x", check.Finished(check.Claim{Line: 1}), errors.New("broken")),
			review.Failed, []string{"a.go:1 code", "a.go code incomplete checker_error", "a.go security incomplete"},
		},
		"in a panic": {
			check.Checker{Name: "x", File: func(context.Context, *check.File) (check.Result, error) { panic("oops") }},
			review.Incomplete, []string{"a.go code incomplete checker_error: The checker x failed: it panicked", "a.go security"},
		},
		"on a file that the project lacks": {
			changeChecker("x", check.Finished(check.Claim{Path: "b.go"}), nil),
			review.Failed, []string{"change code major: In b.go: "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{test.checker}}
			wantReport(t, mustReview(t, driver, added("a.go")), test.state, test.want...)
		})
	}
}

func TestAReviewThatCannotBegin(t *testing.T) {
	fine := fileChecker("x", check.Finished(), nil)
	for name, driver := range map[string]run.Driver{
		"rules alone":          {Checkers: []check.Checker{fine}},
		"one name twice":       {Reviewer: checktest.Approver(), Checkers: []check.Checker{fine, fine}},
		"a person's name":      {Reviewer: checktest.Approver(), Checkers: []check.Checker{{Name: review.Person, File: fine.File}}},
		"a checker that is no": {Reviewer: checktest.Approver(), Checkers: []check.Checker{{Name: "x"}}},
	} {
		if report, err := driver.Review(t.Context(), added("a.go")); err == nil {
			t.Errorf("%s: the review is %s", name, report.State())
		}
	}
}

func TestPolicySaysWhichCheckersRunAndBlock(t *testing.T) {
	copies := changeChecker("copies", check.Finished(check.Claim{Path: "b.go", Line: 1, Severity: review.Minor}), nil)
	copies.OptIn = true
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{copies}}
	under := func(mode policy.Mode) *review.Report {
		job := added("a.go", "b.go")
		job.Policy.Checkers = map[string]policy.Mode{"copies": mode}
		return mustReview(t, driver, job)
	}
	wantReport(t, under(""), review.Passed)
	wantReport(t, under(policy.Off), review.Passed)
	wantReport(t, under(policy.Report), review.Passed, "b.go:1 code minor")
	wantReport(t, under(policy.Block), review.Failed, "b.go:1 code major")
}

func TestAReviewersOwnConfidenceHoldsUntilPolicyNamesOne(t *testing.T) {
	unsure := check.Finished(check.Claim{Line: 1, Confidence: new(70)})
	model := fakeModel{answer: always(unsure)}
	driver := run.Driver{Reviewer: model.reviewer()}
	driver.Reviewer.Confidence = 65
	driver.Reviewer.Describe = func() review.Reviewer { return review.Reviewer{Measured: &review.Measurement{}} }
	job := added("a.go")
	report := mustReview(t, driver, job)
	if report.State() != review.Failed || report.Reviewer.Blocks.Confidence != 65 || report.Reviewer.Measured == nil {
		t.Errorf("%s by %+v", report.State(), report.Reviewer)
	}
	job.Policy.Confidence = new(80)
	report = mustReview(t, driver, job)
	if report.State() != review.Passed || report.Reviewer.Measured != nil {
		t.Errorf("%s by %+v", report.State(), report.Reviewer)
	}
}

func TestAReviewersOwnConfidenceIsForNoOtherChecker(t *testing.T) {
	for _, test := range []struct {
		reviewers, claimed int
		want               review.State
	}{{65, 70, review.Passed}, {100, 90, review.Failed}} {
		other := fileChecker("other", check.Finished(check.Claim{Line: 1, Confidence: &test.claimed}), nil)
		driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{other}}
		driver.Reviewer.Confidence = test.reviewers
		if got := mustReview(t, driver, added("a.go")).State(); got != test.want {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestAWaiverClosesNoGap(t *testing.T) {
	model := fakeModel{answer: always(onlyCode(check.Claim{Line: 1, Category: change.Security}))}
	driver, job := run.Driver{Reviewer: model.reviewer()}, added("a.go")
	job.Policy.Baseline = review.NewBaseline(mustReview(t, driver, job)).Waivers()
	wantReport(t, mustReview(t, driver, job), review.Incomplete, "a.go:1 security", "a.go security incomplete timeout")
}

func TestAReviewerBelowPolicysMinimumPassesNothing(t *testing.T) {
	outage := check.Result{Coverage: []check.Coverage{{Gap: review.Gap{Reason: review.Unreachable}}}}
	for name, test := range map[string]struct {
		result  check.Result
		weights string
		recall  float64
		want    review.Reason
	}{
		"good enough":                 {check.Finished(), "known", 0.9, ""},
		"not good enough":             {check.Finished(), "known", 0.1, review.BelowMinimum},
		"an outage is no way round":   {outage, "known", 0.1, review.BelowMinimum},
		"a model that nobody has met": {outage, "", 0.1, review.Unreachable},
	} {
		model := fakeModel{answer: always(test.result)}
		driver := run.Driver{Reviewer: model.reviewer()}
		driver.Reviewer.Describe = func() review.Reviewer { return review.Reviewer{Weights: test.weights} }
		driver.Measured = func(review.Reviewer) *review.Measurement { return &review.Measurement{Recall: test.recall, Cases: 100} }
		job := added("a.go")
		job.Policy.Minimum.Recall = new(50)
		if got := mustReview(t, driver, job).Files[0].Checks[0].Reason; got != test.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestLanesHoldOneFileEachAndTheOrderIsKept(t *testing.T) {
	const lanes = 3
	var (
		paths   []string
		arrived sync.WaitGroup
		busy    [lanes]sync.Mutex
	)
	for i := range 20 {
		paths = append(paths, fmt.Sprintf("f%02d.go", i))
	}
	arrived.Add(lanes)
	reviewer := checktest.Approver()
	reviewer.Lanes = lanes
	reviewer.File = func(_ context.Context, file *check.File) (check.Result, error) {
		if !busy[file.Lane].TryLock() {
			return check.Result{}, errors.New("the lane is in use")
		}
		defer busy[file.Lane].Unlock()
		// The first files end only once every lane has one.
		if file.Number <= lanes {
			arrived.Done()
			arrived.Wait()
		}
		return check.Finished(), nil
	}
	report := mustReview(t, run.Driver{Reviewer: reviewer}, added(paths...))
	wantReport(t, report, review.Passed)
	if !slices.EqualFunc(report.Files, paths, func(file review.File, path string) bool { return file.Path == path }) {
		t.Errorf("got %+v", report.Files)
	}
}

func TestAnIgnoredFileIsSkippedAndADeepOneSeesItsCallers(t *testing.T) {
	caller := "from a import total\n\ndef report():\n    return total()\n"
	job := jobOf(checktest.Project{
		Before: map[string]string{"c.py": caller},
		After:  map[string]string{"c.py": caller, "a.py": "def total():\n    return 1\n", "b.py": "x = 1\n"},
	})
	job.Depth, job.Depths = run.Deep, map[string]run.Depth{"b.py": run.Ignore}
	model := fakeModel{answer: always(check.Result{Coverage: []check.Coverage{{Whole: true, Related: []int{0}}}})}
	reviewer := model.reviewer()
	reviewer.ReadsRelated = true
	report := mustReview(t, run.Driver{Reviewer: reviewer}, job)
	model.wantAsked(t, "a.py code", "a.py security")
	want := []review.Context{{Relation: "caller", Path: "c.py", Name: "report", Line: 3}}
	if got := report.Files[0].Checks[0].Context; !slices.Equal(got, want) || report.Files[1].Skip != change.SkipByPerson {
		t.Errorf("got %+v", report.Files)
	}
}

func TestShardsMakeUpTheFullReview(t *testing.T) {
	copies := changeChecker("copies", check.Finished(check.Claim{Path: "c.go", Line: 1}), nil)
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{copies}}
	var parts []*review.Report
	for index := 1; index <= 2; index++ {
		job, err := added("a.go", "b.go", "c.go").Shard(index, 2)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, mustReview(t, driver, job))
	}
	merged, err := review.Merge(parts)
	if err != nil || len(merged.Files) != 3 || len(parts[0].Files) == 3 {
		t.Fatalf("got %+v, %v", merged, err)
	}
	wantReport(t, merged, review.Failed, "c.go:1 code")

	parts[1].Checkers = parts[1].Checkers[:1]
	if _, err := review.Merge(parts); err == nil {
		t.Error("merged a shard that ran without one of the checkers")
	}
	if _, err := added("a.go").Shard(3, 2); err == nil {
		t.Error("made shard 3 of 2")
	}
}

func TestAShardThatAskedNoModelMergesUnderTheSamePolicyOnly(t *testing.T) {
	calibrated, unasked := checktest.Approver(), checktest.Approver()
	calibrated.Confidence = 65
	unasked.Describe = func() review.Reviewer { return review.Reviewer{} }
	shard := func(index int, reviewer check.Reviewer, confidence *int) *review.Report {
		job := added("a.go")
		job.Policy.Confidence = confidence
		job, err := job.Shard(index, 2)
		if err != nil {
			t.Fatal(err)
		}
		return mustReview(t, run.Driver{Reviewer: reviewer}, job)
	}
	merged, err := review.Merge([]*review.Report{shard(2, unasked, nil), shard(1, calibrated, nil)})
	if err != nil || merged.Reviewer.Blocks.Confidence != 65 {
		t.Errorf("got %+v, %v", merged, err)
	}
	if _, err := review.Merge([]*review.Report{shard(2, unasked, new(90)), shard(1, calibrated, nil)}); err == nil {
		t.Error("merged shards with different thresholds")
	}
}

func TestTheSummaryDoesNotMoveTheVerdict(t *testing.T) {
	model := fakeModel{answer: always(check.Finished(check.Claim{Line: 1, Message: "Wrong."}))}
	driver := run.Driver{Reviewer: model.reviewer()}
	driver.Reviewer.Summarise = func(_ context.Context, _ []string, results string) (check.Summary, error) {
		if !strings.Contains(results, "a.go (added): failed\n- major: Wrong.") {
			return check.Summary{}, errors.New("it found nothing to say")
		}
		return check.Summary{Points: []string{"All is well."}}, nil
	}
	if report := mustReview(t, driver, added("a.go")); report.State() != review.Failed || len(report.Overall.Summary) != 1 {
		t.Errorf("praise: %s, %+v", report.State(), report.Overall)
	}
	model.answer = nil
	if report := mustReview(t, driver, added("a.go")); report.State() != review.Passed || len(report.Overall.Notes) != 1 {
		t.Errorf("failure: %s, %+v", report.State(), report.Overall)
	}
}

func TestProgressFollowsTheEvents(t *testing.T) {
	var (
		model    fakeModel
		progress run.Progress
	)
	driver := run.Driver{Reviewer: model.reviewer(), Cache: &memoryCache{}}
	driver.Observe = func(event run.Event) { progress.Observe(event, time.Now()) }
	mustReview(t, driver, added("cached.go"))
	report := mustReview(t, driver, jobOf(checktest.Project{
		After: map[string]string{"a.go": "x\n", "cached.go": "one\ntwo\n", "empty.go": "", "go.sum": "z\n"},
	}))
	if progress.Done != 4 || progress.Total != 4 || progress.Usage.Requests != 2 || report.Usage.Requests != 2 {
		t.Errorf("got %+v", progress)
	}
}
