package ci

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/github"
	"github.com/orangu/orangu/internal/retry"
	"github.com/orangu/orangu/review/git"
)

// runWait is how long Recheck waits for a running review to end. A review that takes longer will still see the new
// dismissal, because it reads the dismissals again just before it publishes.
const runWait = 3 * time.Minute

// Recheck handles the comment that started a workflow, and returns a description of what it did. If the comment
// dismisses a finding, the pull request has to be reviewed again.
//
// On GitHub, only a new attempt of the review's own run can change its required check, so Recheck reruns the named
// workflow. Gitea cannot do that, so there Recheck sets the step's output "head", and the same job reviews that commit.
func Recheck(ctx context.Context, workflow string) (outcome string, err error) {
	pipeline, err := Detect()
	switch {
	case err != nil:
		return "", err
	case pipeline.Comment == 0 || pipeline.Request == 0:
		return "", errors.New("recheck is for a workflow on GitHub or Gitea that a comment on a pull request has started")
	case pipeline.Platform == forge.GitHub && workflow == "":
		return "", errors.New("name the review's workflow file, as in `orangu recheck orangu.yml`")
	}
	remote, err := OpenForge(pipeline.Address)
	if err != nil {
		return "", err
	}
	counts, err := forge.AnswerDismissals(ctx, remote, pipeline.Request, pipeline.Comment)
	if !counts {
		return "The comment dismisses nothing.", err
	}
	// err is ignored here: if a reply to the comment could not be posted, the review retries it.
	proposal, err := remote.Proposal(ctx, pipeline.Request)
	if err != nil {
		return "", err
	}
	if proposal.State != forge.Open {
		return fmt.Sprintf("The pull request is %s, so nothing is run.", proposal.State), nil
	}
	if onGitHub, ok := remote.(*github.Project); ok {
		return runAgain(ctx, onGitHub, workflow, proposal)
	}
	if !git.IsCommitID(proposal.Head) {
		return "", fmt.Errorf("the server returned the invalid commit ID %q for the pull request", proposal.Head)
	}
	return "The comment dismisses a finding, so the review runs again.", appendTo(os.Getenv("GITHUB_OUTPUT"), "head="+proposal.Head+"\n")
}

func runAgain(ctx context.Context, remote *github.Project, workflow string, request forge.Proposal) (outcome string, _ error) {
	const stillRunning = "The review is running, and will read the dismissal."
	run, err := endedRun(ctx, remote, workflow, request)
	switch {
	case err != nil:
		return "", fmt.Errorf("the run of %s was not found: %w", workflow, err)
	case !run.Ended():
		return stillRunning, nil
	case !run.Blocks():
		return "The review has not failed, so it is not run again.", nil
	}
	refusal := remote.RunAgain(ctx, run)
	if refusal == nil {
		return "Running the review again: " + run.URL, nil
	}
	// Each dismissal comment in a submitted review starts its own workflow, and GitHub accepts only the first of their
	// reruns. A refusal is therefore fine if a rerun has started meanwhile.
	if now, err := newestRun(ctx, remote, workflow, request); err == nil && (!now.Ended() || now.Attempt > run.Attempt) {
		return stillRunning, nil
	}
	if forge.Forbidden(refusal) {
		return "", fmt.Errorf("%s must be run again by hand; a rerun needs `actions: write`, "+
			"which a review of a fork's pull request is never given: %w", run.URL, refusal)
	}
	return "", fmt.Errorf("%s must be run again by hand: %w", run.URL, refusal)
}

// endedRun returns the newest run, once it has ended or runWait has passed.
func endedRun(ctx context.Context, remote *github.Project, workflow string, request forge.Proposal) (github.Run, error) {
	deadline := time.Now().Add(runWait)
	return retry.Do(ctx, retry.Pauses{First: time.Second, Longest: 15 * time.Second}, func() (github.Run, error) {
		run, err := newestRun(ctx, remote, workflow, request)
		if err == nil && !run.Ended() && time.Now().Before(deadline) {
			return run, retry.Again{}
		}
		return run, err
	})
}

// newestRun returns the latest run of the workflow for the pull request's head commit.
func newestRun(ctx context.Context, remote *github.Project, workflow string, request forge.Proposal) (github.Run, error) {
	runs, err := remote.Runs(ctx, workflow, request.Head)
	if err != nil {
		return github.Run{}, err
	}
	at := slices.IndexFunc(runs, func(run github.Run) bool { return run.IsFor(request.Number) })
	if at < 0 {
		return github.Run{}, errors.New("the workflow has no run for the pull request's head commit")
	}
	return runs[at], nil
}
