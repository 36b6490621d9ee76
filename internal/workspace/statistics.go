package workspace

import (
	"context"
	"slices"
	"time"

	"github.com/orangu/orangu/internal/stats"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/git"
)

// Statistics covers this workspace with its commits or, if total is set, the log of all.
func (w *Workspace) Statistics(ctx context.Context, total bool) (*stats.Statistics, error) {
	activities, unread, err := w.Home.Activities()
	var (
		commits []git.Authored
		shallow bool
	)
	if !total {
		activities = slices.DeleteFunc(activities, func(activity store.Activity) bool { return activity.Workspace != w.Root })
	}
	if !total && err == nil && w.repoErr == nil {
		commits, shallow, err = stats.History(ctx, w.repo, w.Store().Path("history-v1"))
	}
	if err != nil {
		return nil, err
	}
	figures := stats.Compute(commits, activities, time.Now())
	figures.AllWorkspaces, figures.Shallow, figures.UnreadRecords = total, shallow, unread
	return figures, nil
}
