// Package gitlab is GitLab as a [forge.Forge], through its client-go. It serves gitlab.com and self-managed servers.
//
// What forge calls a comment is a note here, and a thread is a discussion. GitLab takes comments on lines one at a
// time, each with the version of the merge request's diff that it refers to. gitlab.go has the operations for
// publishing, and requests.go lists the open merge requests.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/orangu/orangu/forge"
)

var fullPages = gl.ListOptions{PerPage: 100}

// Project is one project. It is not safe for concurrent use.
type Project struct {
	address forge.Address
	client  *gl.Client
	// versions caches the diff versions that comments on lines refer to, so that each is fetched once.
	versions map[requestHead]*gl.MergeRequestDiffVersion
}

// requestHead is a merge request at one of its commits.
type requestHead struct {
	request int
	head    string
}

// New opens the project at the address. It makes no HTTP request.
func New(address forge.Address) (*Project, error) {
	client, err := gl.NewClient(address.Token,
		gl.WithBaseURL(address.API),
		gl.WithoutRetries(), // the client's own retries would post twice after a 5xx
		gl.WithHTTPClient(&http.Client{Transport: address.Transport()}),
		gl.WithURLWarningLogger(slog.New(slog.DiscardHandler)),
	)
	if err != nil {
		return nil, err
	}
	return &Project{address: address, client: client, versions: map[requestHead]*gl.MergeRequestDiffVersion{}}, nil
}

// Limits implements forge.Forge. A suggestion is attached to its last line, and "-N" extends it over the N lines above.
func (*Project) Limits() forge.Limits {
	return forge.Limits{
		BodyBytes:    250_000,
		Batch:        1,
		Suggestion:   func(lines int) string { return fmt.Sprintf("suggestion:-%d+0", lines-1) },
		ResolveNeeds: "the Developer role",
	}
}

// forgeError converts the client's error for an error response into a forge.StatusError.
func (p *Project) forgeError(err error) error {
	refusal, ok := errors.AsType[*gl.ErrorResponse](err)
	if !ok {
		return err
	}
	return p.address.Refusal(refusal.StatusCode, refusal.Message)
}

// Self implements forge.Forge.
func (p *Project) Self(ctx context.Context) (forge.User, error) {
	user, _, err := p.client.Users.CurrentUser(gl.WithContext(ctx))
	if err != nil {
		return forge.User{}, p.forgeError(err)
	}
	return forge.User{ID: user.ID, Name: user.Username}, nil
}

// CanWrite implements forge.Forge.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	member, _, err := p.client.ProjectMembers.GetInheritedProjectMember(p.address.Project, user.ID, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, p.forgeError(err)
	}
	return member.AccessLevel >= gl.DeveloperPermissions, nil
}

// Proposal implements forge.Forge.
func (p *Project) Proposal(ctx context.Context, request int) (forge.Proposal, error) {
	merge, _, err := p.client.MergeRequests.GetMergeRequest(p.address.Project, int64(request), nil, gl.WithContext(ctx))
	if err != nil {
		return forge.Proposal{}, p.forgeError(err)
	}
	merge.IID, merge.SHA = int64(request), cmp.Or(merge.SHA, merge.DiffRefs.HeadSha)
	return proposalOf(&merge.BasicMergeRequest), nil
}

// ProposalsWith implements forge.Forge.
func (p *Project) ProposalsWith(ctx context.Context, commit string) ([]forge.Proposal, error) {
	merges, _, err := p.client.Commits.ListMergeRequestsByCommit(p.address.Project, commit, gl.WithContext(ctx))
	proposals := make([]forge.Proposal, len(merges))
	for i, merge := range merges {
		proposals[i] = proposalOf(merge)
	}
	return proposals, p.forgeError(err)
}

// A merge request in any other state, such as "locked" while it is being merged, counts as open.
var requestStates = map[string]forge.RequestState{"merged": forge.Merged, "closed": forge.Closed}

func proposalOf(merge *gl.BasicMergeRequest) forge.Proposal {
	author := cmp.Or(merge.Author, &gl.BasicUser{})
	return forge.Proposal{
		Number: int(merge.IID), State: cmp.Or(requestStates[merge.State], forge.Open),
		Title: merge.Title, Description: merge.Description, Author: author.Username, Draft: merge.Draft,
		Head: merge.SHA, HeadRef: fmt.Sprintf("refs/merge-requests/%d/head", merge.IID), Target: merge.TargetBranch,
	}
}

// Threads implements forge.Forge.
func (p *Project) Threads(ctx context.Context, request int) ([]forge.Thread, error) {
	options := &gl.ListMergeRequestDiscussionsOptions{ListOptions: fullPages}
	list := func(page gl.PaginationOptionFunc) ([]*gl.Discussion, *gl.Response, error) {
		return p.client.Discussions.ListMergeRequestDiscussions(
			p.address.Project, int64(request), options, gl.WithContext(ctx), page)
	}
	discussions, err := gl.ScanAndCollect(list)
	if err != nil {
		return nil, p.forgeError(err)
	}
	var threads []forge.Thread
	for _, discussion := range discussions {
		if thread := threadOf(discussion); len(thread.Comments) > 0 {
			threads = append(threads, thread)
		}
	}
	return threads, nil
}

// threadOf converts a discussion, without GitLab's system notes about pushes and labels. The first remaining note
// supplies the thread's path and whether it is resolved.
func threadOf(discussion *gl.Discussion) forge.Thread {
	thread := forge.Thread{ID: discussion.ID}
	for _, note := range discussion.Notes {
		if note.System {
			continue
		}
		if len(thread.Comments) == 0 {
			thread.Resolved = note.Resolved
			if note.Position != nil {
				thread.Path = note.Position.NewPath
			}
		}
		author := forge.User{ID: note.Author.ID, Name: note.Author.Username}
		thread.Comments = append(thread.Comments, forge.Comment{ID: note.ID, Author: author, Body: note.Body})
	}
	return thread
}

// Post implements forge.Forge. Merge requests and issues are numbered separately.
func (p *Project) Post(ctx context.Context, on forge.Subject, body string) error {
	if on.Issue {
		_, _, err := p.client.Notes.CreateIssueNote(p.address.Project, int64(on.Number),
			&gl.CreateIssueNoteOptions{Body: &body}, gl.WithContext(ctx))
		return p.forgeError(err)
	}
	_, _, err := p.client.Notes.CreateMergeRequestNote(p.address.Project, int64(on.Number),
		&gl.CreateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx))
	return p.forgeError(err)
}

// Reply implements forge.Forge. A comment that is not on a line is answered with a new comment, because replying would
// turn it into a thread, and an unresolved thread can block a merge.
func (p *Project) Reply(ctx context.Context, request int, thread forge.Thread, body string) error {
	if thread.Path == "" {
		return p.Post(ctx, forge.Subject{Number: request}, body)
	}
	_, _, err := p.client.Discussions.AddMergeRequestDiscussionNote(p.address.Project, int64(request), thread.ID,
		&gl.AddMergeRequestDiscussionNoteOptions{Body: &body}, gl.WithContext(ctx))
	return p.forgeError(err)
}

// Edit implements forge.Forge.
func (p *Project) Edit(ctx context.Context, request int, comment forge.Comment) error {
	_, _, err := p.client.Notes.UpdateMergeRequestNote(p.address.Project, int64(request), comment.ID,
		&gl.UpdateMergeRequestNoteOptions{Body: &comment.Body}, gl.WithContext(ctx))
	return p.forgeError(err)
}

// PostInline implements forge.Forge. A batch contains one comment.
func (p *Project) PostInline(ctx context.Context, request int, head string, comments []forge.Inline) error {
	version, err := p.version(ctx, requestHead{request, head})
	if err != nil {
		return err
	}
	comment := comments[0]
	position := &gl.PositionOptions{
		BaseSHA:      &version.BaseCommitSHA,
		StartSHA:     &version.StartCommitSHA,
		HeadSHA:      &version.HeadCommitSHA,
		PositionType: new("text"),
		NewPath:      &comment.File.Path,
		OldPath:      new(cmp.Or(comment.File.OldPath, comment.File.Path)),
		NewLine:      new(int64(comment.EndLine)),
	}
	// GitLab wants only the new line number for an added line, and both numbers for an unchanged line.
	if comment.Anchor.OldLine > 0 {
		position.OldLine = new(int64(comment.Anchor.OldLine))
	}
	_, _, err = p.client.Discussions.CreateMergeRequestDiscussion(p.address.Project, int64(request),
		&gl.CreateMergeRequestDiscussionOptions{Body: &comment.Body, Position: position}, gl.WithContext(ctx))
	return p.forgeError(err)
}

// Submit implements forge.Forge. The REST API has no reviews, so the parts are posted one by one, with the approval
// last. Requesting changes opens a thread that must be resolved, and withdraws any earlier approval.
func (p *Project) Submit(ctx context.Context, request int, review forge.Review) error {
	for _, comment := range review.Comments {
		if err := p.PostInline(ctx, request, review.Head, []forge.Inline{comment}); err != nil {
			return err
		}
	}
	if review.Stance == forge.ChangesRequested {
		return p.requestChanges(ctx, int64(request), review.Body)
	}
	if err := p.Post(ctx, forge.Subject{Number: request}, review.Body); err != nil || review.Stance != forge.Approved {
		return err
	}
	_, _, err := p.client.MergeRequestApprovals.ApproveMergeRequest(p.address.Project, int64(request),
		&gl.ApproveMergeRequestOptions{SHA: &review.Head}, gl.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("the comments are posted, but the approval was refused: %w", p.forgeError(err))
	}
	return nil
}

func (p *Project) requestChanges(ctx context.Context, request int64, body string) error {
	_, _, err := p.client.Discussions.CreateMergeRequestDiscussion(p.address.Project, request,
		&gl.CreateMergeRequestDiscussionOptions{Body: &body}, gl.WithContext(ctx))
	if err != nil {
		return p.forgeError(err)
	}
	_, err = p.client.MergeRequestApprovals.UnapproveMergeRequest(p.address.Project, request, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		return nil // there was no approval to withdraw
	}
	return p.forgeError(err)
}

// version returns the merge request's newest diff version, or forge.ErrSuperseded if that is not of the reviewed commit.
func (p *Project) version(ctx context.Context, at requestHead) (*gl.MergeRequestDiffVersion, error) {
	if version, ok := p.versions[at]; ok {
		return version, nil
	}
	newestFirst, _, err := p.client.MergeRequests.GetMergeRequestDiffVersions(
		p.address.Project, int64(at.request), nil, gl.WithContext(ctx))
	if err != nil {
		return nil, p.forgeError(err)
	}
	if len(newestFirst) == 0 || newestFirst[0].HeadCommitSHA != at.head {
		return nil, forge.ErrSuperseded
	}
	p.versions[at] = newestFirst[0]
	return newestFirst[0], nil
}

// Resolve implements forge.Forge.
func (p *Project) Resolve(ctx context.Context, request int, threads []forge.Thread) error {
	return forge.Each(threads, func(thread forge.Thread) error {
		_, _, err := p.client.Discussions.ResolveMergeRequestDiscussion(p.address.Project, int64(request), thread.ID,
			&gl.ResolveMergeRequestDiscussionOptions{Resolved: new(true)}, gl.WithContext(ctx))
		return p.forgeError(err)
	})
}

// A status becomes part of the commit's pipeline. So an outage maps to "skipped": a failed status would fail the
// pipeline even where the job is configured to allow outages.
var states = map[forge.Outcome]gl.BuildStateValue{
	forge.Success:    gl.Success,
	forge.Failure:    gl.Failed,
	forge.Incomplete: gl.Failed,
	forge.Outage:     gl.Skipped,
	forge.Running:    gl.Running,
}

// SetStatus implements forge.Forge.
func (p *Project) SetStatus(ctx context.Context, status forge.Status) error {
	options := &gl.SetCommitStatusOptions{
		State:       states[status.Outcome],
		Name:        new(cmp.Or(status.Name, forge.StatusName)),
		Description: &status.Description,
	}
	if status.URL != "" {
		options.TargetURL = &status.URL
	}
	if status.Pipeline != 0 {
		options.PipelineID = &status.Pipeline
	}
	_, _, err := p.client.Commits.SetCommitStatus(p.address.Project, status.Commit, options, gl.WithContext(ctx))
	return p.forgeError(err)
}
