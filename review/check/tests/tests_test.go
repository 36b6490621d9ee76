package tests_test

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/tests"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners"
	"github.com/orangu/orangu/review/run"
)

// script is a runner whose one unit is a.test. Each of its runs gives the next of the results.
// One is written "head: a=passed b=failed", and may end in "!" and the output of a crash.
type script struct {
	t    *testing.T
	runs []string
}

func runnerOf(run func(context.Context, *execute.Workspace, []execute.Unit) (execute.Outcome, error)) execute.Runner {
	return execute.Runner{
		Name:   "fake",
		IsTest: func(file string) bool { return path.Ext(file) == ".test" },
		Affected: func(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
			units := map[string][]execute.Unit{}
			for _, file := range head.Changed {
				units[file] = []execute.Unit{"a.test"}
			}
			return units, nil
		},
		Prepare: func(context.Context, *execute.Workspace) (execute.Session, error) {
			return execute.Session{Run: run}, nil
		},
	}
}

func (s *script) run(_ context.Context, in *execute.Workspace, _ []execute.Unit) (execute.Outcome, error) {
	source, _ := in.Read("a.go")
	side := strings.TrimSpace(string(source))
	if side == "base" && !in.IsBase {
		side = "mixed"
	}
	if len(s.runs) == 0 || !strings.HasPrefix(s.runs[0], side+":") {
		s.t.Errorf("a run on %s, where %q were to come", side, s.runs)
		return nil, nil
	}
	cases, crash, hasCrashed := strings.Cut(strings.TrimPrefix(s.runs[0], side+":"), "!")
	s.runs = s.runs[1:]
	if cases == " hangs" {
		return nil, execute.Stopped{Limit: sandbox.Time}
	}
	var results execute.Results
	for field := range strings.FieldsSeq(cases) {
		name, state, _ := strings.Cut(field, "=")
		state, output, _ := strings.Cut(state, ":")
		next := execute.Case{Name: name, Declared: name, State: execute.CaseState(state), Output: output}
		if name != "placeless" {
			next.Place = review.Location{Path: "a.test", Line: 1}
		}
		results.Cases = append(results.Cases, next)
	}
	if hasCrashed {
		results.Broken = &execute.Breakage{Output: crash}
	}
	return execute.Outcome{"a.test": results}, nil
}

const (
	sourceChanges = "-- before/a.go --\nbase\n-- after/a.go --\nhead\n"
	sameTests     = sourceChanges + "-- a.test --\na()\nb()\n"
	addsTest      = sourceChanges + "-- before/a.test --\na()\n-- after/a.test --\na()\nb()\n"
	failing       = "a.test:1 test_suite major tests/failing"
	inconclusive  = "change test_suite info tests/inconclusive"
)

func TestWhatEachPairOfResultsMeans(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	machine := execute.NewMachine(sandboxtest.Open(t), "")
	for name, test := range map[string]struct {
		change string
		runs   []string
		want   string
	}{
		"a pass needs no run of the base": {sameTests, []string{"head: a=passed"}, ""},
		"a regression":                    {sameTests, []string{"head: a=failed", "head: a=failed", "base: a=passed"}, failing},
		"a flaky test":                    {sameTests, []string{"head: a=failed b=passed", "head: a=passed b=passed", "base: a=passed b=passed"}, inconclusive},
		"an old failure":                  {sameTests, []string{"head: a=failed b=passed", "head: a=failed b=passed", "base: a=failed b=passed"}, inconclusive},
		"nothing but old failures": {
			sameTests, []string{"head: a=failed", "head: a=failed", "base: a=failed"}, inconclusive + "\ntests unavailable: None of the tests",
		},
		"a broken build":      {sameTests, []string{"head: !no", "head: !no", "base: a=passed"}, "change test_suite major tests/broken"},
		"an old broken build": {sameTests, []string{"head: !no", "head: !no", "base: !no"}, "tests unavailable: The tests in `a.test` do not run"},
		"an unlucky crash":    {sameTests, []string{"head: !no", "head: a=passed"}, ""},
		"a failure behind an unlucky crash": {
			sameTests, []string{"head: !no", "head: a=failed", "head: a=failed", "base: a=passed"}, failing,
		},
		"no test runs any more":   {sameTests, []string{"head:", "base: a=passed"}, "a.test:1 test_suite major tests/stopped"},
		"the source skips a test": {sameTests, []string{"head: a=skipped b=passed", "base: a=passed b=passed"}, "a.test:1 test_suite major tests/stopped"},
		"an old skip":             {sameTests, []string{"head: a=skipped b=passed", "base: a=skipped b=passed"}, ""},
		"a new test fails":        {addsTest, []string{"head: a=passed b=failed", "head: a=passed b=failed", "base: a=passed"}, failing},
		"a new test needs a server": {
			addsTest, []string{"head: a=passed b=failed:ECONNREFUSED", "head: a=passed b=failed", "base: a=passed"},
			inconclusive + "\ntests unavailable: Some new tests",
		},
		"a new test is about Docker": {
			addsTest, []string{"head: a=passed b=failed:docker-image", "head: a=passed b=failed", "base: a=passed"}, failing,
		},
		"a broken build behind an old crash": {
			sameTests, []string{"head: !no", "head: !no", "base: a=passed !panic"}, "change test_suite major tests/broken",
		},
		"a failure and then a crash": {sameTests, []string{"head: a=failed", "head: !panic", "base: a=passed"}, failing},
		"a new mark skips a test": {
			sourceChanges + "-- before/a.test --\na()\n-- after/a.test --\n@skip\na()\n",
			[]string{"head: a=skipped", "base: a=passed"}, "a.test:2 test_suite minor tests/skipped",
		},
		"an old mark does not explain a stopped test": {
			sourceChanges + "-- before/a.test --\n@skip\nb()\n@test\na()\n-- after/a.test --\n@skip\nb()\na()\n",
			[]string{"head:", "base: a=passed"}, "a.test:3 test_suite major tests/stopped",
		},
		"a test with no known file is deleted": {
			sourceChanges + "-- before/a.test --\na()\nplaceless()\n-- after/a.test --\na()\n",
			[]string{"head: a=passed", "base: a=passed placeless=passed"}, inconclusive,
		},
		"the change fixes a hang": {
			addsTest, []string{"head: a=passed b=passed", "base: hangs"}, "tests unavailable: It is not known",
		},
		"a new test of the change": {addsTest, []string{"head: a=passed b=passed", "base: a=passed", "mixed: a=passed b=failed"}, ""},
		"a new test of nothing": {
			addsTest, []string{"head: a=passed b=passed", "base: a=passed", "mixed: a=passed b=passed"},
			"a.test:1 test_suite minor tests/passes-without-change",
		},
	} {
		t.Run(name, func(t *testing.T) {
			runs := &script{t: t, runs: slices.Clone(test.runs)}
			archive := txtar.Parse([]byte(test.change + "-- want --\n" + test.want))
			if err := checktest.Verify(t.Context(), tests.Checker(machine, runnerOf(runs.run)), archive); err != nil {
				t.Error(err)
			}
			if len(runs.runs) > 0 {
				t.Errorf("%q did not take place", runs.runs)
			}
		})
	}
}

func TestATestThatRunsAwayIsNeverAPass(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	machine := execute.NewMachine(sandboxtest.Open(t), "")
	// Each program ends by itself, so that a fault of the sandbox cannot harm the machine.
	for program, test := range map[string]struct {
		limits execute.Limits
		reason review.Reason
	}{
		"sleep 20":                      {execute.Limits{Time: 200 * time.Millisecond}, review.Timeout},
		"head -c 8000000 /dev/zero":     {execute.Limits{Output: 1 << 20}, review.TooLarge},
		"head -c 8000000 /dev/zero > f": {execute.Limits{Disk: 1 << 20}, review.TooLarge},
	} {
		machine.Limits = test.limits
		run := func(ctx context.Context, in *execute.Workspace, _ []execute.Unit) (execute.Outcome, error) {
			_, err := in.Run(ctx, execute.Command{Args: []string{"sh", "-c", program}})
			return execute.Outcome{"a.test": {Cases: []execute.Case{{Name: "a", State: execute.Passed}}}}, err
		}
		want := fmt.Sprintf("-- want --\na.go test_suite incomplete %s\ntests incomplete %[1]s", test.reason)
		if err := checktest.Verify(t.Context(), tests.Checker(machine, runnerOf(run)), txtar.Parse([]byte(sameTests+want))); err != nil {
			t.Errorf("%s: %v", program, err)
		}
	}
}

func TestPassesDoNotMakeUpForAFailureThatMayBeTheChanges(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	machine := execute.NewMachine(sandboxtest.Open(t), "")
	passes := execute.Results{Cases: []execute.Case{{Name: "a", State: execute.Passed}}}
	lacksPackage := execute.Results{Cases: passes.Cases, Broken: &execute.Breakage{Missing: "Run npm install."}}
	needsServer := execute.Results{Cases: []execute.Case{passes.Cases[0], {Name: "b", State: execute.Failed, Output: "ECONNREFUSED"}}}
	for name, test := range map[string]struct {
		base, head execute.Results
		want       review.Outcome
	}{
		"only the change lacks a package": {passes, lacksPackage, review.NotAvailable},
		"a new test needs a server":       {passes, needsServer, review.NotAvailable},
		"both sides lack a package":       {lacksPackage, lacksPackage, review.Ran},
	} {
		runner := runnerOf(func(_ context.Context, in *execute.Workspace, _ []execute.Unit) (execute.Outcome, error) {
			if in.IsBase {
				return execute.Outcome{"a.test": test.base}, nil
			}
			return execute.Outcome{"a.test": test.head}, nil
		})
		driver := run.Driver{Reviewer: checktest.Approver(), Checkers: []check.Checker{tests.Checker(machine, runner)}}
		report, err := driver.Review(t.Context(), run.Job{Change: checktest.Change(txtar.Parse([]byte(addsTest)))})
		if err != nil {
			t.Fatal(err)
		}
		if got := report.ChangeChecks[0].Outcome; got != test.want {
			t.Errorf("%s: the outcome is %v, want %v", name, got, test.want)
		}
	}
}

func TestTestsThatNoRunnerTakesAreUnexamined(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	checker := tests.Checker(execute.NewMachine(sandboxtest.Open(t), ""), runners.All()...)
	changeTo := func(file string) string { return fmt.Sprintf("-- before/%s --\n1\n-- after/%[1]s --\n2\n", file) }
	const unexamined = "-- want --\ntests unavailable: No built-in runner takes tests"
	for name, archive := range map[string]string{
		"RSpec":                               changeTo("lib/a.rb") + "-- spec/a_spec.rb --\n" + unexamined,
		"Mocha":                               changeTo("a.ts") + "-- package.json --\n{\"scripts\": {\"test\": \"mocha\"}}\n-- test/a.js --\nit('works')\n" + unexamined,
		"a shell script":                      changeTo("release.sh") + "-- test/e2e.sh --\n-- want --\n",
		"no tests":                            changeTo("lib/a.rb") + "-- want --\n",
		"tests that the change cannot affect": changeTo("a.py") + "-- test_b.py --\nimport unittest\nclass B(unittest.TestCase):\n    def test_b(self): pass\n-- want --\n",
	} {
		if err := checktest.Verify(t.Context(), checker, txtar.Parse([]byte(archive))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
