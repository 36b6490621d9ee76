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
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/cmd/orangu/internal/fix"
	"github.com/orangu/orangu/inference"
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
	// patchErr is the result of each Patch, which otherwise writes its files.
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
		text, err := patch(w.read(path))
		if err != nil {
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
	mended := gittest.Files{"a.go": "a()\n", "NEWS.md": "Mended.\n", "private/built.go": "b()\n"}
	failed(t).wantFiles(&worker{writes: mended}, ".gitignore passed", "NEWS.md passed", "a.go passed")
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

func TestApplyMakesAllTheEditsOfAFixOrNone(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": "\uFEFFa\r\nb\r\nc\r\nd\r\n"}, git.Selection{})
	tree, file := files.Of(t.Context(), b.project), b.last.Files[0]
	edits := []review.Edit{
		{Path: "a.go", Line: 4, Old: "d\r\n"},
		{Path: "a.go", Line: 1, Old: "\uFEFFa\r\n", New: "\uFEFFx\r\ny\n"},
		{Path: "a.go", Line: 3, New: "z\r\n"},
	}
	for name, bad := range map[string]review.Edit{
		"in another file":  {Path: "b.go", Line: 2, Old: "b\r\n"},
		"past the end":     {Path: "a.go", Line: 9, Old: "b\r\n"},
		"over another one": {Path: "a.go", Line: 2, Old: "b\r\nc\r\nd\r\n"},
	} {
		if fix.Apply(tree, file, review.Finding{Fix: append([]review.Edit{bad}, edits...)}) == nil {
			t.Fatalf("a fix with an edit %s was applied", name)
		}
	}
	must(t, fix.Apply(tree, file, review.Finding{Fix: edits}))
	if got, err := tree.Read("a.go"); got != "\uFEFFx\r\ny\r\nb\r\nz\r\nc\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestApplyKeepsAllElseOfTheFile(t *testing.T) {
	for _, test := range []struct {
		before      string
		first, last int
		after       string
	}{
		{"a\nb\nc\n", 2, 2, "a\nx\ny\nc\n"},
		{"a\nb\nc", 2, 3, "a\nx\ny"},
		{"\uFEFFa\r\nb\r\n", 1, 1, "\uFEFFx\r\ny\r\nb\r\n"},
	} {
		b := reviewed(t, gittest.Files{"a.go": test.before}, git.Selection{})
		tree, file := files.Of(t.Context(), b.project), b.last.Files[0]
		replacing := func(first, last int) review.Finding {
			return review.Finding{Claim: review.Claim{Line: first, EndLine: last, Replacement: "x\ny\n"}}
		}
		if fix.Apply(tree, file, replacing(0, 0)) == nil || fix.Apply(tree, file, replacing(1, 9)) == nil {
			t.Error("lines outside the file were replaced")
		}
		must(t, fix.Apply(tree, file, replacing(test.first, test.last)))
		if fix.Apply(tree, file, replacing(test.first, test.last)) == nil {
			t.Error("a file that has changed since its review was edited")
		}
		if got, err := tree.Read("a.go"); got != test.after {
			t.Errorf("%q became %q, %v", test.before, got, err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
