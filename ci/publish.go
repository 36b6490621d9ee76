package ci

// This file is how a step makes its result known.

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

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
	for _, warning := range explain(publication.Publish(ctx)) {
		s.project.Warn(warning)
	}
}

// explain words the failures to publish, with one warning for each kind of cause.
func explain(err error) (warnings []string) {
	var refused, others []string
	for _, failure := range forge.Failures(err) {
		switch text := failure.Error(); {
		case errors.Is(failure, forge.ErrSuperseded):
			warnings = append(warnings, "no comment was posted: "+forge.ErrSuperseded.Error())
		case forge.Forbidden(failure):
			refused = append(refused, text)
		default:
			others = append(others, text)
		}
	}
	add := func(opening string, failures []string) {
		if len(failures) > 0 {
			warnings = append(warnings, opening+strings.Join(slices.Compact(failures), "; "))
		}
	}
	if forge.HasStatus(err, http.StatusUnauthorized) {
		add("not everything was posted, as the forge does not accept the token, which may have expired: ", refused)
	} else {
		add("not everything was posted, as the token is read-only (a fork's is) or lacks a permission: ", refused)
	}
	add("not everything was posted, which does not change the verdict: ", others)
	return slices.Compact(warnings)
}

// markRunning withdraws an earlier verdict on Gitea, where the status and not the job gates the merge. Without that,
// a commit that has passed before would stay green during its new review, or after that has failed to start.
func (s *Step) markRunning(ctx context.Context) {
	if s.pipeline.Platform != forge.Gitea || s.noForge != nil {
		return
	}
	on := s.pipeline.statusTarget(s.pipeline.Head)
	status := forge.Status{
		Outcome: forge.Running, Commit: on.Commit, Name: on.Name, Description: "The review has not finished", URL: s.pipeline.RunURL,
	}
	s.project.WarnOn(s.forge.SetStatus(ctx, status), "the commit was not marked as under review")
}
