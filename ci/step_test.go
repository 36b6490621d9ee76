package ci_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// checkout is a clone, on a branch that adds a sound file and one that the model blocks.
type checkout struct {
	t        *testing.T
	repo     *gittest.Repo
	server   *modeltest.Server
	project  *project.Project
	warnings []string
}

func newCheckout(t *testing.T) *checkout {
	t.Helper()
	setEnv(t, "PATH="+os.Getenv("PATH"))
	origin := gittest.New(t)
	origin.Commit(nil)
	c := &checkout{t: t, repo: origin.Clone(), server: modeltest.Start(modeltest.Marks)}
	t.Cleanup(c.server.Close)
	c.repo.Git("switch", "-qc", "feature")
	c.repo.Commit(gittest.Files{"bad.go": "a() // BUG\n", "sound.go": "b()\n"})
	c.open(project.Options{Endpoint: &c.server.URL})
	return c
}

func (c *checkout) open(options project.Options) {
	c.t.Helper()
	options.Home, options.Offline = hometest.New(c.t), true
	options.Warn = func(message string) { c.warnings = append(c.warnings, message) }
	var err error
	c.project, err = project.Open(c.t.Context(), c.repo.Dir, options)
	must(c.t, err)
}

// onGitLab makes it a push to the branch, on a forge that refuses every request. It returns the count of writes.
func (c *checkout) onGitLab() *atomic.Int32 {
	c.t.Helper()
	var requests atomic.Int32
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			requests.Add(1)
		}
		http.Error(w, `{"message":"no"}`, http.StatusForbidden)
	}))
	c.t.Cleanup(refusing.Close)
	setEnv(c.t, "PATH="+os.Getenv("PATH"), "GITLAB_CI=true", "GITLAB_TOKEN=token", "CI_PROJECT_ID=1",
		"CI_API_V4_URL="+refusing.URL+"/api/v4", "CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=feature",
		"CI_DEFAULT_BRANCH=main", "CI_COMMIT_SHA="+c.repo.Git("rev-parse", "HEAD"))
	return &requests
}

func (c *checkout) review(out string, options ci.ReviewOptions) (*ci.Step, *review.Report) {
	c.t.Helper()
	step := ci.NewStep(c.project, out)
	report, err := step.Review(c.t.Context(), options)
	must(c.t, err)
	return step, report
}

func (c *checkout) wantRefusal(options ci.ReviewOptions, advice string) {
	c.t.Helper()
	_, err := ci.NewStep(c.project, "out").Review(c.t.Context(), options)
	wantError(c.t, err, advice)
}

func wantError(t *testing.T, err error, advice string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), advice) {
		t.Errorf("got %v, want an error with %q", err, advice)
	}
}

func (c *checkout) artifacts() int {
	entries, _ := os.ReadDir(filepath.Join(c.repo.Dir, "out")) // with no folder there are none
	return len(entries)
}

func TestAStepReviewsWhatIsCommittedAndWritesEveryArtifact(t *testing.T) {
	c := newCheckout(t)
	c.repo.Write(gittest.Files{"bad.go": "a() // fixed by an earlier step\n"})
	_, report := c.review("out", ci.ReviewOptions{Base: "main"})
	if report.State() != review.Failed || c.artifacts() != len(export.ArtifactNames()) {
		t.Errorf("it is %s, with %d artifacts", report.State(), c.artifacts())
	}
}

func TestAStepThatCannotBeginLeavesNoEarlierVerdict(t *testing.T) {
	c := newCheckout(t)
	c.review("out", ci.ReviewOptions{All: true})
	c.wantRefusal(ci.ReviewOptions{}, "pass --base REF")
	if c.artifacts() > 0 {
		t.Errorf("%d artifacts are left", c.artifacts())
	}
}

func TestAChangeSuppliesNeitherItsReviewerNorItsResult(t *testing.T) {
	c := newCheckout(t)
	for _, name := range []string{"ORANGU_ENDPOINT", "ORANGU_MODEL"} {
		t.Setenv(name, "") // to have it put back
		must(t, os.Unsetenv(name))
	}
	c.open(project.Options{})
	c.wantRefusal(ci.ReviewOptions{All: true}, "needs a model")

	c.repo.Commit(gittest.Files{"judge.gguf": ""})
	c.open(project.Options{Model: new("judge.gguf")})
	c.wantRefusal(ci.ReviewOptions{All: true}, "tracks judge.gguf")

	c.repo.Commit(gittest.Files{"out/report.json": "{}"})
	c.open(project.Options{Endpoint: &c.server.URL})
	c.wantRefusal(ci.ReviewOptions{All: true}, "tracks out/report.json")
	_, err := ci.NewStep(c.project, "merged").Merge(t.Context(), []string{"out/report.json"})
	wantError(t, err, "tracks out/report.json")
}

func TestATimeLimitLeavesAnIncompleteReport(t *testing.T) {
	c := newCheckout(t)
	c.server.Reset(modeltest.Hang)
	for _, limit := range []time.Duration{time.Nanosecond, 200 * time.Millisecond} {
		_, report := c.review("out", ci.ReviewOptions{Base: "main", TimeLimit: limit})
		if report.State() != review.Incomplete || c.artifacts() == 0 {
			t.Errorf("after %s it is %s, with %d artifacts", limit, report.State(), c.artifacts())
		}
	}
}

func TestShardsPublishNothingAndMergeOnlyForTheirCommit(t *testing.T) {
	c := newCheckout(t)
	c.server.Reset(modeltest.Say(modeltest.Pass))
	requests := c.onGitLab()
	var paths []string
	for index := 1; index <= 2; index++ {
		out := filepath.Join(t.TempDir(), "shard")
		step, report := c.review(out, ci.ReviewOptions{Shard: project.Shard{Index: index, Count: 2}})
		step.Publish(t.Context(), report)
		paths = append(paths, filepath.Join(out, "report.json"))
	}
	if requests.Load() > 0 {
		t.Errorf("the shards made %d requests", requests.Load())
	}
	for count, want := range map[int]review.State{1: review.Incomplete, 2: review.Passed} {
		merged, err := ci.NewStep(c.project, "out").Merge(t.Context(), paths[:count])
		must(t, err)
		if merged.State() != want {
			t.Errorf("%d of 2 shards are %s", count, merged.State())
		}
	}
	t.Setenv("CI_COMMIT_SHA", c.repo.Git("rev-parse", "main"))
	_, err := ci.NewStep(c.project, "out").Merge(t.Context(), paths)
	wantError(t, err, "this pipeline's commit")
}

func TestPublishingIsTriedAfterAnInterruptAndOnlyWarns(t *testing.T) {
	c := newCheckout(t)
	requests := c.onGitLab()
	step, report := c.review("out", ci.ReviewOptions{})
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	step.Publish(interrupted, report)
	if requests.Load() == 0 || !strings.Contains(strings.Join(c.warnings, "\n"), "the token is read-only") {
		t.Errorf("%d requests, and the warnings %q", requests.Load(), c.warnings)
	}
	var commands strings.Builder
	step.Announce(&commands, report, 1)
	if commands.Len() > 0 {
		t.Errorf("GitLab's runner is told %q", &commands)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
