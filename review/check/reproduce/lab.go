package reproduce

// This file runs tests on variants of the project.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// longestRun bounds each command. A test of a single fault that takes longer has hung, as a model's test may well do.
const longestRun = 2 * time.Minute

// A lab runs tests in the sandbox. It has exclusive use of the project's stage, so it is open only while tests run and
// never while waiting for the model.
type lab struct {
	machine execute.Machine
	stage   *execute.Stage
	// runner, session and units are those of the test file, and are set by [lab.prepare].
	runner   execute.Runner
	session  execute.Session
	units    []execute.Unit
	testPath string
}

func (r reproducer) openLab(ctx context.Context) (*lab, error) {
	stage, err := execute.OpenStage(ctx, r.machine.Checkout)
	if err != nil {
		return nil, err
	}
	opened := &lab{machine: *r.machine, stage: stage}
	opened.machine.Limits.Time = min(cmp.Or(r.machine.Limits.Time, longestRun), longestRun)
	return opened, nil
}

var errNoRunner = errors.New("no runner takes the file for a test")

// prepare finds the runner of a test file, and its dependencies.
func (l *lab) prepare(ctx context.Context, runners []execute.Runner, version execute.Version, testPath string) error {
	in, err := l.machine.Open(ctx, l.stage, version, []string{testPath})
	if err != nil {
		return err
	}
	for _, runner := range runners {
		if !runner.IsTest(testPath) {
			continue
		}
		affected, err := runner.Affected(ctx, in)
		if err != nil {
			return err
		}
		if len(affected[testPath]) > 0 {
			l.runner, l.units, l.testPath = runner, affected[testPath], testPath
			l.session, err = runner.Prepare(ctx, in)
			return err
		}
	}
	return errNoRunner
}

// observation is what one run says about the test file.
type observation struct {
	// failed and passed are the test file's cases.
	failed, passed []execute.Case
	// isStopped is set if the run hit a limit of the sandbox. problem is the output of a run that did not build or finish.
	isStopped bool
	problem   string
	// obstacle is set if the machine or the runner caused the problem.
	obstacle string
	command  string
}

// observe runs the test file alone, as far as its runner can.
func (l *lab) observe(ctx context.Context, version execute.Version, source string) (observation, error) {
	in, err := l.machine.Open(ctx, l.stage, version, []string{l.testPath})
	if err != nil {
		return observation{}, err
	}
	in.Focus = l.testPath
	outcome, err := l.session.Run(ctx, in, l.units)
	if _, isMissing := errors.AsType[execute.Missing](err); isMissing {
		return observation{}, err
	}
	if _, isStopped := errors.AsType[execute.Stopped](err); isStopped {
		return observation{isStopped: true, problem: err.Error()}, nil
	}
	if err != nil {
		// The test or the fix may have crashed the runner, so this is not an error: the model can try again.
		return observation{problem: err.Error(), obstacle: l.runner.Name + " did not finish."}, ctx.Err()
	}
	var seen observation
	for _, unit := range l.units {
		results := outcome[unit]
		seen.command = cmp.Or(seen.command, results.Command)
		if results.Broken != nil {
			seen.problem, seen.obstacle = results.Broken.Output, string(results.Broken.Missing)
		}
		for _, next := range results.Cases {
			isOwn := next.Place.Path == l.testPath || next.Place.Path == "" && strings.Contains(source, next.Declared)
			switch {
			case isOwn && next.State == execute.Failed:
				seen.failed = append(seen.failed, next)
			case isOwn && next.State == execute.Passed:
				seen.passed = append(seen.passed, next)
			}
		}
	}
	return seen, nil
}

// run runs all the tests of some units.
func (l *lab) run(ctx context.Context, version execute.Version, units []execute.Unit) (execute.Outcome, error) {
	in, err := l.machine.Open(ctx, l.stage, version, []string{l.testPath})
	if err != nil {
		return nil, err
	}
	return l.session.Run(ctx, in, units)
}

// nearbyUnits returns the closest few of the units that the edited files can affect. Running them all would take too long.
func (l *lab) nearbyUnits(ctx context.Context, version execute.Version, edited []string) ([]execute.Unit, error) {
	const mostUnits = 6
	in, err := l.machine.Open(ctx, l.stage, version, edited)
	if err != nil {
		return nil, err
	}
	affected, err := l.runner.Affected(ctx, in)
	var units []execute.Unit
	for _, own := range affected {
		units = append(units, own...)
	}
	units = slices.Compact(slices.Sorted(slices.Values(units)))
	slices.SortStableFunc(units, func(a, b execute.Unit) int { return closeness(string(b), edited[0]) - closeness(string(a), edited[0]) })
	return units[:min(len(units), mostUnits)], err
}

// closeness scores how related a test is to a file: mostly by whether it is named after the file, then by shared folders.
func closeness(test, file string) (score int) {
	const forItsName = 10
	stemOf := func(name string) string {
		stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
		return stem
	}
	bare := strings.NewReplacer("tests", "", "test", "", "spec", "", "_", "", "-", "").Replace
	if bare(stemOf(test)) == bare(stemOf(file)) || test == path.Dir(file) {
		score += forItsName
	}
	if path.Dir(test) == path.Dir(file) {
		score++
	}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(strings.Split(test, "/"), folder) {
			score++
		}
	}
	return score
}

// namedAsTest tells a test from the helpers that lie beside it.
var namedAsTest = regexp.MustCompile(`^test|[._-](?:test|spec)\.|Tests?\.|\.rs$`)

// example is the start of an existing test, which shows the model how the project writes tests. It is empty if there is
// none.
type example struct {
	// runner names the programs that run it, with their versions if those are known.
	runner     string
	path, text string
}

// findExample finds the closest existing test. Preparing its runner also reveals missing tools before any tokens are spent.
func (t *trial) findExample(ctx context.Context) (example, error) {
	const mostCandidates = 3
	files, err := t.Whole.Head.Files(ctx)
	if err != nil {
		return example{}, err
	}
	runners := t.runnersFor(t.path)
	var candidates []string
	for file := range files {
		isTest := func(runner execute.Runner) bool { return runner.Serves(file) && runner.IsTest(file) }
		if namedAsTest.MatchString(path.Base(file)) && !testpath.IsFixture(file) && slices.ContainsFunc(runners, isTest) {
			candidates = append(candidates, file)
		}
	}
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Or(closeness(b, t.path)-closeness(a, t.path), cmp.Compare(a, b)) })
	opened, err := t.openLab(ctx)
	if err != nil {
		return example{}, err
	}
	defer opened.stage.Close()
	for _, file := range candidates[:min(len(candidates), mostCandidates)] {
		switch err := opened.prepare(ctx, runners, t.Whole.Head, file); {
		case err == nil:
			runner := cmp.Or(strings.Join(opened.session.Tools, " and "), opened.runner.Name)
			return example{runner: runner, path: file, text: t.startOf(ctx, file)}, nil
		case !errors.Is(err, errNoRunner):
			return example{}, err
		}
	}
	return example{}, nil
}

// startOf returns the start of a file. It uses a look-up, which masks secrets and withholds files that policy hides
// from the model.
func (t *trial) startOf(ctx context.Context, file string) string {
	found, _, err := t.File.LookUp(ctx, review.Query{Kind: review.QueryFile, Name: file})
	if err != nil || len(found) == 0 {
		return ""
	}
	return strings.Join(found[0].Lines, "\n")
}

// read returns one regular file of a version.
func read(ctx context.Context, version execute.Version, file change.Side) (text string, _ error) {
	err := version.Walk(ctx, []change.Side{file}, func(_ change.Side, content io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(content, change.MaxFileBytes+1))
		text = string(data)
		return err
	})
	return text, err
}
