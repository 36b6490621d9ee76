package project_test

import (
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// overtaken starts a review of a.go, and runs meanwhile while the model keeps that review waiting.
// It gives the review's report once both have ended.
func overtaken(t *testing.T, p *project.Project, server *modeltest.Server, meanwhile func()) *review.Report {
	t.Helper()
	asked, answer := make(chan struct{}), make(chan struct{})
	hold := func(w http.ResponseWriter, call modeltest.Call) {
		close(asked)
		<-answer
		modeltest.Marks(w, call)
	}
	server.Reset(modeltest.InTurn(hold, modeltest.Marks))
	var (
		slow   sync.WaitGroup
		report *review.Report
		err    error
	)
	slow.Go(func() {
		options := project.ReviewOptions{RunOptions: project.RunOptions{NoCache: true}}
		report, err = p.Review(t.Context(), git.Selection{Paths: []string{"a.go"}}, options)
	})
	<-asked
	func() {
		defer close(answer)
		meanwhile()
	}()
	slow.Wait()
	must(t, err)
	return report
}

func TestASlowReviewDoesNotReplaceOneThatBeganAfterIt(t *testing.T) {
	p, server := open(t, changed(t, Files{"a.go": "fine\n", "b.go": bug}).Dir, project.Options{})
	if older := overtaken(t, p, server, func() { reviewBranch(t, p) }); older.State() != review.Passed {
		t.Errorf("its caller gets a report that is %s", older.State())
	}
	wantKept(t, p, review.Failed)
}

func TestASlowReviewDoesNotStandInForALaterOneThatLeftNoReport(t *testing.T) {
	p, server := open(t, changed(t, Files{"a.go": "fine\n"}).Dir, project.Options{})
	overtaken(t, p, server, func() {
		if _, err := p.Review(t.Context(), git.Selection{Base: "nowhere"}, project.ReviewOptions{}); err == nil {
			t.Error("a review against no base has begun")
		}
	})
	if _, err := p.Last(project.LastAutoReview); !errors.Is(err, project.ErrOutdated) {
		t.Errorf("got %v", err)
	}
}

func TestAReviewIsNotKeptIfItsDismissalWasTakenBackMeanwhile(t *testing.T) {
	p, server := open(t, changed(t, Files{"a.go": bug}).Dir, project.Options{})
	dismissal := dismissFirst(t, p, reviewBranch(t, p))
	passed := overtaken(t, p, server, func() {
		_, err := p.Undismiss(dismissal.ID)
		must(t, err)
	})
	must(t, p.Override(t.Context(), passed, project.Override{Action: project.Approve, Path: "a.go"}))
	if _, err := p.Last(project.LastAutoReview); !errors.Is(err, project.ErrOutdated) {
		t.Errorf("got %v", err)
	}
}

func TestASlowReviewSaysNothingOfWhatBecameOfALaterOnesFindings(t *testing.T) {
	repo := changed(t, Files{"a.go": "fine\n"})
	p, server := open(t, repo.Dir, project.Options{})
	overtaken(t, p, server, func() {
		repo.Commit(Files{"a.go": bug})
		reviewBranch(t, p)
	})
	records, _, err := activity.LogIn(p.Settings().Home).Read()
	must(t, err)
	if len(records) != 2 {
		t.Errorf("want the two reviews, and no finding that counts as fixed; got %+v", records)
	}
}

func TestASlowModelDoesNotOvertakeAPersonWhoBeganAfterIt(t *testing.T) {
	repo := changed(t, Files{"a.go": "fine\n"})
	p, server := open(t, repo.Dir, project.Options{})
	byModel := overtaken(t, p, server, func() { must(t, p.Keep(project.LastReview, reportOn(t, bug))) })
	must(t, p.Override(t.Context(), byModel, project.Override{Action: project.Approve, Path: "a.go"}))
	wantKept(t, p, review.Passed)
	last, err := p.Last(project.LastAutoReview, project.LastReview)
	must(t, err)
	if last.State() != review.Failed {
		t.Errorf("the last review of either kind is %s", last.State())
	}
}

func TestOfTwoReviewsByAPersonTheOneThatBeganLastIsKept(t *testing.T) {
	p, _ := open(t, changed(t, nil).Dir, project.Options{})
	keepOlder := p.Begin(project.LastReview)
	keepNewer := p.Begin(project.LastReview)
	must(t, keepNewer(reportOn(t, bug)))
	must(t, keepOlder(reportOn(t, "fine\n")))
	last, err := p.Last(project.LastReview)
	must(t, err)
	if last.State() != review.Failed {
		t.Errorf("the last review is %s", last.State())
	}
}

func TestWorkOnAnOlderReportLeavesTheLastOneAlone(t *testing.T) {
	selection := git.Selection{Paths: []string{"a.go"}}
	for name, work := range map[string]func(t *testing.T, p *project.Project, older *review.Report){
		"an approval": func(t *testing.T, p *project.Project, older *review.Report) {
			must(t, p.Override(t.Context(), older, project.Override{Action: project.Approve, Path: "a.go"}))
		},
		"a dismissal": func(t *testing.T, p *project.Project, older *review.Report) { dismissFirst(t, p, older) },
		"a rerun": func(t *testing.T, p *project.Project, older *review.Report) {
			_, err := p.Rerun(t.Context(), selection, older, project.ReviewOptions{})
			must(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var warnings string
			options := project.Options{Warn: func(message string) { warnings += message }}
			p, _ := open(t, changed(t, Files{"a.go": bug, "b.go": bug}).Dir, options)
			older, err := p.Review(t.Context(), selection, project.ReviewOptions{})
			must(t, err)
			reviewBranch(t, p)
			work(t, p, older)
			last, err := p.Last(project.LastAutoReview)
			must(t, err)
			if len(last.FilesIn(review.Failed)) != 2 || !strings.Contains(warnings, "not kept") {
				t.Errorf("the last report has %+v, and the warnings are %q", last.Files, warnings)
			}
		})
	}
}

// A screen holds its report in memory, while a command in another terminal works on the stored one.
func TestTwoHoldersOfTheLastReportCanBothAmendIt(t *testing.T) {
	p, _ := open(t, changed(t, Files{"a.go": bug}).Dir, project.Options{})
	onScreen := reviewBranch(t, p)
	stored, err := p.Last(project.LastAutoReview)
	must(t, err)
	dismissFirst(t, p, stored)
	wantKept(t, p, review.Passed)
	must(t, p.Override(t.Context(), onScreen, project.Override{Action: project.Reject, Path: "a.go"}))
	wantKept(t, p, review.Failed)
}

func TestAReportFromElsewhereIsKeptWhereNoReviewHasBegun(t *testing.T) {
	p, _ := open(t, changed(t, nil).Dir, project.Options{})
	dismissFirst(t, p, reportOn(t, bug))
	wantKept(t, p, review.Passed)
}

func TestTheEmptyMarkOfAnEarlierReleaseStillOutdatesAReport(t *testing.T) {
	p, _ := open(t, changed(t, Files{"a.go": "fine\n"}).Dir, project.Options{})
	reviewBranch(t, p)
	must(t, os.WriteFile(p.DataPath("auto-review.outdated"), nil, 0o600))
	if _, err := p.Last(project.LastAutoReview); !errors.Is(err, project.ErrOutdated) {
		t.Errorf("got %v", err)
	}
	reviewBranch(t, p)
	wantKept(t, p, review.Passed)
}

// reportOn reviews a file in a clone of its own.
func reportOn(t *testing.T, text string) *review.Report {
	t.Helper()
	p, _ := open(t, changed(t, Files{"a.go": text}).Dir, project.Options{})
	return reviewBranch(t, p)
}

func dismissFirst(t *testing.T, p *project.Project, report *review.Report) project.Dismissal {
	t.Helper()
	options := project.DismissOptions{ID: review.NewBaseline(report).Findings[0].ID, Reason: "It is meant."}
	dismissal, err := p.Dismiss(t.Context(), report, options)
	must(t, err)
	return dismissal
}
