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
		// With no commit there is nothing to yield.
		for line := range strings.Lines(r.optional(ctx, "rev-list", "--no-merges", "--parents", "--max-count="+strconv.Itoa(most), "HEAD", "--")) {
			ids := strings.Fields(line)
			if len(ids) == 1 {
				empty, _ := r.emptyTree(ctx) // the diff below fails if this has
				ids = append(ids, empty)
			}
			if entries, err := r.diff(ctx, ids[1], ids[0]); !yield(CommitChange{ids[0], entries}, err) {
				return
			}
		}
	}
}
