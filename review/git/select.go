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

var errNoCommit = errors.New("this branch has no commit yet; add files with `git add` and review them with --staged")

// Selection says what to review. The zero value is the branch, with its
// uncommitted work, against the default branch.
type Selection struct {
	// Paths are as the user typed them, relative to the folder that was opened.
	Paths []string
	// Base names what to compare with. Empty means the default branch.
	Base string
	// Head, when set, is a commit to review in place of the working tree.
	Head string
	// Range, such as "v1.2..main", sets both Base and Head.
	Range string
	// Categories, when set, are the only ones to check.
	Categories []change.Category
	// All selects every tracked file, to be reviewed in full.
	All bool
	// Staged compares the index with HEAD. It leaves out what an unfinished merge brings in from the base branch.
	Staged bool
	// Untracked adds the files that git neither tracks nor ignores.
	Untracked bool
	// AllowBehind accepts a branch that lacks commits of its base.
	AllowBehind bool
	// Direct compares with Base itself instead of the merge base, so that commits dropped by a forced push show up too.
	Direct bool
	// MustDiffer refuses a Base that already contains the head.
	MustDiffer bool
	// BaseName and Request are for the report: the display name of a Base that is a commit, and the pull request's
	// number.
	BaseName string
	Request  int
	// Created are untracked files to review even without Untracked, relative to the repository's root.
	Created []string
	// Fixed are files to review as they are on disk, even if that undoes staged or committed work. They are also
	// relative to the repository's root.
	Fixed []string
	// Private is a folder in the repository whose untracked files are neither listed in the report nor reviewed.
	Private string
}

// validate refuses fields that contradict each other, since one of them would silently review less than the other.
func (s Selection) validate() error {
	switch {
	case s.Staged && (s.All || s.Untracked || s.Head != ""):
		return errors.New("the index cannot be reviewed together with all files, untracked ones or a commit")
	case s.Head != "" && s.Untracked:
		return errors.New("a commit has no untracked files")
	}
	return nil
}

// Resolve validates a selection, and replaces its Range with a Base and a Head. "A..B" and "A...B" both mean the
// commits that B has and A lacks.
func (r *Repo) Resolve(ctx context.Context, selection Selection) (Selection, error) {
	if selection.Range == "" {
		return selection, selection.validate()
	}
	if selection.Base != "" || selection.Head != "" || selection.All {
		return selection, errors.New("a range of commits cannot be reviewed together with a base, a pull request or all files")
	}
	from, to, isRange := strings.Cut(strings.Replace(selection.Range, "...", "..", 1), "..")
	if !isRange || from == "" {
		return selection, fmt.Errorf("%q is not a range of commits such as HEAD~3..HEAD", selection.Range)
	}
	head, err := r.resolve(ctx, cmp.Or(to, "HEAD"))
	if err != nil {
		return selection, err
	}
	// As in git, a branch's name means the local branch, and not origin's.
	base, err := r.resolve(ctx, from)
	if err != nil {
		return selection, err
	}
	selection.Range, selection.Base, selection.BaseName, selection.Head = "", base, from, head
	selection.AllowBehind, selection.MustDiffer = true, true
	return selection, selection.validate()
}

// Change is the result of a Selection: the scope and the selected files.
type Change struct {
	Scope   review.Scope
	Entries []change.Entry
	// Others are changed files that are not reviewed, but are still part of the head: those outside the named paths,
	// and those that a merge in progress leaves as the branch had them.
	Others []change.Entry
	// Undone lists the files that are reviewed as staged or committed, because the working tree has reverted them.
	Undone []string
}

// Select lists the files to review, and reads none of them.
func (r *Repo) Select(ctx context.Context, selection Selection) (Change, error) {
	selection, err := r.Resolve(ctx, selection)
	if err != nil {
		return Change{}, err
	}
	scope, base, err := r.scope(ctx, selection)
	if err != nil {
		return Change{}, err
	}
	selected := Change{Scope: scope}
	if scope.Mode == review.ModeStaged {
		err = r.selectStaged(ctx, &selected, base)
	} else {
		selected.Entries, err = r.entries(ctx, selection, &selected.Scope, base)
	}
	if err != nil {
		return Change{}, err
	}
	if selection.Head == "" {
		if err := r.addWorkingState(ctx, selection, &selected); err != nil {
			return Change{}, err
		}
	}
	if scope.Mode == review.ModeAll || scope.Mode == review.ModeFiles {
		for i := range selected.Entries {
			selected.Entries[i].Whole = true
		}
	}
	if len(selected.Entries) == 0 {
		if err := r.confirmNoChange(ctx, selection, selected.Scope); err != nil {
			return Change{}, err
		}
	}
	if len(selection.Paths) > 0 {
		return r.narrow(ctx, selected, selection.Paths)
	}
	return selected, nil
}

// A branch with one of these names is probably the real default branch, whose commits were reviewed when they were
// merged.
var (
	surelyDefault   = []string{"main", "master"}
	commonlyDefault = []string{"develop", "development", "dev", "trunk", "default"}
)

// confirmNoChange guards against a false pass, since an empty change passes. It returns an error if the change is empty
// only because the base already contains the head, and the base may be the head's own branch.
func (r *Repo) confirmNoChange(ctx context.Context, selection Selection, scope review.Scope) error {
	if scope.Mode != review.ModeBranch || scope.Base != scope.Head {
		return nil
	}
	if selection.MustDiffer {
		return fmt.Errorf("%s already contains the head, so none of its commits would be reviewed; "+
			"name an earlier commit as the base, or pass --all", scope.BaseRef)
	}
	// origin/HEAD is unreliable: a clone sets it to whichever branch it was cloned from, or to its only branch.
	name := strings.TrimPrefix(scope.BaseRef, "origin/")
	switch {
	case selection.Base != "" || slices.Contains(surelyDefault, name):
		return nil
	case r.Shallow(ctx):
		return fmt.Errorf("this shallow clone can compare %s only with itself; name its base with --base REF, "+
			"after `git fetch --unshallow origin REF:refs/remotes/origin/REF`", name)
	case slices.Contains(commonlyDefault, name):
		return nil
	default:
		return fmt.Errorf("origin/HEAD names %s as the default branch, so that would be compared with itself; "+
			"name its base with --base REF, or correct that with `git remote set-head origin BRANCH`", name)
	}
}

// scope chooses the review's mode, and the commit from which policy is read.
func (r *Repo) scope(ctx context.Context, selection Selection) (review.Scope, Ref, error) {
	scope := review.Scope{Repository: filepath.Base(r.Root), Head: selection.Head}
	if selection.Head == "" {
		scope.Branch = r.Branch(ctx)
		scope.Head = r.Commit(ctx, "HEAD")
	}
	base, err := r.Base(ctx, selection.Base)
	detachedAtBase := scope.Branch == "" && scope.Head == base.Commit
	onBase := detachedAtBase || scope.Branch == strings.TrimPrefix(base.Name, "origin/")
	// With no default branch, --staged and --all still work.
	switch {
	case err != nil && !errors.Is(err, ErrNoBase):
		return scope, base, err
	case selection.Staged:
		scope.Mode = review.ModeStaged
	case selection.All:
		scope.Mode = review.ModeAll
	case scope.Head == "":
		return scope, base, errNoCommit
	case err != nil:
		return scope, base, err
	case len(selection.Paths) > 0 && selection.Base == "" && onBase:
		scope.Mode = review.ModeFiles
	default:
		scope.Mode = review.ModeBranch
	}
	scope.BaseRef = cmp.Or(selection.BaseName, base.Name)
	scope.Request, scope.Categories = selection.Request, selection.Categories
	scope.Policy = cmp.Or(base.Commit, scope.Head)
	return scope, base, nil
}

// entries lists what git diff shows of the scope, and records its base.
func (r *Repo) entries(ctx context.Context, selection Selection, scope *review.Scope, base Ref) ([]change.Entry, error) {
	if scope.Mode == review.ModeBranch && selection.Direct {
		scope.Base = base.Commit
	} else if scope.Mode == review.ModeBranch {
		if err := r.placeBranch(ctx, scope, base); err != nil {
			return nil, err
		}
	}
	if scope.Behind > 0 && !selection.AllowBehind {
		return nil, fmt.Errorf("the branch is %d commit(s) behind %s; run `git rebase %[2]s`, "+
			"or review it as it is with --allow-behind", scope.Behind, base.Name)
	}
	from, err := r.orEmptyTree(ctx, scope.Base)
	if err != nil {
		return nil, err
	}
	if selection.Head != "" {
		return r.diff(ctx, from, selection.Head)
	}
	return r.diffWithDisk(ctx, from)
}

// placeBranch records where the branch left its base, and how far the base has moved on since.
func (r *Repo) placeBranch(ctx context.Context, scope *review.Scope, base Ref) (err error) {
	scope.Base, err = r.MergeBase(ctx, base, scope.Head)
	if err != nil {
		return err
	}
	scope.Behind, err = r.behind(ctx, base, scope.Head)
	return err
}
