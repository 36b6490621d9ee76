package git

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// CommitChange is what one commit changed.
type CommitChange struct {
	ID      string
	Entries []change.Entry
}

// RecentChanges yields the last commits that are not merges, newest first.
func (r *Repo) RecentChanges(ctx context.Context, most int) iter.Seq2[CommitChange, error] {
	return func(yield func(CommitChange, error) bool) {
		// With no commit, this fails and there is nothing to yield.
		list := r.optional(ctx, "rev-list", "--no-merges", "--parents", "--max-count="+strconv.Itoa(most), "HEAD", "--")
		for line := range strings.Lines(list) {
			id, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
			entries, err := r.changedBy(ctx, id, parent)
			if !yield(CommitChange{ID: id, Entries: entries}, err) {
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
