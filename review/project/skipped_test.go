package project_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

func rerun(t *testing.T, p *project.Project, earlier *review.Report) *review.Report {
	t.Helper()
	report, err := p.Rerun(t.Context(), git.Selection{}, earlier, project.ReviewOptions{})
	must(t, err)
	return report
}

func TestACheckerOfTheChangeCannotFailUnseenWhereEveryFileIsSkipped(t *testing.T) {
	repo := branchFrom(t, Files{"old.go": "package a\n", "go.sum": "a\n"})
	repo.Git("mv", "old.go", "new.go")
	repo.Commit(Files{"go.sum": "b\n"})
	for name, fail := range map[string]func() (check.Result, error){
		"an error": func() (check.Result, error) { return check.Finished(), errors.New("no compiler") },
		"a panic":  func() (check.Result, error) { panic("no compiler") },
		"silence":  func() (check.Result, error) { return check.Result{}, nil },
	} {
		t.Run(name, func(t *testing.T) {
			work := fail
			checker := check.Checker{Name: "build", Change: func(context.Context, *check.Change) (check.Result, error) { return work() }}
			p, _ := open(t, repo.Dir, project.Options{Checkers: []check.Checker{checker}})
			report := reviewBranch(t, p)
			if len(report.FilesIn(review.Skipped)) != 2 || report.ChangeCheck("build").Reason != review.CheckerError {
				t.Errorf("got %+v and %+v", report.Files, report.ChangeChecks)
			}
			wantKept(t, p, review.Incomplete)

			report = rerun(t, p, report)
			wantKept(t, p, review.Incomplete)
			work = func() (check.Result, error) { return check.Finished(), nil }
			rerun(t, p, report)
			wantKept(t, p, review.Passed)
		})
	}
}

// leftIncomplete reviews a change whose first file is skipped as empty, with a model that answers only the next time.
func leftIncomplete(t *testing.T) (*Repo, *project.Project, *review.Report) {
	t.Helper()
	repo := changed(t, Files{"empty.go": "", "other.go": "package a\n"})
	p, server := open(t, repo.Dir, project.Options{})
	server.Reset(modeltest.Finish(modeltest.Pass, "length"))
	report := reviewBranch(t, p)
	if report.Files[0].State() != review.Skipped || report.State() != review.Incomplete {
		t.Fatalf("got %+v", report.Files)
	}
	server.Reset(modeltest.Marks)
	return repo, p, report
}

func TestARerunLooksAgainAtAFileThatWasSkippedAsEmpty(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want review.State
	}{
		"it is still empty":   {"", review.Passed},
		"it gains sound code": {"package a\n", review.Passed},
		"it gains a fault":    {bug, review.Failed},
		"it gains Latin-1":    {"package a // caf\xe9\n", review.Incomplete},
		"it passes the limit": {strings.Repeat("// A long comment.\n", change.MaxFileBytes/18), review.Incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			repo, p, report := leftIncomplete(t)
			repo.Write(Files{"empty.go": test.text})
			if isSkipped := rerun(t, p, report).Files[0].Skip != ""; isSkipped != (test.text == "") {
				t.Errorf("it is skipped: %t", isSkipped)
			}
			wantKept(t, p, test.want)
		})
	}
}

func TestTheRejectionOfASkippedFileOutlastsAnEditAndARerun(t *testing.T) {
	repo, p, report := leftIncomplete(t)
	must(t, p.Override(t.Context(), report, project.Override{Action: project.Reject, Path: "empty.go"}))
	repo.Write(Files{"empty.go": "package a\n"})
	rerun(t, p, report)
	wantKept(t, p, review.Failed)
}
