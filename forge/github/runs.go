package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Run is one run of a workflow.
type Run struct {
	ID                        int64
	Attempt                   int `json:"run_attempt"`
	Event, Status, Conclusion string
	URL                       string                 `json:"html_url"`
	Requests                  []struct{ Number int } `json:"pull_requests"`
}

// IsFor reports whether the pull request may have started the run. GitHub lists no pull requests for a run from a fork,
// so such a run matches any pull request.
func (r Run) IsFor(request int) bool {
	isNamed := slices.Contains(r.Requests, struct{ Number int }{request})
	return strings.HasPrefix(r.Event, "pull_request") && (isNamed || len(r.Requests) == 0)
}

// Ended reports whether none of the run's jobs is waiting or running.
func (r Run) Ended() bool { return r.Status == "completed" }

// Blocks reports whether the run has ended in a way that prevents a merge.
func (r Run) Blocks() bool {
	return slices.Contains([]string{"failure", "cancelled", "timed_out"}, r.Conclusion)
}

// Runs lists the newest runs of a workflow, named by its file, on a commit.
func (p *Project) Runs(ctx context.Context, workflow, commit string) ([]Run, error) {
	type page struct {
		Runs []Run `json:"workflow_runs"`
	}
	found, err := get[page](ctx, p, p.url("/actions/workflows/%s/runs?head_sha=%s", url.PathEscape(workflow), commit))
	return found.Runs, err
}

// RunAgain reruns a run's failed jobs, or all its jobs if it was cancelled or timed out. It needs `actions: write`.
func (p *Project) RunAgain(ctx context.Context, run Run) error {
	route := "rerun"
	if run.Conclusion == "failure" {
		route = "rerun-failed-jobs"
	}
	return send(ctx, p, http.MethodPost, p.url("/actions/runs/%d/%s", run.ID, route), none{})
}
