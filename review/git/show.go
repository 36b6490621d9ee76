package git

import (
	"context"
	"fmt"
	"strings"
)

// Show returns a file as it is at a revision.
func (r *Repo) Show(ctx context.Context, revision, path string) (string, error) {
	commit, err := r.resolve(ctx, revision)
	if err != nil {
		return "", err
	}
	text, err := r.invoke(ctx, invocation{args: []string{"cat-file", "blob", commit + ":" + path}})
	return string(text), err
}

// resolve is Commit for a revision that must exist.
func (r *Repo) resolve(ctx context.Context, revision string) (string, error) {
	commit := r.Commit(ctx, revision)
	if commit == "" {
		return "", fmt.Errorf("%q is not a commit, branch or tag", revision)
	}
	return commit, nil
}

// Blamed says where a line comes from.
type Blamed struct{ Commit, Author string }

// Blame returns each line's origin at a revision or, with "", in the working tree.
func (r *Repo) Blame(ctx context.Context, revision, path string) ([]Blamed, error) {
	args := []string{"blame", "--line-porcelain", "--no-textconv"}
	if revision != "" {
		commit, err := r.resolve(ctx, revision)
		if err != nil {
			return nil, err
		}
		args = append(args, commit)
	}
	out, err := r.line(ctx, append(args, "--", path)...)
	return parseBlame(out), err
}

// Revisions lists the newest commits that changed a file.
func (r *Repo) Revisions(ctx context.Context, path string) []string {
	ids := r.optional(ctx, "log", "--follow", "--no-show-signature", "-n", "50", "--format=%h", "--", path)
	return strings.Fields(ids)
}
