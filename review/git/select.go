package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Selection says what to review. The zero value is the branch, with its
// uncommitted work, against the default branch.
type Selection struct {
	// Paths are as the user typed them, relative to the folder that was opened.
	Paths []string
	Base  string
	// Head, when set, is a commit to review in place of the working tree.
	Head                                string
	All, Staged, Untracked, AllowBehind bool
	// Created are untracked files to review in any case, from the top of the tree.
	Created []string
	// Private is a folder of the tree whose untracked files are neither named nor sent.
	Private string
}

// Change is the files that a Selection comes to.
type Change struct {
	Scope   review.Scope
	Entries []change.Entry
}

// Select lists the files to review, and reads none of them.
func (r *Repo) Select(ctx context.Context, selection Selection) (Change, error) {
	scope, base, err := r.scope(ctx, selection)
	if err != nil {
		return Change{}, err
	}
	sides, err := r.sides(ctx, selection, &scope, base)
	if err != nil {
		return Change{}, err
	}
	entries, err := r.diff(ctx, sides...)
	if err != nil {
		return Change{}, err
	}
	if selection.Head == "" {
		if entries, err = r.addWorkingState(ctx, selection, &scope, entries); err != nil {
			return Change{}, err
		}
	}
	if scope.Mode == review.ModeAll || scope.Mode == review.ModeFiles {
		for i := range entries {
			entries[i].Whole = true
		}
	}
	// A shallow clone of one branch calls that branch the default, whatever it is.
	if own := scope.Branch; len(entries) == 0 && scope.Mode == review.ModeBranch && selection.Base == "" &&
		base.Name == "origin/"+own && own != "main" && own != "master" && r.Shallow(ctx) {
		return Change{}, fmt.Errorf("this shallow clone can compare %s only with itself; name its base with --base REF, "+
			"after `git fetch --unshallow origin REF:refs/remotes/origin/REF`", own)
	}
	selected := Change{Scope: scope, Entries: entries}
	if len(selection.Paths) > 0 {
		return r.narrow(ctx, selected, selection.Paths)
	}
	return selected, nil
}

// scope chooses the form of review and the commit whose policy rules it.
func (r *Repo) scope(ctx context.Context, selection Selection) (review.Scope, Ref, error) {
	scope := review.Scope{Repository: filepath.Base(r.Root), Head: selection.Head}
	if selection.Head == "" {
		scope.Branch, scope.Head = r.Branch(ctx), r.Commit(ctx, "HEAD")
	}
	base, err := r.Base(ctx, selection.Base)
	onBase := scope.Branch == strings.TrimPrefix(base.Name, "origin/") || scope.Branch == "" && scope.Head == base.Commit
	switch {
	case err != nil && !errors.Is(err, ErrNoBase):
		return scope, base, err
	case selection.Staged:
		scope.Mode = review.ModeStaged
	case selection.All:
		scope.Mode = review.ModeAll
	case scope.Head == "":
		return scope, base, errors.New("this branch has no commit yet; add files with `git add` and review them with --staged")
	case err != nil:
		return scope, base, err
	case len(selection.Paths) > 0 && selection.Base == "" && onBase:
		scope.Mode = review.ModeFiles
	default:
		scope.Mode = review.ModeBranch
	}
	scope.BaseRef, scope.Policy = base.Name, cmp.Or(base.Commit, scope.Head)
	return scope, base, nil
}

// sides gives git diff's arguments for the scope, and records its base.
func (r *Repo) sides(ctx context.Context, selection Selection, scope *review.Scope, base Ref) ([]string, error) {
	var err error
	switch scope.Mode {
	case review.ModeStaged:
		scope.Base = scope.Head
		return []string{"--cached"}, nil
	case review.ModeBranch:
		if scope.Base, err = r.MergeBase(ctx, base, scope.Head); err != nil {
			return nil, err
		}
		if scope.Behind, err = r.behind(ctx, base, scope.Head); err != nil {
			return nil, err
		}
		if scope.Behind > 0 && !selection.AllowBehind {
			return nil, fmt.Errorf("the branch is %d commit(s) behind %s; run `git rebase %[2]s`, or review it as it is with --allow-behind",
				scope.Behind, base.Name)
		}
	case review.ModeAll, review.ModeFiles:
	}
	from := scope.Base
	if from == "" {
		if from, err = r.emptyTree(ctx); err != nil {
			return nil, err
		}
	}
	if selection.Head != "" {
		return []string{from, selection.Head}, nil
	}
	return []string{from}, nil
}

// addWorkingState records what the working tree holds beyond HEAD.
func (r *Repo) addWorkingState(ctx context.Context, selection Selection, scope *review.Scope, entries []change.Entry) ([]change.Entry, error) {
	unmerged, err := r.fields(ctx, "ls-files", "-z", "--unmerged")
	if err != nil {
		return nil, err
	}
	if len(unmerged) > 0 {
		_, path, _ := strings.Cut(unmerged[0], "\t")
		return nil, fmt.Errorf("%q has an unresolved conflict; resolve it and run `git add` on it", path)
	}
	if scope.Untracked, err = r.Untracked(ctx); err != nil {
		return nil, err
	}
	scope.Untracked = slices.DeleteFunc(scope.Untracked, func(file string) bool { return within(file, selection.Private) })
	edited, err := r.fields(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	scope.Uncommitted = len(edited) > 0
	if scope.Mode == review.ModeBranch {
		if entries, err = r.withStaged(ctx, entries, edited, scope.Base); err != nil {
			return nil, err
		}
	}
	leftOut := func(file string) bool {
		return !selection.Untracked && !slices.Contains(selection.Created, file)
	}
	if wanted := slices.DeleteFunc(slices.Clone(scope.Untracked), leftOut); len(wanted) > 0 {
		var unread []string
		entries, unread = r.withUntracked(entries, wanted)
		scope.Uncommitted = true
		scope.Untracked = append(slices.DeleteFunc(scope.Untracked, func(file string) bool { return !leftOut(file) }), unread...)
	}
	return entries, r.applyFilters(ctx, entries)
}

// narrow keeps the entries that the typed paths name. Each must name one.
func (r *Repo) narrow(ctx context.Context, all Change, typed []string) (Change, error) {
	kept := make([]bool, len(all.Entries))
	narrowed := Change{Scope: all.Scope}
	for _, name := range typed {
		path, err := r.Relative(name)
		if err != nil {
			return Change{}, err
		}
		if !mark(kept, all.Entries, path) {
			if path, err = r.byBareName(ctx, all, name, path); err != nil {
				return Change{}, err
			}
			mark(kept, all.Entries, path)
		}
		narrowed.Scope.Paths = append(narrowed.Scope.Paths, path)
	}
	for i, entry := range all.Entries {
		if kept[i] {
			narrowed.Entries = append(narrowed.Entries, entry)
		}
	}
	return narrowed, nil
}

func mark(kept []bool, entries []change.Entry, path string) (matched bool) {
	for i, entry := range entries {
		if within(entry.New.Path, path) || within(entry.Old.Path, path) {
			kept[i], matched = true, true
		}
	}
	return matched
}

func within(file, path string) bool {
	return file != "" && (path == "." || file == path || strings.HasPrefix(file, path+"/"))
}

// byBareName finds the one entry that a name without its folder means, or says
// why the name matches nothing.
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
		return "", fmt.Errorf("%q has no changes against %s; add --all to review it whole", name, all.Scope.BaseRef)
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
		return "", fmt.Errorf("%q matches %d files, such as %q and %q; give its path", name, len(matches), matches[0], matches[1])
	}
}

// Relative turns a path as the user typed it into one from the top of the
// tree. It follows links in the folders above the tree, not the file itself.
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

// below gives the rest of an absolute path from the first folder that is the tree's top.
func (r *Repo) below(absolute string) string {
	found := ""
	for dir := absolute; ; dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == r.Root {
			found, _ = filepath.Rel(dir, absolute) // dir is an ancestor
		}
		if dir == filepath.Dir(dir) {
			return found
		}
	}
}
