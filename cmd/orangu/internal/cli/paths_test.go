package cli

// -C does not move the process, so each path on a command line has to be taken from its folder by hand.

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

func (f *fixture) write(name, content string) {
	f.t.Helper()
	gittest.At(f.t, f.dir).Write(gittest.Files{name: content})
}

func (f *fixture) wantWritten(pattern string) {
	f.t.Helper()
	if found, _ := filepath.Glob(filepath.Join(f.dir, pattern)); len(found) == 0 {
		f.t.Errorf("there is no %s in the folder of -C", pattern)
	}
}

func TestWhatIsWrittenGoesToTheFolder(t *testing.T) {
	f := newFixture(t)
	f.want(exitFailed, "auto-review --endpoint URL --save-prompts prompts bad.go")
	f.wantWritten("prompts/*")
	f.want(exitPassed, "export auto-review --json -o report.json")
	f.wantWritten("report.json")
	f.want(exitPassed, "export auto-review")
	f.wantWritten("../*-feature-review.pdf")
	f.want(exitPassed, "graph -o drawn.html")
	f.wantWritten("drawn.html")
	f.want(exitPassed, "graph")
	f.wantWritten("*-feature-graph.html")
	f.want(exitFailed, "ci --endpoint URL --base main")
	f.wantWritten("orangu-report/report.json")
}

func TestShardsAreWrittenAndMergedInTheFolder(t *testing.T) {
	f := newFixture(t)
	f.server.Reset(modeltest.Say(modeltest.Pass))
	f.want(exitPassed, "ci --endpoint URL --base main --shard 1/2 --out one")
	f.want(exitPassed, "ci --endpoint URL --base main --shard 2/2 --out ../two")
	f.want(exitPassed, "merge one/report.json ../two/report.json --out merged")
	f.wantWritten("merged/report.json")
}

func TestFromIsReadInTheFolder(t *testing.T) {
	f := newFixture(t)
	f.write("saved.json", f.want(exitFailed, "auto-review --endpoint URL --json").out)
	t.Setenv("ORANGU_HOME", t.TempDir()) // so that there is no last report to fall back on
	wantText(t, f.want(exitPassed, "export auto-review --from saved.json --format text").out, "it is empty")
	// These two refuse only once they have read the report.
	wantText(t, f.want(exitCannotRun, "fix --from saved.json").err, "no terminal is attached")
	wantText(t, f.want(exitCannotRun, "comment 1 --from saved.json").err, "remote named origin")
}

func TestSettingsAndCasesAreReadInTheFolder(t *testing.T) {
	f := newFixture(t)
	f.write("mine.conf", "[local]\nendpoint = "+f.server.URL)
	f.write("cases.jsonl", `{"path":"a.go","after":"a()\n","defects":[]}`)
	wantText(t, f.want(exitPassed, "eval --config mine.conf --cases cases.jsonl").out, "1 case from cases.jsonl")

	t.Setenv("ORANGU_HOME", "home")
	f.write("home/orangu.conf", hometest.Settings+"[local]\nendpoint = "+f.server.URL)
	f.want(exitFailed, "auto-review --offline")
	f.wantWritten("home/data/workspaces")
}

func TestTheFontIsReadInTheFolder(t *testing.T) {
	f := newFixture(t)
	f.write("mine.conf", "[orangu]\npdf_font = missing.ttf")
	font := filepath.Join(f.dir, "missing.ttf")
	wantText(t, f.want(exitCannotRun, "export statistics --config mine.conf").err, font)
	wantText(t, f.want(exitCannotRun, "ci --endpoint URL --base main --config mine.conf").err, font)
}

func TestAModelsFileIsLookedForInTheFolder(t *testing.T) {
	f := newFixture(t)
	want := filepath.Join(f.dir, "missing.gguf")
	if !llama.Built {
		want = llama.ErrNotBuilt.Error()
	}
	for _, line := range []string{
		"models pull ./missing.gguf",
		"information --model missing.gguf",
		"serve --listen 127.0.0.1:0 --model ./missing.gguf",
		"serve --listen 127.0.0.1:0 --embedding-model ./missing.gguf",
	} {
		wantText(t, f.want(exitCannotRun, line+" --offline").err, want)
	}
	f.write("tracked.gguf", "")
	f.repo.Commit(nil)
	wantText(t, f.want(exitCannotRun, "ci --base main --model ./tracked.gguf").err, "the repository tracks")
}

func TestDotDotLeavesTheFolderThatALinkLeadsTo(t *testing.T) {
	f := newFixture(t)
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(f.dir, link))
	// As after "cd link" in a shell, PWD has the link in it.
	t.Chdir(link)
	for _, dir := range []string{"..", link + "/.."} {
		execute(t.Context(), t, exitPassed, "-C", dir, "auto-review", "--endpoint", f.server.URL, "sound.go")
	}
	wantText(t, execute(t.Context(), t, exitCannotRun, "-C", "missing", "statistics").err, "missing")
}

// openSession opens a session as the prompt would with these flags, and runs the lines in it.
func (f *fixture) openSession(flags []string, lines ...string) *session.Session {
	f.t.Helper()
	a := &app{out: new(strings.Builder), log: newLog(new(strings.Builder))}
	must(f.t, a.rootCommand().ParseFlags(flags))
	s, err := a.headless(f.t.Context(), promptOptions{}, a.printLine)
	must(f.t, err)
	f.t.Cleanup(s.Close)
	for _, line := range lines {
		_, err := s.Run(f.t.Context(), line)
		must(f.t, err)
	}
	return s
}

func TestASlashCommandStartsFromTheSessionsFolder(t *testing.T) {
	f := newFixture(t)
	f.write("inner/keep", "")
	f.openSession([]string{"-C", f.dir},
		"/graph -C inner -o first.html", "/graph -o second.html", "/session ./inner", "/graph -o third.html")
	f.wantWritten("inner/first.html")
	f.wantWritten("second.html")
	f.wantWritten("inner/third.html")
}

func TestWhatASessionBeganWithStaysThroughAMoveAndARestart(t *testing.T) {
	f := newFixture(t)
	t.Setenv("ORANGU_HOME", "home")
	f.write("mine.conf", "[orangu]\ntheme = mine")
	f.write("inner/keep", "")
	moved := f.openSession([]string{"-C", f.dir, "--config", "mine.conf", "--model", "./mine.gguf"}, "/session ./inner")
	if home := moved.Project.Settings().Home; home != filepath.Join(f.dir, "home") {
		t.Errorf("the home moved to %s", home)
	}
	restarted := f.openSession(restartArguments(moved, promptOptions{})[1:])
	for name, s := range map[string]*session.Session{"a move": moved, "a restart": restarted} {
		settings := s.Project.Settings()
		if settings.Dir != filepath.Join(f.dir, "inner") || settings.File.Theme != "mine" {
			t.Errorf("after %s, it is in %s with the theme %q", name, settings.Dir, settings.File.Theme)
		}
		if model := settings.StoreName(*settings.Overrides.Model); model != filepath.Join(f.dir, "mine.gguf") {
			t.Errorf("after %s, the model is %s", name, model)
		}
	}
}

func TestAServersModelIsANameEvenIfItLooksLikeAFile(t *testing.T) {
	f := newFixture(t)
	s := f.openSession([]string{"-C", f.dir, "--endpoint", f.server.URL, "--model", "served.gguf"})
	if model := *s.Began().Model; model != "served.gguf" {
		t.Errorf("the model is %s", model)
	}
}
