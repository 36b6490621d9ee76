package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// writeFile makes an executable file, and the folders above it.
func writeFile(tb testing.TB, path, text string) string {
	tb.Helper()
	check(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	check(tb, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func shell(script string, arguments ...string) []string {
	return append([]string{"sh", "-c", script, "sh"}, arguments...)
}

// run returns a job's result, and all that it printed.
func run(tb testing.TB, box *sandbox.Sandbox, job sandbox.Job) (sandbox.Result, string) {
	tb.Helper()
	var output strings.Builder
	job.Stdout = &output
	job.Stderr = &output
	result, err := box.Run(tb.Context(), job)
	check(tb, err)
	return result, output.String()
}

// succeed returns the output of a job that must end well.
func succeed(tb testing.TB, box *sandbox.Sandbox, job sandbox.Job) string {
	tb.Helper()
	result, output := run(tb, box, job)
	if result != (sandbox.Result{}) {
		tb.Fatalf("%q gave %+v:\n%s", job.Args, result, output)
	}
	return output
}

// writerFunc is a function as an io.Writer.
type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestRunReturnsStatusAndOutput(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		var stdout, stderr strings.Builder
		job := sandbox.Job{Args: shell("cat; echo out; echo err >/dev/stderr; exit 127"), Stdout: &stdout, Stderr: &stderr}
		result, err := box.Run(t.Context(), job)
		if err != nil || result != (sandbox.Result{Status: 127}) || stdout.String() != "out\n" || stderr.String() != "err\n" {
			t.Errorf("got %+v, %v, %q and %q", result, err, &stdout, &stderr)
		}
		if result, _ := run(t, box, sandbox.Job{Args: shell("kill -TERM $$")}); result != (sandbox.Result{Status: 143}) {
			t.Errorf("a job that a signal ended gave %+v", result)
		}
	})
}

func TestMissingProgramIsNotAFailingOne(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		given := t.TempDir()
		programs := map[string]string{
			"missing":             "no-such-program",
			"not given":           writeFile(t, filepath.Join(t.TempDir(), "tool"), "#!/bin/sh\n"),
			"missing interpreter": writeFile(t, filepath.Join(given, "script"), "#!/no/such/shell\n"),
			"in a relative PATH":  filepath.Base(writeFile(t, filepath.Join(given, "tool"), "#!/bin/sh\n")),
		}
		for name, program := range programs {
			job := sandbox.Job{Args: []string{program}, Dir: given, Read: []string{given}, Environment: []string{"PATH=.:/bin"}}
			if _, err := box.Run(t.Context(), job); !errors.Is(err, sandbox.ErrNotFound) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		succeed(t, box, sandbox.Job{Args: []string{"tool"}, Read: []string{given}, Environment: []string{"PATH=/bin:" + given}})
	})
}

func TestBadJobsAreRefused(t *testing.T) {
	box := sandboxtest.Open(t)
	args := []string{"true"}
	temp, users, link := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "node_modules")
	home := filepath.Dir(writeFile(t, filepath.Join(users, "home/file"), ""))
	check(t, os.Symlink(home, link))
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", temp)
	jobs := map[string]sandbox.Job{
		"the home folder":      {Args: args, Write: []string{home}},
		"a folder above home":  {Args: args, Read: []string{users}},
		"a link to home":       {Args: args, Read: []string{link}},
		"the temporary folder": {Args: args, Write: []string{temp}},
		"no program":           {},
		"a relative path":      {Args: args, Read: []string{"."}},
		"the root folder":      {Args: args, Read: []string{"/"}},
		"a missing Write":      {Args: args, Write: []string{filepath.Join(t.TempDir(), "missing")}},
		"a Dir that is other":  {Args: args, Dir: t.TempDir()},
		"a negative limit":     {Args: args, Limits: sandbox.Limits{Disk: -1}},
		"a NUL":                {Args: []string{"true", "\x00"}},
	}
	for name, job := range jobs {
		if _, err := box.Run(t.Context(), job); err == nil || errors.Is(err, sandbox.ErrNotFound) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := sandbox.OpenWith(t.Context(), "none"); err == nil {
		t.Error("an unknown method was opened")
	}
}

func TestEnvironmentIsOnlyTheJobs(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		t.Setenv("SECRET_TOKEN", "secret")
		output := succeed(t, box, sandbox.Job{Args: []string{"env"}, Environment: []string{"GIVEN=1", "HOME=/given"}})
		variables := strings.Fields(output)
		if len(variables) != 3 || variables[0] != "GIVEN=1" || slices.Contains(variables, "HOME=/given") {
			t.Errorf("got %q", variables)
		}
	})
}

func TestHomeAndTempAreEmptyAndThrownAway(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		const script = `for d in "$HOME" "$TMPDIR"; do ls -A "$d" && mkdir "$d/a" && touch "$d/a/b" && chmod 0 "$d/a" "$d" || exit; done`
		if output := succeed(t, box, sandbox.Job{Args: shell(script)}); output != "" {
			t.Errorf("they hold %q", output)
		}
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
}

func TestPathsCanBeNestedLinkedOrMissing(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		root := t.TempDir()
		at := func(name string) string { return filepath.Join(root, name) }
		for _, name := range []string{"read/inner/a", "read/write/inner/b", "real/c", "one file", "log"} {
			writeFile(t, at(name), name+"\n")
		}
		check(t, os.Symlink("real", at("second")))
		check(t, os.Symlink(at("second"), at("first")))
		output := succeed(t, box, sandbox.Job{
			Args:  shell(`cat inner/a write/inner/b "$1/first/c" "$1/one file" && echo new >write/new && echo more >>"$1/log" && ! touch inner/new 2>/dev/null`, root),
			Dir:   at("read"),
			Read:  []string{at("read/inner"), at("read") + "/", at("read/write/inner"), at("first"), at("one file"), at("missing/file")},
			Write: []string{at("read/write"), at("log")},
		})
		if want := "read/inner/a\nread/write/inner/b\nreal/c\none file\n"; output != want {
			t.Errorf("got %q, want %q", output, want)
		}
		if text, err := os.ReadFile(at("read/write/new")); err != nil || string(text) != "new\n" {
			t.Errorf("the job's file holds %q, %v", text, err)
		}
	})
}

func TestLinkLeftByAnEarlierJobIsNotFollowed(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		root := t.TempDir()
		secret := writeFile(t, filepath.Join(root, "private/secret"), "secret")
		work := filepath.Dir(writeFile(t, filepath.Join(root, "work/file"), ""))
		link := filepath.Join(work, "cache")
		succeed(t, box, sandbox.Job{Args: []string{"ln", "-s", filepath.Dir(secret), link}, Write: []string{work}})

		job := sandbox.Job{Args: []string{"cat", secret}, Read: []string{link}, Write: []string{link, work}}
		if result, output := run(t, box, job); result.Status == 0 {
			t.Errorf("the job read %q", output)
		}
		check(t, os.Symlink(work, filepath.Join(root, "alias")))
		job.Write = []string{filepath.Join(root, "alias/cache"), work}
		if _, err := box.Run(t.Context(), job); err == nil {
			t.Error("the link was followed under another name")
		}
	})
}

func TestEndedContextStopsTheJob(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		onOutput := writerFunc(func(data []byte) (int, error) {
			cancel()
			return len(data), nil
		})
		work := t.TempDir()
		job := sandbox.Job{Args: shell("echo started; sleep 20; touch finished"), Dir: work, Write: []string{work}, Stdout: onOutput}
		if _, err := box.Run(ctx, job); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if _, err := os.Stat(filepath.Join(work, "finished")); err == nil {
			t.Error("the job ran to its end")
		}
	})
}

func TestFailingWriterIsAnError(t *testing.T) {
	broken := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
	_, err := sandboxtest.Open(t).Run(t.Context(), sandbox.Job{Args: shell("echo lost"), Stdout: broken})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

// The job prints its second line while the writer is blocked, and ends.
func TestOutputThatIsCutShortIsAnError(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	var output strings.Builder
	slow := writerFunc(func(data []byte) (int, error) {
		if output.Len() == 0 {
			if err := os.Mkdir(filepath.Join(work, "blocked"), 0o700); err != nil {
				return 0, err
			}
			time.Sleep(6 * time.Second)
		}
		return output.Write(data)
	})
	script := shell("echo first; until [ -e blocked ]; do sleep 0.01; done; echo second")
	job := sandbox.Job{Args: script, Dir: work, Write: []string{work}, Stdout: slow, Limits: sandbox.Limits{Time: time.Minute}}
	if _, err := sandboxtest.Open(t).Run(t.Context(), job); err == nil && output.String() != "first\nsecond\n" {
		t.Errorf("got %q and no error", &output)
	}
}

func TestJobsRunAtTheSameTime(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		var jobs sync.WaitGroup
		for status := range 8 {
			jobs.Go(func() {
				result, err := box.Run(t.Context(), sandbox.Job{Args: shell(fmt.Sprintf("sleep 0.%d; exit %d", status%3, status))})
				if err != nil || result != (sandbox.Result{Status: status}) {
					t.Errorf("job %d gave %+v, %v", status, result, err)
				}
			})
		}
		jobs.Wait()
	})
}

// BenchmarkRun measures the total cost of a job that does nothing, without and with a large tree that it may write.
func BenchmarkRun(b *testing.B) {
	const files = 10000
	tree := b.TempDir()
	for i := range files {
		writeFile(b, filepath.Join(tree, fmt.Sprint(i/20), fmt.Sprint(i)), "")
	}
	for _, method := range sandbox.Methods() {
		box, err := sandbox.OpenWith(b.Context(), method)
		check(b, err)
		for _, write := range [][]string{nil, {tree}} {
			b.Run(fmt.Sprintf("%s/files=%d", method, len(write)*files), func(b *testing.B) {
				for b.Loop() {
					succeed(b, box, sandbox.Job{Args: []string{"true"}, Write: write})
				}
			})
		}
	}
}
