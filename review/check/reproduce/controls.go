package reproduce

// This file runs the controls, which decide whether a proposal demonstrates the claimed fault.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
)

// attempt is a proposal and the result of running it. Its evidence says Reproduced once it has passed the controls,
// although the second reading is still to come.
type attempt struct {
	proposal  proposal
	evidence  review.Evidence
	fix       []review.Edit
	isGivenUp bool
	// obstacle is set if the attempt showed nothing because of the machine or a malformed reply, rather than the test.
	obstacle string
}

func untested(of proposal, why string) attempt {
	return attempt{proposal: of, evidence: review.Evidence{State: review.Untested, Detail: strings.TrimSpace(why)}}
}

// examination is the runs of one proposal.
type examination struct {
	*trial
	lab      *lab
	proposal proposal
	fix      fix
	// onHead is the first run.
	onHead observation
}

// examine runs a proposal through the controls. It returns an error only for a problem that another proposal would not
// avoid.
func (t *trial) examine(ctx context.Context, of proposal) (attempt, error) {
	opened, err := t.openLab(ctx)
	if err != nil {
		return attempt{}, err
	}
	defer opened.stage.Close()
	result, err := (&examination{trial: t, lab: opened, proposal: of}).run(ctx)
	if why, isInvalid := errors.AsType[invalid](err); isInvalid {
		return untested(of, t.sentence(string(why))), nil
	}
	return result, err
}

func (e *examination) run(ctx context.Context) (attempt, error) {
	files, err := e.Whole.Head.Files(ctx)
	if err != nil {
		return attempt{}, err
	}
	if err := e.proposal.checkTest(files); err != nil {
		return attempt{}, err
	}
	err = e.lab.prepare(ctx, e.runnersFor(e.path), e.withTest(e.Whole.Head, nil), e.proposal.TestPath)
	if errors.Is(err, errNoRunner) {
		err = invalid(fmt.Sprintf("No test runner of the project takes %s for a test.", e.proposal.TestPath))
	}
	if err != nil {
		return attempt{}, err
	}
	if e.onHead, err = e.observe(ctx, e.Whole.Head, nil); err != nil {
		return attempt{}, err
	}
	switch {
	case e.onHead.passes():
		return e.conclude(review.NotReproduced, "The test passes on the code as it is.", e.onHead), nil
	case !e.onHead.fails() && e.onHead.problem == "" && e.onHead.obstacle == "":
		return e.conclude(review.Untested, "No test of the file ran. It was skipped, or the runner did not find it.", e.onHead), nil
	case !e.onHead.fails():
		return e.conclude(review.Untested, "The test does not build, load or run. "+e.onHead.obstacle, e.onHead), nil
	}
	if e.fix, err = e.fixOf(ctx, e.proposal, files); err != nil {
		return attempt{}, err
	}
	if !e.lab.runner.IsTest(e.path) && !slices.ContainsFunc(e.fix.edits, func(edit review.Edit) bool { return !e.lab.runner.IsTest(edit.Path) }) {
		return attempt{}, invalid("The fix edits only tests and their helpers.")
	}
	for _, control := range []func(context.Context) (*attempt, error){e.passesWithFix, e.failsWithDeadFix, e.ignoresComments, e.keepsOtherTests} {
		refusal, err := control(ctx)
		if err != nil {
			return attempt{}, err
		}
		if refusal != nil {
			return *refusal, nil
		}
	}
	accepted := e.conclude(review.Reproduced, "", e.onHead)
	accepted.fix = e.fix.edits
	accepted.evidence.OnBase, err = e.onBase(ctx)
	return accepted, err
}

func (o observation) fails() bool { return len(o.failed) > 0 || o.isStopped }

func (o observation) passes() bool { return len(o.passed) > 0 && !o.fails() && o.problem == "" }

func (o observation) output() string {
	var parts []string
	for _, next := range o.failed {
		parts = append(parts, next.Output)
	}
	if len(parts) == 0 {
		return o.problem
	}
	return strings.Join(parts, "\n")
}

func namesOf(cases []execute.Case) (names []string) {
	for _, next := range cases {
		names = append(names, next.Name)
	}
	return slices.Sorted(slices.Values(names))
}

func (e *examination) withTest(version execute.Version, edited map[string]string) execute.Version {
	texts := map[string]string{e.proposal.TestPath: e.proposal.TestSource}
	maps.Copy(texts, edited)
	return version.WithTexts(texts)
}

func (e *examination) observe(ctx context.Context, version execute.Version, edited map[string]string) (observation, error) {
	return e.lab.observe(ctx, e.withTest(version, edited), e.proposal.TestSource)
}

func (e *examination) conclude(state review.EvidenceState, why string, shown observation) attempt {
	const maxOutputBytes = 4 << 10
	// Strip colour codes before masking, since one inside a secret would hide it from the mask.
	output := e.Mask(shell.Plain(strings.ReplaceAll(shown.output(), e.lab.stage.Dir()+"/", "")))
	return attempt{proposal: e.proposal, obstacle: e.sentence(shown.obstacle), evidence: review.Evidence{
		State: state, Detail: e.sentence(why), TestPath: e.proposal.TestPath, TestSource: e.proposal.TestSource,
		Command: shown.command, Output: shell.PlainExcerpt(output, maxOutputBytes),
	}}
}

// refuse is for a test that fails, but has not shown that the claimed fault is the cause.
func (e *examination) refuse(why string, shown observation) (*attempt, error) {
	return new(e.conclude(review.Untested, why, shown)), nil
}

func (e *examination) passesWithFix(ctx context.Context) (*attempt, error) {
	fixed, err := e.fix.texts(e.fix.edits)
	if err != nil {
		return nil, err
	}
	seen, err := e.observe(ctx, e.Whole.Head, fixed)
	if err != nil {
		return nil, err
	}
	// Every case that failed must now pass. A case that the fix merely keeps from running has not passed.
	passed := namesOf(seen.passed)
	isLost := func(failed execute.Case) bool { return !slices.Contains(passed, failed.Name) }
	if seen.isStopped && e.onHead.isStopped {
		seen.obstacle = "The tests reach a limit of the sandbox, with and without the fix."
	}
	if !seen.passes() || slices.ContainsFunc(e.onHead.failed, isLost) {
		return e.refuse("The test fails, but does not pass with the fix either.", seen)
	}
	// If the first run was stopped, it has no command, so this run's is taken.
	e.onHead.command = seen.command
	return nil, nil
}

const readsSource = "The test's result changes with the comments in the source, so it is flaky or reads the source as text."

// failsWithDeadFix checks that the test still fails when the fix is present only as comments. This is also the test's
// second failing run, which makes flakiness unlikely.
func (e *examination) failsWithDeadFix(ctx context.Context) (*attempt, error) {
	dead, err := e.fix.asDeadCode()
	if err != nil {
		return nil, err
	}
	seen, err := e.observe(ctx, e.Whole.Head, dead)
	if err == nil && !seen.passes() && !seen.fails() {
		// The comments broke the build, since a comment is not valid everywhere. Rerun on the unchanged head instead.
		seen, err = e.observe(ctx, e.Whole.Head, nil)
	}
	if err != nil || seen.fails() {
		return nil, err
	}
	return e.refuse(readsSource, e.onHead)
}

func (e *examination) ignoresComments(ctx context.Context) (*attempt, error) {
	fixed, err := e.fix.withFaultAsComments()
	if err != nil {
		return nil, err
	}
	seen, err := e.observe(ctx, e.Whole.Head, fixed)
	if err != nil || !seen.fails() {
		return nil, err
	}
	return e.refuse(readsSource, seen)
}

// keepsOtherTests compares the sets of passing tests, since some may fail with and without the fix.
func (e *examination) keepsOtherTests(ctx context.Context) (*attempt, error) {
	texts, err := e.fix.texts(e.fix.edits)
	if err != nil {
		return nil, err
	}
	fixed := e.Whole.Head.WithTexts(texts)
	units, err := e.lab.nearbyUnits(ctx, fixed, slices.Sorted(maps.Keys(texts)))
	if err != nil || len(units) == 0 {
		return nil, err
	}
	// If the run with the fix does not finish, the fix is blamed only if the run without it does.
	after, afterErr := e.lab.run(ctx, fixed, units)
	if afterErr == nil {
		units = slices.DeleteFunc(units, func(unit execute.Unit) bool { return !after[unit].HasFailure() })
	}
	if len(units) == 0 {
		return nil, ctx.Err()
	}
	before, _ := e.lab.run(ctx, e.Whole.Head, units)
	for _, unit := range units {
		if output, isBroken := brokenBy(before[unit], after[unit], afterErr); isBroken {
			refusal := e.conclude(review.NotReproduced, "The fix breaks a test of the project.", observation{problem: output, command: before[unit].Command})
			return &refusal, ctx.Err()
		}
	}
	return nil, ctx.Err()
}

// brokenBy returns the output of a test that passes without the fix, and fails or is cut short with it.
func brokenBy(before, after execute.Results, afterErr error) (output string, isBroken bool) {
	passed := map[string]bool{}
	for _, next := range before.Cases {
		if next.State == execute.Passed {
			passed[next.Name] = true
		}
	}
	for _, next := range after.Cases {
		if next.State == execute.Failed && passed[next.Name] {
			return next.Name + "\n" + next.Output, true
		}
	}
	switch {
	case len(passed) == 0 || before.Broken != nil:
		return "", false
	case afterErr != nil:
		return afterErr.Error(), true
	case after.Broken != nil:
		return after.Broken.Output, true
	}
	return "", false
}

var baseSentences = map[review.BaseResult]string{
	review.BasePasses:     "The test passes before the change.\n",
	review.BaseFailsAlike: "The test fails in the same way before the change.\n",
}

// onBase runs the test on the base, to tell whether the change introduced the fault. The fault counts as old only if
// the same cases fail there with the same output.
func (e *examination) onBase(ctx context.Context) (review.BaseResult, error) {
	if !e.File.Diff.Entry.Old.Exists() {
		return review.BaseCannotRun, nil
	}
	seen, err := e.observe(ctx, e.Whole.Base, nil)
	symptom := symptomOf(seen.output())
	isAlike := slices.Equal(namesOf(seen.failed), namesOf(e.onHead.failed)) && symptom != "" && symptom == symptomOf(e.onHead.output())
	switch {
	case seen.passes():
		return review.BasePasses, err
	case !seen.fails():
		return review.BaseCannotRun, err
	case isAlike:
		return review.BaseFailsAlike, err
	}
	return review.BaseFailsOtherwise, err
}

var (
	// pytest quotes the source around each frame, and starts the lines of the error itself with an E.
	pytestError = regexp.MustCompile(`(?m)^E {2,}.*$`)
	// incidental matches what differs between two runs of the same failure: stack frames, line numbers, and whatever
	// volatile matches.
	incidental = regexp.MustCompile(`(?m)^\s+at .*$|^\s+File ".*\n(?: {4}.*\n)*|^goroutine \d+ (?s:.*)|\.\w+:\d+(?::\d+)?|` + volatile.String())
)

// symptomOf reduces a failure's output to the parts that stay the same when code is moved.
func symptomOf(output string) string {
	if lines := pytestError.FindAllString(output, -1); lines != nil {
		output = strings.Join(lines, "\n")
	}
	return strings.Join(strings.Fields(incidental.ReplaceAllString(output, "")), " ")
}
