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
	machine *execute.Machine
	stage   *execute.Stage
	whole   *check.Change
	changed []string
	// hasUnits holds the changed paths that affect some runner's tests.
	hasUnits map[string]bool
	// unusedHead is the head's workspace for as long as no code has run in it.
	unusedHead *execute.Workspace
}

// head gives a workspace that holds exactly the head.
func (b *bench) head(ctx context.Context) (_ *execute.Workspace, err error) {
	if b.unusedHead == nil {
		b.unusedHead, err = b.machine.Open(ctx, b.stage, b.whole.Head, b.changed)
	}
	return b.unusedHead, err
}

// trial is one runner's work on a change.
type trial struct {
	*bench
	runner  execute.Runner
	session execute.Session
	// affected holds the units that each changed path can affect.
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

// runs holds what each run has said about the units that it was asked about.
type runs struct {
	units             []execute.Unit
	head, again, base execute.Outcome
	// askedOfBase are the units for which base is known. One of them that it lacks had no test there.
	askedOfBase []execute.Unit
	// withChangedTests are those whose tests or settings the change edits.
	withChangedTests []execute.Unit
	// baseStopped is set if the base has reached a limit, while the head has no failure that the base could explain.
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
	return slices.ContainsFunc(t.whole.Items, func(item change.Item) bool {
		if item.Old.Path != path && item.New.Path != path {
			return false
		}
		diff, _, _ := t.whole.Diffs.Of(item.Entry) // the review reports a file that cannot be read
		return diff != nil && slices.ContainsFunc(diff.Rows, func(row change.Row) bool {
			return (row.Old == 0 || row.New == 0) && t.runner.Selects.MatchString(row.Text)
		})
	})
}

// replaceUnluckyCrashes forgets a first run that has crashed if the second has not, and runs such a unit once more.
// A test that the crash has hidden can then still fail twice.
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

// allPassed does not hold for a unit with no test, or with one that is skipped. The change may have made it so.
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
	in.Base = t.whole.Base
	t.whole.Review.Working(t.runner.Name + " " + activity)
	return t.session.Run(ctx, in, units)
}

// recallBase gives the base's results, of which it runs only those that are not cached.
func (t *trial) recallBase(ctx context.Context, units []execute.Unit) (execute.Outcome, error) {
	if len(units) == 0 {
		return nil, nil
	}
	files, err := t.whole.Base.Files(ctx)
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
		if stored, isKnown := t.whole.Review.Recall(key + string(unit)); isKnown && json.Unmarshal(stored, &results) == nil {
			outcome[unit] = results
		} else {
			unknown = append(unknown, unit)
		}
	}
	if len(unknown) == 0 {
		return outcome, nil
	}
	fresh, err := t.runOn(ctx, t.whole.Base, true, "on the base", unknown)
	if err != nil {
		return nil, fmt.Errorf("on the base, %w", err)
	}
	for _, unit := range unknown {
		outcome[unit] = fresh[unit]
		// A failure on the base excuses one on the head. If it was bad luck, it must not go on doing so.
		if stored, err := json.Marshal(fresh[unit]); err == nil && fresh[unit].Broken == nil && !fresh[unit].HasFailure() {
			t.whole.Review.Remember(key+string(unit), stored)
		}
	}
	return outcome, nil
}

// baseKey spells out all that bears on the base's results. The date is among that, since tests depend on it.
func (t *trial) baseKey(ctx context.Context) (string, error) {
	digest, err := t.whole.Base.Digest(ctx)
	today := time.Now().Format(time.DateOnly)
	return fmt.Sprintf("%q %q %q %q %s %s ", t.runner.Name, t.session.Tools, t.session.Stamp, t.machine.Sandbox(), today, digest), err
}

// passingWithoutSource gives those of the new tests that also pass with the base's source.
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
	outcome, err := t.runOn(ctx, t.whole.Base.With(t.whole.Head, t.runner.IsTest), false, "on the new tests alone", slices.Compact(units))
	// A test of a fix may well hang or crash without it. This run gives only advice, so its failure is ignored.
	if err != nil && ctx.Err() == nil {
		return nil, nil
	}
	states := map[execute.Unit]map[string]execute.CaseState{}
	for unit, results := range outcome {
		states[unit] = statesOf(results)
	}
	// One case that needs the change justifies its whole test, whose other cases cover what must stay as it was.
	isNeeded := map[declaration]bool{}
	for _, next := range added {
		if states[next.unit][next.Name] != execute.Passed {
			isNeeded[declaration{string(next.unit), next.Declared}] = true
		}
	}
	return slices.DeleteFunc(added, func(next test) bool { return isNeeded[declaration{string(next.unit), next.Declared}] }), err
}

// sources reads the files in which the change has left tests.
func (t *trial) sources() sources {
	entries := map[string]change.Entry{}
	for _, item := range t.whole.Items {
		if item.Old.Exists() {
			entries[item.Old.Path] = item.Entry
		}
	}
	return func(oldPath string) (now testFile) {
		entry, isChanged := entries[oldPath]
		if !isChanged {
			return testFile{path: oldPath}
		}
		before, after, _ := t.whole.Diffs.Texts(entry) // one that cannot be read holds no test
		return testFile{path: entry.New.Path, isChanged: true, text: after, formerText: before}
	}
}

// coverage passes a changed file only if some test that it can affect has passed, or a failure is claimed.
// Other tests' passes do not make up for a failure that may be the change's.
func (t *trial) coverage(found comparison) (coverage []check.Coverage) {
	for _, item := range t.whole.Items {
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
