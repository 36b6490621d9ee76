package project_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orangu/orangu/graph"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

func planOf(t *testing.T, p *project.Project, selection git.Selection) *project.Plan {
	t.Helper()
	plan, err := p.Plan(t.Context(), selection)
	must(t, err)
	t.Cleanup(func() { _ = plan.Close() }) // some tests have closed it
	return plan
}

// staged writes a version to a stage of the test's own.
func staged(t *testing.T, version execute.Version) (dir string, _ error) {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	stage, err := execute.OpenStage(t.Context(), t.Name())
	must(t, err)
	defer stage.Close()
	_, err = stage.Reset(t.Context(), version)
	return stage.Dir(), err
}

func wantVersion(t *testing.T, version execute.Version, want Files) {
	t.Helper()
	dir, err := staged(t, version)
	must(t, err)
	got := Files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		got[path] = string(content)
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestNoLaterEditReachesACheckerByAnyWay(t *testing.T) {
	base := Files{"a.go": "package a // base\n", "b.go": "package b // base\n", "c.go": "package c // base\n"}
	head := Files{"a.go": "package a // edited\n", "b.go": "package b // edited\n", "c.go": base["c.go"]}
	repo := branchFrom(t, base)
	repo.Write(head)
	p, _ := open(t, repo.Dir, project.Options{})
	plan := planOf(t, p, git.Selection{Paths: []string{"a.go"}})
	whole := plan.Change()

	repo.Commit(Files{"a.go": "package later\n", "b.go": "package later\n", "c.go": "package later\n", "d.go": "package later\n"})
	repo.Write(Files{"untracked.go": "package later\n"})

	if _, after, err := whole.Source.Load(whole.Items[0].Entry); string(after.Data) != head["a.go"] {
		t.Errorf("Source gives %q, %v", after.Data, err)
	}
	if paths, err := whole.Paths(t.Context()); !slices.Equal(paths, []string{"a.go", "b.go", "c.go"}) {
		t.Errorf("Paths gives %q, %v", paths, err)
	}
	index, err := whole.Index(t.Context(), graph.Links)
	must(t, err)
	code, err := whole.Code(t.Context(), func(string) bool { return false })
	must(t, err)
	for name, source := range map[string]graph.Source{"Index": index.Source, "Code": code} {
		entries, err := source.List(t.Context())
		must(t, err)
		got := Files{}
		for _, entry := range entries {
			got[entry.Path], _ = source.Text(entry.Path)
		}
		if !maps.Equal(got, head) {
			t.Errorf("%s gives %q", name, got)
		}
	}
	wantVersion(t, whole.Base, base)
	wantVersion(t, whole.Head, head)
	if lines := plan.Read(0).Lines(); !slices.Equal(lines, []string{"package later"}) {
		t.Errorf("a screen is shown %q", lines)
	}
}

func TestNamedFilesOfTheDefaultBranchHaveACompleteHeadAndNoBase(t *testing.T) {
	files := Files{"a.go": "a\n", "vendor/b.go": "b\n", "orangu.conf": "[path \"vendor/\"]\nignore = true\n"}
	repo := New(t)
	repo.Commit(files)
	p, _ := open(t, repo.Dir, project.Options{})
	whole := planOf(t, p, git.Selection{Paths: []string{"a.go"}}).Change()
	wantVersion(t, whole.Base, nil)
	wantVersion(t, whole.Head, files)
}

func TestAHostileCommitHasNoFolder(t *testing.T) {
	repo := branchFrom(t, Files{"config": "[core]\n"})
	inner := repo.Git("rev-parse", "HEAD^{tree}")
	id, err := hex.DecodeString(inner)
	must(t, err)
	p, _ := open(t, repo.Dir, project.Options{})
	for _, name := range []string{"..", ".GIT"} {
		// Git's own commands refuse to make such a tree.
		repo.Write(Files{".git/hostile": "40000 " + name + "\x00" + string(id)})
		tree := repo.Git("hash-object", "-w", "--literally", "-t", "tree", ".git/hostile")
		commit := repo.Git("commit-tree", "-p", "HEAD", "-m", "Hostile", tree)
		_, err := staged(t, planOf(t, p, git.Selection{Head: commit}).Change().Head)
		if err == nil || !strings.Contains(err.Error(), "git would not check out") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAReviewIsOfTheFilesAsTheyAreAtItsStart(t *testing.T) {
	repo := changed(t, Files{"a.go": "fine\n"})
	uncommitted := Files{}
	for i := range 40 {
		uncommitted[fmt.Sprintf("later/%d.go", i)] = bug
	}
	repo.Write(uncommitted)
	p, server := open(t, repo.Dir, project.Options{})
	plan := planOf(t, p, git.Selection{Untracked: true})

	repo.Write(Files{"a.go": bug})
	var once sync.Once
	server.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		once.Do(func() {
			for name := range uncommitted {
				repo.Write(Files{name: "fine\n"})
			}
		})
		modeltest.Marks(w, call)
	})
	report, err := plan.Review(t.Context(), project.ReviewOptions{})
	must(t, err)
	if failed := report.FilesIn(review.Failed); len(failed) != len(plan.Items()) {
		t.Errorf("%d of %d files failed", len(failed), len(plan.Items()))
	}
}

func TestAPlanThatLacksAFileOfTheChangeIsNotReviewed(t *testing.T) {
	repo := branchFrom(t, Files{"b.go": "fine\n"})
	repo.Commit(Files{"a.go": "fine\n"})
	p, _ := open(t, repo.Dir, project.Options{})
	plan := planOf(t, p, git.Selection{})
	repo.Write(Files{"b.go": bug})
	if _, err := plan.Review(t.Context(), project.ReviewOptions{}); !errors.Is(err, project.ErrStalePlan) {
		t.Errorf("got %v", err)
	}
}

func TestACommittedFileThatIsDeletedOnDiskIsReviewed(t *testing.T) {
	repo := changed(t, Files{"a.go": bug})
	must(t, os.Remove(filepath.Join(repo.Dir, "a.go")))
	var warnings []string
	p, _ := open(t, repo.Dir, project.Options{Warn: func(message string) { warnings = append(warnings, message) }})
	if state := reviewBranch(t, p).State(); state != review.Failed {
		t.Errorf("the review is %s", state)
	}
	if len(warnings) != 1 || !strings.HasSuffix(warnings[0], "commit the revert: a.go") {
		t.Errorf("the warnings are %q", warnings)
	}
	wantVersion(t, planOf(t, p, git.Selection{}).Change().Head, Files{"a.go": bug})
}
