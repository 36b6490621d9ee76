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

// watchFiles runs work, and returns the files that it created or wrote, and those that it removed. Each list is sorted,
// and includes ignored files.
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

// stampFiles skips what cannot be read, since the agent cannot write there either.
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

// untrackedAmong returns the written files that are untracked, which the new review must include. The user's other
// untracked files stay out of it.
func untrackedAmong(ctx context.Context, repo *git.Repo, written []string) ([]string, error) {
	untracked, err := repo.Untracked(ctx)
	return slices.DeleteFunc(untracked, func(path string) bool {
		_, found := slices.BinarySearch(written, path)
		return !found
	}), err
}

// sameScope selects at least what the report covered, plus the untracked files created since. It selects the entire
// change, since a fix may edit files outside the paths that were named, and is never staged.
func sameScope(report *review.Report, root string, created []string) git.Selection {
	scope := report.Scope
	selection := git.Selection{
		Base:        scope.BaseRef,
		AllowBehind: true,
		All:         scope.Mode == review.ModeAll || scope.Mode == review.ModeFiles,
		Created:     slices.Clone(created),
	}
	// If the branch is its own base, the base moves with each commit, so use the commit that the report recorded.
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

// sameDepths returns the files that were reviewed deeply, so that a shallower review cannot clear their findings.
func sameDepths(report *review.Report) map[string]run.Depth {
	depths := map[string]run.Depth{}
	for _, file := range report.Files {
		if file.Deep {
			depths[file.Path] = run.Deep
		}
	}
	return depths
}

// refuseUnseen returns an error if the new review would leave out a file that failed and has not changed since.
func refuseUnseen(tree files.Tree, last *review.Report, planned []change.Item) error {
	reviewed := map[string]bool{}
	for _, item := range planned {
		if item.Skip == "" {
			reviewed[item.Path()] = true
		}
	}
	for _, failed := range last.FilesIn(review.Failed) {
		// A finding outside the change comes from a cross-file checker, which will run again anyway.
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
