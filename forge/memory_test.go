package forge_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/forgetest"
)

const reviewedHead = "1111111111111111111111111111111111111111"

var (
	bot        = forge.User{ID: 1, Name: "bot"}
	maintainer = forge.User{ID: 2, Name: "maintainer"}
	stranger   = forge.User{ID: 3, Name: "stranger"}
)

// memory is a forge with one pull request, for testing the logic apart from HTTP.
type memory struct {
	head     string
	limits   forge.Limits
	threads  []forge.Thread
	statuses []forge.Status
	// writes counts the calls that changed a comment, and asked the questions about access.
	writes, asked int
	// refusedPath fails every batch with a comment on that file.
	refusedPath string
	// postErr is what the next Post returns, after it has posted, and inlineErr fails the next batch. The other errors last.
	postErr, statusErr, listErr, accessErr      error
	selfErr, proposalErr, inlineErr, resolveErr error
	// editErrs contains the error for each comment that cannot be edited.
	editErrs map[int64]error
}

func newMemory() *memory {
	suggestion := func(lines int) string { return fmt.Sprint("suggestion:", lines) }
	return &memory{head: reviewedHead, limits: forge.Limits{BodyBytes: 65_000, Batch: 50, Suggestion: suggestion}}
}

func (m *memory) Limits() forge.Limits                     { return m.limits }
func (m *memory) Self(context.Context) (forge.User, error) { return bot, m.selfErr }

func (m *memory) Proposal(_ context.Context, number int) (forge.Proposal, error) {
	return forge.Proposal{Number: number, State: forge.Open, Head: m.head}, m.proposalErr
}

func (m *memory) ProposalsWith(context.Context, string) ([]forge.Proposal, error) { return nil, nil }

func (m *memory) Submit(context.Context, int, forge.Review) error { return nil }

func (m *memory) Reply(_ context.Context, _ int, thread forge.Thread, body string) error {
	m.writes++
	stored := &m.threads[thread.Comments[0].ID]
	stored.Comments = append(stored.Comments, forge.Comment{Author: bot, Body: body})
	return nil
}

func (m *memory) OpenRequests(context.Context) ([]forge.Request, error) { return nil, nil }

func (m *memory) CanWrite(_ context.Context, user forge.User) (bool, error) {
	m.asked++
	return user == maintainer, m.accessErr
}

func (m *memory) Threads(context.Context, int) ([]forge.Thread, error) {
	return slices.Clone(m.threads), m.listErr
}

func (m *memory) SetStatus(_ context.Context, status forge.Status) error {
	m.statuses = append(m.statuses, status)
	return m.statusErr
}

func (m *memory) Post(_ context.Context, _ forge.Subject, body string) error {
	m.writes++
	m.start(bot, "", body)
	err := m.postErr
	m.postErr = nil
	return err
}

func (m *memory) Edit(_ context.Context, _ int, comment forge.Comment) error {
	if err := m.editErrs[comment.ID]; err != nil {
		return err
	}
	m.writes++
	m.threads[comment.ID].Comments[0].Body = comment.Body
	return nil
}

func (m *memory) PostInline(_ context.Context, _ int, _ string, comments []forge.Inline) error {
	if err := m.inlineErr; err != nil {
		m.inlineErr = nil
		return err
	}
	if slices.ContainsFunc(comments, func(c forge.Inline) bool { return c.File.Path == m.refusedPath }) {
		return &forge.StatusError{Code: http.StatusUnprocessableEntity}
	}
	m.writes++
	for _, comment := range comments {
		m.start(bot, comment.File.Path, comment.Body)
	}
	return nil
}

func (m *memory) Resolve(_ context.Context, _ int, threads []forge.Thread) error {
	if m.resolveErr != nil {
		return m.resolveErr
	}
	m.writes++
	for _, thread := range threads {
		m.threads[thread.Comments[0].ID].Resolved = true
	}
	return nil
}

// start opens a thread, whose first comment has the thread's index as its ID.
func (m *memory) start(author forge.User, path, body string) {
	comment := forge.Comment{ID: int64(len(m.threads)), Author: author, Body: body}
	m.threads = append(m.threads, forge.Thread{Path: path, Comments: []forge.Comment{comment}})
}

func (m *memory) body(thread int) string { return m.threads[thread].Comments[0].Body }

func (m *memory) tryPublish(t *testing.T, result forgetest.Review) error {
	t.Helper()
	result.Head = reviewedHead
	status := &forge.StatusTarget{Commit: reviewedHead}
	return forge.Publication{Forge: m, Report: result.Report(t), Request: 7, Status: status}.Publish(t.Context())
}

func (m *memory) publish(t *testing.T, findings ...forgetest.Finding) {
	t.Helper()
	if err := m.tryPublish(t, forgetest.Review{Findings: findings}); err != nil {
		t.Fatal(err)
	}
}

// wantThreads takes each thread as its path, or "request" if it is on no line, with " resolved" if it is.
func (m *memory) wantThreads(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, thread := range m.threads {
		place := thread.Path
		if place == "" {
			place = "request"
		}
		if thread.Resolved {
			place += " resolved"
		}
		got = append(got, place)
	}
	if !slices.Equal(got, want) {
		t.Errorf("threads %q, want %q", got, want)
	}
}
