package project_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/review/run"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// open gives a project whose model follows a script, with a home of its own unless the options name one.
func open(t *testing.T, dir string, options project.Options) (*project.Project, *modeltest.Server) {
	t.Helper()
	server := modeltest.Start(modeltest.Marks)
	t.Cleanup(server.Close)
	options.Endpoint = &server.URL
	if options.Home == "" {
		options.Home = hometest.New(t)
	}
	opened, err := project.Open(t.Context(), dir, options)
	must(t, err)
	return opened, server
}

func changed(t *testing.T, files Files) *Repo {
	t.Helper()
	repo := branchFrom(t, nil)
	repo.Commit(files)
	return repo
}

func reviewBranch(t *testing.T, p *project.Project) *review.Report {
	t.Helper()
	report, err := p.Review(t.Context(), git.Selection{}, project.ReviewOptions{})
	must(t, err)
	return report
}

func wantKept(t *testing.T, p *project.Project, want review.State) {
	t.Helper()
	last, err := p.Last(project.LastAutoReview)
	must(t, err)
	if last.State() != want {
		t.Errorf("the kept report is %s, want %s", last.State(), want)
	}
}

func TestTwoProjectsAreReviewedAtOnce(t *testing.T) {
	home := hometest.New(t)
	sound, _ := open(t, changed(t, Files{"a.go": "fine\n"}).Dir, project.Options{Home: home})
	faulty, _ := open(t, changed(t, Files{"a.go": bug}).Dir, project.Options{Home: home})
	var both sync.WaitGroup
	for _, p := range []*project.Project{sound, faulty} {
		both.Go(func() {
			if _, err := p.Review(t.Context(), git.Selection{}, project.ReviewOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	wantKept(t, sound, review.Passed)
	wantKept(t, faulty, review.Failed)
}

func TestRelativePathsStartFromTheFolderThatWasOpened(t *testing.T) {
	repo := changed(t, Files{"sub/a.go": "fine\n", "b.go": bug})
	repo.Write(Files{"sub/mine.conf": "[orangu]\nreview_max_tokens = 77\n"})
	sub := filepath.Join(repo.Dir, "sub")
	p, _ := open(t, sub, project.Options{Home: "home", ConfigFile: "mine.conf"})
	options := project.ReviewOptions{RunOptions: project.RunOptions{PromptDir: "prompts"}}
	report, err := p.Review(t.Context(), git.Selection{Paths: []string{"a.go"}}, options)
	must(t, err)
	if len(report.Files) != 1 || report.Files[0].Path != "sub/a.go" || report.Reviewer.MaxTokens != 77 {
		t.Errorf("got %+v", report)
	}
	for _, folder := range []string{"home/data", "prompts"} {
		if entries, _ := os.ReadDir(filepath.Join(sub, folder)); len(entries) == 0 {
			t.Errorf("%s is empty", folder)
		}
	}
}

func TestOpenRefusesWhatIsNoFolderAndAHomeThatTheChangeSupplies(t *testing.T) {
	repo := changed(t, Files{"home/orangu.conf": "", "a.go": ""})
	for dir, want := range map[string]string{"missing": "no such file", "a.go": "not a folder", ".": "ORANGU_HOME"} {
		_, err := project.Open(t.Context(), filepath.Join(repo.Dir, dir), project.Options{Home: "home"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", dir, err)
		}
	}
}

func TestAProgramsOwnCheckerTakesPart(t *testing.T) {
	object := func(context.Context, *check.File) (check.Result, error) {
		return check.Finished(check.Claim{Line: 1, Message: "No."}), nil
	}
	options := project.Options{Checkers: []check.Checker{{Name: "mine", File: object}}}
	p, _ := open(t, changed(t, Files{"a.go": "fine\n"}).Dir, options)
	report := reviewBranch(t, p)
	if findings := report.Files[0].Checks[0].Findings; report.State() != review.Failed || findings[0].Checker != "mine" {
		t.Errorf("got %+v", report.Files)
	}
}

func TestARerunFillsTheGapsAndIsKept(t *testing.T) {
	p, server := open(t, changed(t, Files{"a.md": "one\n", "b.md": "two\n"}).Dir, project.Options{})
	server.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		if call.Path == "b.md" {
			modeltest.Say("Hm.")(w, call)
		} else {
			modeltest.Marks(w, call)
		}
	})
	earlier := reviewBranch(t, p)
	wantKept(t, p, review.Incomplete)

	server.Reset(modeltest.Marks)
	options := project.ReviewOptions{RunOptions: project.RunOptions{NoCache: true}}
	report, err := p.Rerun(t.Context(), git.Selection{}, earlier, options)
	must(t, err)
	if calls := server.Calls(); len(calls) != 1 || calls[0].Path != "b.md" || report.State() != review.Passed {
		t.Errorf("%s after %d requests", report.State(), len(calls))
	}
	wantKept(t, p, review.Passed)
}

func TestOverrides(t *testing.T) {
	p, _ := open(t, changed(t, Files{"a.go": bug}).Dir, project.Options{})
	if _, err := p.Last(project.LastAutoReview); !errors.Is(err, project.ErrNoReport) {
		t.Errorf("before any review: %v", err)
	}
	report := reviewBranch(t, p)
	for name, bad := range map[string]project.Override{
		"no action":           {Path: "a.go"},
		"no file":             {Action: project.Approve},
		"no finding":          {Action: project.Remove, Path: "a.go"},
		"another finding":     {Action: project.Remove, Path: "a.go", Finding: "0123"},
		"approving a finding": {Action: project.Approve, Path: "a.go", Finding: "0123"},
		"no such category":    {Action: project.Reject, Path: "a.go", Category: "style"},
	} {
		if err := p.Override(t.Context(), report, bad); err == nil || report.State() != review.Failed {
			t.Errorf("%s: %s, %v", name, report.State(), err)
		}
	}
	must(t, p.Override(t.Context(), report, project.Override{Action: project.Approve, Path: "a.go", By: "lead"}))
	wantKept(t, p, review.Passed)
	if approved := report.Files[0].Checks[0].Approved; approved == nil || approved.By != "lead" {
		t.Errorf("recorded as %+v", approved)
	}
	must(t, p.Override(t.Context(), report, project.Override{Action: project.Reject, Path: "a.go"}))
	wantKept(t, p, review.Failed)
}

func TestAChangeWithNothingToAskNeedsNoServer(t *testing.T) {
	p, server := open(t, changed(t, Files{"logo.png": "\x89PNG\r\n\x1a\n\x00\x00"}).Dir, project.Options{})
	server.Close()
	if report := reviewBranch(t, p); report.State() != review.Passed || report.Files[0].State() != review.Skipped {
		t.Errorf("got %+v", report.Files)
	}
}

func TestAReportFromElsewhereMustBeCompleteAndAgreeWithItself(t *testing.T) {
	p, _ := open(t, changed(t, Files{"a.go": bug}).Dir, project.Options{})
	data, err := json.Marshal(reviewBranch(t, p))
	must(t, err)
	text := string(data)
	for name, test := range map[string]struct {
		text  string
		valid bool
	}{
		"as written":             {text, true},
		"with a byte order mark": {"\ufeff" + text + "\r\n", true},
		"called passed":          {strings.ReplaceAll(text, `"failed"`, `"passed"`), false},
		"cut short":              {text[:len(text)/2], false},
		"null":                   {"null", false},
		"with no scope":          {`{"schema_version":1,"state":"passed"}`, false},
	} {
		path := filepath.Join(t.TempDir(), "report.json")
		must(t, os.WriteFile(path, []byte(test.text), 0o600))
		if _, err := project.ReadReport(path); (err == nil) != test.valid {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAPlanNoticesAnEditToACommittedFile(t *testing.T) {
	repo := changed(t, Files{"a.md": "one\n"})
	p, _ := open(t, repo.Dir, project.Options{})
	plan, err := p.Plan(t.Context(), git.Selection{})
	must(t, err)
	defer plan.Close()
	earlier, err := plan.Review(t.Context(), project.ReviewOptions{})
	must(t, err)

	repo.Write(Files{"a.md": "edited\n"})
	if got := plan.Read(0).Lines(); len(got) != 1 || got[0] != "edited" {
		t.Errorf("read %q", got)
	}
	report, err := plan.Rerun(t.Context(), earlier, project.ReviewOptions{})
	must(t, err)
	if report.State() != review.Incomplete {
		t.Errorf("the rerun is %s", report.State())
	}
}

func TestPolicyTurnsOnAProgramsOwnChecker(t *testing.T) {
	repo := branchFrom(t, Files{"orangu.conf": "[policy]\nchecker.my-own = block\n"})
	repo.Commit(Files{"a.md": "fine\n"})
	object := func(context.Context, *check.File) (check.Result, error) {
		return check.Finished(check.Claim{Severity: review.Info}), nil
	}
	p, _ := open(t, repo.Dir, project.Options{Checkers: []check.Checker{{Name: "my-own", File: object, OptIn: true}}})
	if got := reviewBranch(t, p).State(); got != review.Failed {
		t.Errorf("got %s", got)
	}
}

func TestASelectionThatContradictsItselfIsRefused(t *testing.T) {
	repo := changed(t, Files{"a.go": bug})
	wantRefusal(t, repo.Dir, git.Selection{Staged: true, All: true}, "the index cannot")
	wantRefusal(t, repo.Dir, git.Selection{Staged: true, Head: "feature"}, "the index cannot")
}

func TestAnOlderOrEmptyPassIsNeverTheLastReview(t *testing.T) {
	p, _ := open(t, changed(t, Files{"a.md": "fine\n"}).Dir, project.Options{})
	for name, selection := range map[string]git.Selection{
		"could not start": {Base: "nowhere"},
		"nothing staged":  {Staged: true},
	} {
		reviewBranch(t, p)
		wantKept(t, p, review.Passed)
		_, _ = p.Review(t.Context(), selection, project.ReviewOptions{})
		if _, err := p.Last(project.LastReview, project.LastAutoReview); !errors.Is(err, project.ErrOutdated) {
			t.Errorf("%s: %v", name, err)
		}
	}
	// What a process that is killed leaves behind is what there is while it runs.
	reviewBranch(t, p)
	var whileRunning error
	observe := func(run.Event) { _, whileRunning = p.Last(project.LastAutoReview) }
	_, err := p.Review(t.Context(), git.Selection{}, project.ReviewOptions{RunOptions: project.RunOptions{Observe: observe}})
	if err != nil || !errors.Is(whileRunning, project.ErrOutdated) {
		t.Errorf("while it runs: %v, %v", whileRunning, err)
	}
}
