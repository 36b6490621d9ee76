package main

// These tests run the shell steps of the action and of the GitLab template, against the doubles.

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
)

const (
	releasedVersion = "v1.2.3"
	pinsFile        = "review/check/analysers/toolbox/pins.go"
)

// supplier is orangu's own repository and its releases. To keep the tests quick, the program in the archive and the one
// that the Makefile "builds" are scripts, which say where they came from and then run the orangu under test.
type supplier struct {
	repo     *Repo
	releases string
	url      string
	archive  string
}

func newSupplier(t *testing.T) supplier {
	t.Helper()
	program, err := exec.LookPath("orangu")
	if err != nil {
		t.Fatal(err)
	}
	script := func(origin string) string {
		return fmt.Sprintf("#!/bin/sh\necho %s >&2\nexec %q \"$@\"\n", origin, program)
	}
	s := supplier{repo: New(t), releases: t.TempDir()}
	s.repo.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	s.repo.Commit(Files{
		"ci/fetch-release.sh": textOf(t, "../../ci/fetch-release.sh"),
		pinsFile:              textOf(t, "../../"+pinsFile),
		"built":               script("from-source"),
		"Makefile":            "install:\n\t@echo engine=$(WITH_ENGINE)\n\tmkdir -p $(PREFIX)/bin\n\tinstall built $(PREFIX)/bin/orangu\n",
	})
	s.repo.Git("tag", "-am", "A release", releasedVersion)
	s.repo.Git("tag", "v1")
	s.repo.Commit(nil)

	name := fmt.Sprintf("orangu-%s-%s-%s", releasedVersion, runtime.GOOS, runtime.GOARCH)
	folder := filepath.Join(s.releases, releasedVersion)
	s.archive = filepath.Join(folder, name+".tar.gz")
	writeFile(t, filepath.Join(folder, name, "orangu"), script("from-release"))
	if out, err := exec.CommandContext(t.Context(), "tar", "-C", folder, "-czf", s.archive, name).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	sum := sha256.Sum256([]byte(textOf(t, s.archive)))
	writeFile(t, filepath.Join(folder, "checksums.txt"), fmt.Sprintf("%x  %s.tar.gz\n", sum, name))
	server := httptest.NewServer(http.FileServer(http.Dir(s.releases)))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func fromYAML[T any](t *testing.T, path string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(textOf(t, path)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// noAnalysers is a base that does what hometest does. The templates choose their own ORANGU_HOME.
var noAnalysers = Files{"orangu.conf": hometest.Settings}

// shell runs a script in the job's checkout, as both runners do.
func (p *pipeline) shell(script string, env ...string) (out string, code int) {
	cmd := exec.CommandContext(p.tb.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = p.checkout.Dir
	cmd.Env = slices.Concat(Env(), []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "TMPDIR=" + p.home}, p.env, env)
	var data []byte
	p.Lend(func() { data, _ = cmd.CombinedOutput() })
	return string(data), cmd.ProcessState.ExitCode()
}

// actionContext holds what an expression of the action can name, such as "inputs.model".
type actionContext map[string]string

var (
	contextName  = regexp.MustCompile(`'[^']*'|\b(?:inputs|steps|github|runner)\.[\w.-]+`)
	endsWithCall = regexp.MustCompile(`endsWith\("([^"]*)", "([^"]*)"\)`)
	placeholder  = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)
)

func (c actionContext) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string { return c[strings.Trim(match, "${} ")] })
}

// holds evaluates a step's condition, which with its names filled in is a constant of Go.
func (c actionContext) holds(t *testing.T, condition string, failed bool) bool {
	t.Helper()
	if condition == "" || failed && !strings.Contains(condition, "always()") {
		return !failed
	}
	condition = contextName.ReplaceAllStringFunc(condition, func(name string) string {
		if literal, isQuoted := strings.CutPrefix(name, "'"); isQuoted {
			return strconv.Quote(strings.TrimSuffix(literal, "'"))
		}
		return strconv.Quote(c[name])
	})
	condition = endsWithCall.ReplaceAllStringFunc(condition, func(call string) string {
		arguments := endsWithCall.FindStringSubmatch(call)
		return strconv.FormatBool(strings.HasSuffix(arguments[1], arguments[2]))
	})
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, strings.ReplaceAll(condition, "always()", "true"))
	if err != nil {
		t.Fatalf("%s: %v", condition, err)
	}
	return result.Value.String() == "true"
}

// runAction runs the action's shell steps on a cold runner. Of each other action that it would use, it logs the name.
func (p *pipeline) runAction(t *testing.T, from supplier, given actionContext) (log string, code int) {
	t.Helper()
	action := fromYAML[struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, If, Uses, Run string
				Env, With         map[string]string
			}
		}
	}](t, "../../ci/action.yml")
	values := actionContext{
		"github.token": forgetest.Token, "runner.temp": t.TempDir(), "github.ref_name": "7/merge",
		"github.server_url": filepath.Dir(from.repo.Dir), "github.action_repository": filepath.Base(from.repo.Dir),
		"github.action_ref": releasedVersion, "github.event.repository.default_branch": "main",
	}
	for name, input := range action.Inputs {
		values["inputs."+name] = values.fill(input.Default)
	}
	values["inputs.endpoint"], values["inputs.releases"] = p.model.URL, from.url
	maps.Copy(values, given)

	for _, step := range action.Runs.Steps {
		if !values.holds(t, step.If, code != 0) {
			continue
		}
		values["steps."+step.ID+".outcome"] = "success"
		if step.Uses != "" {
			values["steps."+step.ID+".outputs.cache-primary-key"] = values.fill(step.With["key"])
			log += fmt.Sprintln("uses", step.Uses, values.fill(step.With["key"]))
			continue
		}
		outputs := filepath.Join(t.TempDir(), "outputs")
		writeFile(t, outputs, "")
		env := []string{"GITHUB_OUTPUT=" + outputs, "RUNNER_TEMP=" + values["runner.temp"], "GITHUB_ACTION_PATH=" + from.repo.Dir + "/ci"}
		for name, value := range step.Env {
			env = append(env, name+"="+values.fill(value))
		}
		var out string
		out, code = p.shell(step.Run, env...)
		log += out
		for line := range strings.Lines(textOf(t, outputs)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	return log, code
}

func TestTheActionsSteps(t *testing.T) {
	t.Parallel()
	from := newSupplier(t)
	const bundled = "uses actions/cache/restore@v4 orangu-model-"
	tests := []struct {
		name  string
		given actionContext
		code  int
		want  []string
	}{
		{"a release", nil, 1, []string{"from-release", "NOT setup-go", "NOT " + bundled, "NOT upload-artifact", "save@v4 orangu-results"}},
		{"github.com", actionContext{"github.server_url": "https://github.com"}, 1, []string{"uses actions/upload-artifact@v4"}},
		{"a moving tag", actionContext{"github.action_ref": "v1"}, 1, []string{"from-release"}},
		{"a release's commit", actionContext{"github.action_ref": from.repo.Git("rev-parse", "v1")}, 1, []string{"from-source"}},
		{"no release", actionContext{"github.action_ref": "main"}, 1, []string{"from-source", "engine=no", "save@v4 orangu-program"}},
		{"no files", actionContext{"inputs.releases": from.url + "/gone"}, 1, []string{"cannot be had", "from-source"}},
		{"a missing secret", actionContext{"inputs.endpoint": ""}, 2, []string{"empty"}},
		{
			"the bundled engine, on a request",
			actionContext{"github.action_ref": "main", "inputs.endpoint": "bundled", "inputs.model": "a/b", "inputs.command": "--version"},
			0, []string{"engine=yes", bundled, "NOT save@v4 orangu-model"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newPipeline(t, true, noAnalysers)
			p.push(Files{"a.go": bug})
			log, code := p.runAction(t, from, test.given)
			wantText(t, log, test.want...)
			if code != test.code {
				t.Errorf("exit code %d, want %d\n%s", code, test.code, log)
			}
			if code == 1 {
				p.wantInline("a.go:1")
			}
		})
	}
}

func TestTheActionCachesAnalysersOnlyOnTheDefaultBranch(t *testing.T) {
	t.Parallel()
	from, p, temp := newSupplier(t), newPipeline(t, true, noAnalysers), t.TempDir()
	p.push(Files{"a.go": bug})
	// keys gives those under which the analysers are restored and saved, or "" for what is not done.
	keys := func(given actionContext) (restored, saved string) {
		t.Helper()
		onMain := actionContext{"runner.temp": temp, "github.ref_name": "main"}
		maps.Copy(onMain, given)
		log, _ := p.runAction(t, from, onMain)
		keyOf := func(action string) string {
			return strings.TrimPrefix(regexp.MustCompile(action+`orangu-analysers-\S+`).FindString(log), action)
		}
		return keyOf("restore@v4 "), keyOf("save@v4 ")
	}
	prefix, saved := keys(nil)
	if prefix == "" || saved != "" {
		t.Fatalf("with nothing fetched, it restores %q and saves %q", prefix, saved)
	}

	writeFile(t, temp+"/orangu/home/data/analysers/ready/one/one", "")
	_, first := keys(nil)
	if !strings.HasPrefix(first, prefix) {
		t.Errorf("after a review that blocks, it saves %q, which %q does not find", first, prefix)
	}
	asRestored := actionContext{"steps.analysers.outputs.cache-matched-key": first}
	for name, given := range map[string]actionContext{
		"a pull request":       {"github.ref_name": "7/merge"},
		"pull_request_target":  {"github.event_name": "pull_request_target"},
		"a merge of shards":    {"inputs.command": "merge report.json"},
		"a run that adds none": asRestored,
	} {
		if _, saved := keys(given); saved != "" {
			t.Errorf("%s saves %s", name, saved)
		}
	}

	writeFile(t, temp+"/orangu/home/data/analysers/ready/two/two", "")
	if _, saved := keys(asRestored); saved == "" {
		t.Error("a further analyser is not saved")
	}
	writeFile(t, filepath.Join(from.repo.Dir, pinsFile), "other pins")
	if restored, _ := keys(nil); restored == prefix {
		t.Error("other pins have the same key")
	}
}

func TestTheActionLetsOnlyAnOutageThrough(t *testing.T) {
	t.Parallel()
	from, p := newSupplier(t), newPipeline(t, true, noAnalysers)
	p.push(Files{"a.go": bug})
	lenient := actionContext{"inputs.allow-outage": "true"}
	_, blocked := p.runAction(t, from, lenient)
	p.model.Close()
	_, strict := p.runAction(t, from, nil)
	_, allowed := p.runAction(t, from, lenient)
	if blocked != 1 || strict != 4 || allowed != 0 {
		t.Errorf("exit codes %d, %d and %d, want 1, 4 and 0", blocked, strict, allowed)
	}
}

type gitlabJob struct {
	Extends, Stage string
	Variables      map[string]string
	BeforeScript   []string `yaml:"before_script"`
	Script         []string
}

// runJob runs a job of the GitLab template. As on GitLab, the job's variables overrule the user's.
func (p *pipeline) runJob(t *testing.T, from supplier, name string, variables ...string) (log string, code int) {
	t.Helper()
	jobs := fromYAML[map[string]gitlabJob](t, "../../ci/gitlab.yml")
	job, base := jobs[name], jobs[jobs[name].Extends]
	env := append([]string{
		"CI_PROJECT_DIR=" + p.checkout.Dir, "ORANGU_SOURCE=file://" + from.repo.Dir, "ORANGU_RELEASES=" + from.url,
		"ORANGU_ENDPOINT=" + p.model.URL,
	}, variables...)
	for name, value := range base.Variables {
		env = append(env, name+"="+strings.ReplaceAll(value, "$CI_PROJECT_DIR", p.checkout.Dir))
	}
	return p.shell(strings.Join(slices.Concat(base.BeforeScript, job.Script), "\n"), env...)
}

func TestTheGitLabTemplatesSteps(t *testing.T) {
	t.Parallel()
	from, p := newSupplier(t), newPipeline(t, false, noAnalysers)
	p.push(Files{"a.go": bug})
	run := func(job, ref string, code int, want ...string) {
		t.Helper()
		log, got := p.runJob(t, from, job, "ORANGU_REF="+ref)
		wantText(t, log, want...)
		if got != code {
			t.Errorf("%s at %q: exit code %d, want %d\n%s", job, ref, got, code, log)
		}
	}
	run("orangu-review", releasedVersion, 1, "installed "+releasedVersion, "from-release")
	p.wantInline("a.go:1")
	wantText(t, p.file("orangu-report/gl-code-quality-report.json"), "Marked.")
	analyser := filepath.Join(p.checkout.Dir, ".orangu/home/data/analysers/ready/one/one")
	writeFile(t, analyser, "cached")
	run("orangu-review", releasedVersion, 1, "from-release", "NOT installed")
	wantText(t, textOf(t, analyser), "cached")
	run("orangu-review", from.repo.Git("rev-parse", "v1"), 1, "from-source")
	if _, err := os.Stat(analyser); err == nil {
		t.Error("the analysers of another orangu stay in the cache")
	}
	run("orangu-review", "", 1, "from-source", "engine=no")
	run("orangu-open-requests", "", 0, "NOT engine=", "open-requests.pdf")
	run("orangu-base-report", "", 0)
	if report := p.file("orangu-base-report.json"); report != "[]\n" {
		t.Errorf("the base's report is %q", report)
	}

	p.push(Files{".orangu/programs/planted": "x"})
	run("orangu-review", releasedVersion, 2, "must not track")
}

// GitLab makes no pipeline of jobs in .post alone. In any other stage, a job could start one that gates by itself.
func TestNoJobOfTheGitLabTemplateStartsAPipeline(t *testing.T) {
	jobs := fromYAML[map[string]gitlabJob](t, "../../ci/gitlab.yml")
	for name, job := range jobs {
		if job.Stage != ".post" && (job.Stage != "" || jobs[job.Extends].Stage != ".post") {
			t.Errorf("%s is in the stage %q", name, job.Stage)
		}
	}
	if _, found := jobs["workflow"]; found {
		t.Error("the template decides which pipelines a project has")
	}
}

func TestADownloadWithAWrongChecksumIsNeverRun(t *testing.T) {
	t.Parallel()
	from := newSupplier(t)
	writeFile(t, from.archive, textOf(t, from.archive)+"\x00")
	for _, isGitHub := range []bool{true, false} {
		p := newPipeline(t, isGitHub, nil)
		p.push(Files{"a.go": "a\n"})
		log, code := p.runJob(t, from, "orangu-review", "ORANGU_REF="+releasedVersion)
		if isGitHub {
			log, code = p.runAction(t, from, nil)
		}
		wantText(t, log, "Nothing was installed", "NOT from-release", "NOT from-source")
		if code != 2 || p.Calls > 0 {
			t.Errorf("exit code %d after %d calls\n%s", code, p.Calls, log)
		}
	}
}
