package gitlab

import (
	"context"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/forge"
)

const requestsAtOnce = 4

// OpenRequests implements forge.Forge. GitLab's list omits reviews, files and comments, so each needs a call for every
// merge request.
func (p *Project) OpenRequests(ctx context.Context) ([]forge.Request, error) {
	options := &gl.ListProjectMergeRequestsOptions{
		ListOptions: fullPages,
		State:       new("opened"),
		OrderBy:     new("created_at"),
		Sort:        new("asc"),
	}
	list := func(page gl.PaginationOptionFunc) ([]*gl.BasicMergeRequest, *gl.Response, error) {
		return p.client.MergeRequests.ListProjectMergeRequests(p.address.Project, options, gl.WithContext(ctx), page)
	}
	merges, err := gl.ScanAndCollect(list)
	if err != nil {
		return nil, p.forgeError(err)
	}
	requests := make([]forge.Request, len(merges))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for i, merge := range merges {
		requests[i] = requestOf(merge)
		// Each goroutine writes a different field, so no lock is needed.
		group.Go(func() error { return p.addReviewers(ctx, &requests[i]) })
		group.Go(func() error { return p.addFiles(ctx, &requests[i]) })
		group.Go(func() error { return p.addLastComment(ctx, &requests[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, p.forgeError(err)
	}
	return requests, nil
}

// username returns the user's name, or "ghost" for a deleted account, as GitLab itself does.
func username(user *gl.BasicUser) string {
	if user == nil {
		return "ghost"
	}
	return user.Username
}

func requestOf(merge *gl.BasicMergeRequest) forge.Request {
	request := forge.Request{
		Number:    int(merge.IID),
		Title:     merge.Title,
		URL:       merge.WebURL,
		Author:    username(merge.Author),
		Branch:    merge.SourceBranch,
		Target:    merge.TargetBranch,
		Draft:     merge.Draft,
		Conflicts: conflictsOf(merge),
		Comments:  int(merge.UserNotesCount),
		Labels:    merge.Labels,
	}
	if merge.CreatedAt != nil {
		request.Created = *merge.CreatedAt
	}
	if merge.UpdatedAt != nil {
		request.Updated = *merge.UpdatedAt
	}
	for _, assignee := range merge.Assignees {
		request.Assignees = append(request.Assignees, username(assignee))
	}
	return request
}

func conflictsOf(merge *gl.BasicMergeRequest) forge.Conflicts {
	switch {
	case merge.HasConflicts || merge.DetailedMergeStatus == "conflict":
		return forge.HasConflicts
	case merge.DetailedMergeStatus == "mergeable":
		return forge.NoConflicts
	default:
		// Any other status names the first merge check that failed, and does not say whether there are conflicts.
		return forge.UnknownConflicts
	}
}

func (p *Project) addReviewers(ctx context.Context, request *forge.Request) error {
	reviewers, _, err := p.client.MergeRequests.GetMergeRequestReviewers(
		p.address.Project, int64(request.Number), gl.WithContext(ctx))
	for _, given := range reviewers {
		reviewer := forge.Reviewer{Name: username(given.User), Stance: stanceOf(given.State)}
		request.Reviewers = append(request.Reviewers, reviewer)
	}
	return err
}

func stanceOf(state string) forge.Stance {
	switch state {
	case "approved":
		return forge.Approved
	case "requested_changes":
		return forge.ChangesRequested
	default:
		return forge.Undecided
	}
}

func (p *Project) addFiles(ctx context.Context, request *forge.Request) error {
	options := &gl.ListMergeRequestDiffsOptions{ListOptions: fullPages}
	list := func(page gl.PaginationOptionFunc) ([]*gl.MergeRequestDiff, *gl.Response, error) {
		return p.client.MergeRequests.ListMergeRequestDiffs(
			p.address.Project, int64(request.Number), options, gl.WithContext(ctx), page)
	}
	diffs, err := gl.ScanAndCollect(list)
	for _, diff := range diffs {
		// The header lines before the first hunk may start with +++ and ---, and must not be counted as changes.
		_, hunks, _ := strings.Cut(diff.Diff, "@@")
		request.Files = append(request.Files, forge.ChangedFile{
			Path:    diff.NewPath,
			Added:   strings.Count(hunks, "\n+"),
			Removed: strings.Count(hunks, "\n-"),
			Unknown: diff.Diff == "" && (diff.TooLarge || diff.Collapsed),
		})
	}
	return err
}

// addLastComment finds the newest comment, skipping GitLab's system notes about pushes and labels.
func (p *Project) addLastComment(ctx context.Context, request *forge.Request) error {
	if request.Comments == 0 {
		return nil
	}
	options := &gl.ListMergeRequestNotesOptions{ListOptions: fullPages, OrderBy: new("created_at"), Sort: new("desc")}
	list := func(page gl.PaginationOptionFunc) ([]*gl.Note, *gl.Response, error) {
		return p.client.Notes.ListMergeRequestNotes(
			p.address.Project, int64(request.Number), options, gl.WithContext(ctx), page)
	}
	for note, err := range gl.Scan2(list) {
		if err != nil {
			return err
		}
		// Internal notes are confidential, and the report may go to people who cannot see them.
		if !note.System && !note.Internal {
			request.LastComment = &forge.Remark{Author: note.Author.Username, Text: note.Body}
			break
		}
	}
	return nil
}
