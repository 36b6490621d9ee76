package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// renameLimit limits the files among which git looks for edited renames, since that takes quadratic time. Past the
// limit, such a rename is reviewed as a removal and an addition.
const renameLimit = "-l10000"

// diffOptions explicitly set each option that the user's git settings could otherwise change.
var diffOptions = []string{
	"-M", renameLimit, "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--ignore-submodules=dirty",
}

// diff lists the files that differ. sides are arguments for git diff, such as two commits or "--cached".
func (r *Repo) diff(ctx context.Context, sides ...string) ([]change.Entry, error) {
	return r.diffUnder(ctx, nil, sides...)
}

func (r *Repo) diffUnder(ctx context.Context, env []string, sides ...string) ([]change.Entry, error) {
	args := slices.Concat([]string{"diff", "--raw", "-z", "--no-abbrev"}, diffOptions, sides, []string{"--"})
	out, err := r.invoke(ctx, invocation{args: args, env: env})
	if err != nil {
		return nil, err
	}
	return parseRaw(splitFields(out))
}

// diffWithDisk lists what differs between a commit and the working tree. If only a file's timestamp has changed, git
// diff rewrites the index and runs a hook, despite --no-optional-locks. To prevent that, git is given a copy of the
// index with a lock file already beside it.
func (r *Repo) diffWithDisk(ctx context.Context, commit string) ([]change.Entry, error) {
	index, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "orangu-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	scratch, err := filepath.Abs(filepath.Join(dir, "index"))
	if err != nil {
		return nil, err
	}
	if err := copyIndex(index, scratch); err != nil {
		return nil, err
	}
	if err := os.WriteFile(scratch+".lock", nil, 0o600); err != nil {
		return nil, err
	}
	return r.diffUnder(ctx, []string{"GIT_INDEX_FILE=" + scratch}, commit)
}

// copyIndex copies the index and preserves its modification time. Git uses that time to detect a file that was edited
// in the same instant as the index was written.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was ever added
	}
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Untracked lists the files that git neither tracks nor ignores. A nested
// repository is one name that ends in a slash.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	return r.fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// Unignored lists the tracked and the untracked files.
func (r *Repo) Unignored(ctx context.Context) ([]string, error) {
	return r.fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
}

// Files returns the files of a commit, by path. With no commit, there are none.
func (r *Repo) Files(ctx context.Context, commit string) (map[string]change.Side, error) {
	if commit == "" {
		return map[string]change.Side{}, nil
	}
	records, err := r.fields(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	return parseTree(records)
}

// outsideSparseCheckout returns the paths that a sparse checkout leaves out.
func (r *Repo) outsideSparseCheckout(ctx context.Context) (map[string]bool, error) {
	if r.optional(ctx, "config", "--type=bool", "core.sparseCheckout") != "true" {
		return nil, nil
	}
	records, err := r.fields(ctx, "ls-files", "-z", "-t")
	outside := map[string]bool{}
	for _, record := range records {
		if path, isSkipped := strings.CutPrefix(record, "S "); isSkipped {
			outside[path] = true
		}
	}
	return outside, err
}

// Tracked lists the files in the index that are at or below any of paths.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.fields(ctx, append([]string{"ls-files", "-z", "--"}, paths...)...)
}

// IsUntracked reports whether path is a file that exists only in the working tree.
func (r *Repo) IsUntracked(ctx context.Context, path string) bool {
	others, _ := r.fields(ctx, "ls-files", "-z", "--others", "--", path)
	return slices.Contains(others, path)
}
