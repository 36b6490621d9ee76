package gitea

import (
	"cmp"
	"context"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

// Threads implements forge.Forge.
func (p *Project) Threads(ctx context.Context, request int) ([]forge.Thread, error) {
	general, generalErr := p.generalComments(ctx, request)
	inReviews, reviewsErr := p.reviewThreads(ctx, request)
	var threads []forge.Thread
	for _, comment := range general {
		threads = append(threads, alone(forge.Comment{ID: comment.ID, Author: userOf(comment.Poster), Body: comment.Body}))
	}
	threads = append(threads, inReviews...)
	if err := cmp.Or(generalErr, reviewsErr); err != nil {
		return threads, &forge.UnreadError{General: generalErr != nil, OnLines: reviewsErr != nil, Err: err}
	}
	return threads, nil
}

func alone(comment forge.Comment) forge.Thread {
	return forge.Thread{Comments: []forge.Comment{comment}}
}

// generalComments returns the comments that are not on a line, oldest first. Gitea does not paginate this list.
func (p *Project) generalComments(ctx context.Context, request int) ([]*sdk.Comment, error) {
	unpaged := sdk.ListIssueCommentOptions{ListOptions: sdk.ListOptions{Page: -1}}
	comments, response, err := p.api(ctx).ListIssueComments(p.owner, p.name, int64(request), unpaged)
	return comments, p.forgeError(response, err)
}

// reviewThreads returns the text of each submitted review, and the comments on lines. On an error it returns no
// comments on lines, since a missing comment could cause a reply to be matched to the wrong finding.
func (p *Project) reviewThreads(ctx context.Context, request int) ([]forge.Thread, error) {
	reviews, err := p.reviews(ctx, request)
	if err != nil {
		return nil, err
	}
	var (
		texts   []forge.Thread
		onLines []*sdk.PullReviewComment
	)
	for _, review := range reviews {
		if review.State == sdk.ReviewStatePending {
			continue
		}
		// Reviews and comments have separate ID sequences, so a review's ID is negated to avoid clashing with a comment's.
		if review.Body != "" {
			texts = append(texts, alone(forge.Comment{ID: -review.ID, Author: userOf(review.Reviewer), Body: review.Body}))
		}
		comments, err := p.commentsOf(ctx, request, review)
		if err != nil {
			return texts, err
		}
		onLines = append(onLines, comments...)
	}
	return append(texts, threadsOf(onLines)...), nil
}

// threadsOf builds a thread for each finding, with the replies that can only be about that finding. Any other comment
// becomes a thread by itself, so a dismissal in it must name the finding's id.
func threadsOf(comments []*sdk.PullReviewComment) []forge.Thread {
	type line struct {
		path     string
		old, new uint64
	}
	slices.SortFunc(comments, func(a, b *sdk.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	var threads []forge.Thread
	findingsOn := map[line][]finding{}
	for _, c := range comments {
		comment := forge.Comment{ID: c.ID, Author: userOf(c.Reviewer), Body: c.Body}
		on := line{c.Path, c.OldLineNum, c.LineNum}
		if forge.IsFinding(c.Body) {
			findingsOn[on] = append(findingsOn[on], finding{review: c.ReviewID, thread: len(threads)})
		} else if parent, found := repliedTo(findingsOn[on], c.ReviewID); found {
			threads[parent.thread].Comments = append(threads[parent.thread].Comments, comment)
			continue
		}
		threads = append(threads, forge.Thread{Path: c.Path, Resolved: c.Resolver != nil, Comments: []forge.Comment{comment}})
	}
	return threads
}

// finding locates a comment that has a finding's marker: the ID of its review, and the index of its thread.
type finding struct {
	review int64
	thread int
}

// repliedTo picks the finding that a reply is about, from the earlier findings on its line.
//
// Gitea shows all current comments on a line as one conversation, and files a reply under the review of the first
// comment. Say that reviews 1 and 2 each have a finding on the line. A reply filed under review 2 is about the second
// finding, because the first must have been outdated and hidden. A reply filed under review 1 may have been written
// below both, so it is matched to neither.
func repliedTo(findings []finding, review int64) (_ finding, found bool) {
	last := len(findings) - 1
	switch {
	case last < 0:
		return finding{}, false
	case last == 0:
		return findings[0], true
	default:
		return findings[last], findings[last].review == review && findings[last-1].review != review
	}
}
