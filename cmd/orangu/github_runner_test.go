package main

// These tests run the workflows that `orangu init` writes under act, against the fake GitHub.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/sourcetest"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
)

const toolchainPlaceholder = "# Install the project's toolchain and dependencies here."

// onActions is a project on GitHub with the workflows of `orangu init`.
type onActions struct {
	*pipeline
	*runner
	tb              testing.TB
	server          string
	review, dismiss string
	runs            int
}

// newActions takes the source as a function, since its address and commits are known only once it is made.
func newActions(tb testing.TB, server string, base Files, flags func(sourcetest.Source) []string) *onActions {
	tb.Helper()
	a := &onActions{pipeline: newPipeline(tb, true, base), runner: newRunner(tb), tb: tb, server: server}
	clone := New(tb)
	clone.Git("remote", "add", "origin", server+"/"+forgetest.Project)
	initialise(tb, clone, append([]string{"--forge", "github", "--endpoint", a.model.URL}, flags(a.source)...)...)
	a.review = textOf(tb, clone.Dir+"/.github/workflows/orangu.yml")
	a.dismiss = textOf(tb, clone.Dir+"/.github/workflows/orangu-dismiss.yml")
	return a
}

func atItsCommit(source sourcetest.Source) []string {
	return []string{"--source", sourceName + "@" + source.Git("rev-parse", "HEAD")}
}

// start runs a workflow on the pipeline's latest event, and gives its log.
func (a *onActions) start(workflow string, shouldSucceed bool) (log string) {
	a.tb.Helper()
	a.runs++
	job := actJob{dir: a.checkout.Dir, workflow: workflow, actor: forgetest.Maintainer, token: forgetest.Token}
	for _, variable := range a.pipeline.env {
		if event, isEvent := strings.CutPrefix(variable, "GITHUB_EVENT_NAME="); isEvent {
			job.event = event
		}
	}
	job.payload = a.file(".git/event.json")
	job.env = []string{
		"GITHUB_SERVER_URL=" + a.server, "GITHUB_API_URL=" + a.URL + "/api/v3", "GITHUB_GRAPHQL_URL=" + a.URL + "/api/graphql",
		"GITHUB_REPOSITORY=" + forgetest.Project, fmt.Sprint("GITHUB_RUN_ID=", a.runs), "SHA_REF=" + a.PipelineCommit,
	}
	var succeeded bool
	a.Lend(func() { log, succeeded = a.act(job) })
	if succeeded != shouldSucceed {
		a.tb.Fatalf("the workflow succeeded: %v\n%s", succeeded, log)
	}
	return log
}

func (a *onActions) commented(comment forgetest.Comment) {
	event := `{"issue":{"number":%d,"pull_request":{"url":"x"}},"comment":{"id":%d,"body":%q}}`
	a.job(a.Base, "issue_comment", fmt.Sprintf(event, forgetest.Request, a.Add(comment).ID, comment.Body))
}

// storePythonTools gives shell commands that stand for a job's download of ruff and ty into a home.
func storePythonTools(tb testing.TB, home string) string {
	tb.Helper()
	box := toolboxtest.Box(tb)
	if err := errors.Join(box.Pull(tb.Context(), toolbox.Ruff), box.Pull(tb.Context(), toolbox.Ty)); err != nil {
		tb.Fatal(err)
	}
	ready := home + "/data/analysers/ready"
	return fmt.Sprintf("mkdir -p %s && cp -R %s/ready/ruff-* %[2]s/ready/ty-* %[1]s", ready, box.Dir)
}

func TestTheGitHubWorkflowsUnderAct(t *testing.T) {
	t.Parallel()
	a := newActions(t, "https://github.com", shop("[policy]\n"), func(source sourcetest.Source) []string {
		return append(atItsCommit(source), "--run")
	})

	// A push to the default branch builds orangu, and fills the caches.
	downloading := strings.Replace(a.review, toolchainPlaceholder, "- run: "+storePythonTools(t, "$RUNNER_TEMP/orangu/home"), 1)
	a.pushed("main", a.origin.Git("rev-parse", a.Base+"^"), a.Base)
	wantText(t, a.start(downloading, true), "set up Go", "engine=no", "saved orangu-program-", "saved orangu-analysers-")

	// A pull request has both from the cache. The analyser finds the name, and the sandbox the failing test.
	a.push(Files{"settings": "price=3\n", "app.py": "print(missing)\n"})
	log := a.start(a.review, false)
	wantText(t, log, "restored orangu-analysers-", "NOT set up Go", "NOT saved orangu-analysers-", "saved orangu-results-", "Main Run orangu")
	wantText(t, a.summary(), "missing", "the price is 3")
	wantText(t, textOf(t, a.store+"/artifacts/orangu-report/report.json"), `"state": "failed"`)
	if a.status() != "failure" {
		t.Errorf("statuses %v", a.Statuses)
	}

	// A dismissal needs no build of its own, even if the review's has the engine.
	built, _ := filepath.Glob(a.store + "/cache/orangu-program-*-no")
	if len(built) != 1 || os.Rename(built[0], strings.TrimSuffix(built[0], "no")+"yes") != nil {
		t.Fatalf("the cached builds are %v", built)
	}
	a.Conclusion = "cancelled"
	a.commented(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss Meant.", Path: "app.py", ReplyTo: a.Own(true)[0].ID})
	wantText(t, a.start(a.dismiss, true), "Running the review again", "NOT set up Go", "NOT orangu-results")
	a.commented(forgetest.Comment{Author: forgetest.Maintainer, Body: "Looks fine."})
	wantText(t, a.start(a.dismiss, true), "NOT Run orangu")

	a.push(Files{"settings": "price=2\n", "app.py": "print(1)\n"})
	wantText(t, a.start(a.review, true), "restored orangu-results-")
	if a.Reruns != 1 || a.status() != "success" {
		t.Errorf("%d reruns, and the statuses %v", a.Reruns, a.Statuses)
	}
}

func TestShardsOnEnterpriseServerUnderAct(t *testing.T) {
	t.Parallel()
	a := newActions(t, "https://github.example", Files{"orangu.conf": hometest.Settings}, func(sourcetest.Source) []string {
		return []string{"--shards", "2", "--source", "https://github.com/" + sourceName + "@" + sourcetest.Version}
	})
	a.push(Files{"a.go": bug, "b.go": bug})
	fromMirror := strings.ReplaceAll(a.review, "https://github.com/"+sourceName+"/releases/download", a.source.Releases)
	wantText(t, a.start(fromMirror, false), "from-release", "NOT from-source")
	a.wantInline("a.go:1", "b.go:1")
	wantText(t, textOf(t, a.store+"/artifacts/orangu-report/report.json"), `"state": "failed"`, "NOT missing_shard")
}

func TestASourceOnAnotherServerUnderAct(t *testing.T) {
	t.Parallel()
	const elsewhere = "https://git.example/" + sourceName
	a := newActions(t, "https://github.com", Files{"orangu.conf": hometest.Settings}, func(source sourcetest.Source) []string {
		return []string{"--source", elsewhere + "@" + source.Git("rev-parse", "HEAD")}
	})
	workflow := strings.ReplaceAll(a.review, elsewhere, "file://"+a.source.Dir)
	lenient := workflow + "          allow-outage: true\n"
	a.push(Files{"a.go": bug})
	wantText(t, a.start(lenient, false), "from-source")
	a.wantInline("a.go:1")

	// Only an outage is let through, and only if the workflow says so.
	a.model.Close()
	a.push(Files{"a.go": "fixed\n"})
	a.start(workflow, false)
	a.start(lenient, true)

	// An endpoint from a secret is empty for a fork. That must not choose the bundled model.
	wantText(t, a.start(strings.ReplaceAll(lenient, a.model.URL, "${{ secrets.MISSING }}"), false), "empty")
}

func TestAnInstalledOranguUnderAct(t *testing.T) {
	t.Parallel()
	a := newActions(t, "https://github.com", Files{"orangu.conf": hometest.Settings}, func(sourcetest.Source) []string { return nil })
	a.push(Files{"a.go": bug})
	wantText(t, a.start(a.review, false), "NOT from-source")
	a.wantInline("a.go:1")
	wantText(t, textOf(t, a.store+"/artifacts/orangu-report/report.json"), `"state": "failed"`)

	// Nothing that a change has put among the artifacts is uploaded: it could be a link to the runner's credentials.
	a.push(Files{"orangu-report/planted": "x"})
	wantText(t, a.start(a.review, false), "the repository tracks orangu-report", "NOT Main actions/upload-artifact")
}
