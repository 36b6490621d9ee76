package tests

// This file compares the runs, test by test. It does no I/O.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

// test is a test case, with the unit and the command that ran it.
type test struct {
	execute.Case
	unit    execute.Unit
	command string
}

// breakage is a unit that failed to build or to finish, with the command that ran it.
type breakage struct {
	execute.Breakage
	unit    execute.Unit
	command string
}

// comparison classifies the tests by what the change has done to them. Each list is in the order of the units.
type comparison struct {
	// These fail twice on the head: regressed passed on the base, and newFailing did not run there.
	regressed, newFailing []test
	broken                []breakage
	// These passed on the base, and no longer run. The change marks those in turnedOff as skipped. Those in unreported
	// have no known file, and may simply have been deleted or renamed.
	stopped, turnedOff, unreported []test
	// added are new, and pass.
	added []test

	// These fail or vary regardless of the change.
	flaky, alreadyFailing []test
	// These fail, but perhaps only because the sandbox lacks something, such as a network.
	excusedNew       []test
	excusedBreakages []breakage
	// doubtful are those of excusedBreakages that were not broken on the base, so the change may be the cause.
	doubtful []breakage

	// examined is the set of units that have shown something about the change, good or bad.
	examined map[execute.Unit]bool
}

// sources maps a file's path on the base to its state after the change.
type sources func(oldPath string) testFile

// testFile is a file after the change. Its path is "" if it was deleted. Its texts are set only if it was changed.
type testFile struct {
	path             string
	isChanged        bool
	text, formerText string
}

// statesOf returns each case's state by name. A name that is reported twice counts as failed if either report is a failure.
func statesOf(results execute.Results) map[string]execute.CaseState {
	states := make(map[string]execute.CaseState, len(results.Cases))
	for _, next := range results.Cases {
		if states[next.Name] != execute.Failed {
			states[next.Name] = next.State
		}
	}
	return states
}

func compare(all runs, now sources) comparison {
	c := comparison{examined: map[execute.Unit]bool{}}
	old, running, moved := namesIn(all.base), declaredIn(all.head, all.again), failuresThatLeft(all)
	for _, unit := range all.units {
		head, base := all.head[unit], all.base[unit]
		blamed := len(c.regressed) + len(c.newFailing)
		isBaseKnown := slices.Contains(all.askedOfBase, unit) && base.Broken == nil
		c.compareCases(unit, all, old, moved, isBaseKnown)
		switch {
		case head.Broken == nil:
			c.findStopped(unit, all, running, now)
		case len(c.regressed)+len(c.newFailing) > blamed:
			// A failing test probably aborted the run. It already has a finding, so the breakage needs none.
		default:
			c.addBreakage(unit, head, base)
		}
	}
	return c
}

func (c *comparison) compareCases(unit execute.Unit, all runs, old, movedFailures map[string]bool, isBaseKnown bool) {
	head := all.head[unit]
	second, before := statesOf(all.again[unit]), statesOf(all.base[unit])
	for _, next := range head.Cases {
		ran := test{Case: next, unit: unit, command: head.Command}
		// If the second run crashed before it reached the test, the test still counts as failing twice.
		failsAgain := second[next.Name] == execute.Failed || second[next.Name] == "" && all.again[unit].Broken != nil
		switch {
		case next.State == execute.Skipped:
		case next.State == execute.Passed:
			c.examined[unit] = true
			if isBaseKnown && !old[next.Name] {
				c.added = append(c.added, ran)
			}
		case !failsAgain:
			c.flaky = append(c.flaky, ran)
		case before[next.Name] == execute.Passed:
			c.examined[unit] = true
			c.regressed = append(c.regressed, ran)
		case before[next.Name] == execute.Failed || movedFailures[next.Name] || !isBaseKnown:
			c.alreadyFailing = append(c.alreadyFailing, ran)
		case all.base[unit].HasFailure() || needsMore.MatchString(next.Output):
			c.excusedNew = append(c.excusedNew, ran)
		default:
			c.examined[unit] = true
			c.newFailing = append(c.newFailing, ran)
		}
	}
}

// needsMore matches the output of a test that needs a network, service, program or environment variable which the
// sandbox lacks. It excuses only new tests; for an existing test, the run on the base shows the same thing.
var needsMore = regexp.MustCompile(`(?i)connection refused|network is unreachable|name resolution|no such host|could not connect|` +
	`name or service not known|UnknownHost|E(?:CONNREFUSED|NOTFOUND|AI_AGAIN|NETUNREACH|ACCES|PERM|ROFS)\b|read-only file system|` +
	`operation not permitted|permission denied|command not found|executable file not found|not a git repository|` +
	`docker(?: daemon| environment|\.sock|exception)|(?:missing|set the) .{0,40}environment variable|` +
	`environment variable.{0,60}(?:not set|not found|required|missing|must be)|(?-i:KeyError: '[A-Z]+_[A-Z_]+')`)

func (c *comparison) addBreakage(unit execute.Unit, head, base execute.Results) {
	found := breakage{*head.Broken, unit, head.Command}
	// An old crash halfway through the tests does not excuse a build that now fails.
	isOld := base.Broken != nil && (len(head.Cases) > 0 || !slices.ContainsFunc(base.Cases, hasPassed))
	// A base whose command succeeded but wrote no report does not excuse a head whose command fails.
	isOld = isOld && (!base.Broken.IsSilent || found.IsSilent)
	isNew := len(base.Cases) == 0
	if found.Missing != "" || isOld || isNew && needsMore.MatchString(found.Output) {
		c.excusedBreakages = append(c.excusedBreakages, found)
		if base.Broken == nil {
			c.doubtful = append(c.doubtful, found)
		}
		return
	}
	c.examined[unit] = true
	c.broken = append(c.broken, found)
}

// isUndecided reports whether nothing blocks, though some tests fail only with the change.
func (c comparison) isUndecided() bool {
	blocking := len(c.regressed) + len(c.newFailing) + len(c.broken) + len(c.stopped)
	return blocking == 0 && len(c.doubtful)+len(c.excusedNew) > 0
}

func hasPassed(next execute.Case) bool { return next.State == execute.Passed }

// failuresThatLeft returns the names of tests that failed on the base and are no longer in their unit, such as after a
// file is renamed.
func failuresThatLeft(all runs) map[string]bool {
	names := map[string]bool{}
	for unit, results := range all.base {
		now := statesOf(all.head[unit])
		for _, next := range results.Cases {
			if next.HasFailed() && now[next.Name] == "" {
				names[next.Name] = true
			}
		}
	}
	return names
}

// namesIn returns the test names of all units together, so that a test which moves to another unit does not count as new.
func namesIn(outcome execute.Outcome) map[string]bool {
	names := map[string]bool{}
	for _, results := range outcome {
		for _, next := range results.Cases {
			names[next.Name] = true
		}
	}
	return names
}

// declaration identifies a test function by file and name, so that it still matches if its parameters or its enclosing
// class or suite change.
type declaration struct{ path, name string }

// declaredIn returns the declarations for which any case ran without being skipped. Each of those cases also has a
// second key: its unit and full name.
func declaredIn(outcomes ...execute.Outcome) map[declaration]bool {
	running := map[declaration]bool{}
	for _, outcome := range outcomes {
		for unit, results := range outcome {
			for _, next := range results.Cases {
				if next.State != execute.Skipped {
					running[declaration{next.Place.Path, next.Declared}] = true
					running[declaration{string(unit), next.Name}] = true
				}
			}
		}
	}
	return running
}

// findStopped lists the tests that passed on the base and are still in the source, but no longer run.
func (c *comparison) findStopped(unit execute.Unit, all runs, running map[declaration]bool, now sources) {
	base, seen := all.base[unit], map[declaration]bool{}
	for _, next := range base.Cases {
		file, key := now(next.Place.Path), declaration{next.Place.Path, next.Declared}
		isRunning := running[declaration{string(unit), next.Name}] || running[declaration{file.path, next.Declared}]
		if next.State != execute.Passed || isRunning || seen[key] {
			continue
		}
		seen[key] = true
		if file.isChanged {
			next.Place.Path, next.Place.Line = file.path, lineOf(file.text, next.Declared)
		}
		gone := test{Case: next, unit: unit, command: base.Command}
		switch {
		case file.isChanged && next.Place.Line == 0:
			// The test was deleted or renamed, which is visible in the diff.
		case next.Place.Path == "" && slices.Contains(all.withChangedTests, unit):
			c.unreported = append(c.unreported, gone)
		case next.Place.Path != string(unit) && now(string(unit)).isChanged:
			// The unit is a changed file that inherited the test from another file, such as from a base class. The diff
			// shows that it no longer does.
		case file.isChanged && file.marksSkipped(next.Place.Line):
			c.turnedOff = append(c.turnedOff, gone)
		default:
			c.examined[unit] = true
			c.stopped = append(c.stopped, gone)
		}
	}
}

var comment = regexp.MustCompile(`^\s*(?://|#[^\[]|/?\*)`)

// lineOf returns the number of the first non-comment line with a test's name, either quoted or followed by "(" or "<", or 0.
func lineOf(text, name string) int {
	named := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\s*[(<]|["'` + "`]" + regexp.QuoteMeta(name) + `["'` + "`]")
	for i, line := range strings.Split(text, "\n") {
		if strings.Contains(line, name) && named.MatchString(line) && !comment.MatchString(line) {
			return i + 1
		}
	}
	return 0
}

var skipMark = regexp.MustCompile(`(?i)skip|xfail|expectedFailure|\bx(?:it|test|describe)\b|\.todo\b|@(?:Disabled|Ignore)|#\[ignore|` +
	// A bare marker, such as "slow", is how a test is left out of pytest's usual run.
	`\bpytest\.mark\.\w+\s*$`)

// marksSkipped reports whether the change adds a skip marker anywhere above the test on this line, or in the test's
// first lines.
func (f testFile) marksSkipped(line int) bool {
	const linesBelow = 4
	lines := strings.Split(f.text, "\n")
	// gained counts how many more times each line occurs in the file than before.
	gained := map[string]int{}
	for _, text := range lines {
		gained[strings.TrimSpace(text)]++
	}
	for text := range strings.Lines(f.formerText) {
		gained[strings.TrimSpace(text)]--
	}
	isNewMark := func(text string) bool { return gained[strings.TrimSpace(text)] > 0 && skipMark.MatchString(text) }
	return slices.ContainsFunc(lines[:min(line+linesBelow, len(lines))], isNewMark)
}
