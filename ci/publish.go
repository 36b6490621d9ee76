package ci

// This file is how a step makes its result known.

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review"
)

// Announce tells the runner of GitHub or Gitea the result: annotations on the stream that it reads commands from,
// the job's summary and the step's outputs. Elsewhere it does nothing.
func (s *Step) Announce(commands io.Writer, report *review.Report, exitCode int) {
	if s.pipeline.Platform != forge.GitHub && s.pipeline.Platform != forge.Gitea {
		return
	}
	Annotate(commands, report)
	s.project.WarnOn(WriteStep(report, s.pipeline.Address, exitCode), "the job summary was not written")
}

// Publish posts the comments and the status, even after an interrupt. A shard posts nothing.
// A failure is a warning, and never changes the verdict.
func (s *Step) Publish(ctx context.Context, report *review.Report) {
	if s.pipeline.Platform == "" || report.Scope.Shard != nil {
		return
	}
	if s.noForge != nil {
		s.project.WarnOn(s.noForge, "nothing was posted")
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), forgeTimeout)
	defer cancel()
	publication := forge.Publication{
		Forge: s.forge, Address: s.pipeline.Address, Report: report, Request: s.request, RunURL: s.pipeline.RunURL,
		Status: s.pipeline.statusTarget(report.Scope.Head), Notify: s.project.Warn,
	}
	// Many comments can fail for one cause, and that gets one line.
	said := map[string]bool{}
	for _, failure := range forge.Failures(publication.Publish(ctx)) {
		if message := explain(failure); !said[message] {
			said[message] = true
			s.project.Warn(message)
		}
	}
}

// explain words one failure to publish.
func explain(failure error) string {
	const opening = "not everything was posted, which does not change the verdict: "
	switch {
	case errors.Is(failure, forge.ErrSuperseded):
		return "no comment was posted: " + forge.ErrSuperseded.Error()
	case forge.HasStatus(failure, http.StatusUnauthorized):
		return "not everything was posted, as the forge does not accept the token; it may have expired"
	case forge.HasStatus(failure, http.StatusForbidden):
		return "not everything was posted, as the token is read-only (a fork's is) or lacks a permission: " + failure.Error()
	default:
		return opening + failure.Error()
	}
}

// markRunning withdraws an earlier verdict on Gitea, where the status and not the job gates the merge. Without that,
// a pull request that is given another target could be merged during its new review, or after that has failed to start.
func (s *Step) markRunning(ctx context.Context) {
	if s.pipeline.Platform != forge.Gitea || s.noForge != nil {
		return
	}
	status := forge.Status{
		Outcome: forge.Running, Commit: s.pipeline.Head, Description: "The review has not finished", URL: s.pipeline.RunURL,
	}
	s.project.WarnOn(s.forge.SetStatus(ctx, status), "the commit was not marked as under review")
}
