package gitlab

import (
	"cmp"
	"context"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/forge"
)

const requestsAtOnce = 4

// OpenRequests implements forge.Forge. The list leaves out reviews, files and comments, so each takes a call.
func (p *Project) OpenRequests(ctx context.Context) ([]forge.Request, error) {
	merges, err := gl.ScanAndCollect(func(page gl.PaginationOptionFunc) ([]*gl.BasicMergeRequest, *gl.Response, error) {
		return p.client.MergeRequests.ListProjectMergeRequests(p.address.Project,
			&gl.ListProjectMergeRequestsOptions{ListOptions: wholePages, State: new("opened"), OrderBy: new("created_at"), Sort: new("asc")}, gl.WithContext(ctx), page)
	})
	if err != nil {
		return nil, p.plain(err)
	}
	requests := make([]forge.Request, len(merges))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for i, merge := range merges {
		requests[i] = requestOf(merge)
		for _, add := range []func(context.Context, *forge.Request) error{p.addReviewers, p.addFiles, p.addLastComment} {
			group.Go(func() error { return add(ctx, &requests[i]) })
		}
	}
	return requests, p.plain(group.Wait())
}

func username(user *gl.BasicUser) string {
	return cmp.Or(user, &gl.BasicUser{Username: "ghost"}).Username
}

func requestOf(merge *gl.BasicMergeRequest) forge.Request {
	request := forge.Request{
		Number: int(merge.IID), Title: merge.Title, URL: merge.WebURL, Author: username(merge.Author),
		Created: *cmp.Or(merge.CreatedAt, &time.Time{}), Updated: *cmp.Or(merge.UpdatedAt, &time.Time{}),
		Branch: merge.SourceBranch, Target: merge.TargetBranch, Draft: merge.Draft, Comments: int(merge.UserNotesCount), Labels: merge.Labels, Conflicts: forge.NoConflicts,
	}
	switch status := merge.DetailedMergeStatus; {
	case merge.HasConflicts || status == "conflict":
		request.Conflicts = forge.HasConflicts
	// Any other status names the first check that fails, and leaves open whether conflicts were looked for.
	case status != "mergeable":
		request.Conflicts = forge.UnknownConflicts
	}
	for _, assignee := range merge.Assignees {
		request.Assignees = append(request.Assignees, username(assignee))
	}
	return request
}

func (p *Project) addReviewers(ctx context.Context, request *forge.Request) error {
	reviewers, _, err := p.client.MergeRequests.GetMergeRequestReviewers(p.address.Project, int64(request.Number), gl.WithContext(ctx))
	for _, reviewer := range reviewers {
		stance := map[string]forge.Stance{"approved": forge.Approved, "requested_changes": forge.ChangesRequested}[reviewer.State]
		request.Reviewers = append(request.Reviewers, forge.Reviewer{Name: username(reviewer.User), Stance: cmp.Or(stance, forge.Undecided)})
	}
	return err
}

func (p *Project) addFiles(ctx context.Context, request *forge.Request) error {
	diffs, err := gl.ScanAndCollect(func(page gl.PaginationOptionFunc) ([]*gl.MergeRequestDiff, *gl.Response, error) {
		return p.client.MergeRequests.ListMergeRequestDiffs(p.address.Project, int64(request.Number), &gl.ListMergeRequestDiffsOptions{ListOptions: wholePages}, gl.WithContext(ctx), page)
	})
	for _, diff := range diffs {
		_, hunks, _ := strings.Cut(diff.Diff, "@@")
		request.Files = append(request.Files, forge.ChangedFile{
			Path: diff.NewPath, Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-"), Unknown: diff.Diff == "" && (diff.TooLarge || diff.Collapsed),
		})
	}
	return err
}

// The newest notes are often GitLab's own, about pushes and labels.
func (p *Project) addLastComment(ctx context.Context, request *forge.Request) error {
	if request.Comments == 0 {
		return nil
	}
	for note, err := range gl.Scan2(func(page gl.PaginationOptionFunc) ([]*gl.Note, *gl.Response, error) {
		return p.client.Notes.ListMergeRequestNotes(p.address.Project, int64(request.Number),
			&gl.ListMergeRequestNotesOptions{ListOptions: wholePages, OrderBy: new("created_at"), Sort: new("desc")}, gl.WithContext(ctx), page)
	}) {
		if err != nil {
			return err
		}
		// An internal note is not for everyone who may get the report.
		if !note.System && !note.Internal {
			request.LastComment = &forge.Remark{Author: note.Author.Username, Text: note.Body}
			break
		}
	}
	return nil
}
