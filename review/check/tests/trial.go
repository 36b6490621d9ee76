package tests

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
)

// bench is what the runners of one review share.
type bench struct {
	machine      *execute.Machine
	stage        *execute.Stage
	entireChange *check.Change
	changed      []string
	// hasUnits is true for each changed path that affects some runner's tests.
	hasUnits map[string]bool
	// unusedHead is a workspace of the head in which no code has run yet, and which can therefore be reused. It may be nil.
	unusedHead *execute.Workspace
}

// head returns an unmodified workspace of the head.
func (b *bench) head(ctx context.Context) (_ *execute.Workspace, err error) {
	if b.unusedHead == nil {
		b.unusedHead, err = b.machine.Open(ctx, b.stage, b.entireChange.Head, b.changed)
	}
	return b.unusedHead, err
}

// trial is one runner's work on a change.
type trial struct {
	*bench
	runner  execute.Runner
	session execute.Session
	// affected maps each changed path to the units that it can affect.
	affected map[string][]execute.Unit
}

func (t *trial) run(ctx context.Context) (check.Result, error) {
	head, err := t.head(ctx)
	if err != nil {
		return check.Result{}, err
	}
	if t.affected, err = t.runner.Affected(ctx, head); err != nil {
		return check.Result{}, err
	}
	for path, own := range t.affected {
		t.hasUnits[path] = t.hasUnits[path] || len(own) > 0
	}
	units := t.affectedBy(func(string) bool { return true })
	if len(units) == 0 {
		return check.Result{}, nil
	}
	if t.session, err = t.runner.Prepare(ctx, head); err != nil {
		return check.Result{}, err
	}
	runs, err := t.runBothSides(ctx, units)
	if err != nil {
		return check.Result{Tools: t.session.Tools}, err
	}
	found := compare(runs, t.sources())
	result := check.Result{Tools: t.session.Tools, Claims: found.claims(), Coverage: t.coverage(found)}
	if runs.baseStopped != nil {
		sentence := fmt.Sprintf("It is not known whether any test has stopped running: %v.", runs.baseStopped)
		result.Coverage = append(result.Coverage, check.Coverage{Unavailable: sentence})
	}
	needless, err := t.passingWithoutSource(ctx, found.added)
	result.Claims = append(result.Claims, claimsOfNeedless(needless)...)
	return result, err
}

// affectedBy lists, in order, the units that some of the changed paths can affect.
func (t *trial) affectedBy(counts func(path string) bool) (units []execute.Unit) {
	for path, own := range t.affected {
		if counts(path) {
			units = append(units, own...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(units)))
}

// runs has the results of the first and second run on the head, and of the run on the base.
type runs struct {
	units             []execute.Unit
	head, again, base execute.Outcome
	// askedOfBase are the units whose results on the base are known. Such a unit with no entry in base had no tests there.
	askedOfBase []execute.Unit
	// withChangedTests are the units whose tests or test settings the change edits.
	withChangedTests []execute.Unit
	// baseStopped is set if the base's run hit a sandbox limit. That is tolerated only if nothing failed on the head.
	baseStopped error
}

func (t *trial) runBothSides(ctx context.Context, units []execute.Unit) (all runs, err error) {
	all.units = units
	if all.head, err = t.runOnHead(ctx, "on the change", units); err != nil {
		return runs{}, err
	}
	failed := slices.DeleteFunc(slices.Clone(units), func(unit execute.Unit) bool { return !all.head[unit].HasFailure() })
	// The entire unit runs again, since a test may fail only after another.
	if all.again, err = t.runOnHead(ctx, "again on what failed", failed); err != nil {
		return runs{}, err
	}
	if err := t.replaceUnluckyCrashes(ctx, all); err != nil {
		return runs{}, err
	}
	all.withChangedTests = t.affectedBy(t.mayStopTests)
	all.askedOfBase = slices.DeleteFunc(slices.Clone(units), func(unit execute.Unit) bool {
		return allPassed(all.head[unit]) && !slices.Contains(all.withChangedTests, unit)
	})
	all.base, err = t.recallBase(ctx, all.askedOfBase)
	// The change may be the very fix for a test that hangs.
	if _, isStopped := errors.AsType[execute.Stopped](err); isStopped && len(failed) == 0 {
		all.askedOfBase, all.baseStopped = nil, err
		return all, nil
	}
	return all, err
}

// mayStopTests reports whether the change to a file can keep tests from running.
func (t *trial) mayStopTests(path string) bool {
	if t.runner.IsTest(path) {
		return true
	}
	if t.runner.Selects == nil || len(t.affected[path]) == 0 {
		return false
	}
	return slices.ContainsFunc(t.entireChange.Items, func(item change.Item) bool {
		if item.Old.Path != path && item.New.Path != path {
			return false
		}
		diff, _, _ := t.entireChange.Diffs.Of(item.Entry) // the review reports a file that cannot be read
		return diff != nil && slices.ContainsFunc(diff.Rows, func(row change.Row) bool {
			return (row.Old == 0 || row.New == 0) && t.runner.Selects.MatchString(row.Text)
		})
	})
}

// replaceUnluckyCrashes discards a first run that crashed if the second did not. If the second run had a failure, the
// unit runs a third time, so that a test which the crash hid can still fail twice.
func (t *trial) replaceUnluckyCrashes(ctx context.Context, all runs) error {
	var unsettled []execute.Unit
	for _, unit := range all.units {
		if first, again := all.head[unit], all.again[unit]; first.Broken != nil && first.Broken.Missing == "" && again.Broken == nil {
			all.head[unit] = again
			if again.HasFailure() {
				unsettled = append(unsettled, unit)
			}
		}
	}
	third, err := t.runOnHead(ctx, "again on what failed", unsettled)
	for _, unit := range unsettled {
		all.again[unit] = third[unit]
	}
	return err
}

// allPassed is false for a unit with no tests or with a skipped test, since the change may have caused either.
func allPassed(results execute.Results) bool {
	isOther := func(next execute.Case) bool { return !hasPassed(next) }
	return results.Broken == nil && len(results.Cases) > 0 && !slices.ContainsFunc(results.Cases, isOther)
}

func (t *trial) runOnHead(ctx context.Context, activity string, units []execute.Unit) (execute.Outcome, error) {
	if len(units) == 0 {
		return nil, nil
	}
	in, err := t.head(ctx)
	if err != nil {
		return nil, err
	}
	return t.runIn(ctx, in, activity, units)
}

func (t *trial) runOn(ctx context.Context, version execute.Version, isBase bool, activity string, units []execute.Unit) (execute.Outcome, error) {
	t.unusedHead = nil
	in, err := t.machine.Open(ctx, t.stage, version, t.changed)
	if err != nil {
		return nil, err
	}
	in.IsBase = isBase
	return t.runIn(ctx, in, activity, units)
}

func (t *trial) runIn(ctx context.Context, in *execute.Workspace, activity string, units []execute.Unit) (execute.Outcome, error) {
	t.unusedHead = nil
	in.Base = t.entireChange.Base
	t.entireChange.Review.Working(t.runner.Name + " " + activity)
	return t.session.Run(ctx, in, units)
}

// recallBase returns the units' results on the base, running only the units that are not cached.
func (t *trial) recallBase(ctx context.Context, units []execute.Unit) (execute.Outcome, error) {
	if len(units) == 0 {
		return nil, nil
	}
	files, err := t.entireChange.Base.Files(ctx)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	key, err := t.baseKey(ctx)
	if err != nil {
		return nil, err
	}
	outcome := execute.Outcome{}
	var unknown []execute.Unit
	for _, unit := range units {
		var results execute.Results
		if stored, isKnown := t.entireChange.Review.Recall(key + string(unit)); isKnown && json.Unmarshal(stored, &results) == nil {
			outcome[unit] = results
		} else {
			unknown = append(unknown, unit)
		}
	}
	if len(unknown) == 0 {
		return outcome, nil
	}
	fresh, err := t.runOn(ctx, t.entireChange.Base, true, "on the base", unknown)
	if err != nil {
		return nil, fmt.Errorf("on the base, %w", err)
	}
	for _, unit := range unknown {
		outcome[unit] = fresh[unit]
		// Cache only clean results. A failure on the base excuses the same failure on the head, so a cached flaky
		// failure would keep hiding a real one.
		if stored, err := json.Marshal(fresh[unit]); err == nil && fresh[unit].Broken == nil && !fresh[unit].HasFailure() {
			t.entireChange.Review.Remember(key+string(unit), stored)
		}
	}
	return outcome, nil
}

// baseKey returns the cache key for the base's results. It includes today's date, since tests can depend on the date.
func (t *trial) baseKey(ctx context.Context) (string, error) {
	digest, err := t.entireChange.Base.Digest(ctx)
	today := time.Now().Format(time.DateOnly)
	return fmt.Sprintf("%q %q %q %q %s %s ", t.runner.Name, t.session.Tools, t.session.Stamp, t.machine.Sandbox(), today, digest), err
}

// passingWithoutSource returns those of the new tests that also pass with the base's source.
func (t *trial) passingWithoutSource(ctx context.Context, added []test) ([]test, error) {
	ofChangedSource := t.affectedBy(func(path string) bool { return !t.runner.IsTest(path) })
	// Tests that are added to code which the change leaves alone are meant to pass without it.
	added = slices.DeleteFunc(slices.Clone(added), func(next test) bool { return !slices.Contains(ofChangedSource, next.unit) })
	var units []execute.Unit
	for _, next := range added {
		units = append(units, next.unit)
	}
	if len(units) == 0 {
		return nil, nil
	}
	outcome, err := t.runOn(ctx, t.entireChange.Base.With(t.entireChange.Head, t.runner.IsTest), false, "on the new tests alone", slices.Compact(units))
	// A test of a fix may well hang or crash without it. This run gives only advice, so its failure is ignored.
	if err != nil && ctx.Err() == nil {
		return nil, nil
	}
	states := map[execute.Unit]map[string]execute.CaseState{}
	for unit, results := range outcome {
		states[unit] = statesOf(results)
	}
	// If any case of a test function fails without the change, the function is justified: its other cases may check
	// behaviour that must stay the same.
	isNeeded := map[declaration]bool{}
	for _, next := range added {
		if states[next.unit][next.Name] != execute.Passed {
			isNeeded[declaration{string(next.unit), next.Declared}] = true
		}
	}
	return slices.DeleteFunc(added, func(next test) bool { return isNeeded[declaration{string(next.unit), next.Declared}] }), err
}

// sources returns a function that reads what the change did to a test's file.
func (t *trial) sources() sources {
	entries := map[string]change.Entry{}
	for _, item := range t.entireChange.Items {
		if item.Old.Exists() {
			entries[item.Old.Path] = item.Entry
		}
	}
	return func(oldPath string) (now testFile) {
		entry, isChanged := entries[oldPath]
		if !isChanged {
			return testFile{path: oldPath}
		}
		before, after, _ := t.entireChange.Diffs.Texts(entry) // an unreadable file counts as having no tests
		return testFile{path: entry.New.Path, isChanged: true, text: after, formerText: before}
	}
}

// coverage counts a changed file as examined only if a test that it can affect passed, or failed with a claim. No file
// counts while the comparison is undecided: other passing tests do not make up for a failure that the change may have
// caused.
func (t *trial) coverage(found comparison) (coverage []check.Coverage) {
	for _, item := range t.entireChange.Items {
		units := slices.Concat(t.affected[item.Old.Path], t.affected[item.New.Path])
		if !found.isUndecided() && slices.ContainsFunc(units, func(unit execute.Unit) bool { return found.examined[unit] }) {
			coverage = append(coverage, check.Coverage{Path: item.Path(), Whole: true})
		}
	}
	// These have no path, so they do not cancel a file's pass.
	for _, sentence := range found.unexamined() {
		coverage = append(coverage, check.Coverage{Unavailable: sentence})
	}
	return coverage
}
