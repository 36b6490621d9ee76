package mutate_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/eval"
	"github.com/orangu/orangu/review/eval/mutate"
	"github.com/orangu/orangu/review/project"
)

// comparison has one place for a defect, on line 4.
const comparison = "package p\n\nfunc less(a, b int) bool {\n\treturn a < b\n}\n"

func tryTwins(t *testing.T, repo *gittest.Repo, options mutate.Options) ([]eval.Case, error) {
	t.Helper()
	p, err := project.Open(t.Context(), repo.Dir, project.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return mutate.Twins(t.Context(), p, options)
}

func twins(t *testing.T, repo *gittest.Repo, limit int) []eval.Case {
	t.Helper()
	cases, err := tryTwins(t, repo, mutate.Options{Limit: limit})
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func history(t *testing.T, commits ...gittest.Files) *gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit(nil)
	for _, files := range commits {
		repo.Commit(files)
	}
	return repo
}

func TestTwinsDifferByOneDefectAndComeFromCommitsAlone(t *testing.T) {
	repo := history(t, gittest.Files{"a.go": comparison})
	repo.Write(gittest.Files{"a.go": "package uncommitted\n"})
	cases := twins(t, repo, 10)
	if len(cases) != 2 {
		t.Fatalf("got %+v", cases)
	}
	planted, clean := cases[0], cases[1]
	if clean.After != comparison || clean.Before != nil || len(clean.Defects) != 0 {
		t.Errorf("the clean twin is %+v", clean)
	}
	defects := []eval.Defect{{StartLine: 4, EndLine: 4, Note: "boundary off by one"}}
	if planted.After != strings.Replace(comparison, "<", "<=", 1) || !reflect.DeepEqual(planted.Defects, defects) {
		t.Errorf("the planted twin is %+v", planted)
	}
	if planted.Source != clean.Source || planted.ID == clean.ID {
		t.Errorf("the twins are %q of %q and %q of %q", planted.ID, planted.Source, clean.ID, clean.Source)
	}
}

func TestTheLimitTakesCompletePairsNewestFirst(t *testing.T) {
	repo := history(t,
		gittest.Files{"a.go": comparison}, gittest.Files{"b.go": comparison}, gittest.Files{"c.go": comparison})
	for limit, want := range map[int]int{1: 2, 3: 2, 4: 4, 100: 6} {
		if cases := twins(t, repo, limit); len(cases) != want || cases[0].Path != "c.go" {
			t.Errorf("a limit of %d gives %d cases, from %s", limit, len(cases), cases[0].Path)
		}
	}
}

func TestANewCommitChangesNoOlderCase(t *testing.T) {
	many := gittest.Files{}
	for name := range strings.FieldsSeq("a b c d e f g h") {
		many[name+".go"] = comparison
	}
	repo := history(t, many)
	before := twins(t, repo, 10)
	repo.Commit(gittest.Files{"x.go": comparison, "y.go": comparison})
	if after := twins(t, repo, 10)[2:]; !reflect.DeepEqual(after, before) {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestADefectThatUndoesTheCommitIsNoCase(t *testing.T) {
	repo := history(t, gittest.Files{"a.go": comparison})
	fix := repo.Commit(gittest.Files{"a.go": strings.Replace(comparison, "<", "<=", 1)})
	if cases := twins(t, repo, 10); len(cases) != 2 || cases[0].Source == fix {
		t.Errorf("got %+v", cases)
	}
}

func TestWhatAReviewWouldSkipGivesNoCase(t *testing.T) {
	for name, files := range map[string]gittest.Files{
		"prose":    {"README.md": "a < b\n"},
		"ignored":  {"a.go": comparison, "orangu.conf": "[policy]\nignore = a.go\n"},
		"too long": {"a.go": comparison + strings.Repeat("// more\n", 1500)},
	} {
		cases, err := tryTwins(t, history(t, files), mutate.Options{Categories: []change.Category{change.Code}})
		if err == nil || !strings.Contains(err.Error(), "--cases") {
			t.Errorf("%s: %d cases, %v", name, len(cases), err)
		}
	}
}
