package github

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/orangu/orangu/forge"
)

const (
	filesPage = `pageInfo { hasNextPage endCursor } nodes { path additions deletions }`
	// A workflow's token may not read a team's name, so only a reviewer who is an Actor is named.
	requestsQuery = `query($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 40, after: $after, orderBy: {field: CREATED_AT, direction: ASC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number title url author { login } createdAt updatedAt headRefName baseRefName isDraft mergeable
        assignees(first: 20) { nodes { login } }
        labels(first: 100) { nodes { name } }
        reviewRequests(first: 50) { nodes { requestedReviewer { ... on Actor { login } } } }
        latestReviews(first: 50) { nodes { author { login } state } }
        comments(last: 1) { totalCount nodes { author { login } body } }
        files(first: 100) { ` + filesPage + ` }
      }
    }
  }
}`
	filesQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { files(first: 100, after: $after) { ` + filesPage + ` } }
  }
}`
)

// page is one page of a GraphQL list.
type page[Node any] struct {
	PageInfo   pageInfo
	TotalCount int
	Nodes      []Node
}

type actor struct{ Login string }

// name returns the login, or "ghost" for a deleted account, as GitHub itself does.
func (a actor) name() string { return cmp.Or(a.Login, "ghost") }

type changedFile struct {
	Path                 string
	Additions, Deletions int
}

type givenReview struct {
	Author actor
	State  string
}

type remark struct {
	Author actor
	Body   string
}

// pullRequest has the fields of requestsQuery.
type pullRequest struct {
	Number                   int
	Title, URL               string
	HeadRefName, BaseRefName string
	Mergeable                string
	Author                   actor
	CreatedAt, UpdatedAt     time.Time
	IsDraft                  bool
	Assignees                page[actor]
	Labels                   page[struct{ Name string }]
	ReviewRequests           page[struct{ RequestedReviewer actor }]
	LatestReviews            page[givenReview]
	Comments                 page[remark]
	Files                    page[changedFile]
}

// OpenRequests implements forge.Forge, with one call for every 40 pull requests.
func (p *Project) OpenRequests(ctx context.Context) ([]forge.Request, error) {
	type answer struct {
		Repository struct{ PullRequests *page[pullRequest] }
	}
	requests := []forge.Request{}
	values := p.repository()
	for {
		data, err := graphQL[answer](ctx, p, requestsQuery, values)
		if err != nil {
			return nil, err
		}
		found := data.Repository.PullRequests
		if found == nil {
			return nil, errors.New("GitHub's answer contains no list of pull requests")
		}
		for _, pull := range found.Nodes {
			if err := p.moreFiles(ctx, &pull); err != nil {
				return nil, err
			}
			requests = append(requests, pull.request())
		}
		if !found.PageInfo.HasNextPage {
			return requests, nil
		}
		values.After = found.PageInfo.EndCursor
	}
}

// moreFiles adds the files beyond the first page.
func (p *Project) moreFiles(ctx context.Context, pull *pullRequest) error {
	type answer struct {
		Repository struct{ PullRequest pullRequest }
	}
	values := p.repository()
	values.Number = pull.Number
	for pull.Files.PageInfo.HasNextPage {
		values.After = pull.Files.PageInfo.EndCursor
		data, err := graphQL[answer](ctx, p, filesQuery, values)
		if err != nil {
			return err
		}
		more := data.Repository.PullRequest.Files
		pull.Files.PageInfo = more.PageInfo
		pull.Files.Nodes = append(pull.Files.Nodes, more.Nodes...)
	}
	return nil
}

func (pull pullRequest) request() forge.Request {
	request := forge.Request{
		Number:    pull.Number,
		Title:     pull.Title,
		URL:       pull.URL,
		Author:    pull.Author.name(),
		Created:   pull.CreatedAt,
		Updated:   pull.UpdatedAt,
		Branch:    pull.HeadRefName,
		Target:    pull.BaseRefName,
		Draft:     pull.IsDraft,
		Conflicts: pull.conflicts(),
		Comments:  pull.Comments.TotalCount,
		Reviewers: pull.reviewers(),
	}
	for _, assignee := range pull.Assignees.Nodes {
		request.Assignees = append(request.Assignees, assignee.name())
	}
	for _, label := range pull.Labels.Nodes {
		request.Labels = append(request.Labels, label.Name)
	}
	for _, file := range pull.Files.Nodes {
		changed := forge.ChangedFile{Path: file.Path, Added: file.Additions, Removed: file.Deletions}
		request.Files = append(request.Files, changed)
	}
	for _, last := range pull.Comments.Nodes {
		request.LastComment = &forge.Remark{Author: last.Author.name(), Text: last.Body}
	}
	return request
}

func (pull pullRequest) conflicts() forge.Conflicts {
	switch pull.Mergeable {
	case "CONFLICTING":
		return forge.HasConflicts
	case "MERGEABLE":
		return forge.NoConflicts
	default:
		return forge.UnknownConflicts
	}
}

func (pull pullRequest) reviewers() []forge.Reviewer {
	var reviewers []forge.Reviewer
	asked := map[string]bool{}
	for _, request := range pull.ReviewRequests.Nodes {
		name := cmp.Or(request.RequestedReviewer.Login, "a team")
		asked[name] = true
		reviewers = append(reviewers, forge.Reviewer{Name: name, Stance: forge.Undecided})
	}
	for _, given := range pull.LatestReviews.Nodes {
		// A reviewer who has been asked to review again is already listed as undecided.
		if !asked[given.Author.name()] {
			reviewers = append(reviewers, forge.Reviewer{Name: given.Author.name(), Stance: given.stance()})
		}
	}
	return reviewers
}

func (r givenReview) stance() forge.Stance {
	switch r.State {
	case "APPROVED":
		return forge.Approved
	case "CHANGES_REQUESTED":
		return forge.ChangesRequested
	default:
		return forge.Undecided
	}
}
