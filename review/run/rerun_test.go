package run_test

import (
	"errors"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

func mustRerun(t *testing.T, driver run.Driver, job run.Job, earlier *review.Report) *review.Report {
	t.Helper()
	report, err := driver.Rerun(t.Context(), job, earlier)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestARerunAsksOnlyWhatIsOpenAndLeavesTheEarlierReportAlone(t *testing.T) {
	model := fakeModel{answer: always(onlyCode())}
	driver, job := run.Driver{Reviewer: model.reviewer()}, added("a.go")
	earlier := mustReview(t, driver, job)
	model.asked, model.answer = nil, nil
	wantReport(t, mustRerun(t, driver, job, earlier), review.Passed)
	model.wantAsked(t, "a.go security")
	wantReport(t, earlier, review.Incomplete, "a.go security incomplete timeout")
}

func TestARerunKeepsWhatWasFoundAndDecided(t *testing.T) {
	first := check.Claim{Line: 1, Category: change.Security}
	second := check.Claim{Line: 2, Category: change.Security}
	model := fakeModel{answer: always(onlyCode(first, second))}
	driver, job := run.Driver{Reviewer: model.reviewer()}, added("a.go")
	earlier := mustReview(t, driver, job)
	earlier.Remove("a.go", earlier.Files[0].Checks[1].Findings[0].Fingerprint, review.Waiver{By: "someone"})

	model.answer = always(check.Finished(first))
	report := mustRerun(t, driver, job, earlier)
	wantReport(t, report, review.Failed, "a.go:1 security", "a.go:2 security")
	if findings := report.Files[0].Checks[1].Findings; findings[0].Blocks() || !findings[1].Blocks() {
		t.Errorf("got %+v", findings)
	}
}

func TestADismissedCopyStaysDismissedWhenOtherCategoriesAreRerun(t *testing.T) {
	model := fakeModel{answer: always(onlyCode())}
	copies := changeChecker("copies", check.Finished(check.Claim{Path: "a.go", Line: 1}), nil)
	driver, job := run.Driver{Reviewer: model.reviewer(), Checkers: []check.Checker{copies}}, added("a.go")
	job.Dismissals = review.NewBaseline(mustReview(t, driver, job)).Waivers()
	earlier := mustReview(t, driver, job)
	model.answer = nil
	wantReport(t, mustRerun(t, driver, job, earlier), review.Passed, "a.go:1 code")
}

func TestARerunClosesNoGapWithOtherCode(t *testing.T) {
	model := fakeModel{answer: always(onlyCode())}
	driver := run.Driver{Reviewer: model.reviewer()}
	earlier := mustReview(t, driver, added("a.go"))
	model.answer = nil

	ignoring := added("a.go")
	ignoring.Depth = run.Ignore
	for name, job := range map[string]run.Job{
		"edited":  jobOf(checktest.Project{After: map[string]string{"a.go": "edited\n"}}),
		"emptied": jobOf(checktest.Project{After: map[string]string{"a.go": ""}}),
		"ignored": ignoring,
	} {
		if got := mustRerun(t, driver, job, earlier).State(); got != review.Incomplete {
			t.Errorf("%s: %s", name, got)
		}
	}
	for _, job := range []run.Job{added("b.go"), added("a.go", "b.go")} {
		if _, err := driver.Rerun(t.Context(), job, earlier); !errors.Is(err, run.ErrOtherChange) {
			t.Errorf("got %v", err)
		}
	}
}

func TestARerunDoesNotPassAFileThatChangedAfterItPassed(t *testing.T) {
	model := fakeModel{answer: func(file *check.File) check.Result {
		if file.Number == 1 {
			return check.Finished()
		}
		return onlyCode()
	}}
	driver := run.Driver{Reviewer: model.reviewer()}
	earlier := mustReview(t, driver, added("a.go", "b.go"))
	model.answer = nil
	edited := jobOf(checktest.Project{After: map[string]string{"a.go": "edited\n", "b.go": "one\ntwo\n"}})
	wantReport(t, mustRerun(t, driver, edited, earlier), review.Incomplete,
		"a.go code incomplete not_reviewed: The file has changed", "a.go security incomplete")
}

func TestARerunByAnotherReviewerIsRefused(t *testing.T) {
	model := fakeModel{answer: always(onlyCode())}
	driver, job := run.Driver{Reviewer: model.reviewer()}, added("a.go")
	earlier := mustReview(t, driver, job)
	driver.Reviewer.Describe = func() review.Reviewer { return review.Reviewer{Model: "other", Weights: "other"} }
	if _, err := driver.Rerun(t.Context(), job, earlier); !errors.Is(err, run.ErrOtherReviewer) {
		t.Errorf("got %v", err)
	}
}

func TestARerunFindsWhatAFreshReviewWould(t *testing.T) {
	unsure := check.Claim{Line: 1, Category: change.Security, Confidence: new(50)}
	sure := check.Claim{Line: 1, Category: change.Security}
	filled := added("a.go")
	for name, test := range map[string]struct {
		first                run.Job
		model, other         check.Result
		modelThen, otherThen check.Result
	}{
		"a surer finding in the same place":    {filled, onlyCode(unsure), check.Finished(), check.Finished(sure), check.Finished()},
		"another checker's, in a closed check": {filled, check.Finished(), onlyCode(), check.Finished(), check.Finished(check.Claim{})},
		"in a file that was empty": {
			jobOf(checktest.Project{After: map[string]string{"a.go": ""}}),
			check.Finished(), check.Finished(), check.Finished(sure), check.Finished(),
		},
	} {
		driverOf := func(model, other check.Result) run.Driver {
			fake := &fakeModel{answer: always(model)}
			return run.Driver{Reviewer: fake.reviewer(), Checkers: []check.Checker{fileChecker("x", other, nil)}}
		}
		earlier := mustReview(t, driverOf(test.model, test.other), test.first)
		report := mustRerun(t, driverOf(test.modelThen, test.otherThen), filled, earlier)
		if earlier.State() == review.Failed || report.State() != review.Failed {
			t.Errorf("%s: %s, then %s", name, earlier.State(), report.State())
		}
	}
}

func TestARerunWithoutACheckerThatFailedIsRefused(t *testing.T) {
	broken := fileChecker("x", check.Result{}, errors.New("broken"))
	earlier := mustReview(t, run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{broken}}, added("a.go"))
	_, err := run.Driver{Reviewer: checktest.Approver()}.Rerun(t.Context(), added("a.go"), earlier)
	if !errors.Is(err, run.ErrOtherReviewer) {
		t.Errorf("got %v", err)
	}
}

func TestASmallModelThatIsOutOfReachClosesNoGapOfALargeOne(t *testing.T) {
	large := fakeModel{answer: always(onlyCode())}
	earlier := mustReview(t, run.Driver{Reviewer: large.reviewer()}, added("a.go"))
	small := smallModel(&fakeModel{})
	small.Name, small.Describe = "small", func() review.Reviewer { return review.Reviewer{} }
	if _, err := (run.Driver{Reviewer: small}).Rerun(t.Context(), added("a.go"), earlier); !errors.Is(err, run.ErrOtherReviewer) {
		t.Errorf("got %v", err)
	}
}
