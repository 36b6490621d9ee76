// Package tests runs the project's tests in the sandbox, and reports what the change breaks.
//
// For each runner whose tests the change can affect (trial.go):
//
//  1. The affected units run on the head. Those with a failure run a second time.  2. The base runs only the units that leave a question open, and its results are cached.  3. The two sides are compared test by test (compare.go), and claims are made of the differences (claims.go).  4. New tests run once more against the base's source, to see whether they need the change.
package tests

import (
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
)

// Name is the checker's name, and the prefix of its rule IDs.
const Name = "tests"

// FailingRule is the ID of the rule for a test that the change makes fail.
const FailingRule = Name + "/failing"

// Checker returns the checker that runs these runners' tests on a machine. A nil machine means that the user did not
// ask to run anything, so nothing runs.
func Checker(on *execute.Machine, runners ...execute.Runner) check.Checker {
	checker := check.Checker{Name: Name, Version: 1, Title: "The project's tests", Rules: rules, Judges: judges, Applies: mayAffectTests}
	// Policy cannot turn the tests on. It can require them, and a review without them is then incomplete.
	checker.OptIn = on == nil
	checker.Change = func(ctx context.Context, entireChange *check.Change) (check.Result, error) {
		if on == nil {
			return check.NotAvailable("Pass --run to run the project's tests in the sandbox."), nil
		}
		return runAll(ctx, on, runners, entireChange)
	}
	return checker
}

func mayAffectTests(item change.Item) bool { return !item.Skip.ByChoice() }

func judges(change.Entry, []string) []check.Ability {
	return []check.Ability{failing.Ability("failing tests")}
}

func runAll(ctx context.Context, on *execute.Machine, runners []execute.Runner, entireChange *check.Change) (check.Result, error) {
	if entireChange.Head.Files == nil {
		return check.Result{}, errors.New("this change comes with no copy of its project")
	}
	stage, err := execute.OpenStage(ctx, on.Checkout)
	if err != nil {
		return check.Result{}, err
	}
	defer stage.Close()
	shared := &bench{machine: on, stage: stage, entireChange: entireChange, changed: change.PathsOf(entireChange.Items), hasUnits: map[string]bool{}}
	var result check.Result
	for _, runner := range runners {
		part, err := (&trial{bench: shared, runner: runner}).run(ctx)
		if err != nil {
			part.Coverage = append(part.Coverage, coverageOfFailure(ctx, runner, err))
		}
		result.Add(part)
	}
	unserved, err := shared.unserved(ctx, runners)
	result.Coverage = withUntested(append(result.Coverage, unserved...), entireChange.Items)
	return result, err
}

// coverageOfFailure turns a runner's error into coverage, so that the other runners can continue. A missing tool or
// dependency is only a note; any other error makes the review incomplete.
func coverageOfFailure(ctx context.Context, runner execute.Runner, err error) check.Coverage {
	if gap, isInterrupted := check.Interruption(ctx); isInterrupted {
		return check.Coverage{Gap: gap}
	}
	if missing, isMissing := errors.AsType[execute.Missing](err); isMissing {
		return check.Coverage{Unavailable: string(missing)}
	}
	gap := review.Gap{Reason: review.CheckerError, Detail: fmt.Sprintf("%s did not finish: %v.", runner.Name, err)}
	if stopped, isStopped := errors.AsType[execute.Stopped](err); isStopped {
		gap.Reason = stopped.Reason()
		gap.Detail += " Find the test that hangs or exceeds the limit, or raise the limit in your orangu.conf."
	}
	return check.Coverage{Gap: gap}
}

// withUntested marks each changed file that has no coverage yet as not applicable, since there was no test to run for it.
func withUntested(coverage []check.Coverage, items []change.Item) []check.Coverage {
	spokenFor := map[string]bool{}
	for _, next := range coverage {
		spokenFor[next.Path] = true
	}
	for _, item := range items {
		if !spokenFor[item.Path()] {
			coverage = append(coverage, check.Coverage{Path: item.Path(), NotApplicable: true})
		}
	}
	return coverage
}
