package git

import (
	"context"
	"fmt"
	"strings"
)

// Show gives a file as it is at a revision.
func (r *Repo) Show(ctx context.Context, revision, path string) (string, error) {
	commit := r.Commit(ctx, revision)
	if commit == "" {
		return "", fmt.Errorf("%q is no commit, branch or tag", revision)
	}
	text, err := r.invoke(ctx, invocation{args: []string{"cat-file", "blob", commit + ":" + path}})
	return string(text), err
}

// Blamed says where a line comes from.
type Blamed struct{ Commit, Author string }

// Blame gives each line's origin at a revision or, with "", in the working tree.
func (r *Repo) Blame(ctx context.Context, revision, path string) (lines []Blamed, _ error) {
	args := []string{"blame", "--line-porcelain", "--no-textconv"}
	if revision != "" {
		args = append(args, r.Commit(ctx, revision))
	}
	out, err := r.line(ctx, append(args, "--", path)...)
	previous := ""
	for line := range strings.SplitSeq(out, "\n") {
		if author, ok := strings.CutPrefix(line, "author "); ok {
			lines = append(lines, Blamed{previous[:min(len(previous), 8)], author})
		}
		previous = line
	}
	return lines, err
}

// Revisions lists the newest commits that changed a file.
func (r *Repo) Revisions(ctx context.Context, path string) []string {
	return strings.Fields(r.optional(ctx, "log", "--follow", "--no-show-signature", "-n", "50", "--format=%h", "--", path))
}
