// Package gitea is Gitea and Forgejo as a [forge.Forge], through Gitea's SDK.
//
// gitea.go has the client and the simple operations. Gitea takes a comment on a line only as part of a review, and
// has no threads, so reviews.go posts reviews and threads.go works out which finding a reply is about.
// access.go finds out who may write, and requests.go lists the open pull requests.
package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

// Project is one repository. It is not safe for concurrent use.
type Project struct {
	address     forge.Address
	owner, name string
	client      *sdk.Client
}

// New opens the repository at the address. It makes no HTTP request.
func New(address forge.Address) (*Project, error) {
	client, err := sdk.NewClient(strings.TrimSuffix(address.API, "/api/v1"),
		sdk.SetToken(address.Token),
		sdk.SetHTTPClient(&http.Client{Transport: address.Transport()}),
		sdk.SetGiteaVersion(""), // otherwise NewClient asks the server for its version
	)
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(address.Project, "/")
	return &Project{address: address, owner: owner, name: name, client: client}, nil
}

// Limits implements forge.Forge. With MySQL, older servers keep a comment in a column of 64 KiB.
func (*Project) Limits() forge.Limits {
	return forge.Limits{BodyBytes: 65_000, Batch: 50, ResolveNeeds: "Gitea 1.26 or later"}
}

// api returns the client with ctx set for one call, because the SDK's methods take no context.
func (p *Project) api(ctx context.Context) *sdk.Client {
	p.client.SetContext(ctx)
	return p.client
}

// forgeError converts the SDK's error for an error response into a forge.StatusError.
func (p *Project) forgeError(response *sdk.Response, err error) error {
	if err == nil || response == nil || response.StatusCode < http.StatusBadRequest {
		return err
	}
	return p.address.Refusal(response.StatusCode, err.Error())
}

// everyPage fetches all pages of a list. Not every list links to its next page, and each server caps the size of a
// page, so only an empty page marks the end.
func everyPage[Item any](p *Project, list func(sdk.ListOptions) ([]*Item, *sdk.Response, error)) ([]*Item, error) {
	var all []*Item
	for page := 1; ; page++ {
		items, response, err := list(sdk.ListOptions{Page: page, PageSize: 50})
		if err != nil || len(items) == 0 {
			return all, p.forgeError(response, err)
		}
		for _, item := range items {
			// Some servers leave a null in the place of what the token may not see.
			if item != nil {
				all = append(all, item)
			}
		}
	}
}

// userOf converts a user. A deleted account becomes "Ghost", as in Gitea itself.
func userOf(user *sdk.User) forge.User {
	user = cmp.Or(user, &sdk.User{ID: -1, UserName: "Ghost"})
	return forge.User{ID: user.ID, Name: user.UserName}
}

// Self implements forge.Forge.
func (p *Project) Self(ctx context.Context) (forge.User, error) {
	user, response, err := p.api(ctx).GetMyUserInfo()
	if err != nil {
		return forge.User{}, p.forgeError(response, err)
	}
	return userOf(user), nil
}

// Proposal implements forge.Forge.
func (p *Project) Proposal(ctx context.Context, request int) (forge.Proposal, error) {
	pull, response, err := p.api(ctx).GetPullRequest(p.owner, p.name, int64(request))
	if err != nil {
		return forge.Proposal{}, p.forgeError(response, err)
	}
	return proposalOf(pull)
}

// ProposalsWith implements forge.Forge. Gitea can find only the pull request that was merged by the commit.
func (p *Project) ProposalsWith(ctx context.Context, commit string) ([]forge.Proposal, error) {
	pull, response, err := p.api(ctx).GetCommitPullRequest(p.owner, p.name, commit)
	switch err = p.forgeError(response, err); {
	case forge.HasStatus(err, http.StatusNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	}
	proposal, err := proposalOf(pull)
	return []forge.Proposal{proposal}, err
}

func proposalOf(pull *sdk.PullRequest) (forge.Proposal, error) {
	if pull.Head == nil || pull.Base == nil {
		return forge.Proposal{}, errors.New("the server's answer names no branches of the pull request")
	}
	proposal := forge.Proposal{
		Number: int(pull.Index), State: forge.Open, Title: pull.Title, Description: pull.Body,
		Head: pull.Head.Sha, HeadRef: fmt.Sprintf("refs/pull/%d/head", pull.Index), Target: pull.Base.Ref,
		Author: userOf(pull.Poster).Name, Draft: pull.Draft,
	}
	switch {
	case pull.HasMerged:
		proposal.State = forge.Merged
	case pull.State == sdk.StateClosed:
		proposal.State = forge.Closed
	}
	return proposal, nil
}

// Post implements forge.Forge. Pull requests and issues share their numbers.
func (p *Project) Post(ctx context.Context, on forge.Subject, body string) error {
	_, response, err := p.api(ctx).CreateIssueComment(p.owner, p.name, int64(on.Number), sdk.CreateIssueCommentOption{Body: body})
	return p.forgeError(response, err)
}

// Reply implements forge.Forge. Gitea 1.25 cannot reply on a line, so each reply is a new comment on the pull request.
func (p *Project) Reply(ctx context.Context, request int, _ forge.Thread, body string) error {
	return p.Post(ctx, forge.Subject{Number: request}, body)
}

// Edit implements forge.Forge. One route serves both kinds of comment.
func (p *Project) Edit(ctx context.Context, _ int, comment forge.Comment) error {
	_, response, err := p.api(ctx).EditIssueComment(p.owner, p.name, comment.ID, sdk.EditIssueCommentOption{Body: comment.Body})
	return p.forgeError(response, err)
}

// Resolve implements forge.Forge.
func (p *Project) Resolve(ctx context.Context, _ int, threads []forge.Thread) error {
	return forge.Each(threads, func(thread forge.Thread) error {
		err := p.forgeError(p.api(ctx).ResolvePullReviewComment(p.owner, p.name, thread.Comments[0].ID))
		if forge.HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
			return errors.ErrUnsupported
		}
		return err
	})
}

// Gitea treats "warning" and "skipped" as passing a required check, so neither is used.
var states = map[forge.Outcome]sdk.StatusState{
	forge.Success:    sdk.StatusSuccess,
	forge.Failure:    sdk.StatusFailure,
	forge.Incomplete: sdk.StatusError,
	forge.Outage:     sdk.StatusError,
	forge.Running:    sdk.StatusPending,
}

// SetStatus implements forge.Forge.
func (p *Project) SetStatus(ctx context.Context, status forge.Status) error {
	_, response, err := p.api(ctx).CreateStatus(p.owner, p.name, status.Commit, sdk.CreateStatusOption{
		State: states[status.Outcome], Context: cmp.Or(status.Name, forge.StatusName),
		Description: status.Description, TargetURL: status.URL,
	})
	return p.forgeError(response, err)
}
