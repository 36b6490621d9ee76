package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/orangu/orangu/forge"
)

const (
	filesPage = `pageInfo { hasNextPage endCursor } nodes { path additions deletions }`
	// A workflow's token may not read a team's name.
	requestsQuery = `query($owner: String!, $name: String!, $after: String) { repository(owner: $owner, name: $name) {
  pullRequests(states: OPEN, first: 40, after: $after, orderBy: {field: CREATED_AT, direction: ASC}) { pageInfo { hasNextPage endCursor } nodes {
    number title url author { login } createdAt updatedAt headRefName baseRefName isDraft mergeable
    assignees(first: 20) { nodes { login } } labels(first: 100) { nodes { name } }
    reviewRequests(first: 50) { nodes { requestedReviewer { ... on Actor { login } } } }
    latestReviews(first: 50) { nodes { author { login } state } }
    comments(last: 1) { totalCount nodes { author { login } body } }
    files(first: 100) { ` + filesPage + ` } } } } }`
	filesQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) { repository(owner: $owner, name: $name) {
  pullRequest(number: $number) { files(first: 100, after: $after) { ` + filesPage + ` } } } }`
)

type page[Node any] struct {
	PageInfo   pageInfo
	TotalCount int
	Nodes      []Node
}

type actor struct{ Login string }

// name stands in for an account that is gone, as GitHub does.
func (a actor) name() string { return cmp.Or(a.Login, "ghost") }

type changedFile struct {
	Path                 string
	Additions, Deletions int
}

type pullRequest struct {
	Number                                          int
	Title, URL, HeadRefName, BaseRefName, Mergeable string
	Author                                          actor
	CreatedAt, UpdatedAt                            time.Time
	IsDraft                                         bool
	Assignees                                       page[actor]
	Labels                                          page[struct{ Name string }]
	ReviewRequests                                  page[struct{ RequestedReviewer actor }]
	LatestReviews                                   page[struct {
		Author actor
		State  string
	}]
	Comments page[struct {
		Author actor
		Body   string
	}]
	Files page[changedFile]
}

// OpenRequests implements forge.Forge, with one call for 40 requests.
func (p *Project) OpenRequests(ctx context.Context) ([]forge.Request, error) {
	requests := []forge.Request{}
	for values := p.repository(); ; {
		data, err := graphQL[struct {
			Repository struct{ PullRequests *page[pullRequest] }
		}](ctx, p, requestsQuery, values)
		found := data.Repository.PullRequests
		if err != nil || found == nil {
			return nil, cmp.Or(err, errors.New("GitHub's answer holds no list of requests"))
		}
		for _, pull := range found.Nodes {
			if err := p.moreFiles(ctx, &pull); err != nil {
				return nil, err
			}
			requests = append(requests, pull.request())
		}
		if values.After = found.PageInfo.EndCursor; !found.PageInfo.HasNextPage {
			return requests, nil
		}
	}
}

func (p *Project) moreFiles(ctx context.Context, pull *pullRequest) error {
	for values := p.repository(); pull.Files.PageInfo.HasNextPage; {
		values.Number, values.After = pull.Number, pull.Files.PageInfo.EndCursor
		data, err := graphQL[struct {
			Repository struct{ PullRequest pullRequest }
		}](ctx, p, filesQuery, values)
		if err != nil {
			return err
		}
		more := data.Repository.PullRequest.Files
		pull.Files.PageInfo, pull.Files.Nodes = more.PageInfo, append(pull.Files.Nodes, more.Nodes...)
	}
	return nil
}

func (pull pullRequest) request() forge.Request {
	request := forge.Request{
		Number: pull.Number, Title: pull.Title, URL: pull.URL, Author: pull.Author.name(), Created: pull.CreatedAt, Updated: pull.UpdatedAt,
		Branch: pull.HeadRefName, Target: pull.BaseRefName, Draft: pull.IsDraft, Comments: pull.Comments.TotalCount,
		Conflicts: cmp.Or(map[string]forge.Conflicts{"CONFLICTING": forge.HasConflicts, "MERGEABLE": forge.NoConflicts}[pull.Mergeable], forge.UnknownConflicts),
	}
	for _, assignee := range pull.Assignees.Nodes {
		request.Assignees = append(request.Assignees, assignee.name())
	}
	for _, label := range pull.Labels.Nodes {
		request.Labels = append(request.Labels, label.Name)
	}
	for _, asked := range pull.ReviewRequests.Nodes {
		request.Reviewers = append(request.Reviewers, forge.Reviewer{Name: cmp.Or(asked.RequestedReviewer.Login, "a team"), Stance: forge.Undecided})
	}
	for _, given := range pull.LatestReviews.Nodes {
		// Someone who is asked again is undecided again.
		if !slices.ContainsFunc(request.Reviewers, func(r forge.Reviewer) bool { return r.Name == given.Author.name() }) {
			stance := map[string]forge.Stance{"APPROVED": forge.Approved, "CHANGES_REQUESTED": forge.ChangesRequested}[given.State]
			request.Reviewers = append(request.Reviewers, forge.Reviewer{Name: given.Author.name(), Stance: cmp.Or(stance, forge.Undecided)})
		}
	}
	for _, file := range pull.Files.Nodes {
		request.Files = append(request.Files, forge.ChangedFile{Path: file.Path, Added: file.Additions, Removed: file.Deletions})
	}
	for _, last := range pull.Comments.Nodes {
		request.LastComment = &forge.Remark{Author: last.Author.name(), Text: last.Body}
	}
	return request
}
