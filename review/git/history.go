package git

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// maxBranchCommits limits how many of a branch's commits are listed, since each one takes a git process.
const maxBranchCommits = 250

// BranchCommits returns the last commits that head has and base lacks, the oldest first, and without merges.
func (r *Repo) BranchCommits(ctx context.Context, base, head string) ([]change.Commit, error) {
	most := "--max-count=" + strconv.Itoa(maxBranchCommits)
	list, err := r.line(ctx, "rev-list", "--reverse", "--topo-order", "--no-merges", "--parents", most, head, "^"+base, "--")
	if err != nil {
		return nil, err
	}
	var commits []change.Commit
	for line := range strings.Lines(list) {
		id, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := r.changedBy(ctx, id, parent)
		if err != nil {
			return nil, err
		}
		commits = append(commits, change.Commit{ID: id, Entries: entries})
	}
	return commits, nil
}

// RecentChanges yields the last commits that are not merges, newest first.
func (r *Repo) RecentChanges(ctx context.Context, most int) iter.Seq2[change.Commit, error] {
	return func(yield func(change.Commit, error) bool) {
		// With no commit, this fails and there is nothing to yield.
		list := r.optional(ctx, "rev-list", "--no-merges", "--parents", "--max-count="+strconv.Itoa(most), "HEAD", "--")
		for line := range strings.Lines(list) {
			id, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
			entries, err := r.changedBy(ctx, id, parent)
			if !yield(change.Commit{ID: id, Entries: entries}, err) {
				return
			}
		}
	}
}

// changedBy compares a commit with its parent, which is "" for the first commit.
func (r *Repo) changedBy(ctx context.Context, id, parent string) ([]change.Entry, error) {
	from, err := r.orEmptyTree(ctx, parent)
	if err != nil {
		return nil, err
	}
	return r.diff(ctx, from, id)
}
