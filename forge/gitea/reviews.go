package gitea

import (
	"cmp"
	"context"
	"errors"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

func (p *Project) reviews(ctx context.Context, request int) ([]*sdk.PullReview, error) {
	return everyPage(p, func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return p.api(ctx).ListPullReviews(p.owner, p.name, int64(request), sdk.ListPullReviewsOptions{ListOptions: page})
	})
}

func (p *Project) commentsOf(ctx context.Context, request int, review *sdk.PullReview) ([]*sdk.PullReviewComment, error) {
	if review.CodeCommentsCount == 0 {
		return nil, nil
	}
	comments, response, err := p.api(ctx).ListPullReviewComments(p.owner, p.name, int64(request), review.ID)
	return comments, p.forgeError(response, err)
}

// PostInline implements forge.Forge, with one review for the batch.
func (p *Project) PostInline(ctx context.Context, request int, head string, comments []forge.Inline) error {
	return p.Submit(ctx, request, forge.ReviewOfFindings(head, comments))
}

var events = map[forge.Stance]sdk.ReviewStateType{
	forge.Approved:         sdk.ReviewStateApproved,
	forge.ChangesRequested: sdk.ReviewStateRequestChanges,
}

// Submit implements forge.Forge. A Gitea comment covers one line, so it is placed on the last line of the finding.
func (p *Project) Submit(ctx context.Context, request int, review forge.Review) error {
	if err := p.clearPending(ctx, request); err != nil {
		return err
	}
	options := sdk.CreatePullReviewOptions{
		State: cmp.Or(events[review.Stance], sdk.ReviewStateComment), Body: review.Body, CommitID: review.Head,
	}
	for _, comment := range review.Comments {
		options.Comments = append(options.Comments, sdk.CreatePullReviewComment{
			Path: comment.File.Path, Body: comment.Body, NewLineNum: int64(comment.EndLine),
		})
	}
	_, response, err := p.api(ctx).CreatePullReview(p.owner, p.name, int64(request), options)
	return p.forgeError(response, err)
}

// clearPending handles the account's unsubmitted review, which Gitea would publish along with the next one. If it
// contains only findings, it was left by a call that failed half way, and is deleted. If it contains a person's draft
// comments, it is kept and an error is returned.
func (p *Project) clearPending(ctx context.Context, request int) error {
	self, err := p.Self(ctx)
	if err != nil {
		return err
	}
	reviews, err := p.reviews(ctx, request)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(reviews, func(review *sdk.PullReview) bool {
		return review.State == sdk.ReviewStatePending && userOf(review.Reviewer) == self
	})
	if at < 0 {
		return nil
	}
	comments, err := p.commentsOf(ctx, request, reviews[at])
	if err != nil {
		return err
	}
	if slices.ContainsFunc(comments, func(comment *sdk.PullReviewComment) bool { return !forge.IsFinding(comment.Body) }) {
		return errors.New("this account has a pending review of the pull request; submit or delete that first")
	}
	return p.forgeError(p.api(ctx).DeletePullReview(p.owner, p.name, int64(request), reviews[at].ID))
}
