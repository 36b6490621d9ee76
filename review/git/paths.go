package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// narrow keeps only the entries that match the paths which the user typed. It fails if a path matches nothing.
func (r *Repo) narrow(ctx context.Context, all Change, typed []string) (Change, error) {
	kept := make([]bool, len(all.Entries))
	narrowed := Change{Scope: all.Scope, Others: all.Others}
	for _, name := range typed {
		path, err := r.Relative(name)
		if err != nil {
			return Change{}, err
		}
		if !mark(kept, all.Entries, path) {
			path, err = r.byBareName(ctx, all, name, path)
			if err != nil {
				return Change{}, err
			}
			mark(kept, all.Entries, path)
		}
		narrowed.Scope.Paths = append(narrowed.Scope.Paths, path)
	}
	for i, entry := range all.Entries {
		if kept[i] {
			narrowed.Entries = append(narrowed.Entries, entry)
		} else {
			narrowed.Others = append(narrowed.Others, entry)
		}
	}
	for _, file := range all.Undone {
		if slices.ContainsFunc(narrowed.Scope.Paths, func(path string) bool { return within(file, path) }) {
			narrowed.Undone = append(narrowed.Undone, file)
		}
	}
	return narrowed, nil
}

// mark sets kept for each entry at or below the path, under its old or its new name.
func mark(kept []bool, entries []change.Entry, path string) (matched bool) {
	for i, entry := range entries {
		if within(entry.New.Path, path) || within(entry.Old.Path, path) {
			kept[i] = true
			matched = true
		}
	}
	return matched
}

// within reports whether the file is the path, or lies below it.
func within(file, path string) bool {
	return file != "" && (path == "." || file == path || strings.HasPrefix(file, path+"/"))
}

// byBareName resolves a name typed without its folder to the single entry that it matches, or returns an error that
// explains why it cannot.
func (r *Repo) byBareName(ctx context.Context, all Change, name, path string) (string, error) {
	if slices.ContainsFunc(all.Scope.Untracked, func(file string) bool { return within(file, path) }) {
		return "", fmt.Errorf("%q is not tracked; run `git add` on it, or pass --untracked", name)
	}
	tracked, err := r.Tracked(ctx, path)
	switch {
	case err != nil:
		return "", err
	case len(tracked) > 0 && all.Scope.Mode == review.ModeStaged:
		return "", fmt.Errorf("%q has no staged changes; run `git add` on it, or drop --staged", name)
	case len(tracked) > 0 && all.Scope.Mode == review.ModeBranch:
		return "", fmt.Errorf("%q has no changes against %s; add --all to review the full file", name, all.Scope.BaseRef)
	}
	var matches []string
	for _, entry := range all.Entries {
		if strings.HasSuffix("/"+entry.Path(), "/"+name) {
			matches = append(matches, entry.Path())
		}
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("%q matches no file to review; `git ls-files` lists the tracked ones", name)
	case 1:
		return matches[0], nil
	default:
		return "", fmt.Errorf("%q matches %d files, such as %q and %q; give its path",
			name, len(matches), matches[0], matches[1])
	}
}

// Relative converts a path as the user typed it to one relative to the repository's root. It resolves symbolic links in
// the folders above the root, but not the file itself.
func (r *Repo) Relative(name string) (string, error) {
	path := filepath.Join(r.Prefix, name)
	if filepath.IsAbs(name) {
		path = r.below(filepath.Clean(name))
	}
	if name == "" || !filepath.IsLocal(path) {
		return "", fmt.Errorf("%q is not a path in the repository at %s", name, r.Root)
	}
	return filepath.ToSlash(path), nil
}

// below returns the part of an absolute path after the outermost folder that resolves to the repository's root, or "".
func (r *Repo) below(absolute string) string {
	found := ""
	for dir := absolute; ; dir = filepath.Dir(dir) {
		resolved, err := filepath.EvalSymlinks(dir)
		if err == nil && resolved == r.Root {
			found, _ = filepath.Rel(dir, absolute) // dir is an ancestor
		}
		if dir == filepath.Dir(dir) {
			return found
		}
	}
}
