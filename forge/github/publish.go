package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/orangu/orangu/forge"
)

type account struct {
	ID    int64
	Login string
}

// Self implements forge.Forge. REST tells an app's token nothing of itself.
func (p *Project) Self(ctx context.Context) (forge.User, error) {
	if p.self != nil {
		return *p.self, nil
	}
	user, err := get[account](ctx, p, p.address.API+"/user")
	if forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		// Without an answer here, it is the workflow's own token.
		data, _ := graphQL[struct{ Viewer struct{ Login string } }](ctx, p, `query { viewer { login } }`, variables{})
		user.Login, err = strings.TrimSuffix(cmp.Or(data.Viewer.Login, "github-actions"), "[bot]")+"[bot]", nil
	}
	if err != nil {
		return forge.User{}, err
	}
	p.self = &forge.User{ID: user.ID, Name: user.Login}
	return *p.self, nil
}

// CanWrite implements forge.Forge. A comment's author_association would not
// do: a member or a collaborator may have read access only.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	access, err := get[struct{ Permission string }](ctx, p, p.url("/collaborators/%s/permission", url.PathEscape(user.Name)))
	if forge.HasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return access.Permission == "admin" || access.Permission == "write", err
}

// Head implements forge.Forge.
func (p *Project) Head(ctx context.Context, request int) (string, error) {
	pull, err := get[struct{ Head struct{ SHA string } }](ctx, p, p.url("/pulls/%d", request))
	return pull.Head.SHA, err
}

type comment struct {
	ID         int64
	User       account
	Body, Path string
	InReplyTo  int64 `json:"in_reply_to_id"`
}

// Threads implements forge.Forge. REST does not say which are resolved, so Resolve finds that out.
func (p *Project) Threads(ctx context.Context, request int) ([]forge.Thread, error) {
	var threads []forge.Thread
	for _, kind := range []string{"issues", "pulls"} {
		comments, err := everyPage[comment](ctx, p, p.url("/%s/%d/comments", kind, request))
		if err != nil {
			return nil, err
		}
		position := map[int64]int{}
		for _, c := range comments {
			at, isReply := position[c.InReplyTo]
			if !isReply {
				at, threads = len(threads), append(threads, forge.Thread{Path: c.Path})
			}
			position[c.ID] = at
			threads[at].Comments = append(threads[at].Comments, forge.Comment{ID: c.ID, Author: forge.User{ID: c.User.ID, Name: c.User.Login}, Body: c.Body})
		}
	}
	return threads, nil
}

// Post implements forge.Forge. Requests and issues share their numbers.
func (p *Project) Post(ctx context.Context, on forge.Subject, body string) error {
	return send(ctx, p, http.MethodPost, p.url("/issues/%d/comments", on.Number), map[string]string{"body": body})
}

// Edit implements forge.Forge.
func (p *Project) Edit(ctx context.Context, _ int, comment forge.Comment) error {
	return send(ctx, p, http.MethodPatch, p.url("/issues/comments/%d", comment.ID), map[string]string{"body": comment.Body})
}

// PostInline implements forge.Forge, with one review for the batch.
func (p *Project) PostInline(ctx context.Context, request int, head string, comments []forge.Inline) error {
	type draft struct {
		Path      string `json:"path"`
		Body      string `json:"body"`
		Line      int    `json:"line"`
		Side      string `json:"side"`
		StartLine int    `json:"start_line,omitempty"`
		StartSide string `json:"start_side,omitempty"`
	}
	drafts := make([]draft, len(comments))
	for i, c := range comments {
		if drafts[i] = (draft{Path: c.File.Path, Body: c.Body, Line: c.EndLine, Side: "RIGHT"}); c.Line < c.EndLine {
			drafts[i].StartLine, drafts[i].StartSide = c.Line, "RIGHT"
		}
	}
	return send(ctx, p, http.MethodPost, p.url("/pulls/%d/reviews", request), struct {
		Commit   string  `json:"commit_id"`
		Event    string  `json:"event"`
		Body     string  `json:"body"`
		Comments []draft `json:"comments"`
	}{head, "COMMENT", "Findings of orangu. Its summary comment has the verdict.", drafts})
}

const (
	threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor } nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } } } } } }`
	resolveMutation = `mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }`
)

type reviewThread struct {
	ID         string
	IsResolved bool
	Comments   page[struct{ FullDatabaseID string }]
}

// Resolve implements forge.Forge.
func (p *Project) Resolve(ctx context.Context, request int, threads []forge.Thread) error {
	wanted, values := map[string]bool{}, p.repository()
	for _, thread := range threads {
		wanted[strconv.FormatInt(thread.Comments[0].ID, 10)] = true
	}
	for values.Number = request; ; {
		data, err := graphQL[struct {
			Repository struct {
				PullRequest struct{ ReviewThreads page[reviewThread] }
			}
		}](ctx, p, threadsQuery, values)
		page := data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			if first := thread.Comments.Nodes; err == nil && !thread.IsResolved && len(first) > 0 && wanted[first[0].FullDatabaseID] {
				_, err = graphQL[none](ctx, p, resolveMutation, variables{ID: thread.ID})
			}
		}
		if values.After = page.PageInfo.EndCursor; err != nil || !page.PageInfo.HasNextPage {
			return err
		}
	}
}

var states = map[forge.Outcome]string{forge.Success: "success", forge.Failure: "failure", forge.Incomplete: "error", forge.Outage: "error"}

// SetStatus implements forge.Forge.
func (p *Project) SetStatus(ctx context.Context, status forge.Status) error {
	body := map[string]string{"state": states[status.Outcome], "context": forge.StatusName, "description": status.Description}
	if status.URL != "" {
		body["target_url"] = status.URL
	}
	return send(ctx, p, http.MethodPost, p.url("/statuses/%s", status.Commit), body)
}
