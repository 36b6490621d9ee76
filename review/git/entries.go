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

// renameLimit bounds the files among which git looks for edited renames, since its time grows with their square.
// Past it, each such file is reviewed as a removal and an addition.
const renameLimit = "-l10000"

// diffOptions spell out each choice that a git setting could otherwise make.
var diffOptions = []string{
	"-M", renameLimit, "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--ignore-submodules=dirty",
}

// diff lists what differs between the given sides, in git diff's own terms.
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

// diffWithDisk lists what differs between a commit and the working tree. If it finds a file that was only touched,
// git diff rewrites the index and runs a hook, in spite of --no-optional-locks. So it gets a copy that is locked.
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

// copyIndex keeps the time of the index, by which git knows a file that may have been edited in the same instant.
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

// Files gives the files of a commit, by path. With no commit, there are none.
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

// outsideSparseCheckout gives the paths that a sparse checkout leaves out.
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

// IsUntracked reports whether path is a file that only the working tree holds.
func (r *Repo) IsUntracked(ctx context.Context, path string) bool {
	others, _ := r.fields(ctx, "ls-files", "-z", "--others", "--", path)
	return slices.Contains(others, path)
}
