package tool

import (
	"context"
	"errors"
	"testing"

	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

// executing is lint, after the project's own script has had its way with the copy.
func executing() Tool {
	row := lint
	row.Executes = true
	row.Run = func(ctx context.Context, in *Workspace) (Output, error) {
		if _, err := in.Run(ctx, Command{Program: "/bin/sh"}); !errors.Is(err, errUnconfined) {
			return Output{}, errors.New("a program can be started outside the sandbox")
		}
		if !in.Sandbox.Has("prepare.sh") {
			return Output{}, execute.Missing("Write prepare.sh.")
		}
		if _, err := in.Sandbox.Run(ctx, execute.Command{Args: []string{"sh", "prepare.sh"}}); err != nil {
			return Output{}, err
		}
		return runLint(ctx, in)
	}
	return row
}

func TestAToolThatExecutesRunsOnBothSidesWithTheBasesSettings(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	checker := executing().Checker(Machine{Sandbox: execute.NewMachine(sandboxtest.Open(t), "")})
	const script = "sed s/hidden/bad/ a.x >new; mv new a.x"
	before := texts{"prepare.sh": script, "lint.conf": "allowed", "a.x": "hidden(old)\n"}
	after := texts{"prepare.sh": script, "lint.conf": "fresh", "a.x": "hidden(old)\nhidden(allowed)\nhidden(fresh)\n"}
	wantLines(t, reviewChange(t, checker, changeOf(before, after), nil), "a.x:3 code major lint/bad: fresh.")
	wantLines(t, reviewChange(t, checker, changeOf(nil, texts{"a.x": "bad(a)"}), nil), "lint unavailable: Write prepare.sh.")
}

func TestWithoutASandboxOnlyPolicyThatNamesTheToolHearsOfIt(t *testing.T) {
	driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{executing().Checker(Machine{})}}
	for required, want := range map[string][]string{Group: nil, "lint": {"a.x code incomplete", "lint incomplete"}} {
		standing := policy.Policy{Checkers: map[string]policy.Mode{required: policy.Require}}
		report, err := driver.Review(t.Context(), run.Job{Change: changeOf(nil, texts{"a.x": "bad(a)"}), Policy: standing})
		if err != nil {
			t.Fatal(err)
		}
		wantLines(t, report, want...)
	}
}
