package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/checktest"
)

func TestOnlyWhatTheChangeCausesCounts(t *testing.T) {
	for name, c := range map[string]struct {
		before, after texts
		want          []string
	}{
		"a new file":             {nil, texts{"a.x": "bad(a)\nloose(b)\nstyle(c)\n"}, []string{"a.x:1 code major lint/bad: a.", "a.x:2 code minor lint/loose"}},
		"lines shift":            {texts{"a.x": "bad(a)\n"}, texts{"a.x": "new\nbad(a)\n"}, nil},
		"the line is edited":     {texts{"a.x": "bad(a) + 1\n"}, texts{"a.x": "bad(a) + 2\n"}, nil},
		"code moves to a file":   {texts{"a.x": "bad(a)\nkeep\n"}, texts{"a.x": "keep\n", "b.x": "  bad(a)\n"}, nil},
		"a file is replaced":     {texts{"a.x": "bad(a) + 1\n"}, texts{"b.x": "bad(a) + 2\n"}, nil},
		"a second copy":          {texts{"a.x": "keep\nbad(a)\n"}, texts{"a.x": "x = bad(a)\nkeep\nbad(a)\n"}, []string{"a.x:1 code major"}},
		"a copy in a new file":   {texts{"a.x": "bad(a)\n"}, texts{"a.x": "bad(a)\nmore\n", "0.x": "bad(a)\n"}, []string{"0.x:1 code major"}},
		"one fault for another":  {texts{"a.x": "bad(a)\n"}, texts{"a.x": "bad(b)\n"}, []string{"a.x:1 code major lint/bad: b."}},
		"a habit":                {texts{"a.x": "odd(a)\n"}, texts{"a.x": "odd(a)\nodd(a)\nodd(b)\n"}, []string{"a.x:2 code minor", "a.x:3 code major"}},
		"the base was not read":  {texts{"a.x": "garbled\nbad(a)\n"}, texts{"a.x": "bad(b)\nbad(a)\n"}, []string{"a.x:1 code major lint/bad: b."}},
		"the head is not read":   {nil, texts{"a.x": "garbled\n"}, []string{"lint unavailable: a.x. It is garbled."}},
		"the base's settings":    {texts{"lint.conf": "old"}, texts{"lint.conf": "new", "a.x": "bad(old)\nbad(new)\n"}, []string{"a.x:2 code major"}},
		"settings are added":     {nil, texts{"lint.conf": "new", "a.x": "bad(new)\n"}, []string{"a.x:1 code major"}},
		"a suppression is added": {nil, texts{"a.x": "bad(a) nolint\n"}, []string{"a.x:1 code minor lint/suppression"}},
		"a suppression is kept":  {texts{"a.x": "bad(a) nolint\n"}, texts{"a.x": "x = bad(a) nolint\n"}, nil},
		"new line endings":       {texts{"a.x": "bad(a) nolint\nbad(b)\n"}, texts{"a.x": "bad(a) nolint\r\nbad(b)\r\n"}, nil},
		"a fixture":              {nil, texts{"testdata/a.x": "bad(a)\n"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			wantLines(t, reviewChange(t, lint.Checker(Machine{}), changeOf(c.before, c.after), nil), c.want...)
		})
	}
}

func TestARenamedFileKeepsItsOldFaults(t *testing.T) {
	project := checktest.Project{Before: texts{"a.x": "bad(a)\nkeep\n"}, After: texts{"b.x": "bad(a)\nkeep\nbad(a)\n"}, Renamed: texts{"a.x": "b.x"}}
	whole := project.Change(change.Rules{})
	wantLines(t, reviewChange(t, lint.Checker(Machine{}), whole, nil), "b.x:3 code major")
}

func TestANewFaultCountsInAnUnchangedFile(t *testing.T) {
	// With this tool, a word is fine while words.x has it.
	across := lint
	across.Reads = NothingElse
	across.Run = func(ctx context.Context, in *Workspace) (Output, error) {
		output, err := runLint(ctx, in)
		defined, _ := in.Read("words.x")
		output.Diagnostics = slices.DeleteFunc(output.Diagnostics, func(d Diagnostic) bool { return strings.Contains(string(defined), d.Message) })
		return output, err
	}
	const user = "bad(never)\nbad(gone)\n"
	whole := changeOf(texts{"words.x": "gone\n", "user.x": user}, texts{"user.x": user})
	wantLines(t, reviewChange(t, across.Checker(Machine{}), whole, nil), "user.x:2 code major lint/bad: gone.")
}

// However lines are moved among files and others are put between them, only the faults that are added are new.
func TestMovedFaultsAreNeverNew(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		line := rapid.SampledFrom([]string{"bad(a)", "bad(b)", "x = bad(a)", "fine", "also fine"})
		spread := func(lines []string) texts {
			files := texts{}
			for _, next := range lines {
				files[rapid.SampledFrom([]string{"a.x", "b.x", "c.x"}).Draw(r, "file")] += next + "\n"
			}
			return files
		}
		old, added := rapid.SliceOfN(line, 0, 8).Draw(r, "old"), rapid.SliceOfN(line, 1, 3).Draw(r, "added")
		before, after := spread(old), spread(rapid.Permutation(slices.Concat(old, added)).Draw(r, "order"))
		found := checktest.Lines(reviewChange(t, lint.Checker(Machine{}), changeOf(before, after), nil))
		if want := strings.Count(fmt.Sprint(added), "bad"); len(found) != want {
			r.Fatalf("from %q to %q: got %q, want %d", before, after, found, want)
		}
	})
}

func TestTheBaseRunsOnlyWhenItHasSomethingToShow(t *testing.T) {
	baseRuns, isInstalled := 0, false
	counted := lint
	counted.Run = func(ctx context.Context, in *Workspace) (Output, error) {
		if in.IsBase {
			baseRuns++
		}
		output, err := runLint(ctx, in)
		output.Diagnostics = slices.DeleteFunc(output.Diagnostics, func(d Diagnostic) bool { return d.Message == "library" && !isInstalled })
		return output, err
	}
	cache := store.Home(t.TempDir()).Cache()
	step := func(before, after string, wantRuns int, want ...string) {
		t.Helper()
		baseRuns = 0
		wantLines(t, reviewChange(t, counted.Checker(Machine{}), changeOf(texts{"a.x": before}, texts{"a.x": after}), cache), want...)
		if baseRuns != wantRuns {
			t.Errorf("the base ran %d times, want %d", baseRuns, wantRuns)
		}
	}
	const old = "bad(a)\nbad(library)\n"
	step(old, "fine\n", 0)
	step(old, old+"one\n", 1)
	step(old, old+"two\n", 0)
	// Another base has an answer of its own.
	step("fine\n", old, 1, "a.x:1 code major")
	// A base that could not be read is tried again.
	step("garbled\n", old, 1, "a.x:1 code major")
	step("garbled\nbad(a)\n", "bad(a)\n", 1)
	step("garbled\nbad(a)\n", "bad(a)\n", 1)
	// An old fault that only shows once a dependency is installed is not blamed on the change.
	isInstalled = true
	step(old, old+"two\n", 1)
}

func TestABaseWithOtherFilesHasAnAnswerOfItsOwn(t *testing.T) {
	// With this tool, a word is fine while the project has a file of that name, which the tool never reads.
	byName := lint
	byName.Run = func(ctx context.Context, in *Workspace) (Output, error) {
		output, err := runLint(ctx, in)
		output.Diagnostics = slices.DeleteFunc(output.Diagnostics, func(d Diagnostic) bool { return slices.Contains(in.Paths, d.Message) })
		return output, err
	}
	checker, cache := byName.Checker(Machine{}), store.Home(t.TempDir()).Cache()
	after := texts{"a.x": "bad(logo)\nmore\n"}
	wantLines(t, reviewChange(t, checker, changeOf(texts{"a.x": "bad(logo)\n"}, after), cache))
	wantLines(t, reviewChange(t, checker, changeOf(texts{"a.x": "bad(logo)\n", "logo": "image\n"}, after), cache), "a.x:1 code major")
}
