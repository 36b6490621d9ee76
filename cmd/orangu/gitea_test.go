package main

// These tests use a real Gitea. It starts each job of the workflow that `orangu init` writes, and act runs that.

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/internal/testkit/giteatest"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

// onGitea is a project whose main branch requires orangu's status.
type onGitea struct {
	*giteatest.Project
	*runner
	tb    testing.TB
	jobs  *giteatest.Runner
	model *modeltest.Server
}

// newGitea follows the steps that `orangu init` lists.
func newGitea(tb testing.TB, base Files) *onGitea {
	tb.Helper()
	server := giteatest.Start(tb)
	g := &onGitea{Project: server.NewProject(tb, "team", base), runner: newRunner(tb), tb: tb, model: modeltest.Start(modeltest.Marks)}
	tb.Cleanup(g.model.Close)
	g.jobs = g.NewRunner()
	server.Publish(tb, "orangu", g.source.Repo)
	source := giteatest.Owner + "/orangu@" + g.source.Git("rev-parse", "HEAD")
	wantText(tb, initialise(tb, g.Clone, "--forge", "gitea", "--run", "--endpoint", g.model.URL, "--source", source),
		"remove `container:`", "the pattern `orangu`")
	const path = ".gitea/workflows/orangu.yml"
	g.Clone.Commit(Files{path: strings.Replace(textOf(tb, g.Clone.Dir+"/"+path), "    container: golang:1.26\n", "", 1)})
	g.Clone.Git("push", "-q")
	_, _, err := g.As(tb, giteatest.Owner).CreateBranchProtection(g.Organisation, giteatest.Name, sdk.CreateBranchProtectionOption{
		RuleName: "main", EnableStatusCheck: true, StatusCheckContexts: []string{"orangu"},
	})
	giteatest.Check(tb, err)
	return g
}

// runJob takes the next job, which must be for this event, and gives its log.
func (g *onGitea) runJob(event string, shouldSucceed bool) string {
	g.tb.Helper()
	job := g.jobs.Next()
	given := job.Context
	log, succeeded := g.act(actJob{
		dir: g.tb.TempDir(), workflow: string(job.Workflow), event: given.EventName, payload: string(given.Event),
		actor: given.Actor, token: given.Token,
		env: []string{
			"GITEA_ACTIONS=true", "GITHUB_SERVER_URL=" + given.ServerURL, "GITHUB_API_URL=" + given.APIURL, "SHA_REF=" + given.SHA,
			"GITHUB_REPOSITORY=" + given.Repository, "GITHUB_REF=" + given.Ref, "GITHUB_RUN_NUMBER=" + given.RunNumber,
		},
	})
	g.jobs.Finish(job, succeeded)
	if given.EventName != event || succeeded != shouldSucceed || strings.Contains(log, "not everything was posted") {
		g.tb.Fatalf("the job for %s succeeded: %v\n%s", given.EventName, succeeded, log)
	}
	return log
}

// merges reports whether a writer can merge the pull request, by doing so.
func (g *onGitea) merges(pull *giteatest.PullRequest) (merged bool) {
	g.tb.Helper()
	writer := g.As(g.tb, giteatest.Writer)
	// Gitea refuses every merge while it looks for conflicts.
	giteatest.Await(g.tb, "the check for conflicts", func() bool {
		found, _, err := writer.GetPullRequest(g.Organisation, giteatest.Name, pull.Number)
		return err == nil && found.Mergeable
	})
	merged, response, err := writer.MergePullRequest(g.Organisation, giteatest.Name, pull.Number,
		sdk.MergePullRequestOption{Style: sdk.MergeStyleSquash})
	if !merged && (response == nil || response.StatusCode != http.StatusMethodNotAllowed) {
		g.tb.Fatalf("the merge failed for another reason than a rule: %v", err)
	}
	return merged
}

// command runs orangu on the machine of an account, in a clone.
func (g *onGitea) command(account string, clone *Repo, code int, args ...string) string {
	g.tb.Helper()
	cmd := exec.CommandContext(g.tb.Context(), "orangu", args...)
	cmd.Dir = clone.Dir
	cmd.Env = append(Env(), "PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "ORANGU_HOME="+g.home+"/"+account,
		"ORANGU_ENDPOINT="+g.model.URL, "GITEA_HOST="+g.URL, "GITEA_TOKEN="+g.Token(account))
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		g.tb.Fatalf("orangu %v: exit code %d, want %d\n%s", args, got, code, out)
	}
	return string(out)
}

func TestAStatusOnGiteaIsNeverGreenByAnotherReview(t *testing.T) {
	t.Parallel()
	g := newGitea(t, Files{"orangu.conf": hometest.Settings})
	g.jobs.Finish(g.jobs.Next(), true)
	g.Clone.Git("switch", "-qc", "lax")
	g.Clone.Commit(Files{"orangu.conf": hometest.Settings + "ignore = a.go\n"})
	g.Clone.Git("push", "-q", "origin", "lax")
	edit := func(pull *giteatest.PullRequest, change sdk.EditPullRequestOption) {
		t.Helper()
		_, _, err := g.As(t, giteatest.Writer).EditPullRequest(g.Organisation, giteatest.Name, pull.Number, change)
		giteatest.Check(t, err)
	}

	// It passes under another branch's policy, and is then aimed at the default branch again.
	faulty := g.Open("faulty", "A change", Files{"a.go": bug})
	g.runJob("pull_request", false)
	edit(faulty, sdk.EditPullRequestOption{Base: "lax"})
	g.runJob("pull_request", true)
	edit(faulty, sdk.EditPullRequestOption{Base: "main"})
	if g.merges(faulty) {
		t.Fatal("it was merged on the other branch's pass")
	}
	g.jobs.Finish(g.jobs.Next(), false)

	// It passes, and its next review cannot start.
	sound := g.Open("sound", "A change", Files{"b.go": "b()\n"})
	g.runJob("pull_request", true)
	edit(sound, sdk.EditPullRequestOption{Title: "The same change"})
	g.env = append(g.env, "ORANGU_MODEL=")
	g.runJob("pull_request", false)
	if status := g.Status(sound.Head); status != sdk.StatusPending {
		t.Errorf("the status is %q", status)
	}
}

func TestAPullRequestOnGiteaFromABlockedMergeToAMerge(t *testing.T) {
	t.Parallel()
	g := newGitea(t, shop(hometest.Settings+"skip_drafts = true\n"))
	wantText(t, g.runJob("push", true), "engine=no", "from-source")

	// A draft is not reviewed, and that is no pass.
	pull := g.Open("feature", "WIP: Raise the price", Files{"a.go": bug, "settings": "price=3\n"})
	wantText(t, g.runJob("pull_request", false), "Not reviewed: policy skips", "NOT engine=")
	if status := g.Status(pull.Head); status != sdk.StatusError || len(pull.Comments()) != 0 {
		t.Fatalf("a draft has the status %q and %d comments", status, len(pull.Comments()))
	}

	// Once it is ready, the model's finding and the failing test block it.
	_, _, err := g.As(t, giteatest.Writer).EditPullRequest(g.Organisation, giteatest.Name, pull.Number,
		sdk.EditPullRequestOption{Title: "Raise the price"})
	giteatest.Check(t, err)
	g.runJob("pull_request", false)
	wantText(t, pull.Comments()[0].Body, "rejects this patch", "the price is 3", "/team/app/src/commit/"+pull.Head+"/a.go#L1")
	onLine := pull.LineComments()[0]
	if onLine.Path != "a.go" || onLine.LineNum != 1 || g.Status(pull.Head) != sdk.StatusFailure || g.merges(pull) {
		t.Fatalf("the status is %q, and the comment on %s:%d", g.Status(pull.Head), onLine.Path, onLine.LineNum)
	}

	// A reader's dismissal gets a reply, and starts no review.
	dismissal := "/orangu dismiss " + regexp.MustCompile(`finding (\w+)`).FindStringSubmatch(onLine.Body)[1] + " It is meant."
	pull.Comment(giteatest.Reader, dismissal)
	wantText(t, g.runJob("issue_comment", true), "dismisses nothing", "NOT Main Review")
	wantText(t, pull.Comments()[2].Body, "Only someone with write access")

	// A writer's lets that finding through, and the test still blocks.
	pull.Comment(giteatest.Writer, dismissal)
	wantText(t, g.runJob("issue_comment", false), "dismissed by writer", "the price is 3")
	wantText(t, pull.LineComments()[0].Body, "Fixed or dismissed", "Gitea 1.26")
	if g.merges(pull) {
		t.Fatal("it was merged with a failing test")
	}

	// The commands for a developer's machine work too. A comment that is no dismissal runs no step.
	wantText(t, g.command(giteatest.Owner, g.Clone, 1, "auto-review", "--pr", strconv.Itoa(int(pull.Number))), "a.go:1")
	g.command(giteatest.Owner, g.Clone, 0, "comment", strconv.Itoa(int(pull.Number)))
	wantText(t, g.runJob("issue_comment", true), "NOT Install orangu")
	wantText(t, pull.Comments()[4].Body, "<!-- orangu:report -->", "Marked.")
	wantText(t, g.command(giteatest.Owner, g.Clone, 0, "export", "pr", "--format", "markdown", "-o", "-"), "Raise the price", "settings")

	// The fix passes, and the dismissal holds for the push that merges it too.
	pull.Push(Files{"settings": "price=2\n"})
	g.runJob("pull_request", true)
	wantText(t, pull.Comments()[0].Body, "approves this patch")
	if len(pull.Comments()) != 5 || !g.merges(pull) {
		t.Fatalf("with %d comments and the status %q, it was not merged", len(pull.Comments()), g.Status(pull.Head))
	}
	wantText(t, g.runJob("push", true), "dismissed by writer")
}
