package ci

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/github"
	"github.com/orangu/orangu/internal/retry"
)

// runWait is how long Recheck waits for a review that is running. One that takes longer has yet to read
// the dismissals for the last time, which it does just before it publishes.
const runWait = 3 * time.Minute

// Recheck acts on the comment that started a GitHub workflow. If that dismisses a finding, it runs the failed jobs of
// the review's workflow again, since only a new attempt of that run can change a required check. It says what it did.
func Recheck(ctx context.Context, workflow string) (outcome string, err error) {
	pipeline, err := Detect()
	if err != nil {
		return "", err
	}
	if pipeline.Platform != forge.GitHub || pipeline.Comment == 0 || pipeline.Request == 0 {
		return "", errors.New("recheck is for a GitHub workflow that a comment on a pull request has started")
	}
	remote, err := github.New(pipeline.Address)
	if err != nil {
		return "", err
	}
	counts, err := forge.AnswerDismissals(ctx, remote, pipeline.Request, pipeline.Comment)
	if !counts {
		return "The comment dismisses nothing.", err
	}
	// A reply that could not be posted is tried again by the review.
	proposal, err := remote.Proposal(ctx, pipeline.Request)
	if err != nil {
		return "", err
	}
	if proposal.State != forge.Open {
		return fmt.Sprintf("The request is %s, so nothing is run.", proposal.State), nil
	}
	run, err := endedRun(ctx, remote, workflow, proposal)
	switch {
	case err != nil:
		return "", fmt.Errorf("the run of %s was not found: %w", workflow, err)
	case !run.Ended():
		return "The review is still running, and will read the dismissal.", nil
	case !run.Failed():
		return "The review has not failed, so it is not run again.", nil
	}
	if err := remote.RunAgain(ctx, run); err != nil {
		return "", fmt.Errorf("%s must be run again by hand; that takes `actions: write`, "+
			"which a reply on a line of a fork's request is never given: %w", run.URL, err)
	}
	return "Running the review again: " + run.URL, nil
}

// endedRun gives the newest run that a request has started on its head, once it has ended or runWait is over.
func endedRun(ctx context.Context, remote *github.Project, workflow string, request forge.Proposal) (github.Run, error) {
	deadline := time.Now().Add(runWait)
	return retry.Do(ctx, retry.Pauses{First: time.Second, Longest: 15 * time.Second}, func() (github.Run, error) {
		runs, err := remote.Runs(ctx, workflow, request.Head)
		if err != nil {
			return github.Run{}, err
		}
		at := slices.IndexFunc(runs, func(run github.Run) bool { return run.IsFor(request.Number) })
		switch {
		case at < 0:
			return github.Run{}, errors.New("it has none for the request's head")
		case !runs[at].Ended() && time.Now().Before(deadline):
			return github.Run{}, retry.Again{}
		}
		return runs[at], nil
	})
}
