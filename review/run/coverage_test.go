package run_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

func judging(checker check.Checker, abilities ...check.Ability) check.Checker {
	checker.Judges = func(change.Entry, []string) []check.Ability { return abilities }
	return checker
}

// smallModel judges the code of Go files, and nothing else.
func smallModel(model *fakeModel) check.Reviewer {
	reviewer := model.reviewer()
	reviewer.Deepens = false
	reviewer.Judges = func(entry change.Entry, _ []string) []check.Ability {
		if !strings.HasSuffix(entry.Path(), ".go") {
			return nil
		}
		return []check.Ability{{Category: change.Code}}
	}
	return reviewer
}

var secretRule = check.Rule{ID: "secret", Category: change.Security, Severity: review.Critical}

func secretsChecker(claims ...check.Claim) check.Checker {
	checker := judging(fileChecker("secrets", check.Finished(claims...), nil), secretRule.Ability("secrets"))
	checker.Rules = []check.Rule{secretRule}
	return checker
}

// underDefaults is a job that adds files under the default policy.
func underDefaults(paths ...string) run.Job {
	project := checktest.Project{After: map[string]string{}}
	for _, path := range paths {
		project.After[path] = "one\ntwo\n"
	}
	return run.Job{Change: project.Change(change.Rules{})}
}

// checksOf lists a file's checks, such as "security by secrets (secrets)".
func checksOf(file review.File) (all []string) {
	for _, own := range file.Checks {
		text := string(own.Category) + " by " + strings.Join(own.ExaminedBy, ", ")
		if len(own.Only) > 0 {
			text += " (" + strings.Join(own.Only, ", ") + ")"
		}
		all = append(all, text)
	}
	return all
}

func wantChecks(t *testing.T, file review.File, unexamined int, checks ...string) {
	t.Helper()
	if got := checksOf(file); !slices.Equal(got, checks) || len(file.Unexamined) != unexamined {
		t.Errorf("%s has %q, and %v unexamined; want %q, and %d unexamined", file.Path, got, file.Unexamined, checks, unexamined)
	}
}

func TestACheckExistsOnlyWhereACheckerCanJudge(t *testing.T) {
	var model fakeModel
	driver := run.Driver{Reviewer: smallModel(&model), Checkers: []check.Checker{secretsChecker()}}
	report := mustReview(t, driver, underDefaults("a.erb", "b.go", "c.md"))
	wantReport(t, report, review.Passed)
	wantChecks(t, report.Files[0], 5, "security by secrets (secrets)")
	wantChecks(t, report.Files[1], 4, "code by approver", "security by secrets (secrets)")
	// A document calls only for Documentation, so the search for secrets is what lets it pass.
	wantChecks(t, report.Files[2], 1, "security by secrets (secrets)")
	model.wantAsked(t, "b.go code")
}

func TestABroadCheckerLiftsANarrowOnesLimit(t *testing.T) {
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{secretsChecker()}}
	job := added("a.go")
	wantChecks(t, mustReview(t, driver, job).Files[0], 0, "code by approver", "security by approver, secrets")
	wantChecks(t, mustReview(t, driver, underDefaults("a.md")).Files[0], 0, "documentation by approver")
}

func TestWhatPolicyKeepsFromBlockingMakesNoCheck(t *testing.T) {
	minor := judging(fileChecker("style", check.Finished(), nil), check.Ability{Category: change.Memory, Severity: review.Minor})
	for name, test := range map[string]struct {
		policy policy.Policy
		want   []string
	}{
		"by default":         {policy.Policy{}, []string{"code by approver", "security by secrets (secrets)"}},
		"a rule that is off": {policy.Policy{DisabledRules: []string{"secret"}}, []string{"code by approver"}},
		"a checker that only reports": {
			policy.Policy{Checkers: map[string]policy.Mode{"secrets": policy.Report}}, []string{"code by approver"},
		},
		"a higher threshold": {policy.Policy{Severity: review.Critical}, []string{"security by secrets (secrets)"}},
		"a lower threshold": {
			policy.Policy{Severity: review.Minor}, []string{"code by approver", "security by secrets (secrets)", "memory by style"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			job := underDefaults("a.go")
			job.Policy = test.policy
			driver := run.Driver{Reviewer: smallModel(&fakeModel{}), Checkers: []check.Checker{secretsChecker(), minor}}
			report := mustReview(t, driver, job)
			wantChecks(t, report.Files[0], 6-len(test.want), test.want...)
			if report.Usage.Requests != 1 {
				t.Errorf("the cost is %+v", report.Usage)
			}
		})
	}
}

func TestAFileThatNothingCanExamineIsNoPass(t *testing.T) {
	report := mustReview(t, run.Driver{Reviewer: smallModel(&fakeModel{})}, underDefaults("a.erb"))
	wantReport(t, report, review.Incomplete)
}

func TestAClaimCountsUnderACategoryThatNobodyJudges(t *testing.T) {
	linter := fileChecker("linter", check.Finished(
		check.Claim{Line: 1, Category: change.Memory}, check.Claim{Line: 2, Category: change.Performance, Severity: review.Minor}), nil)
	report := mustReview(t, run.Driver{Reviewer: smallModel(&fakeModel{}), Checkers: []check.Checker{linter}}, underDefaults("a.go"))
	wantReport(t, report, review.Failed, "a.go:1 memory major", "a.go:2 performance minor")
	wantChecks(t, report.Files[0], 4, "code by approver", "memory by linter (linter findings)")
}

func TestASecretInADocumentHasOneIDWithAnyModel(t *testing.T) {
	checkers := []check.Checker{secretsChecker(secretRule.At(1, 1))}
	large := mustReview(t, run.Driver{Reviewer: checktest.Approver(), Checkers: checkers}, underDefaults("a.md"))
	job := underDefaults("a.md")
	job.Policy.Baseline = review.NewBaseline(large).Waivers()
	small := mustReview(t, run.Driver{Reviewer: smallModel(&fakeModel{}), Checkers: checkers}, job)
	wantReport(t, large, review.Failed, "a.md:1 documentation critical")
	wantReport(t, small, review.Passed, "a.md:1 security critical")
}

func TestAChoiceOfCategoriesThatNothingExaminesIsRefused(t *testing.T) {
	driver := run.Driver{Reviewer: smallModel(&fakeModel{}), Checkers: []check.Checker{secretsChecker()}}
	job := underDefaults("a.erb", "b.go")
	job.Change.Scope.Categories = []change.Category{change.Memory}
	if _, err := driver.Review(t.Context(), job); err == nil {
		t.Error("the review began")
	}
	job.Change.Scope.Categories = []change.Category{change.Code}
	report := mustReview(t, driver, job)
	if report.State() != review.Passed || report.Files[0].Skip != change.SkipCategory || len(report.Files[0].Unexamined) != 1 {
		t.Errorf("got %+v", report.Files)
	}
}

func TestACheckerThatIsNotAvailable(t *testing.T) {
	missing := check.NotAvailable("Install it.")
	memory := check.Ability{Category: change.Memory}
	for name, checker := range map[string]check.Checker{
		"of files":      judging(fileChecker("tool", missing, nil), memory),
		"of the change": judging(changeChecker("tool", missing, nil), memory),
	} {
		t.Run(name, func(t *testing.T) {
			driver, job := run.Driver{Reviewer: smallModel(&fakeModel{}), Checkers: []check.Checker{checker}}, underDefaults("a.go")
			report := mustReview(t, driver, job)
			wantReport(t, report, review.Passed, "tool unavailable: Install it.")
			wantChecks(t, report.Files[0], 5, "code by approver")
			if want := []review.Unavailability{{Checker: "tool", Detail: "Install it."}}; !slices.Equal(report.Unavailable, want) {
				t.Errorf("got %+v", report.Unavailable)
			}

			job.Policy.Checkers = map[string]policy.Mode{"tool": policy.Require}
			report = mustReview(t, driver, job)
			if report.State() != review.Incomplete || report.Files[0].Check(change.Memory).Reason != review.Unavailable {
				t.Errorf("when it is required: %q", checktest.Lines(report))
			}
		})
	}
}

func TestARequiredCheckerThatTheReviewLacksIsNoPass(t *testing.T) {
	for _, name := range []string{review.WholeChecker, "sarif"} {
		job := added("a.go")
		job.Policy.Checkers = map[string]policy.Mode{name: policy.Require}
		wantReport(t, mustReview(t, run.Driver{Reviewer: checktest.Approver()}, job), review.Incomplete, name+" incomplete unavailable")
	}
}

func TestAPanicInJudgesIsNoPass(t *testing.T) {
	checker := fileChecker("x", check.Finished(), nil)
	checker.Judges = func(change.Entry, []string) []check.Ability { panic("oops") }
	report := mustReview(t, run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{checker}}, added("a.go"))
	wantReport(t, report, review.Incomplete, "x incomplete checker_error")
}

func TestDeepIsRecordedOnlyWhereItDidSomething(t *testing.T) {
	job := added("a.go")
	job.Depth = run.Deep
	unreached := &fakeModel{answer: always(check.Result{Coverage: []check.Coverage{{Gap: timedOut}}})}
	for name, test := range map[string]struct {
		reviewer   check.Reviewer
		deep, note bool
	}{
		"a model that looks closer":   {new(fakeModel).reviewer(), true, false},
		"one that cannot":             {smallModel(&fakeModel{}), false, true},
		"one that has never answered": {unreached.reviewer(), false, false},
	} {
		report := mustReview(t, run.Driver{Reviewer: test.reviewer}, job)
		if report.Files[0].Deep != test.deep || (len(report.Overall.Notes) > 0) != test.note {
			t.Errorf("%s: deep is %t, with %q", name, report.Files[0].Deep, report.Overall.Notes)
		}
	}
}

func TestAChoiceOfSecurityFindsASecretInADocument(t *testing.T) {
	secrets := secretsChecker(secretRule.At(1, 1))
	secrets.AlsoReads = []change.Skip{change.SkipCategory}
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{secrets}}
	for chosen, want := range map[change.Category]review.State{change.Security: review.Failed, change.Code: review.Skipped} {
		byUser := underDefaults("a.md", "b.go")
		byUser.Change.Scope.Categories = []change.Category{chosen}
		narrow := policy.Policy{Categories: []change.Category{chosen}}
		project := checktest.Project{After: map[string]string{"a.md": "one\n"}}
		for name, job := range map[string]run.Job{"the user": byUser, "policy": {Change: project.Change(narrow.Rules()), Policy: narrow}} {
			if got := mustReview(t, driver, job).Files[0].State(); got != want {
				t.Errorf("where %s chooses %s, the document is %s", name, chosen, got)
			}
		}
	}
}

func TestAModelThatHadNoPartWritesNoSummary(t *testing.T) {
	driver := withRule(nil)
	driver.Reviewer.Summarise = func(context.Context, []string, string) (check.Summary, error) {
		t.Error("the model was asked")
		return check.Summary{}, nil
	}
	wantReport(t, mustReview(t, driver, added("go.sum")), review.Failed, "go.sum:1")
}

func TestAGapCountsUnderACategoryThatItsCheckerDoesNotJudge(t *testing.T) {
	for _, category := range []change.Category{change.Security, change.Memory} {
		result := check.Result{Coverage: []check.Coverage{{Whole: true}, {Category: category, Gap: timedOut}}}
		checker := judging(fileChecker("x", result, nil), check.Ability{Category: change.Code})
		if got := mustReview(t, beside(checker), added("a.go")).State(); got != review.Incomplete {
			t.Errorf("with a gap under %s: %s", category, got)
		}
	}
}

func TestACheckerOfTheChangeNeedCoverOnlyWhatItJudges(t *testing.T) {
	result := check.Result{Coverage: []check.Coverage{{Category: change.TestSuite, Whole: true}}}
	tests := judging(changeChecker("tests", result, nil), check.Ability{Category: change.TestSuite})
	wantReport(t, mustReview(t, beside(tests), underDefaults("a.go")), review.Passed)
}

func TestACheckerOfTheChangeThatCouldNotBlockIsAdvisory(t *testing.T) {
	for severity, want := range map[review.Severity]bool{review.Minor: true, review.Major: false} {
		checker := judging(changeChecker("x", check.Finished(), nil), check.Ability{Category: change.Code, Severity: severity})
		if got := mustReview(t, beside(checker), added("a.go")).ChangeChecks[0].Advisory; got != want {
			t.Errorf("with %s claims, advisory is %t", severity, got)
		}
	}
}

func TestAChosenCategoryWhoseOnlyCheckerIsMissingIsNoPass(t *testing.T) {
	tool := judging(fileChecker("tool", check.NotAvailable("Install it."), nil), check.Ability{Category: change.Memory})
	job := underDefaults("a.go")
	job.Change.Scope.Categories = []change.Category{change.Memory}
	wantReport(t, mustReview(t, run.Driver{Reviewer: smallModel(&fakeModel{}), Checkers: []check.Checker{tool}}, job), review.Incomplete, "tool unavailable: Install it.")
}

func TestAClaimUnderTheChosenCategoryCountsInAFileThatLacksIt(t *testing.T) {
	job := underDefaults("a.md", "b.go")
	job.Change.Scope.Categories = []change.Category{change.Security}
	scanner := changeChecker("scanner", check.Finished(check.Claim{Path: "a.md", Line: 1, Category: change.Security}), nil)
	wantReport(t, mustReview(t, beside(scanner), job), review.Failed, "a.md:1 security")
}

func TestADeletedFileThatNothingJudgesIsSkipped(t *testing.T) {
	job := run.Job{Change: checktest.Project{Before: map[string]string{"a.erb": "one\n"}}.Change(change.Rules{})}
	driver := run.Driver{Reviewer: smallModel(&fakeModel{})}
	first := mustReview(t, driver, job)
	for _, report := range []*review.Report{first, mustRerun(t, driver, job, first)} {
		if file := report.Files[0]; report.State() != review.Passed || file.Skip != change.SkipDeleted || len(file.Unexamined) != 6 {
			t.Errorf("got %+v", file)
		}
	}
}
