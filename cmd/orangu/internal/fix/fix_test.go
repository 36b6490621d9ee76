package fix_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/build"
	"github.com/orangu/orangu/cmd/orangu/internal/fix"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

const bug = "a() // BUG: it is wrong\n"

// worker writes the same files in each turn, whatever it is asked.
type worker struct {
	repo                       *gittest.Repo
	writes                     gittest.Files
	removes                    string
	unattended                 bool
	turnErr, buildErr, testErr error
	prompts                    []string
	// replies make the model a small one. Each request takes the next.
	replies []string
	// patchErr is the result of each Patch, which otherwise edits its files with their secrets masked, as the agent does.
	patchErr error
	notices  []string
}

func (w *worker) MayEdit() bool               { return !w.unattended }
func (w *worker) Build(context.Context) error { return w.buildErr }
func (w *worker) Test(context.Context) error  { return w.testErr }
func (w *worker) Notice(text string)          { w.notices = append(w.notices, text) }

func (w *worker) Turn(_ context.Context, prompt string) (string, error) {
	w.prompts = append(w.prompts, prompt)
	w.repo.Write(w.writes)
	if w.removes != "" {
		w.repo.Git("rm", "-qf", "--ignore-unmatch", w.removes)
	}
	return "It is fixed.", w.turnErr
}

func (w *worker) Edit(ctx context.Context, prompt string) (string, error) { return w.Turn(ctx, prompt) }

func (w *worker) Patch(_ context.Context, patches fix.Patches) error {
	if w.patchErr != nil {
		return w.patchErr
	}
	for path, patch := range patches {
		masked := secrets.NewMemory(secrets.Masker{}).File(path, w.read(path))
		text, err := patch(masked.Text)
		if err != nil {
			return err
		}
		if text, err = masked.Restore(text); err != nil {
			return err
		}
		w.repo.Write(gittest.Files{path: text})
	}
	return nil
}

func (w *worker) read(path string) string {
	text, _ := os.ReadFile(filepath.Join(w.repo.Dir, path)) // a patch may make the file
	return string(text)
}

func (w *worker) HasSmallModel(context.Context) (bool, error) { return w.replies != nil, nil }

func (w *worker) Revise(ctx context.Context, path string, revise agent.Revision) error {
	ask := func(request inference.Request) (string, error) {
		w.prompts = append(w.prompts, request.Messages[len(request.Messages)-1].Content)
		if !request.CodeBlock || len(w.replies) == 0 {
			return "", errors.New("the request was not expected")
		}
		reply := w.replies[0]
		w.replies = w.replies[1:]
		return reply, nil
	}
	return w.Patch(ctx, fix.Patches{path: func(text string) (string, error) { return revise(text, ask) }})
}

// bench is a branch that has been reviewed.
type bench struct {
	t       *testing.T
	repo    *gittest.Repo
	project *project.Project
	last    *review.Report
}

func reviewed(t *testing.T, added gittest.Files, selection git.Selection) bench {
	t.Helper()
	return reviewedFrom(t, nil, added, selection)
}

func reviewedFrom(t *testing.T, base, added gittest.Files, selection git.Selection) bench {
	t.Helper()
	server := modeltest.Start(modeltest.Marks)
	t.Cleanup(server.Close)
	repo := gittest.New(t)
	repo.Commit(base)
	repo.Git("switch", "-qc", "feature")
	repo.Write(added)
	repo.Git("add", "-A")
	p, err := project.Open(t.Context(), repo.Dir, project.Options{Endpoint: &server.URL, Home: hometest.New(t)})
	must(t, err)
	last, err := p.Review(t.Context(), selection, project.ReviewOptions{})
	must(t, err)
	return bench{t: t, repo: repo, project: p, last: last}
}

func (b bench) run(w *worker) (*fix.Result, error) {
	w.repo = b.repo
	return fix.Run(b.t.Context(), b.project, w, b.last, fix.Options{})
}

// findingOn returns the report's finding on a line of the first file, for a test to alter.
func (b bench) findingOn(line int) *review.Finding {
	b.t.Helper()
	for _, check := range b.last.Files[0].Checks {
		if at := slices.IndexFunc(check.Findings, func(found review.Finding) bool { return found.Line == line }); at >= 0 {
			return &check.Findings[at]
		}
	}
	b.t.Fatalf("there is no finding on line %d", line)
	return nil
}

// wantText runs the fix, and checks the text of the first file.
func (b bench) wantText(w *worker, want string) {
	b.t.Helper()
	_, err := b.run(w)
	must(b.t, err)
	if got := w.read(b.last.Files[0].Path); got != want {
		b.t.Errorf("got %q, want %q, after %q", got, want, w.notices)
	}
}

// wantFiles runs the fix, and checks each file's state in the new review.
func (b bench) wantFiles(w *worker, want ...string) {
	b.t.Helper()
	report, err := b.run(w)
	must(b.t, err)
	var got []string
	for _, file := range report.Files {
		got = append(got, fmt.Sprint(file.Path, " ", file.State()))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		b.t.Errorf("got %q, want %q", got, want)
	}
}

func (b bench) wantRefusal(w *worker, advice string) {
	b.t.Helper()
	if report, err := b.run(w); report != nil || err == nil || !strings.Contains(err.Error(), advice) {
		b.t.Errorf("got %v, want a refusal with %q", err, advice)
	}
}

func TestOnlyTheNewReviewClearsAFinding(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": bug}, git.Selection{})
	b.wantFiles(&worker{}, "a.go failed")
	b.wantFiles(&worker{writes: gittest.Files{"a.go": "a()\n"}, buildErr: build.ErrNoToolchain}, "a.go passed")
}

func TestAFixMayTakeBackWhatTheBranchCommitted(t *testing.T) {
	b := reviewedFrom(t, gittest.Files{"a.go": "a()\n"}, gittest.Files{"a.go": bug, "b.go": bug, "c.go": bug}, git.Selection{})
	b.repo.Commit(nil)
	must(t, os.Remove(filepath.Join(b.repo.Dir, "c.go")))
	// The fix does not touch c.go, which a push would still send.
	b.wantFiles(&worker{writes: gittest.Files{"a.go": "a()\n"}, removes: "b.go"}, "c.go failed")
}

func TestEachFailedFileGetsATurnWithWhatBlocksIt(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": bug + "n() // NIT: a trifle\n", "b.go": bug, "c.go": "c()\n"}, git.Selection{})
	w := &worker{turnErr: errors.New("cut short")}
	b.wantFiles(w, "a.go failed", "b.go failed", "c.go passed")
	if len(w.prompts) != 2 || !strings.Contains(w.prompts[0], "a.go:1") || strings.Contains(w.prompts[0], "trifle") {
		t.Errorf("the prompts are %q", w.prompts)
	}
}

func TestAFaultThatMovesWhereNoReviewLooksIsNotCleared(t *testing.T) {
	failed := func(t *testing.T) bench {
		t.Helper()
		return reviewed(t, gittest.Files{"a.go": bug, ".gitignore": "private/\n"}, git.Selection{})
	}
	for name, w := range map[string]*worker{
		"a lock file":     {removes: "a.go", writes: gittest.Files{"yarn.lock": bug}},
		"a document":      {removes: "a.go", writes: gittest.Files{"a.md": bug}},
		"an ignored copy": {writes: gittest.Files{"a.go": "load()\n", "private/a.txt": bug}},
		"ignored, edited": {removes: "a.go", writes: gittest.Files{"private/b.go": "b()\n"}},
	} {
		t.Run(name, func(t *testing.T) { failed(t).wantRefusal(w, "may only have moved") })
	}
	failed(t).wantFiles(&worker{removes: "a.go", writes: gittest.Files{"a.lock": bug}}, ".gitignore passed", "a.lock failed")
	fixed := gittest.Files{"a.go": "a()\n", "NEWS.md": "Fixed.\n", "private/built.go": "b()\n"}
	failed(t).wantFiles(&worker{writes: fixed}, ".gitignore passed", "NEWS.md passed", "a.go passed")
}

func TestADefectCannotMoveOutOfTheNewReviewsSight(t *testing.T) {
	for name, selection := range map[string]git.Selection{
		"staged": {Staged: true}, "one path": {Paths: []string{"a.go"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := reviewed(t, gittest.Files{"a.go": bug, "b.go": "b()\n"}, selection)
			b.repo.Write(gittest.Files{"the_users_own.go": bug})
			w := &worker{writes: gittest.Files{"a.go": "a()\n", "b.go": bug, "new.go": bug}}
			b.wantFiles(w, "a.go passed", "b.go failed", "new.go failed")
		})
	}
}

func TestAFailedFileThatWouldGoUnreviewedIsRefused(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": bug}, git.Selection{})
	b.repo.Git("branch", "-f", "main", b.repo.Commit(nil))
	b.wantRefusal(&worker{}, "would not cover it")
}

func TestAFailedBuildGivesNoVerdict(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": bug}, git.Selection{})
	b.wantRefusal(&worker{writes: gittest.Files{"a.go": "a(\n"}, buildErr: errors.New("no build")}, "no build")
}

func TestNothingIsEditedUnattendedOrOnAnotherBranch(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": bug}, git.Selection{})
	w := &worker{unattended: true}
	b.wantRefusal(w, "--yolo")
	w.unattended = false
	b.repo.Git("switch", "-qc", "other")
	b.wantRefusal(w, "that report is of feature")
	if len(w.prompts) > 0 {
		t.Errorf("the worker got %q", w.prompts)
	}
}

func TestAnUntestedFixMustStayWithinItsFile(t *testing.T) {
	finding := review.Finding{Fix: []review.Edit{{Path: "a.go", Line: 1, New: "a\n"}}}
	if !fix.CanApply("a.go", finding) || fix.CanApply("b.go", finding) {
		t.Error("the fix must apply to a.go only")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
