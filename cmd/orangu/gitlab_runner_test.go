package main

// These tests run the pipeline that `orangu init` writes under gitlab-ci-local, against the fake GitLab.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/sourcetest"
)

// onGitLabCI is a project on GitLab with the pipeline of `orangu init`.
type onGitLabCI struct {
	*pipeline
	*runner
	tb testing.TB
	// caches is where the last job's runner has left them.
	caches string
}

func newGitLabCI(tb testing.TB, base Files, flags ...string) *onGitLabCI {
	tb.Helper()
	g := &onGitLabCI{pipeline: newPipeline(tb, false, base), runner: newRunner(tb), tb: tb}
	// The source is another project on the same server.
	g.source.Git("clone", "-q", "--bare", ".", filepath.Join(g.store, sourceName))
	g.origin.Git("switch", "-q", "main")
	initialise(tb, g.origin, append([]string{"--forge", "gitlab", "--endpoint", g.model.URL}, flags...)...)
	g.Base = g.origin.Commit(nil)
	g.origin.Git("switch", "-qC", "feature")
	return g
}

// start runs a job on the pipeline's latest event, and gives its log.
func (g *onGitLabCI) start(job string, shouldSucceed bool, variables ...string) (log string) {
	g.tb.Helper()
	variables = slices.Concat(g.pipeline.env, []string{
		"CI_SERVER_URL=file://" + g.store, "ORANGU_RELEASES=" + g.source.Releases, "CI_COMMIT_BRANCH=",
	}, variables)
	// Each job has a new checkout, and this runner keeps its caches inside that.
	caches := g.checkout.Dir + "/.gitlab-ci-local/cache"
	if g.caches != "" && g.caches != caches {
		writeFile(g.tb, filepath.Dir(caches)+"/.gitignore", "*\n")
		if err := os.Rename(g.caches, caches); err != nil {
			g.tb.Fatal(err)
		}
	}
	g.caches = caches
	var succeeded bool
	g.Lend(func() { log, succeeded = g.gitlab(g.checkout.Dir, job, variables...) })
	if succeeded != shouldSucceed {
		g.tb.Fatalf("%s succeeded: %v\n%s", job, succeeded, log)
	}
	return log
}

func TestTheGitLabTemplateUnderItsRunner(t *testing.T) {
	t.Parallel()
	g := newGitLabCI(t, shop("[policy]\nignore = *.yml\n"), "--run", "--source", sourceName+"@"+sourcetest.Version)

	// The first job downloads the release, and the analysers.
	const review = "- orangu ci "
	template := textOf(t, g.origin.Dir+"/.gitlab/orangu.yml")
	downloading := strings.Replace(template, review, "- "+storePythonTools(t, "$ORANGU_HOME")+"\n    "+review, 1)
	g.push(Files{".gitlab/orangu.yml": downloading, "app.py": "print(1)\n"})
	wantText(t, g.start("orangu-review", true), "installed "+sourcetest.Version, "from-release")

	// The next has both from the cache. The analyser finds the name, and the sandbox the failing test.
	g.push(Files{".gitlab/orangu.yml": template, "settings": "price=3\n", "app.py": "print(missing)\n"})
	wantText(t, g.start("orangu-review", false), "from-release", "NOT installed "+sourcetest.Version)
	wantText(t, g.summary(), "missing", "the price is 3")
	wantText(t, g.file(".gitlab-ci-local/artifacts/orangu-review/orangu-report/gl-code-quality-report.json"), "missing")
	if g.status() != "failed" {
		t.Errorf("statuses %v", g.Statuses)
	}

	// Another version is built, and the analysers of the last one go.
	log := g.start("orangu-open-requests", true, "CI_PIPELINE_SOURCE=schedule", "ORANGU_REF=main")
	wantText(t, log, "engine=no", "from-source", "open-requests.pdf")
	if left, _ := filepath.Glob(g.checkout.Dir + "/.gitlab-ci-local/builds/orangu-open-requests/.orangu/home/data/analysers"); len(left) > 0 {
		t.Error("the analysers of another orangu stay in the cache")
	}

	g.push(Files{".orangu/programs/planted": "x"})
	wantText(t, g.start("orangu-review", false), "> The repository must not track", "NOT from-")
}

func TestAnInstalledOranguUnderGitLabsRunner(t *testing.T) {
	t.Parallel()
	g := newGitLabCI(t, Files{"orangu.conf": hometest.Settings})
	g.push(Files{"a.go": bug})
	wantText(t, g.start("orangu-review", false), "NOT from-")
	g.wantInline("a.go:1")

	g.start("orangu-base-report", true, "CI_COMMIT_BRANCH=main")
	if report := g.file(".gitlab-ci-local/builds/orangu-base-report/orangu-base-report.json"); report != "[]\n" {
		t.Errorf("the base's report is %q", report)
	}
}
