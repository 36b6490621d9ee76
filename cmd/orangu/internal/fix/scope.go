package fix

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/run"
)

// watchFiles gives the files that work has made or written to, and those that it has removed. Each list is in order,
// and has the ignored files too.
func watchFiles(root string, work func() error) (written, removed []string, _ error) {
	before := stampFiles(root)
	if err := work(); err != nil {
		return nil, nil, err
	}
	for path, stamp := range stampFiles(root) {
		if before[path] != stamp {
			written = append(written, path)
		}
		delete(before, path)
	}
	slices.Sort(written)
	return written, slices.Sorted(maps.Keys(before)), nil
}

type stamp struct{ size, modified int64 }

// stampFiles passes over what cannot be read, since the agent cannot write there either.
func stampFiles(root string) map[string]stamp {
	stamps := map[string]stamp{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			if info, err := entry.Info(); err == nil {
				stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil
	})
	return stamps
}

// untrackedAmong picks the files for the new review to take in. It leaves the user's other untracked files alone.
func untrackedAmong(ctx context.Context, repo *git.Repo, written []string) ([]string, error) {
	untracked, err := repo.Untracked(ctx)
	return slices.DeleteFunc(untracked, func(path string) bool {
		_, found := slices.BinarySearch(written, path)
		return !found
	}), err
}

// sameScope covers at least what the report did, and the untracked files written since. A change is
// reviewed whole, since a fix may lie outside the paths that were named and is never staged.
func sameScope(report *review.Report, root string, created []string) git.Selection {
	scope := report.Scope
	selection := git.Selection{
		Base:        scope.BaseRef,
		AllowBehind: true,
		All:         scope.Mode == review.ModeAll || scope.Mode == review.ModeFiles,
		Created:     slices.Clone(created),
	}
	// A branch that is its own base takes that base along with each commit.
	if scope.Base != "" && (scope.BaseRef == scope.Branch || scope.BaseRef == "") {
		selection.Base = scope.Base
	}
	for _, file := range report.Files {
		selection.Created = append(selection.Created, file.Path)
	}
	if selection.All && len(scope.Paths) > 0 {
		for _, path := range slices.Concat(scope.Paths, created) {
			selection.Paths = append(selection.Paths, filepath.Join(root, path))
		}
	}
	return selection
}

// everyFile selects the tracked files, and the untracked ones that the report had.
func everyFile(report *review.Report) git.Selection {
	same := sameScope(report, "", nil)
	return git.Selection{All: true, Base: same.Base, Created: same.Created}
}

// sameDepths keeps a finding from being cleared by a review that sees less than the one that made it.
func sameDepths(report *review.Report) map[string]run.Depth {
	depths := map[string]run.Depth{}
	for _, file := range report.Files {
		if file.Deep {
			depths[file.Path] = run.Deep
		}
	}
	return depths
}

// refuseUnseen refuses a new review that leaves out a file that failed and has not changed since.
func refuseUnseen(tree files.Tree, last *review.Report, planned []change.Item) error {
	reviewed := map[string]bool{}
	for _, item := range planned {
		if item.Skip == "" {
			reviewed[item.Path()] = true
		}
	}
	for _, failed := range last.FilesIn(review.Failed) {
		// A finding outside the change comes from a checker of the change, which will look again.
		if failed.Status != change.Unchanged && !reviewed[failed.Path] && isUnchanged(tree, failed) {
			return fmt.Errorf("%s is as it was when it failed, and a new review would not cover it; "+
				"run `orangu auto-review --all %[1]s`", failed.Path)
		}
	}
	return nil
}

func isUnchanged(tree files.Tree, file review.File) bool {
	content, err := tree.Read(file.Path)
	if err != nil {
		return false
	}
	lines := slices.Collect(strings.Lines(change.Decode([]byte(content))))
	return change.DigestOf(lines) == file.Digest
}
