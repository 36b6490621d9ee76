package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/forge"
)

type account struct {
	ID    int64
	Login string
}

// Self implements forge.Forge. REST's /user refuses an app's token, so an app is looked up through GraphQL.
func (p *Project) Self(ctx context.Context) (forge.User, error) {
	if p.self != nil {
		return *p.self, nil
	}
	user, err := get[account](ctx, p, p.address.API+"/user")
	if forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		user, err = p.appAccount(ctx), nil
	}
	if err != nil {
		return forge.User{}, err
	}
	p.self = &forge.User{ID: user.ID, Name: user.Login}
	return *p.self, nil
}

// appAccount returns an app's login as REST shows it on the app's comments, with a "[bot]" suffix.
func (p *Project) appAccount(ctx context.Context) account {
	// If this query returns no login, assume that the token is the workflow's own GITHUB_TOKEN.
	data, _ := graphQL[struct{ Viewer actor }](ctx, p, `query { viewer { login } }`, variables{})
	name := cmp.Or(data.Viewer.Login, "github-actions")
	return account{Login: strings.TrimSuffix(name, "[bot]") + "[bot]"}
}

// CanWrite implements forge.Forge. A comment's author_association would not
// do: a member or a collaborator may have read access only.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	address := p.url("/collaborators/%s/permission", url.PathEscape(user.Name))
	access, err := get[struct{ Permission string }](ctx, p, address)
	if forge.HasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return access.Permission == "admin" || access.Permission == "write", err
}

type pull struct {
	Number             int
	State, Title, Body string
	MergedAt           string `json:"merged_at"`
	Head, Base         struct{ SHA, Ref string }
	User               account
	Draft              bool
}

func (p pull) proposal() forge.Proposal {
	proposal := forge.Proposal{
		Number: p.Number, State: forge.Open, Title: p.Title, Description: p.Body,
		Head: p.Head.SHA, HeadRef: fmt.Sprintf("refs/pull/%d/head", p.Number), Target: p.Base.Ref,
		Author: p.User.Login, Draft: p.Draft,
	}
	switch {
	case p.MergedAt != "":
		proposal.State = forge.Merged
	case p.State == "closed":
		proposal.State = forge.Closed
	}
	return proposal
}

// Proposal implements forge.Forge.
func (p *Project) Proposal(ctx context.Context, request int) (forge.Proposal, error) {
	found, err := get[pull](ctx, p, p.url("/pulls/%d", request))
	found.Number = request
	return found.proposal(), err
}

// ProposalsWith implements forge.Forge.
func (p *Project) ProposalsWith(ctx context.Context, commit string) ([]forge.Proposal, error) {
	pulls, err := everyPage[pull](ctx, p, p.url("/commits/%s/pulls", commit))
	proposals := make([]forge.Proposal, len(pulls))
	for i, found := range pulls {
		proposals[i] = found.proposal()
	}
	return proposals, err
}

// comment is a comment on a pull request or on a line, or the text of a review. Only a review has a State.
type comment struct {
	ID         int64
	User       account
	Body, Path string
	State      string
	InReplyTo  int64 `json:"in_reply_to_id"`
}

// Threads implements forge.Forge. REST does not say which threads are resolved, so Resolve checks that itself.
func (p *Project) Threads(ctx context.Context, request int) ([]forge.Thread, error) {
	general, generalErr := everyPage[comment](ctx, p, p.url("/issues/%d/comments", request))
	onLines, linesErr := everyPage[comment](ctx, p, p.url("/pulls/%d/comments", request))
	reviews, reviewsErr := everyPage[comment](ctx, p, p.url("/pulls/%d/reviews", request))
	reviews = slices.DeleteFunc(reviews, func(review comment) bool { return review.Body == "" || review.State == "PENDING" })
	threads := slices.Concat(threadsOf(general), threadsOf(onLines), threadsOf(reviews))
	if err := cmp.Or(generalErr, linesErr, reviewsErr); err != nil {
		return threads, &forge.UnreadError{General: generalErr != nil, OnLines: linesErr != nil, Err: err}
	}
	return threads, nil
}

// threadsOf puts each reply with the comment that it answers. The comments come oldest first.
func threadsOf(comments []comment) []forge.Thread {
	var threads []forge.Thread
	threadOf := map[int64]int{}
	for _, c := range comments {
		at, isReply := threadOf[c.InReplyTo]
		if !isReply {
			at = len(threads)
			threads = append(threads, forge.Thread{Path: c.Path})
		}
		threadOf[c.ID] = at
		author := forge.User{ID: c.User.ID, Name: c.User.Login}
		threads[at].Comments = append(threads[at].Comments, forge.Comment{ID: c.ID, Author: author, Body: c.Body})
	}
	return threads
}

// commentBody is what posting or editing a comment sends.
type commentBody struct {
	Body string `json:"body"`
}

// Post implements forge.Forge. Pull requests and issues share their numbers.
func (p *Project) Post(ctx context.Context, on forge.Subject, body string) error {
	return send(ctx, p, http.MethodPost, p.url("/issues/%d/comments", on.Number), commentBody{body})
}

// Reply implements forge.Forge.
func (p *Project) Reply(ctx context.Context, request int, thread forge.Thread, body string) error {
	if thread.Path == "" {
		return p.Post(ctx, forge.Subject{Number: request}, body)
	}
	address := p.url("/pulls/%d/comments/%d/replies", request, thread.Comments[0].ID)
	return send(ctx, p, http.MethodPost, address, commentBody{body})
}

// Edit implements forge.Forge.
func (p *Project) Edit(ctx context.Context, _ int, comment forge.Comment) error {
	kind := "issues"
	if comment.OnLine {
		kind = "pulls"
	}
	return send(ctx, p, http.MethodPatch, p.url("/%s/comments/%d", kind, comment.ID), commentBody{comment.Body})
}

// PostInline implements forge.Forge, with one review for the batch.
func (p *Project) PostInline(ctx context.Context, request int, head string, comments []forge.Inline) error {
	return p.Submit(ctx, request, forge.ReviewOfFindings(head, comments))
}

var events = map[forge.Stance]string{forge.Approved: "APPROVE", forge.ChangesRequested: "REQUEST_CHANGES"}

// Submit implements forge.Forge. GitHub accepts or rejects a review together with all its comments.
func (p *Project) Submit(ctx context.Context, request int, submitted forge.Review) error {
	type draft struct {
		Path      string `json:"path"`
		Body      string `json:"body"`
		Line      int    `json:"line"`
		Side      string `json:"side"`
		StartLine int    `json:"start_line,omitempty"`
		StartSide string `json:"start_side,omitempty"`
	}
	type review struct {
		Commit   string  `json:"commit_id"`
		Event    string  `json:"event"`
		Body     string  `json:"body"`
		Comments []draft `json:"comments"`
	}
	const newSide = "RIGHT"
	drafts := make([]draft, len(submitted.Comments))
	for i, c := range submitted.Comments {
		drafts[i] = draft{Path: c.File.Path, Body: c.Body, Line: c.EndLine, Side: newSide}
		// GitHub rejects a start_line that equals line.
		if c.Line < c.EndLine {
			drafts[i].StartLine = c.Line
			drafts[i].StartSide = newSide
		}
	}
	return send(ctx, p, http.MethodPost, p.url("/pulls/%d/reviews", request), review{
		Commit:   submitted.Head,
		Event:    cmp.Or(events[submitted.Stance], "COMMENT"),
		Body:     submitted.Body,
		Comments: drafts,
	})
}

const (
	threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`
	resolveMutation = `mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }`
)

type reviewThread struct {
	ID         string
	IsResolved bool
	Comments   page[struct{ FullDatabaseID string }]
}

// Resolve implements forge.Forge. Only GraphQL has thread ids, so each thread is matched by the id of its first comment.
func (p *Project) Resolve(ctx context.Context, request int, threads []forge.Thread) error {
	wanted := map[string]bool{}
	for _, thread := range threads {
		wanted[strconv.FormatInt(thread.Comments[0].ID, 10)] = true
	}
	all, err := p.reviewThreads(ctx, request)
	if err != nil {
		return err
	}
	return forge.Each(all, func(thread reviewThread) error {
		first := thread.Comments.Nodes
		if thread.IsResolved || len(first) == 0 || !wanted[first[0].FullDatabaseID] {
			return nil
		}
		_, err := graphQL[none](ctx, p, resolveMutation, variables{ID: thread.ID})
		return err
	})
}

func (p *Project) reviewThreads(ctx context.Context, request int) ([]reviewThread, error) {
	type answer struct {
		Repository struct {
			PullRequest struct{ ReviewThreads page[reviewThread] }
		}
	}
	values := p.repository()
	values.Number = request
	var all []reviewThread
	for {
		data, err := graphQL[answer](ctx, p, threadsQuery, values)
		if err != nil {
			return nil, err
		}
		found := data.Repository.PullRequest.ReviewThreads
		all = append(all, found.Nodes...)
		if !found.PageInfo.HasNextPage {
			return all, nil
		}
		values.After = found.PageInfo.EndCursor
	}
}

var states = map[forge.Outcome]string{
	forge.Success:    "success",
	forge.Failure:    "failure",
	forge.Incomplete: "error",
	forge.Outage:     "error",
	forge.Running:    "pending",
}

// SetStatus implements forge.Forge.
func (p *Project) SetStatus(ctx context.Context, status forge.Status) error {
	type commitStatus struct {
		State       string `json:"state"`
		Context     string `json:"context"`
		Description string `json:"description"`
		TargetURL   string `json:"target_url,omitempty"`
	}
	return send(ctx, p, http.MethodPost, p.url("/statuses/%s", status.Commit), commitStatus{
		State:       states[status.Outcome],
		Context:     cmp.Or(status.Name, forge.StatusName),
		Description: status.Description,
		TargetURL:   status.URL,
	})
}
