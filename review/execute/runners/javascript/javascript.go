// Package javascript runs a project's tests with Vitest, Jest or node:test. A unit is a test file.
//
// The three share all but how they are started and what they report, which is a [framework] (vitest.go, jest.go, node.go).
//
//  1. Each test file goes to the framework that it imports, or else to the one that its package uses (project.go).
//  2. Imports lead from a changed file to the tests that it can affect (scan.go, affected.go).
//  3. The tests run in their package's folder, with the options of its test script (scripts.go, this file).
//  4. A failure that an installation or a build would mend is told from one of the change (missing.go).
package javascript

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// The runners.
var (
	Vitest = vitest.runner()
	Jest   = jest.runner()
	Node   = nodeTest.runner()
)

// framework is one of the three.
type framework struct {
	name string
	// module is what its tests import, and dependency is the package that must be installed, if any.
	module, dependency string
	// settings matches the names of the files that configure it.
	settings *regexp.Regexp
	// recognise reports whether a command of a script starts it, and how.
	recognise func(words []string) (script, bool)
	// run runs the files of one batch. Each case is declared by its title, and is placed by its line alone.
	run func(ctx context.Context, in *execute.Workspace, project *nodejs.Project, tests batch) (execute.Outcome, error)
	// command is what a person would type to run one file.
	command func(how script, file string) []string
}

func (f *framework) runner() execute.Runner {
	return execute.Runner{Name: f.name, Serves: isModule, IsTest: isTest, Selects: selects, Affected: f.affected, Prepare: f.prepare}
}

// selects matches the lines of a package.json or of Vite's settings that decide which tests run.
var selects = regexp.MustCompile(`\b(?:include|exclude|projects|roots|test[A-Z]\w+|\w+IgnorePatterns)"?\s*:|\b(?:vitest|jest)\b|--test\b|\.(?:test|spec)\b`)

func isTest(file string) bool {
	name := path.Base(file)
	return testpath.IsTest(file) || isNamedAsTest(file) || strings.Contains("/"+file, "/__mocks__/") ||
		strings.HasPrefix(name, "vitest.") || strings.HasPrefix(name, "jest.")
}

// batch is some test files that one command runs.
type batch struct {
	folder string
	script script
	files  []string
	// isUnbuilt is set if the script runs what a build makes of the files.
	isUnbuilt bool
}

// session is what was found on this machine.
type session struct {
	*framework
	node    nodejs.Node
	modules *nodejs.Modules
}

func (f *framework) prepare(ctx context.Context, head *execute.Workspace) (execute.Session, error) {
	node, err := nodejs.FindNode(ctx, head)
	if err != nil {
		return execute.Session{}, err
	}
	s := session{framework: f, node: node, modules: nodejs.FindModules(nodejs.ReadPackages(head))}
	tools := []string{"node " + node.Version}
	for _, version := range s.modules.Versions(f.dependency) {
		tools = append(tools, f.dependency+" "+version)
	}
	return execute.Session{Tools: tools, Stamp: s.modules.Stamp, Run: s.runAll}, nil
}

func (s session) runAll(ctx context.Context, in *execute.Workspace, units []execute.Unit) (execute.Outcome, error) {
	linked, err := s.modules.Link(in, s.node)
	if err != nil {
		return nil, err
	}
	own := newProject(in, linked.Packages, s.framework)
	standIns := own.standInsFor(units)
	files := slices.Collect(maps.Values(standIns))
	for _, unit := range units {
		if in.Has(string(unit)) {
			files = append(files, string(unit))
		}
	}
	// All is read before any code runs, since that may rewrite the copy.
	batches, texts := own.batches(slices.Compact(slices.Sorted(slices.Values(files)))), own.texts(files)
	outcome := execute.Outcome{}
	for _, next := range batches {
		part, err := s.runBatch(ctx, in, linked, next)
		if err != nil {
			return nil, err
		}
		for _, file := range next.files {
			if results, hasRun := part[execute.Unit(file)]; hasRun {
				results.Command = execute.CommandLine(next.folder, s.commandFor(next, file)...)
				results.Cases = declare(file, texts[file], results.Cases)
				outcome[execute.Unit(file)] = withShortPaths(in, own.explain(linked, file, results))
			}
		}
	}
	return withStandIns(outcome, standIns, units), nil
}

func (s session) commandFor(tests batch, file string) []string {
	words := s.command(tests.script, relativeTo(tests.folder, file))
	if len(tests.script.environment) == 0 {
		return words
	}
	return slices.Concat([]string{"env"}, tests.script.environment, words)
}

func (s session) runBatch(ctx context.Context, in *execute.Workspace, project *nodejs.Project, tests batch) (execute.Outcome, error) {
	manifest := path.Join(tests.folder, nodejs.ManifestName)
	if s.dependency != "" && project.Find(manifest, s.dependency) == "" {
		return tests.allBroken(execute.Breakage{Missing: project.NotInstalled(manifest, quoted(s.dependency))}), nil
	}
	if tests.isUnbuilt {
		return tests.allBroken(execute.Breakage{Missing: notBuilt(tests.script.patterns[0])}), nil
	}
	return s.run(ctx, in, project, tests)
}

// start runs Node for a batch.
func (b batch) start(ctx context.Context, in *execute.Workspace, project *nodejs.Project, args ...string) (execute.Printed, error) {
	command := project.Command(b.folder, args...)
	command.Environment = append(command.Environment, b.script.environment...)
	return in.Run(ctx, command)
}

// writeModule puts one of this package's scripts in the scratch folder, and gives its path.
func writeModule(in *execute.Workspace, content []byte) (string, error) {
	// The name is new each time, since an earlier batch may have left a link under any that it could guess.
	file, err := os.CreateTemp(in.Scratch, "orangu-*.mjs")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}

func (b batch) allBroken(cause execute.Breakage) execute.Outcome {
	outcome := execute.Outcome{}
	for _, file := range b.files {
		outcome[execute.Unit(file)] = execute.Results{Broken: new(cause)}
	}
	return outcome
}

// standInsFor gives, for each test file that the base lacks, the nearest one that it has. If that one cannot run in the
// sandbox, a new test that cannot run either says nothing of the change.
func (p *project) standInsFor(units []execute.Unit) map[execute.Unit]string {
	standIns := map[execute.Unit]string{}
	if !p.in.IsBase {
		return standIns
	}
	for _, unit := range units {
		if p.in.Has(string(unit)) {
			continue
		}
		home := p.homeOf(string(unit))
		fits := func(file string) bool { return isNamedAsTest(file) && p.homeOf(file) == home && p.isOwnTest(file) }
		for _, folder := range execute.FoldersAbove(string(unit)) {
			if at := slices.IndexFunc(p.in.Below(folder), fits); at >= 0 {
				standIns[unit] = p.in.Below(folder)[at]
				break
			}
		}
	}
	return standIns
}

// withStandIns gives the outcome of the units alone. One that is not there is broken if its stand-in passes no test.
func withStandIns(all execute.Outcome, standIns map[execute.Unit]string, units []execute.Unit) execute.Outcome {
	isPassed := func(next execute.Case) bool { return next.State == execute.Passed }
	outcome := execute.Outcome{}
	for _, unit := range units {
		results, hasRun := all[unit]
		standIn := all[execute.Unit(standIns[unit])]
		switch {
		case hasRun:
			outcome[unit] = results
		case slices.ContainsFunc(standIn.Cases, isPassed):
		case standIn.Broken != nil || slices.ContainsFunc(standIn.Cases, execute.Case.HasFailed):
			outcome[unit] = execute.Results{Broken: &execute.Breakage{Output: standIns[unit] + " passes no test."}}
		}
	}
	return outcome
}

// relativeTo names a file from a folder that holds it, in a way that no program takes for an option.
func relativeTo(folder, file string) string {
	if file = strings.TrimPrefix(file, folder+"/"); strings.HasPrefix(file, "-") {
		return "./" + file
	}
	return file
}

// outputOf gives all that a program has printed.
func outputOf(printed execute.Printed) string {
	return readable(string(printed.Stdout) + string(printed.Stderr))
}

// outerFrame matches a line of a stack that lies in Node or in a dependency, as most do.
var outerFrame = regexp.MustCompile(`^\s+at .*(?:/node_modules/|\bnode:|\(<anonymous>\)).*[\d)]$`)

// readable gives an output without its colours and such frames.
func readable(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = safe.Unstyled(strings.TrimRight(line, "\r\n")); !outerFrame.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
