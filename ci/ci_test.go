package ci_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/forge"
)

const noCommit = "0000000000000000000000000000000000000000"

// setEnv leaves only the given NAME=VALUE pairs of all that a pipeline, gh or a developer may have set.
func setEnv(t *testing.T, pairs ...string) {
	t.Helper()
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		switch prefix, _, _ := strings.Cut(name, "_"); prefix {
		case "GITHUB", "GH", "GITLAB", "GITEA", "FORGEJO", "CI":
			t.Setenv(name, "")
		}
	}
	// With no settings and no gh to run, the developer's own login stays out of the test.
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func onGitHub(t *testing.T, event, payload string, more ...string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(path, []byte(payload), 0o600); err != nil {
		t.Fatal(err)
	}
	env := []string{
		"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=team/app", "GITHUB_SHA=checkout",
		"GITHUB_EVENT_NAME=" + event, "GITHUB_EVENT_PATH=" + path,
	}
	setEnv(t, append(env, more...)...)
}

// scope is what a pipeline says about the change.
type scope struct {
	request                       int
	head, target, start, upstream string
	whole                         bool
}

func wantScope(t *testing.T, want scope) {
	t.Helper()
	p, err := ci.Detect()
	got := scope{p.Request, p.Head, p.Target, p.Start, p.Upstream, p.Whole}
	if err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestOutsideAPipelineThereIsNone(t *testing.T) {
	setEnv(t, "GITHUB_TOKEN=token", "GITHUB_REPOSITORY=team/app")
	if got, err := ci.Detect(); got != (ci.Pipeline{}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestARequestSaysWhatItIsFor(t *testing.T) {
	wantIntent := func(description string) {
		t.Helper()
		if p, err := ci.Detect(); err != nil || p.Title != "Add refunds" || !strings.HasPrefix(p.Description, description) {
			t.Errorf("got %+v, %v", p, err)
		}
	}
	onGitHub(t, "pull_request", `{"pull_request":{"number":7,"title":"Add refunds","body":"In cents."}}`)
	wantIntent("In cents.")
	onGitHub(t, "pull_request", `{"pull_request":{"number":7,"title":"Add refunds","body":null}}`)
	wantIntent("")
	setEnv(t, "GITLAB_CI=true", "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_TITLE=Add refunds",
		"CI_MERGE_REQUEST_DESCRIPTION=In ce", "CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED=true")
	wantIntent("In ce\n[cut here")
}

func TestTheChangeOfAGitHubEvent(t *testing.T) {
	const request = `{"pull_request":{"number":7,"head":{"sha":"head"},"base":{"sha":"base","ref":"main"}}}`
	push := func(ref, before, after string) string {
		return `{"ref":"refs/` + ref + `","before":"` + before + `","after":"` + after + `",` +
			`"repository":{"default_branch":"main"}}`
	}
	ofRequest := scope{request: 7, head: "head", target: "main", start: "base"}
	tests := []struct {
		name, event, payload string
		want                 scope
	}{
		{"a request", "pull_request", request, ofRequest},
		{"a request, run on its target", "pull_request_target", request, ofRequest},
		{"a queue", "merge_group", `{"merge_group":{"head_sha":"h","base_sha":"b"}}`, scope{head: "h", start: "b"}},
		{"the default branch", "push", push("heads/main", "b", "h"), scope{head: "h", start: "b"}},
		{"the first push", "push", push("heads/main", noCommit, "h"), scope{head: "h", whole: true}},
		{"another branch", "push", push("heads/fix", "b", "h"), scope{head: "h", target: "main", start: "b"}},
		{"a new branch", "push", push("heads/fix", noCommit, "h"), scope{head: "h", target: "main"}},
		{"a deleted branch", "push", push("heads/fix", "b", noCommit), scope{head: "checkout"}},
		{"a tag named like the default branch", "push", push("tags/main", "b", "h"), scope{head: "checkout"}},
		{"another event", "release", request, scope{head: "checkout"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			onGitHub(t, test.event, test.payload)
			wantScope(t, test.want)
		})
	}
}

func TestAnEventThatCannotBeReadIsAnError(t *testing.T) {
	onGitHub(t, "push", "{")
	if _, err := ci.Detect(); err == nil || !strings.Contains(err.Error(), "GITHUB_EVENT_PATH") {
		t.Errorf("got %v", err)
	}
}

func TestAnEnterpriseRunnersOwnTokenIsUsed(t *testing.T) {
	onGitHub(t, "push", "{}", "GITHUB_SERVER_URL=https://git.example", "GITHUB_TOKEN=token", "GITHUB_RUN_ID=9")
	want := forge.Address{
		Platform: forge.GitHub, Project: "team/app", Token: "token", Web: "https://git.example/team/app",
		API: "https://git.example/api/v3", GraphQL: "https://git.example/api/graphql",
	}
	if got, err := ci.Detect(); err != nil || got.Address != want || got.RunURL != want.Web+"/actions/runs/9" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheChangeOfAGitLabPipeline(t *testing.T) {
	const (
		job     = "GITLAB_CI=true CI_PROJECT_ID=5 CI_COMMIT_SHA=checkout CI_DEFAULT_BRANCH=main "
		request = "CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_DIFF_BASE_SHA=b "
		push    = "CI_PIPELINE_SOURCE=push CI_COMMIT_BEFORE_SHA="
	)
	tests := []struct {
		name, env string
		want      scope
	}{
		{"a request", request, scope{request: 7, head: "checkout", target: "main", start: "b"}},
		{
			"a merged result", request + "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=h",
			scope{request: 7, head: "h", target: "main", start: "b"},
		},
		{
			"in a fork", request + "CI_MERGE_REQUEST_PROJECT_ID=6 CI_MERGE_REQUEST_PROJECT_URL=https://git.example/app",
			scope{request: 7, head: "checkout", target: "main", start: "b", upstream: "https://git.example/app.git"},
		},
		{"the default branch", push + "b CI_COMMIT_BRANCH=main", scope{head: "checkout", start: "b"}},
		{"the first push", push + noCommit + " CI_COMMIT_BRANCH=main", scope{head: "checkout", whole: true}},
		{"a new branch", push + noCommit + " CI_COMMIT_BRANCH=fix", scope{head: "checkout", target: "main"}},
		{"a tag", push + "b", scope{head: "checkout"}},
		{"a schedule", "CI_PIPELINE_SOURCE=schedule CI_COMMIT_BRANCH=main", scope{head: "checkout"}},
		{"started by hand", "CI_PIPELINE_SOURCE=web CI_COMMIT_BRANCH=fix", scope{head: "checkout", target: "main"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			setEnv(t, strings.Fields(job+test.env)...)
			wantScope(t, test.want)
		})
	}
}

func TestGiteaIsNotTakenForGitHub(t *testing.T) {
	for _, sign := range []string{"GITEA_ACTIONS=true", "FORGEJO_ACTIONS=true", "GITHUB_API_URL=https://git.example/api/v1"} {
		onGitHub(t, "push", "{}", sign, "GITHUB_SERVER_URL=https://git.example/", "GITHUB_RUN_ID=90", "GITHUB_RUN_NUMBER=4")
		got, err := ci.Detect()
		if err != nil || got.Platform != forge.Gitea || got.API != "https://git.example/api/v1" ||
			got.RunURL != "https://git.example/team/app/actions/runs/4" {
			t.Errorf("with %s: %+v, %v", sign, got, err)
		}
	}
}
