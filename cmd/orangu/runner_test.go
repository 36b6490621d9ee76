package main

// This file runs pipelines under the real runners act and gitlab-ci-local, with no container and no network.

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/internal/testkit/sourcetest"
)

// sourceName is where a team has put its copy of orangu.
const sourceName = "tools/orangu"

// A runner is a machine that runs jobs. What it caches lasts from one to the next.
type runner struct {
	tb     testing.TB
	source sourcetest.Source
	// home has the runner's own files, and store the caches and artifacts of the stand-ins in testdata/actions.
	home, store string
	env         []string
}

func newRunner(tb testing.TB) *runner {
	tb.Helper()
	r := &runner{tb: tb, source: sourcetest.New(tb, "../..", peertest.Find(tb, "orangu")), home: tb.TempDir(), store: tb.TempDir()}
	// A test must not change the machine. The tests' own set-up has installed bubblewrap.
	writeFile(tb, r.home+"/bin/sudo", "#!/bin/sh\n")
	// No program uses a proxy for loopback, so whatever comes here was meant for another host.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		tb.Errorf("a job tried to reach %s", request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	tb.Cleanup(proxy.Close)
	r.env = slices.Concat(gittest.Env(), []string{
		"HOME=" + r.home, "TMPDIR=" + tb.TempDir(), "STAND_IN_STORE=" + r.store, "GORACE=atexit_sleep_ms=0",
		"http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL, "no_proxy=127.0.0.1",
	})
	return r
}

// execute gives a program's output, and whether it succeeded. The folder firstInPath may be empty.
func (r *runner) execute(dir, firstInPath, program string, args ...string) (log string, succeeded bool) {
	cmd := exec.CommandContext(r.tb.Context(), program, args...)
	path := strings.TrimSuffix(r.home+"/bin:"+firstInPath, ":") + ":" + os.Getenv("PATH")
	cmd.Dir, cmd.Env = dir, append(slices.Clone(r.env), "PATH="+path, "ACT_DISABLE_VERSION_CHECK=1", "NO_COLOR=1")
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

// actJob is one run of a workflow.
type actJob struct {
	// dir is what actions/checkout gives the job.
	dir, workflow  string
	event, payload string
	actor, token   string
	// env holds the variables that the forge would set.
	env []string
}

func (r *runner) act(job actJob) (log string, succeeded bool) {
	r.tb.Helper()
	files := r.tb.TempDir()
	writeFile(r.tb, files+"/orangu.yml", job.workflow)
	writeFile(r.tb, files+"/event.json", job.payload)
	args := []string{
		job.event, "-W", files + "/orangu.yml", "-e", files + "/event.json", "--actor", job.actor, "-s", "GITHUB_TOKEN=" + job.token,
		"-P", "ubuntu-latest=-self-hosted", "-P", "self-hosted=-self-hosted", "--container-daemon-socket", "-",
		"--action-offline-mode", "--no-cache-server", "--no-skip-checkout", "--env", "STAND_IN_CHECKOUT=" + job.dir,
	}
	for _, variable := range job.env {
		args = append(args, "--env", variable)
	}
	standIns, err := filepath.Abs("../../testdata/actions")
	if err != nil {
		r.tb.Fatal(err)
	}
	for _, action := range []string{
		"checkout@v4", "cache@v4", "setup-go@v5", "upload-artifact@v3", "upload-artifact@v4", "download-artifact@v3", "download-artifact@v4",
	} {
		name, _, _ := strings.Cut(action, "@")
		args = append(args, "--local-repository", "actions/"+action+"="+filepath.Join(standIns, name))
	}
	for _, ref := range []string{sourcetest.Version, r.source.Git("rev-parse", "HEAD")} {
		args = append(args, "--local-repository", sourceName+"@"+ref+"="+r.source.Dir)
	}
	return r.execute(job.dir, "", peertest.Find(r.tb, "act"), args...)
}

// gitlab runs one job of the pipeline that is committed in dir. The runner needs the Node that lies beside it.
func (r *runner) gitlab(dir, job string, variables ...string) (log string, succeeded bool) {
	r.tb.Helper()
	program := peertest.Find(r.tb, "gitlab-ci-local")
	args := []string{
		job, "--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source", "--no-color",
		"--variable", "CI_PROJECT_DIR=" + filepath.Join(dir, ".gitlab-ci-local/builds", job),
	}
	for _, variable := range variables {
		args = append(args, "--variable", variable)
	}
	return r.execute(dir, filepath.Dir(program), program, args...)
}

// initialise runs `orangu init` in a clone, and gives what it prints.
func initialise(tb testing.TB, clone *gittest.Repo, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), "orangu", append([]string{"init"}, args...)...)
	cmd.Dir = clone.Dir
	cmd.Env = append(gittest.Env(), "PATH="+os.Getenv("PATH"), "ORANGU_HOME="+tb.TempDir(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func textOf(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func writeFile(tb testing.TB, path, text string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		tb.Fatal(err)
	}
}

// shop is a project with one test, which passes while settings sets the price to 2. Its policy ends in [policy].
func shop(policy string) gittest.Files {
	return gittest.Files{
		"orangu.conf": policy + "junit_command = sh run-tests > \"$JUNIT_DIR/all.xml\"\n",
		"settings":    "price=2\n",
		"run-tests": `. ./settings
printf '<testsuite><testcase name="total" file="run-tests" line="1">'
[ "$price" = 2 ] || printf '<failure>the price is %s</failure>' "$price"
echo '</testcase></testsuite>'
`,
	}
}
