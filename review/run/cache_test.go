package run_test

import (
	"context"
	"errors"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

func TestWhatInvalidatesTheCache(t *testing.T) {
	type setting struct {
		model   fakeModel
		driver  run.Driver
		project checktest.Project
		job     run.Job
	}
	for name, test := range map[string]struct {
		alter func(*setting)
		asks  bool
	}{
		"nothing":           {func(*setting) {}, false},
		"the threshold":     {func(s *setting) { s.job.Policy.Confidence = new(10) }, false},
		"a waiver":          {func(s *setting) { s.job.Dismissals = review.Waivers{"x": {}} }, false},
		"git's object name": {func(s *setting) { s.job.Change.Items[0].New.ID = "committed" }, false},
		"the file":          {func(s *setting) { s.project.After["a.go"] = "other\n" }, true},
		"its old side":      {func(s *setting) { s.project.Before["a.go"] = "other\n" }, true},
		"its mode":          {func(s *setting) { s.job.Change.Items[0].New.Kind = change.Executable }, true},
		"instructions":      {func(s *setting) { s.job.Policy.Guides = map[string]string{".": "Be strict."} }, true},
		"the depth":         {func(s *setting) { s.job.Depth = run.Deep }, true},
		"the settings":      {func(s *setting) { s.model.settings = "another model" }, true},
		"the version":       {func(s *setting) { s.driver.Reviewer.Version++ }, true},
		"the checker":       {func(s *setting) { s.driver.Reviewer.Name = "other" }, true},
		"a part of its own": {func(s *setting) { s.driver.Cache = run.Apart(s.driver.Cache, "repeat 2") }, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := &setting{project: checktest.Project{
				Before: map[string]string{"a.go": "old\n"}, After: map[string]string{"a.go": "new\n"},
			}}
			s.driver = run.Driver{Reviewer: s.model.reviewer(), Cache: &memoryCache{}}
			s.job = jobOf(s.project)
			mustReview(t, s.driver, s.job)
			s.model.asked = nil
			test.alter(s)
			report := mustReview(t, s.driver, s.job)
			wantReport(t, report, review.Passed)
			got := report.Files[0].Checks[0]
			if asked := len(s.model.asked) > 0; asked != test.asks || got.Cached == asked {
				t.Errorf("asked about %q, and got %+v", s.model.asked, got)
			}
			if got.Usage.Requests+got.Saved.Requests != 1 || got.Cached && got.Usage.Requests != 0 {
				t.Errorf("the cost is %+v, and %+v was saved", got.Usage, got.Saved)
			}
		})
	}
}

func TestOnlyACompleteAndFinalAnswerIsCached(t *testing.T) {
	for name, security := range map[string]check.Coverage{
		"a gap":         {Whole: true, Gap: timedOut},
		"half the file": {Edits: []change.Span{{From: 0, To: 1}}},
		"provisional":   {Whole: true, Provisional: true},
	} {
		t.Run(name, func(t *testing.T) {
			security.Category = change.Security
			coverage := []check.Coverage{{Category: change.Code, Whole: true}, security}
			model := fakeModel{answer: always(check.Result{Coverage: coverage})}
			driver := run.Driver{Reviewer: model.reviewer(), Cache: &memoryCache{}}
			mustReview(t, driver, added("a.go"))
			model.asked, model.answer = nil, nil
			wantReport(t, mustReview(t, driver, added("a.go")), review.Passed)
			model.wantAsked(t, "a.go security")
		})
	}
}

func TestPolicyAppliesAfterTheCache(t *testing.T) {
	model := fakeModel{answer: always(check.Finished(check.Claim{Line: 1, Category: change.Code, Severity: review.Minor}))}
	driver, job := run.Driver{Reviewer: model.reviewer(), Cache: &memoryCache{}}, added("a.go")
	wantReport(t, mustReview(t, driver, job), review.Passed, "a.go:1 code minor")
	job.Policy.Severity = review.Minor
	wantReport(t, mustReview(t, driver, job), review.Failed, "a.go:1 code minor")
	model.wantAsked(t, "a.go code", "a.go security")
}

func TestACachedPassDoesNotHideAnotherCheckersFailure(t *testing.T) {
	var model fakeModel
	driver := run.Driver{Reviewer: model.reviewer(), Cache: &memoryCache{}}
	mustReview(t, driver, added("a.go"))
	driver.Checkers = []check.Checker{fileChecker("rules", check.Result{}, errors.New("broken"))}
	wantReport(t, mustReview(t, driver, added("a.go")), review.Incomplete,
		"a.go code incomplete checker_error: The checker rules failed: broken.", "a.go security incomplete")
}

type fakeServer struct {
	profile inference.Profile
	err     error
}

func (fakeServer) Endpoint() string { return "somewhere" }

func (s fakeServer) Discover(context.Context) (inference.Profile, error) { return s.profile, s.err }

func TestAServerThatIsDownIsKnownByWhatItLastSaid(t *testing.T) {
	cache := &memoryCache{}
	known := inference.Profile{Model: "m", Identity: "weights"}
	if found, err := run.Discover(t.Context(), fakeServer{profile: known}, cache); err != nil || found.Outage != nil {
		t.Fatalf("got %+v, %v", found, err)
	}
	down := fakeServer{inference.Profile{Model: "m"}, &inference.Error{Fault: inference.FaultUnreachable}}
	if found, err := run.Discover(t.Context(), down, cache); err != nil || found.Profile != known || found.Outage == nil {
		t.Errorf("got %+v, %v", found, err)
	}
	if _, err := run.Discover(t.Context(), fakeServer{err: errors.New("name a model")}, cache); err == nil {
		t.Error("a model that is not set up passed for an outage")
	}
}

func TestAClaimWithNoCategoryIsNotLostInTheCache(t *testing.T) {
	model := fakeModel{answer: always(check.Finished(check.Claim{Line: 1}))}
	driver, job := run.Driver{Reviewer: model.reviewer(), Cache: &memoryCache{}}, added("a.go")
	mustReview(t, driver, job)
	job.Change.Items[0].Categories = []change.Category{change.Security}
	wantReport(t, mustReview(t, driver, job), review.Failed, "a.go:1 security")
}
