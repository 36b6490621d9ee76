package run_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

var weakHash = check.Rule{ID: "go/weak-hash", Category: change.Security, Severity: review.Major}

// withRule is a driver whose one rule fires on the first line of every file, lock files included.
func withRule(err error) run.Driver {
	rules := fileChecker("rules", check.Finished(weakHash.At(1, 1)), err)
	rules.Rules, rules.AlsoReads = []check.Rule{weakHash}, []change.Skip{change.SkipLockFile}
	return run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{rules}}
}

func glob(t *testing.T, pattern string) change.Glob {
	t.Helper()
	parsed, err := change.ParseGlob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestPolicyTurnsARuleOffByPath(t *testing.T) {
	job := added("a.go", "old/b.go")
	job.Policy.Paths = []change.PathRule{{Glob: glob(t, "old/"), DisabledRules: []string{"Go/Weak-Hash"}}}
	wantReport(t, mustReview(t, withRule(nil), job), review.Failed, "a.go:1 security major go/weak-hash")

	job.Policy.DisabledRules = []string{"go", "sarif/any/rule"}
	wantReport(t, mustReview(t, withRule(nil), job), review.Passed)

	job.Policy.DisabledRules = []string{"go/weak"}
	if _, err := withRule(nil).Review(t.Context(), job); err == nil {
		t.Error("a name that is no rule was taken")
	}
}

func TestARuleCanFailASkippedFileButNeverPassIt(t *testing.T) {
	job := added("go.sum")
	failed := mustReview(t, withRule(nil), job)
	wantReport(t, failed, review.Failed, "go.sum:1 security major")

	job.Policy.Baseline = review.NewBaseline(failed).Waivers()
	waived := mustReview(t, withRule(nil), job)
	failed.Remove(failed.Files[0].Path, failed.Files[0].Checks[0].Findings[0].Fingerprint, review.Waiver{By: "someone"})
	for _, report := range []*review.Report{waived, failed} {
		data, err := json.Marshal(report)
		var reread review.Report
		if err := errors.Join(err, json.Unmarshal(data, &reread)); err != nil {
			t.Fatal(err)
		}
		if reread.Files[0].State() != review.Skipped || len(review.NewBaseline(&reread).Findings) != 1 {
			t.Errorf("got %s", data)
		}
	}

	broken := mustReview(t, withRule(errors.New("broken")), job)
	wantReport(t, broken, review.Incomplete, "go.sum:1", "go.sum security incomplete checker_error")
	wantReport(t, mustRerun(t, withRule(nil), job, broken), review.Passed, "go.sum:1")
}

func TestNoRuleReadsWhatPolicyIgnores(t *testing.T) {
	ignoring := policy.Policy{Paths: []change.PathRule{{Glob: glob(t, "go.sum"), Ignore: new(true)}}}
	project := checktest.Project{After: map[string]string{"go.sum": "x\n"}}
	job := run.Job{Change: project.Change(ignoring.Rules()), Policy: ignoring}
	wantReport(t, mustReview(t, withRule(nil), job), review.Passed)
}

func TestACrossFileClaimOnASkippedFileCounts(t *testing.T) {
	ignoring := policy.Policy{Paths: []change.PathRule{{Glob: glob(t, "vendor/"), Ignore: new(true)}}}
	for path, want := range map[string]review.State{
		"go.sum": review.Failed, "empty.go": review.Failed, "vendor/a.go": review.Passed,
	} {
		project := checktest.Project{After: map[string]string{"go.sum": "x\n", "empty.go": "", "vendor/a.go": "x\n"}}
		scanner := changeChecker("scanner", check.Finished(check.Claim{Path: path, Line: 1}), nil)
		driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{scanner}}
		job := run.Job{Change: project.Change(ignoring.Rules()), Policy: ignoring}
		if got := mustReview(t, driver, job).State(); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestPolicyMayNotNameACheckerThatIsNotThere(t *testing.T) {
	job := added("a.go")
	job.Policy.Checkers = map[string]policy.Mode{"rulez": policy.Block}
	if _, err := withRule(nil).Review(t.Context(), job); err == nil {
		t.Error("the review began")
	}
}

func TestAWaiverCoversOneCheckerOnly(t *testing.T) {
	onLine1 := check.Finished(check.Claim{Line: 1})
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{fileChecker("naming", onLine1, nil)}}
	job := added("a.go")
	job.Policy.Baseline = review.NewBaseline(mustReview(t, driver, job)).Waivers()
	driver.Checkers[0].Name = "keys"
	wantReport(t, mustReview(t, driver, job), review.Failed, "a.go:1")
}
