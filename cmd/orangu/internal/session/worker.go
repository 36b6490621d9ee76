package session

// These methods and Turn implement the worker that package fix needs.

import (
	"context"
	"slices"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/inference/models"
)

// MayEdit reports whether edits can be approved: a person is present, or has approved them in advance.
func (s *Session) MayEdit() bool { return s.Attended || s.approvals.Mode() != agent.AskAlways }

// Edit is [Session.Turn] without the tool that runs commands.
func (s *Session) Edit(ctx context.Context, prompt string) (answer string, err error) {
	err = s.withAgent(ctx, func(worker *agent.Agent) (err error) {
		worker.Tools = slices.DeleteFunc(worker.Tools, func(tool agent.Tool) bool { return tool.Name == agent.ShellTool })
		answer, err = worker.Turn(ctx, prompt)
		return err
	})
	return answer, err
}

// Patch rewrites files as the agent's own edits do, but asks no model.
func (s *Session) Patch(ctx context.Context, patches map[string]func(text string) (string, error)) error {
	return s.newAgent(ctx).Patch(ctx, patches)
}

// HasSmallModel reports whether the model is too small to work with tools.
func (s *Session) HasSmallModel(ctx context.Context) (bool, error) {
	err := s.openModel(ctx)
	return models.IsSmall(s.profile.Parameters), err
}

// Revise rewrites one file with the model's help, outside the conversation.
func (s *Session) Revise(ctx context.Context, path string, revise agent.Revision) error {
	return s.withAgent(ctx, func(worker *agent.Agent) error { return worker.Revise(ctx, path, revise) })
}

// Build builds the project, as /build does.
func (s *Session) Build(ctx context.Context) error { return s.build(ctx, "") }

// Test runs the project's tests, as /test does.
func (s *Session) Test(ctx context.Context) error { return s.test(ctx, "") }

// Notice says what is going on, and shows the session as busy.
func (s *Session) Notice(text string) {
	s.front.refresh(true)
	s.front.Show(agent.Notice(text))
}
