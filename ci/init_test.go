package ci_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/review/project"
)

// initialise runs Init in a new repository with these files, and gives the files that it writes.
func initialise(t *testing.T, origin string, present gittest.Files, options ci.InitOptions) gittest.Files {
	t.Helper()
	repo := gittest.New(t)
	repo.Git("remote", "add", "origin", origin)
	repo.Write(present)
	p, err := project.Open(t.Context(), repo.Dir, project.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	setup, err := ci.Init(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	written := gittest.Files{}
	for _, path := range setup.Written {
		written[path] = contentOf(t, filepath.Join(repo.Dir, path))
	}
	return written
}

// TestEveryFormOfWorkflow has actionlint read each. A workflow that uses the action by its path has its inputs checked too.
func TestEveryFormOfWorkflow(t *testing.T) {
	setEnv(t, "PATH="+os.Getenv("PATH"))
	action := regexp.MustCompile(`uses: (\S+/ci@\S+|\./\.git/orangu/ci)`)
	files := gittest.Files{"ci/action.yml": contentOf(t, "action.yml")}
	add := func(text string) {
		// Only Enterprise Server still runs these versions, and actionlint knows only github.com.
		text = strings.ReplaceAll(text, "-artifact@v3", "-artifact@v4")
		files[fmt.Sprintf(".github/workflows/%d.yml", len(files))] = action.ReplaceAllString(text, "uses: ./ci")
	}
	for _, path := range []string{"github-nightly.yml", "../.github/workflows/release.yml"} {
		add(contentOf(t, path))
	}
	files[".github/workflows/test.yml"] = contentOf(t, "../.github/workflows/test.yml")
	for _, host := range []string{"github.com", "github.example", "gitea.example"} {
		for _, source := range []string{"", "tools/copy@v1", "https://github.com/tools/copy@v1", "https://git.example/tools/copy@v1"} {
			large := ci.InitOptions{SourceName: source, Endpoint: "https://llm.example", Model: "large", Run: true}
			if host != "gitea.example" {
				large.Shards = 3
			}
			for _, options := range []ci.InitOptions{{SourceName: source}, large} {
				for path, text := range initialise(t, "https://"+host+"/team/app", nil, options) {
					if strings.HasSuffix(path, ".yml") {
						wantOnlyTheSource(t, host, source, text)
						add(text)
					}
				}
			}
		}
	}
	repo := gittest.New(t)
	repo.Write(files)
	cmd := exec.CommandContext(t.Context(), peertest.Find(t, "actionlint"))
	cmd.Dir = repo.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// wantOnlyTheSource checks that a workflow runs no code but GitHub's own actions and the source that was named.
func wantOnlyTheSource(t *testing.T, host, source, workflow string) {
	t.Helper()
	for _, use := range regexp.MustCompile(` uses: (\S+)`).FindAllStringSubmatch(workflow, -1) {
		isKnown := strings.HasPrefix(use[1], "actions/") || source != "" && slices.Contains([]string{"tools/copy/ci@v1", "./.git/orangu/ci"}, use[1])
		if !isKnown || host == "gitea.example" {
			t.Errorf("on %s with the source %q, a workflow uses %s", host, source, use[1])
		}
	}
	needsReleases := host == "github.example" && strings.Contains(source, "github.com")
	if strings.Contains(workflow, "tools/copy") != (source != "") || strings.Contains(workflow, "releases:") != needsReleases {
		t.Errorf("on %s with the source %q:\n%s", host, source, workflow)
	}
}

func TestANewWorkflowOnGiteaHidesNoOthers(t *testing.T) {
	setEnv(t, "PATH="+os.Getenv("PATH"))
	for present, want := range map[string]string{"docs": ".gitea", ".github": ".github", ".forgejo": ".forgejo"} {
		written := initialise(t, "https://gitea.example/team/app", gittest.Files{present + "/workflows/test.yml": ""}, ci.InitOptions{})
		if written[want+"/workflows/orangu.yml"] == "" {
			t.Errorf("beside %s, the workflow is not in %s", present, want)
		}
	}
}

// GitLab makes no pipeline of jobs in .post alone. In any other stage, a job could start one that gates by itself.
func TestNoJobOfTheGitLabTemplateStartsAPipeline(t *testing.T) {
	setEnv(t, "PATH="+os.Getenv("PATH"))
	written := initialise(t, "https://gitlab.com/team/app", nil, ci.InitOptions{Platform: forge.GitLab})
	var jobs map[string]struct{ Extends, Stage string }
	if err := yaml.Unmarshal([]byte(written[".gitlab/orangu.yml"]), &jobs); err != nil || len(jobs) == 0 {
		t.Fatalf("%d jobs, %v", len(jobs), err)
	}
	delete(jobs, "variables")
	for name, job := range jobs {
		if job.Stage != ".post" && (job.Stage != "" || jobs[job.Extends].Stage != ".post") {
			t.Errorf("%s is in the stage %q", name, job.Stage)
		}
	}
}
