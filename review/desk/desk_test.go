package desk_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

const source = "one()\ntwo() // BUG: it is wrong\nthree()\nfour()\nfive()\n"

// bench is a branch that changes a.go.
type bench struct {
	t       *testing.T
	repo    *gittest.Repo
	project *project.Project
}

func newBench(t *testing.T) bench {
	t.Helper()
	server := modeltest.Start(modeltest.Marks)
	t.Cleanup(server.Close)
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.go": "one()\nthree()\nfour()\nfive()\n"})
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"a.go": source})
	p, err := project.Open(t.Context(), repo.Dir, project.Options{Endpoint: &server.URL, Home: hometest.New(t)})
	must(t, err)
	return bench{t: t, repo: repo, project: p}
}

func (b bench) tryOpen() (*desk.Desk, error) {
	b.t.Helper()
	plan, err := b.project.Plan(b.t.Context(), git.Selection{})
	must(b.t, err)
	b.t.Cleanup(func() { _ = plan.Close() })
	return desk.Open(b.t.Context(), b.project, plan)
}

func (b bench) open() *desk.Desk {
	b.t.Helper()
	d, err := b.tryOpen()
	must(b.t, err)
	return d
}

func (b bench) marksFile() string {
	b.t.Helper()
	found, _ := filepath.Glob(b.project.DataPath("marks-*.json"))
	if len(found) != 1 {
		b.t.Fatalf("the files of marks are %q", found)
	}
	return found[0]
}

func TestOnlyADecisionEndsAFilesReview(t *testing.T) {
	b := newBench(t)
	for decision, want := range map[desk.Decision]review.State{
		"": review.Incomplete, desk.Approve: review.Passed, desk.Reject: review.Failed,
	} {
		d := b.open()
		must(t, d.Comment(0, d.Read(0), 2, change.Code, "why?"))
		must(t, d.Decide(0, d.Read(0), decision))
		shown := d.State(0)
		finished := d.Finish().State()
		kept, err := b.project.Last(project.LastReview)
		must(t, err)
		if shown != want || finished != want || kept.State() != want {
			t.Errorf("%q is shown as %s, finished as %s and kept as %s", decision, shown, finished, kept.State())
		}
	}
}

func TestMarksAreSavedAsTheyAreMadeAndComeBack(t *testing.T) {
	b := newBench(t)
	d := b.open()
	for text, mark := range map[string]func() error{
		"why?":     func() error { return d.Comment(0, d.Read(0), 2, change.Code, "why?") },
		"approved": func() error { return d.Decide(0, d.Read(0), desk.Approve) },
		"overall":  func() error { return d.Note("overall") },
	} {
		must(t, mark())
		if saved, err := os.ReadFile(b.marksFile()); !strings.Contains(string(saved), text) {
			t.Errorf("%q is not in %s, %v", text, saved, err)
		}
	}
	must(t, errors.Join(d.Note("taken back"), d.Note("")))
	d.Finish()

	d = b.open()
	defer d.Finish()
	if d.State(0) != review.Passed || d.Marks(0).CommentAt(2).Text != "why?" ||
		!slices.Equal(d.Notes(), []string{"overall"}) {
		t.Errorf("got %+v, and the notes %q", d.Marks(0), d.Notes())
	}
}

func TestEachBranchHasOneDeskAndMarksOfItsOwn(t *testing.T) {
	b := newBench(t)
	first := b.open()
	defer first.Finish()
	must(t, first.Decide(0, first.Read(0), desk.Approve))
	if _, err := b.tryOpen(); err == nil || !strings.Contains(err.Error(), "open in another") {
		t.Errorf("a second desk: %v", err)
	}
	b.repo.Git("switch", "-qc", "other")
	if got := b.open().Finish().State(); got != review.Incomplete {
		t.Errorf("another branch is %s", got)
	}
}

func TestAnApprovalIsOnlyOfWhatWasShown(t *testing.T) {
	b := newBench(t)
	b.repo.Write(gittest.Files{"a.go": source + "uncommitted()\n"})
	d := b.open()
	shown := d.Read(0)
	b.repo.Write(gittest.Files{"a.go": source + "unseen()\n"})
	must(t, d.Decide(0, shown, desk.Approve))
	if got := d.Finish().State(); got != review.Incomplete {
		t.Errorf("after an edit at the open desk, the review is %s", got)
	}
}

func TestAnEditEndsAnApprovalAndNoRejection(t *testing.T) {
	for decision, want := range map[desk.Decision]review.State{
		desk.Approve: review.Incomplete, desk.Reject: review.Failed,
	} {
		b := newBench(t)
		d := b.open()
		must(t, d.Decide(0, d.Read(0), decision))
		d.Finish()
		b.repo.Write(gittest.Files{"a.go": source + "more()\n"})
		d = b.open()
		if got := d.State(0); got != want {
			t.Errorf("%s, and then edited: %s", decision, got)
		}
		d.Finish()
	}
}

func TestMarksFollowARenamedFile(t *testing.T) {
	b := newBench(t)
	b.repo.Commit(gittest.Files{"a.go": "one()\nthree()\nfour()\nfive()\nsix()\n"})
	d := b.open()
	must(t, d.Comment(0, d.Read(0), 5, change.Code, "why?"))
	must(t, d.Decide(0, d.Read(0), desk.Reject))
	d.Finish()
	b.repo.Git("mv", "a.go", "b.go")
	d = b.open()
	defer d.Finish()
	if d.Item(0).Path() != "b.go" || d.State(0) != review.Failed || d.Marks(0).CommentAt(5).Text != "why?" {
		t.Errorf("%s has %+v", d.Item(0).Path(), d.Marks(0))
	}
}

func TestMarksThatCannotBeReadAreNotOverwritten(t *testing.T) {
	b := newBench(t)
	b.open().Finish()
	for _, content := range []string{`{"version":1,"fil`, `{"version":2}`} {
		must(t, os.WriteFile(b.marksFile(), []byte(content), 0o600))
		// A lock that the first refusal left held would change the second one's words.
		if _, err := b.tryOpen(); err == nil || !strings.Contains(err.Error(), "damaged or from a newer") {
			t.Errorf("%s: %v", content, err)
		}
		if now, _ := os.ReadFile(b.marksFile()); string(now) != content {
			t.Errorf("%s became %s", content, now)
		}
	}
}

func TestEarlierFindingsStayWithTheirCode(t *testing.T) {
	b := newBench(t)
	earlier := func(content string) (lines []int) {
		b.repo.Write(gittest.Files{"a.go": content})
		d := b.open()
		defer d.Finish()
		for _, finding := range d.EarlierFindings(d.Read(0).Diff) {
			lines = append(lines, finding.Line, finding.EndLine)
		}
		return lines
	}
	if got := earlier(source); got != nil {
		t.Errorf("with no auto review: %v", got)
	}
	report, err := b.project.Review(t.Context(), git.Selection{}, project.ReviewOptions{})
	must(t, err)
	for content, want := range map[string][]int{
		source:                      {2, 2},
		"new()\nnewer()\n" + source: {4, 4},
		strings.Replace(source, "two()", "mended()", 1): nil,
	} {
		if got := earlier(content); !slices.Equal(got, want) {
			t.Errorf("%q: the first and last lines are %v, want %v", content, got, want)
		}
	}
	must(t, b.project.Override(t.Context(), report, project.Override{Action: project.Approve, Path: report.Files[0].Path}))
	if got := earlier(source); got != nil {
		t.Errorf("a finding that was set aside is on %v", got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
