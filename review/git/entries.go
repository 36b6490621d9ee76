package git

import (
	"context"
	"slices"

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
	args := slices.Concat([]string{"diff", "--raw", "-z", "--no-abbrev"}, diffOptions, sides, []string{"--"})
	fields, err := r.fields(ctx, args...)
	if err != nil {
		return nil, err
	}
	return parseRaw(fields)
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

// Files gives the files of a commit or, with none, of the index.
func (r *Repo) Files(ctx context.Context, commit string) (map[string]change.Side, error) {
	list, options := treeListing, []string{"-r", "-z", "--full-tree", commit}
	if commit == "" {
		list, options = indexListing, []string{"-z", "--stage"}
	}
	records, err := r.fields(ctx, append([]string{list.command}, options...)...)
	if err != nil {
		return nil, err
	}
	return list.parse(records)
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
