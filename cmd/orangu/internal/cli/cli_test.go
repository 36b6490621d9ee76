package cli

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/schemas"
)

// fixture is a repository whose branch adds a sound file and, in the folder sub, one that the model blocks.
// The process stays in an empty folder elsewhere, so a path that is taken from there finds nothing.
type fixture struct {
	t      *testing.T
	repo   *gittest.Repo
	server *modeltest.Server
	// dir is what -C names: the folder sub.
	dir string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	for _, name := range []string{"GITHUB_ACTIONS", "GITLAB_CI", "ORANGU_ENDPOINT", "ORANGU_MODEL", "ORANGU_API_KEY"} {
		t.Setenv(name, "") // to have it put back
		must(t, os.Unsetenv(name))
	}
	t.Setenv("ORANGU_HOME", hometest.New(t))
	elsewhere := t.TempDir()
	t.Chdir(elsewhere)
	t.Cleanup(func() {
		if strays, _ := os.ReadDir(elsewhere); len(strays) > 0 {
			t.Errorf("written to the process's folder: %v", strays)
		}
	})
	f := &fixture{t: t, repo: gittest.New(t), server: modeltest.Start(modeltest.Marks)}
	t.Cleanup(f.server.Close)
	f.repo.Commit(nil)
	f.repo.Git("switch", "-qc", "feature")
	f.repo.Commit(gittest.Files{
		"sound.go":   "package p\n",
		"sub/bad.go": "package sub\n\nfunc f() {} // BUG: it is empty\n",
	})
	root, err := filepath.EvalSymlinks(f.repo.Dir)
	must(t, err)
	f.dir = filepath.Join(root, "sub")
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type streams struct{ out, err string }

// want runs a command line, in which URL stands for the model's server, and checks its exit code.
func (f *fixture) want(code exitCode, line string, more ...string) streams {
	f.t.Helper()
	words := strings.Fields(strings.ReplaceAll(line, "URL", f.server.URL))
	return execute(f.t.Context(), f.t, code, slices.Concat([]string{"-C", f.dir}, words, more)...)
}

func execute(ctx context.Context, t *testing.T, want exitCode, args ...string) streams {
	t.Helper()
	var out, errOut strings.Builder
	a := &app{in: strings.NewReader(""), out: &out, log: newLog(&errOut)}
	if got := a.execute(ctx, args); got != int(want) {
		t.Fatalf("%q exits with %d, want %d\n%s%s", args, got, want, &out, &errOut)
	}
	return streams{out: out.String(), err: errOut.String()}
}

func wantText(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}

func TestTheExitCodeIsTheVerdict(t *testing.T) {
	f := newFixture(t)
	f.want(exitPassed, "auto-review --endpoint URL ../sound.go")
	f.want(exitFailed, "auto-review --endpoint URL")
	f.want(exitCannotRun, "auto-review --endpoint URL --base nowhere")
	f.server.Reset(modeltest.Finish(modeltest.Pass, "length"))
	f.want(exitIncomplete, "auto-review --endpoint URL --no-cache")
}

func TestOnlyAPipelineStepTellsAnOutageApart(t *testing.T) {
	f := newFixture(t)
	f.server.Reset(func(w http.ResponseWriter, _ modeltest.Call) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	f.want(exitIncomplete, "auto-review --endpoint URL")
	f.want(exitOutage, "ci --endpoint URL --base main")
}

// A large change could use the quota up, and get through on its second run.
func TestASpentQuotaIsNoOutage(t *testing.T) {
	f := newFixture(t)
	f.server.Reset(func(w http.ResponseWriter, _ modeltest.Call) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	f.want(exitIncomplete, "ci --endpoint URL --base main")
}

func TestADocumentHasStandardOutputToItself(t *testing.T) {
	f := newFixture(t)
	got := f.want(exitFailed, "auto-review --endpoint URL --json")
	must(t, schemas.Validate(schemas.Report, []byte(got.out)))
	wantText(t, strings.ToLower(got.err), "failed")
	for _, off := range []string{"false", "0"} {
		if got := f.want(exitPassed, "statistics --json="+off); strings.HasPrefix(got.out, "{") {
			t.Errorf("--json=%s gives JSON", off)
		}
	}
}

func TestABadCommandLineIsRefusedBeforeAnyRequest(t *testing.T) {
	f := newFixture(t)
	for line, advice := range map[string]string{
		"auto-review --base=":                  "it is empty",
		"auto-review --staged --all":           "[all staged]",
		"auto-review --format pdf":             "markdown",
		"auto-review --json=perhaps":           "--json",
		"auto-review --timeout soon":           "--timeout",
		"auto-review --tui":                    "needs a terminal",
		"ci --shard 0/2":                       "like 2/4",
		"ci --shard 3/2":                       "like 2/4",
		"ci --shard 1/2x":                      "like 2/4",
		"comment 0":                            "not the number",
		"duplicates --pairs --format markdown": "text or JSON",
		"eval --mutate --runs 0":               "from 1 to 100",
		"export":                               "name what to export",
		"export auto-review":                   "no report here yet",
		"search --language latin x":            "choose from",
	} {
		wantText(t, f.want(exitCannotRun, line+" --endpoint URL").err, advice)
	}
	if calls := f.server.Calls(); len(calls) > 0 {
		t.Errorf("the model was asked %d times", len(calls))
	}
}

func TestAnErrorCannotActOnTheTerminalOrARunner(t *testing.T) {
	got := newFixture(t).want(exitCannotRun, "export auto-review --from", "a\x1b[2J\n::error::b").err
	if strings.Contains(got, "\x1b") || strings.Contains(got, "\n::") {
		t.Errorf("got %q", got)
	}
}

func TestPlainWordsBecomeArguments(t *testing.T) {
	for typed, want := range map[string]string{
		"": "console", "-o x": "console -o x", "Auto Review --json": "auto-review --json", "auto_review": "auto-review",
	} {
		if got := strings.Join(exportWords(strings.Fields(typed), false), " "); got != want {
			t.Errorf("export %s gives %q", typed, got)
		}
	}
	if got := autoReviewWords([]string{"all", "src"}, true); !slices.Equal(got, []string{"--all", "src", "--tui"}) {
		t.Errorf("a person's review gets %q", got)
	}
	if got := autoReviewWords([]string{"deep"}, false); !slices.Equal(got, []string{"--deep"}) {
		t.Errorf("a job's review gets %q", got)
	}
}

func TestABranchCannotMakeAFileNameAPathOrAFlag(t *testing.T) {
	for about, want := range map[title]string{
		{"app", "fix/a b"}:             "app-fix-a-b-x.pdf",
		{"app", ""}:                    "app-nobranch-x.pdf",
		{"-rf", "main"}:                "rf-main-x.pdf",
		{"..", "../up"}:                "up-x.pdf",
		{"a", strings.Repeat("é", 99)}: "a-" + strings.Repeat("é", 74) + "-x.pdf",
	} {
		if got := about.fileName("x.pdf"); got != want {
			t.Errorf("%v gives %q", about, got)
		}
	}
}

func TestTheLogRepeatsNoWarningAndGivesWayToAScreen(t *testing.T) {
	var stream strings.Builder
	var screen []string
	l := newLog(&stream)
	l.warn("a")
	l.warn("a")
	l.setStatus("not for a file")
	show := func(text string) { screen = append(screen, text) }
	restore := l.divert(show, show)
	l.note("b")
	l.setStatus("c")
	restore()
	l.note("d")
	if stream.String() != "warning: a\nd\n" || !slices.Equal(screen, []string{"b", "c"}) {
		t.Errorf("the stream has %q, and the screen %q", &stream, screen)
	}
}
