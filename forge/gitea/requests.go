package gitea

import (
	"cmp"
	"context"
	"slices"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

// OpenRequests implements forge.Forge. Each pull request needs further calls for its files, reviews and comments.
func (p *Project) OpenRequests(ctx context.Context) ([]forge.Request, error) {
	pulls, err := everyPage(p, func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		options := sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateOpen, Sort: "oldest"}
		return p.api(ctx).ListRepoPullRequests(p.owner, p.name, options)
	})
	if err != nil {
		return nil, err
	}
	requests := make([]forge.Request, len(pulls))
	for i, pull := range pulls {
		if requests[i], err = p.describe(ctx, pull); err != nil {
			return nil, err
		}
	}
	return requests, nil
}

func (p *Project) describe(ctx context.Context, pull *sdk.PullRequest) (forge.Request, error) {
	proposal, err := proposalOf(pull)
	if err != nil {
		return forge.Request{}, err
	}
	request := forge.Request{
		Number: proposal.Number, Title: proposal.Title, URL: pull.HTMLURL, Author: proposal.Author,
		Created: *cmp.Or(pull.Created, &time.Time{}), Updated: *cmp.Or(pull.Updated, &time.Time{}),
		Branch: pull.Head.Name, Target: proposal.Target, Draft: proposal.Draft,
		Conflicts: conflictsOf(pull), Comments: pull.Comments,
	}
	for _, assignee := range pull.Assignees {
		request.Assignees = append(request.Assignees, userOf(assignee).Name)
	}
	for _, label := range pull.Labels {
		request.Labels = append(request.Labels, label.Name)
	}
	if request.Files, err = p.changedFiles(ctx, pull.Index); err != nil {
		return request, err
	}
	reviews, err := p.reviews(ctx, request.Number)
	if err != nil {
		return request, err
	}
	request.Reviewers = reviewersOf(reviews)
	if pull.Comments == 0 {
		return request, nil
	}
	comments, err := p.generalComments(ctx, request.Number)
	if len(comments) > 0 {
		last := comments[len(comments)-1]
		request.LastComment = &forge.Remark{Author: userOf(last.Poster).Name, Text: last.Body}
	}
	return request, err
}

// conflictsOf returns UnknownConflicts for a draft, because Gitea never reports a draft as mergeable.
func conflictsOf(pull *sdk.PullRequest) forge.Conflicts {
	switch {
	case pull.Mergeable:
		return forge.NoConflicts
	case pull.Draft:
		return forge.UnknownConflicts
	default:
		return forge.HasConflicts
	}
}

func (p *Project) changedFiles(ctx context.Context, number int64) ([]forge.ChangedFile, error) {
	found, err := everyPage(p, func(page sdk.ListOptions) ([]*sdk.ChangedFile, *sdk.Response, error) {
		return p.api(ctx).ListPullRequestFiles(p.owner, p.name, number, sdk.ListPullRequestFilesOptions{ListOptions: page})
	})
	var files []forge.ChangedFile
	for _, file := range found {
		files = append(files, forge.ChangedFile{Path: file.Filename, Added: file.Additions, Removed: file.Deletions})
	}
	return files, err
}

var stances = map[sdk.ReviewStateType]forge.Stance{
	sdk.ReviewStateApproved:       forge.Approved,
	sdk.ReviewStateRequestChanges: forge.ChangesRequested,
}

// reviewersOf returns each reviewer's latest stance, from reviews listed oldest first. Gitea lists a request for a
// review as a review too. A review that only comments does not change an earlier stance.
func reviewersOf(reviews []*sdk.PullReview) []forge.Reviewer {
	var reviewers []forge.Reviewer
	for _, review := range reviews {
		if review.State == sdk.ReviewStatePending {
			continue
		}
		reviewer := forge.Reviewer{Name: userOf(review.Reviewer).Name, Stance: forge.Undecided}
		if review.ReviewerTeam != nil {
			reviewer.Name = review.ReviewerTeam.Name
		}
		if !review.Dismissed {
			reviewer.Stance = cmp.Or(stances[review.State], forge.Undecided)
		}
		switch at := slices.IndexFunc(reviewers, func(known forge.Reviewer) bool { return known.Name == reviewer.Name }); {
		case at < 0:
			reviewers = append(reviewers, reviewer)
		case review.State != sdk.ReviewStateComment:
			reviewers[at] = reviewer
		}
	}
	return reviewers
}
