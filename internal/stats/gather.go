package stats

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// OfProject covers one project: its commits, if it is a repository, and its part of the activity log.
func OfProject(ctx context.Context, p *project.Project) (*Statistics, error) {
	activities, unread, err := store.Home(p.Settings().Home).Activities()
	if err != nil {
		return nil, err
	}
	activities = slices.DeleteFunc(activities, func(activity store.Activity) bool {
		return activity.Workspace != p.Root()
	})
	var (
		commits []git.Authored
		shallow bool
	)
	repo, noRepo := p.Repo()
	if errors.Is(noRepo, git.ErrRefused) {
		return nil, noRepo
	}
	if noRepo == nil {
		commits, shallow, err = History(ctx, repo, p.DataPath("history-v1"))
		if err != nil {
			return nil, err
		}
	}
	figures := Compute(commits, activities, time.Now())
	figures.Shallow, figures.UnreadRecords = shallow, unread
	return figures, nil
}

// OfAll covers the activity log of every project, and no commits.
func OfAll(home store.Home) (*Statistics, error) {
	activities, unread, err := home.Activities()
	if err != nil {
		return nil, err
	}
	figures := Compute(nil, activities, time.Now())
	figures.AllWorkspaces, figures.UnreadRecords = true, unread
	return figures, nil
}
