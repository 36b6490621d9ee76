package tool

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/review"
)

// installed puts a script on the PATH, and gives a row that starts it. The row fails with any status but 0.
func installed(t *testing.T, folder, script string) Tool {
	t.Helper()
	text := "#!/bin/sh\n[ \"$1\" = --version ] && { echo fake 1.2.3; exit; }\n" + script + "\n"
	if err := os.WriteFile(filepath.Join(folder, "fake-lint"), []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	row := lint
	row.Program = Program{Command: "fake-lint", VersionArgs: []string{"--version"}, Install: "Install it."}
	row.Run = func(ctx context.Context, in *Workspace) (Output, error) {
		printed, err := in.Run(ctx, Command{})
		if err == nil && printed.Status != 0 {
			err = printed.Failure()
		}
		return Output{}, err
	}
	return row
}

func reviewOneFile(t *testing.T, row Tool, on Machine) *review.Report {
	t.Helper()
	return reviewChange(t, row.Checker(on), changeOf(nil, texts{"a.x": "fine\n"}), nil)
}

func TestAToolThatFailsIsNeverAPass(t *testing.T) {
	for script, want := range map[string]string{
		"exit 3":                    "checker_error: The checker lint failed: it ended with status 3 and no output",
		"echo $PWD/a.x >&2; exit 2": "checker_error: The checker lint failed: it ended with status 2: a.x.",
		"kill -s KILL $$":           "checker_error: The checker lint failed: signal: killed",
		"exec cat /dev/zero":        "checker_error: The checker lint failed: it printed more than",
		"sleep 60":                  "timeout: lint was stopped after",
	} {
		t.Run(script, func(t *testing.T) {
			row := installed(t, t.TempDir(), script)
			if strings.HasPrefix(want, "timeout") {
				row.Limit = 200 * time.Millisecond
			}
			report := reviewOneFile(t, row, Machine{})
			wantLines(t, report, "a.x code incomplete "+want, "lint incomplete "+want)
			if report.State() != review.Incomplete {
				t.Errorf("the review has %s", report.State())
			}
		})
	}
}

func TestAToolGetsNoTokensAndLeavesNoFolder(t *testing.T) {
	seen, temporary := filepath.Join(t.TempDir(), "seen"), t.TempDir()
	row := installed(t, t.TempDir(), "env > "+seen)
	t.Setenv("GITHUB_TOKEN", "hidden")
	t.Setenv("INNOCENT_NAME", "hidden")
	t.Setenv("TMPDIR", temporary)
	report := reviewOneFile(t, row, Machine{})
	if tools := report.ChangeCheck("lint").Tools; report.State() != review.Passed || !slices.Equal(tools, []string{"fake-lint 1.2.3"}) {
		t.Errorf("the review has %s, with the tools %q", report.State(), tools)
	}
	environment, err := os.ReadFile(seen)
	if err != nil || !strings.Contains(string(environment), "PATH=") || strings.Contains(string(environment), "hidden") {
		t.Errorf("got %s (%v)", environment, err)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left %v (%v)", left, err)
	}
}

func TestNoProgramIsTakenFromTheCheckout(t *testing.T) {
	checkout, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	row, elsewhere := installed(t, checkout, "true"), t.TempDir()
	if err := os.Symlink(filepath.Join(checkout, "fake-lint"), filepath.Join(elsewhere, "fake-lint")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", elsewhere+":"+os.Getenv("PATH"))
	wantLines(t, reviewOneFile(t, row, Machine{}))
	wantLines(t, reviewOneFile(t, row, Machine{Checkout: checkout}), "lint unavailable: fake-lint is not installed. Install it.")
}

func TestAToolTakesNoPartInAChangeOfOtherFiles(t *testing.T) {
	report := reviewChange(t, lint.Checker(Machine{}), changeOf(nil, texts{"a.y": "bad(a)\n"}), nil)
	if len(report.ChangeChecks) > 0 || len(report.Checkers) != 1 {
		t.Errorf("got %+v and %+v", report.ChangeChecks, report.Checkers)
	}
}
