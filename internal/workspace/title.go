package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"
)

var unfitForAName = regexp.MustCompile(`[^\pL\pN._]+`)

// Title names what a report is about.
type Title struct{ Repository, Branch string }

// Title is the workspace's folder and, in a repository, its branch.
func (w *Workspace) Title(ctx context.Context) Title {
	title := Title{Repository: filepath.Base(w.Root)}
	if w.repoErr == nil {
		title.Branch = w.repo.Branch(ctx)
	}
	return title
}

func (t Title) String() string { return strings.TrimSuffix(t.Repository+" · "+t.Branch, " · ") }

// FileName is "repository-branch-suffix".
func (t Title) FileName(suffix string) string {
	return fileName(t.Repository+"-"+cmp.Or(t.Branch, "nobranch"), suffix)
}

// RepositoryFileName is for what covers every branch.
func (t Title) RepositoryFileName(suffix string) string { return fileName(t.Repository, suffix) }

// fileName stays in one folder, whatever the names hold.
func fileName(stem, suffix string) string {
	const longest = 150
	stem = unfitForAName.ReplaceAllString(stem, "-")
	return strings.TrimLeft(strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), longest)], ""), "-")+"-"+suffix, "-.")
}

// TranscriptPath is where the prompt keeps what it last showed.
func (w *Workspace) TranscriptPath() string { return w.Store().Path("console.txt") }
