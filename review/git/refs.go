package git

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrNoBase reports that no default branch was found.
var ErrNoBase = errors.New("there is no base branch (origin/HEAD, origin/main, origin/master, main or master); " +
	"name one with --base REF, or run `git fetch origin main:refs/remotes/origin/main`")

// Ref is a commit under the name by which it was found.
type Ref struct{ Name, Commit string }

// Commit resolves a revision, or returns "" if it names no commit.
func (r *Repo) Commit(ctx context.Context, revision string) string {
	return r.optional(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
}

// Branch is the branch that is checked out, or "" on a detached HEAD.
func (r *Repo) Branch(ctx context.Context) string {
	return strings.TrimPrefix(r.optional(ctx, "symbolic-ref", "--quiet", "HEAD"), "refs/heads/")
}

// Shallow reports whether the clone lacks older history.
func (r *Repo) Shallow(ctx context.Context) bool {
	return r.optional(ctx, "rev-parse", "--is-shallow-repository") == "true"
}

// Base finds the named base, or the default branch if name is empty. Branches take precedence over tags, since anyone
// who can push may create a tag with any name.
func (r *Repo) Base(ctx context.Context, name string) (Ref, error) {
	if name == "" {
		return r.defaultBranch(ctx)
	}
	candidates := []string{"refs/remotes/" + name, "refs/heads/" + name, "refs/remotes/origin/" + name, name}
	if strings.HasPrefix(name, "HEAD") || IsCommitID(name) {
		candidates = []string{name}
	}
	for _, candidate := range candidates {
		if commit := r.Commit(ctx, candidate); commit != "" {
			return Ref{Name: shortName(candidate), Commit: commit}, nil
		}
	}
	return Ref{}, fmt.Errorf("the base %q is not a commit here; check the name, or fetch it with `%s`",
		name, r.fetchAdvice(ctx, name))
}

func (r *Repo) defaultBranch(ctx context.Context) (Ref, error) {
	candidates := []string{
		r.optional(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"),
		"refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master",
	}
	for _, candidate := range candidates {
		// Unlike rev-parse, show-ref takes a full name literally.
		if commit := r.optional(ctx, "show-ref", "--verify", "--hash", candidate); commit != "" {
			return Ref{Name: shortName(candidate), Commit: commit}, nil
		}
	}
	if r.Shallow(ctx) {
		return Ref{}, fmt.Errorf("%w; this clone is shallow, so first run `git fetch --unshallow`", ErrNoBase)
	}
	return Ref{}, ErrNoBase
}

// fetchAdvice returns the command that would bring in a missing base.
func (r *Repo) fetchAdvice(ctx context.Context, name string) string {
	command := "git fetch origin"
	if r.Shallow(ctx) {
		command = "git fetch --unshallow origin"
	}
	// A name such as HEAD~3 is not a branch, and cannot be fetched by name.
	if strings.ContainsAny(name, "~^") {
		return command
	}
	branch := strings.TrimPrefix(name, "origin/")
	return command + " " + branch + ":refs/remotes/origin/" + branch
}

func shortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "refs/heads/")
}

// MergeBase finds where head left the base.
func (r *Repo) MergeBase(ctx context.Context, base Ref, head string) (string, error) {
	commit := r.optional(ctx, "merge-base", base.Commit, head)
	switch {
	case commit != "":
		return commit, nil
	case r.Shallow(ctx):
		return "", fmt.Errorf("this shallow clone lacks the merge base with %s; run `git fetch --unshallow origin`",
			base.Name)
	default:
		return "", fmt.Errorf("this branch shares no history with %s; name another base with --base REF, or use --all",
			base.Name)
	}
}

// Holds reports whether a commit is head, or one of its ancestors.
func (r *Repo) Holds(ctx context.Context, head, commit string) bool {
	return IsCommitID(commit) && r.optional(ctx, "merge-base", commit, head) == commit
}

// Landed lists at most limit of a branch's commits after start and up to head, newest first. It follows first parents
// only, so it leaves out the commits that a merge brought in.
func (r *Repo) Landed(ctx context.Context, start, head string, limit int) []string {
	if !IsCommitID(start) || !IsCommitID(head) {
		return nil
	}
	return strings.Fields(r.optional(ctx, "rev-list", "--first-parent", "-n", strconv.Itoa(limit), start+".."+head, "--"))
}

// behind counts the commits of the base that head lacks.
func (r *Repo) behind(ctx context.Context, base Ref, head string) (int, error) {
	count, err := r.line(ctx, "rev-list", "--count", head+".."+base.Commit, "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// orEmptyTree returns the commit or, if there is none, the empty tree, against which every file is new.
func (r *Repo) orEmptyTree(ctx context.Context, commit string) (string, error) {
	if commit != "" {
		return commit, nil
	}
	return r.line(ctx, "hash-object", "-t", "tree", "--stdin")
}
