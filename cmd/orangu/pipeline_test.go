package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/review/project"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
)

// pipeline is a project on a forge, with a runner that checks it out as the real one does.
type pipeline struct {
	*forgetest.Forge
	tb       testing.TB
	isGitHub bool
	origin   *gittest.Repo
	model    *modeltest.Server
	home     string
	// checkout and env are those of the latest job.
	checkout *gittest.Repo
	env      []string
}

func onBothForges(t *testing.T, base gittest.Files, test func(*testing.T, *pipeline)) {
	t.Helper()
	for _, name := range []string{"GitHub", "GitLab"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newPipeline(t, name == "GitHub", base))
		})
	}
}

func newPipeline(tb testing.TB, isGitHub bool, base gittest.Files) *pipeline {
	tb.Helper()
	p := &pipeline{tb: tb, isGitHub: isGitHub, origin: gittest.New(tb), model: modeltest.Start(modeltest.Marks), home: hometest.New(tb)}
	tb.Cleanup(p.model.Close)
	if isGitHub {
		p.Forge = forgetest.GitHub(tb, p.origin)
	} else {
		p.Forge = forgetest.GitLab(tb, p.origin)
	}
	p.origin.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	p.origin.Commit(nil)
	p.Base = p.origin.Commit(base)
	p.origin.Git("switch", "-qc", "feature")
	return p
}

// push adds a commit to the request and starts a job on the temporary merge commit.
func (p *pipeline) push(files gittest.Files) {
	p.Head = p.origin.Commit(files)
	merge := p.origin.Git("commit-tree", "-p", p.Base, "-p", p.Head, "-m", "Merge", p.origin.Git("merge-tree", "--write-tree", p.Base, p.Head))
	p.job(merge, "pull_request", fmt.Sprintf(`{"pull_request":{"number":%d,"head":{"sha":%q},"base":{"sha":%q,"ref":"main"}}}`, forgetest.Request, p.Head, p.Base),
		"CI_PIPELINE_SOURCE=merge_request_event", fmt.Sprint("CI_MERGE_REQUEST_IID=", forgetest.Request), "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+p.Head,
		"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+p.origin.Git("merge-base", p.Base, p.Head))
}

func (p *pipeline) pushed(branch, before, after string) {
	p.job(after, "push", fmt.Sprintf(`{"ref":"refs/heads/%s","before":%q,"after":%q,"repository":{"default_branch":"main"}}`, branch, before, after),
		"CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH="+branch, "CI_COMMIT_BEFORE_SHA="+before)
}

func (p *pipeline) job(commit, event, payload string, gitlabEnv ...string) {
	p.checkout, p.PipelineCommit = gittest.New(p.tb), commit
	p.checkout.Git("remote", "add", "origin", "file://"+p.origin.Dir)
	p.checkout.Git("fetch", "-q", map[bool]string{true: "--depth=1", false: "--depth=20"}[p.isGitHub], "origin", commit)
	p.checkout.Git("switch", "-q", "--detach", commit)
	p.env = append(slices.Clone(gitlabEnv), "GITLAB_CI=true", "CI_API_V4_URL="+p.URL+"/api/v4", "CI_PROJECT_ID=5", "CI_COMMIT_SHA="+commit,
		fmt.Sprint("CI_PIPELINE_ID=", forgetest.Pipeline), "CI_DEFAULT_BRANCH=main", "CI_JOB_TOKEN=job", "GITLAB_TOKEN="+forgetest.Token)
	if p.isGitHub {
		p.checkout.Write(gittest.Files{".git/event.json": payload})
		dir := filepath.Join(p.checkout.Dir, ".git")
		p.env = []string{
			"GITHUB_ACTIONS=true", "GITHUB_API_URL=" + p.URL + "/api/v3", "GITHUB_SERVER_URL=" + p.URL, "GITHUB_REPOSITORY=" + forgetest.Project,
			"GITHUB_SHA=" + commit, "GITHUB_EVENT_NAME=" + event, "GITHUB_EVENT_PATH=" + dir + "/event.json", "GITHUB_TOKEN=" + forgetest.Token,
			"GITHUB_STEP_SUMMARY=" + dir + "/summary", "GITHUB_OUTPUT=" + dir + "/output",
		}
	}
}

// run gives all output of a command that must exit with this code.
func (p *pipeline) run(code int, args ...string) string {
	p.tb.Helper()
	cmd := exec.CommandContext(p.tb.Context(), "orangu", args...)
	cmd.Dir = p.checkout.Dir
	cmd.Env = slices.Concat(gittest.Env(), []string{
		"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "ORANGU_HOME=" + p.home, "ORANGU_ENDPOINT=" + p.model.URL, "ORANGU_MODEL=scripted",
	}, p.env)
	var out []byte
	p.Lend(func() { out, _ = cmd.CombinedOutput() })
	if got := cmd.ProcessState.ExitCode(); got != code || strings.Contains(string(out), forgetest.Token) {
		p.tb.Fatalf("orangu %v: exit code %d, want %d\n%s", args, got, code, out)
	}
	return string(out)
}

func (p *pipeline) file(name string) string {
	p.tb.Helper()
	data, err := os.ReadFile(filepath.Join(p.checkout.Dir, name))
	if err != nil {
		p.tb.Fatal(err)
	}
	return string(data)
}

func (p *pipeline) report() *review.Report {
	p.tb.Helper()
	report, err := project.ReadReport(filepath.Join(p.checkout.Dir, "orangu-report", "report.json"))
	if err != nil {
		p.tb.Fatal(err)
	}
	return report
}

// status is that of the latest job. On GitLab it is on the commit that the pipeline runs on.
func (p *pipeline) status() string {
	if p.isGitHub {
		return p.Statuses[p.Head]
	}
	return p.Statuses[p.PipelineCommit]
}

func (p *pipeline) summary() string {
	p.tb.Helper()
	own := p.Own(false)
	if len(own) != 1 {
		p.tb.Fatalf("%d summaries", len(own))
	}
	return own[0].Body
}

// wantInline takes each comment as "path:line", with " resolved" if it is.
func (p *pipeline) wantInline(want ...string) {
	p.tb.Helper()
	var got []string
	for _, c := range p.Own(true) {
		got = append(got, fmt.Sprint(c.Path, ":", c.Line, map[bool]string{true: " resolved"}[c.Resolved]))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		p.tb.Errorf("inline comments %q, want %q", got, want)
	}
}

func (p *pipeline) wantFiles(want ...string) {
	p.tb.Helper()
	var got []string
	for _, file := range p.report().Files {
		got = append(got, file.Path)
	}
	if !slices.Equal(got, want) {
		p.tb.Errorf("reviewed %q, want %q", got, want)
	}
}

func wantText(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "NOT "); strings.Contains(text, unwanted) == negated {
			tb.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

func parsed[T any](tb testing.TB, text string) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatal(err)
	}
	return value
}

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i+1)
	}
	return text.String()
}
