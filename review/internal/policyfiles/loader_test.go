package policyfiles_test

import (
	"context"
	"maps"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/policyfiles"
	"github.com/orangu/orangu/review/policy"
)

// What becomes of a mistake in policy is tested through complete reviews, in package project.

func load(t *testing.T, working *gittest.Repo, changed ...change.Entry) policy.Policy {
	t.Helper()
	repo := &git.Repo{Root: working.Dir}
	reader, err := repo.NewReader(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	tree, err := repo.Tree(t.Context(), reader, repo.Commit(t.Context(), "HEAD"))
	if err != nil {
		t.Fatal(err)
	}
	none := func(context.Context, policy.Policy, *policyfiles.Proposal) ([]check.Checker, error) { return nil, nil }
	loader := policyfiles.Loader{Root: working.Dir, Checkers: none}
	loaded, err := loader.Load(t.Context(), policyfiles.Change{Base: policyfiles.Base{Tree: tree}, Entries: changed})
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Policy
}

func added(paths ...string) []change.Entry {
	var entries []change.Entry
	for _, path := range paths {
		entries = append(entries, change.Entry{New: change.Side{Path: path, Kind: change.Regular}})
	}
	return entries
}

func TestTheBaseSpeaksOfBothNamesOfARenamedFile(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{
		".gitattributes": "*.pb linguist-generated\n", "new/AGENTS.md": "Mind it.\n",
		"Orangu.Baseline.json": "\ufeff" + `{"schema_version":1,"findings":[{"id":"0123456789abcdef"}]}`,
	})
	read := load(t, repo, change.Entry{
		Old: change.Side{Path: "old/a.pb", Kind: change.Regular},
		New: change.Side{Path: "new/a.go", Kind: change.Regular},
	})
	_, waived := read.Baseline["0123456789abcdef"]
	if !waived || !read.Generated["old/a.pb"] || read.Guides["new"] != "Mind it." {
		t.Errorf("got %+v", read)
	}
}

func TestGuidesComeFromTheFoldersAboveAFile(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"AGENTS.md": "Top.\r\nMore.\r\n", "a/agents.md": "A.", "other/AGENTS.md": "Other."})
	guides := load(t, repo, added("a/b/c.go")...).Guides
	if want := (gittest.Files{".": "Top.\nMore.", "a": "A."}); !maps.Equal(guides, want) {
		t.Errorf("got %q, want %q", guides, want)
	}
}

func TestTheGuidesOfOtherAgentsAreReadOnce(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{
		"AGENTS.md": "Top.\n", "CLAUDE.md": "Top.\r\n", ".github/Copilot-Instructions.md": "\uFEFFCopilot.",
		"a/AGENTS.md": "A.", "a/CLAUDE.md": "@AGENTS.md\n", "a/b/claude.md": "B.",
	})
	guides := load(t, repo, added("a/b/c.go")...).Guides
	if want := (gittest.Files{".": "Top.\n\nCopilot.", "a": "A.", "a/b": "B."}); !maps.Equal(guides, want) {
		t.Errorf("got %q, want %q", guides, want)
	}
}

func TestOnlyTheTreesOwnAttributesMarkAFileAsGenerated(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{
		".gitattributes":   "*.pb.go linguist-generated\n",
		"a/.gitattributes": "own.pb.go -linguist-generated\ngen.go gitlab-generated=true\n",
	})
	repo.Write(gittest.Files{".gitattributes": "* linguist-generated\n", ".git/info/attributes": "* linguist-generated\n"})
	generated := load(t, repo, added("a/x.pb.go", "a/own.pb.go", "a/gen.go", "gen.go")...).Generated
	if want := map[string]bool{"a/x.pb.go": true, "a/gen.go": true}; !maps.Equal(generated, want) {
		t.Errorf("got %v, want %v", generated, want)
	}
}
