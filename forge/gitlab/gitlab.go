// Package gitlab is GitLab as a forge, through its client-go.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/orangu/orangu/forge"
)

var wholePages = gl.ListOptions{PerPage: 100}

// Project is one project.
type Project struct {
	address forge.Address
	client  *gl.Client
	// version is the diff that inline comments refer to.
	version *gl.MergeRequestDiffVersion
}

// New makes no request.
func New(address forge.Address) (*Project, error) {
	// The client's own retries would post twice after a 5xx.
	client, err := gl.NewClient(address.Token, gl.WithBaseURL(address.API), gl.WithoutRetries(),
		gl.WithHTTPClient(&http.Client{Transport: address.Transport()}), gl.WithURLWarningLogger(slog.New(slog.DiscardHandler)))
	return &Project{address: address, client: client}, err
}

// Limits implements forge.Forge. A suggestion reaches back from its last line.
func (*Project) Limits() forge.Limits {
	return forge.Limits{BodyBytes: 250_000, Batch: 1, Suggestion: func(lines int) string { return fmt.Sprintf("suggestion:-%d+0", lines-1) }}
}

func (p *Project) plain(err error) error {
	refusal, ok := errors.AsType[*gl.ErrorResponse](err)
	if !ok {
		return err
	}
	message := refusal.Message
	if p.address.Token != "" {
		message = strings.ReplaceAll(message, p.address.Token, "[redacted]")
	}
	return &forge.StatusError{Code: refusal.StatusCode, Message: message}
}

// Self implements forge.Forge.
func (p *Project) Self(ctx context.Context) (forge.User, error) {
	user, _, err := p.client.Users.CurrentUser(gl.WithContext(ctx))
	if err != nil {
		return forge.User{}, p.plain(err)
	}
	return forge.User{ID: user.ID, Name: user.Username}, nil
}

// CanWrite implements forge.Forge.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	member, _, err := p.client.ProjectMembers.GetInheritedProjectMember(p.address.Project, user.ID, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		return false, nil
	}
	return err == nil && member.AccessLevel >= gl.DeveloperPermissions, p.plain(err)
}

// Head implements forge.Forge.
func (p *Project) Head(ctx context.Context, request int) (string, error) {
	merge, _, err := p.client.MergeRequests.GetMergeRequest(p.address.Project, int64(request), nil, gl.WithContext(ctx))
	if err != nil {
		return "", p.plain(err)
	}
	return cmp.Or(merge.SHA, merge.DiffRefs.HeadSha), nil
}

// Threads implements forge.Forge.
func (p *Project) Threads(ctx context.Context, request int) ([]forge.Thread, error) {
	discussions, err := gl.ScanAndCollect(func(page gl.PaginationOptionFunc) ([]*gl.Discussion, *gl.Response, error) {
		return p.client.Discussions.ListMergeRequestDiscussions(p.address.Project, int64(request),
			&gl.ListMergeRequestDiscussionsOptions{ListOptions: wholePages}, gl.WithContext(ctx), page)
	})
	var threads []forge.Thread
	for _, discussion := range discussions {
		notes := slices.DeleteFunc(discussion.Notes, func(note *gl.Note) bool { return note.System })
		if len(notes) == 0 {
			continue
		}
		thread := forge.Thread{ID: discussion.ID, Resolved: notes[0].Resolved}
		if position := notes[0].Position; position != nil {
			thread.Path = position.NewPath
		}
		for _, note := range notes {
			thread.Comments = append(thread.Comments, forge.Comment{ID: note.ID, Author: forge.User{ID: note.Author.ID, Name: note.Author.Username}, Body: note.Body})
		}
		threads = append(threads, thread)
	}
	return threads, p.plain(err)
}

// Post implements forge.Forge.
func (p *Project) Post(ctx context.Context, on forge.Subject, body string) (err error) {
	if on.Issue {
		_, _, err = p.client.Notes.CreateIssueNote(p.address.Project, int64(on.Number), &gl.CreateIssueNoteOptions{Body: &body}, gl.WithContext(ctx))
	} else {
		_, _, err = p.client.Notes.CreateMergeRequestNote(p.address.Project, int64(on.Number), &gl.CreateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx))
	}
	return p.plain(err)
}

// Edit implements forge.Forge.
func (p *Project) Edit(ctx context.Context, request int, comment forge.Comment) error {
	_, _, err := p.client.Notes.UpdateMergeRequestNote(p.address.Project, int64(request), comment.ID,
		&gl.UpdateMergeRequestNoteOptions{Body: &comment.Body}, gl.WithContext(ctx))
	return p.plain(err)
}

// PostInline implements forge.Forge.
func (p *Project) PostInline(ctx context.Context, request int, head string, comments []forge.Inline) error {
	if p.version == nil {
		versions, _, err := p.client.MergeRequests.GetMergeRequestDiffVersions(p.address.Project, int64(request), nil, gl.WithContext(ctx))
		if err != nil {
			return p.plain(err)
		}
		if len(versions) == 0 || versions[0].HeadCommitSHA != head {
			return forge.ErrSuperseded
		}
		p.version = versions[0]
	}
	c := comments[0]
	position := &gl.PositionOptions{
		BaseSHA: &p.version.BaseCommitSHA, StartSHA: &p.version.StartCommitSHA, HeadSHA: &p.version.HeadCommitSHA, PositionType: new("text"),
		NewPath: &c.File.Path, OldPath: new(cmp.Or(c.File.OldPath, c.File.Path)), NewLine: new(int64(c.EndLine)),
	}
	if c.Anchor.OldLine > 0 {
		position.OldLine = new(int64(c.Anchor.OldLine))
	}
	_, _, err := p.client.Discussions.CreateMergeRequestDiscussion(p.address.Project, int64(request),
		&gl.CreateMergeRequestDiscussionOptions{Body: &c.Body, Position: position}, gl.WithContext(ctx))
	return p.plain(err)
}

// Resolve implements forge.Forge.
func (p *Project) Resolve(ctx context.Context, request int, threads []forge.Thread) error {
	for _, thread := range threads {
		_, _, err := p.client.Discussions.ResolveMergeRequestDiscussion(p.address.Project, int64(request), thread.ID,
			&gl.ResolveMergeRequestDiscussionOptions{Resolved: new(true)}, gl.WithContext(ctx))
		if err != nil {
			return p.plain(err)
		}
	}
	return nil
}

// A status joins the commit's pipeline, so a failed one would overrule a job that lets an outage through.
var states = map[forge.Outcome]gl.BuildStateValue{forge.Success: gl.Success, forge.Failure: gl.Failed, forge.Incomplete: gl.Failed, forge.Outage: gl.Skipped}

// SetStatus implements forge.Forge.
func (p *Project) SetStatus(ctx context.Context, status forge.Status) error {
	options := &gl.SetCommitStatusOptions{State: states[status.Outcome], Name: new(forge.StatusName), Description: &status.Description}
	if status.URL != "" {
		options.TargetURL = &status.URL
	}
	_, _, err := p.client.Commits.SetCommitStatus(p.address.Project, status.Commit, options, gl.WithContext(ctx))
	return p.plain(err)
}
