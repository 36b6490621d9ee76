// Package javascript runs a project's tests with Vitest, Jest or node:test. A unit is a test file.
//
// The three differ only in how they are started and what they report, which a [framework] describes
// (vitest.go, jest.go, node.go).
//
//  1. Each test file goes to the framework that it imports, or else to the one that its package uses (project.go).
//  2. Imports lead from a changed file to the tests that it can affect (scan.go, affected.go).
//  3. The tests run in their package's folder, with the options of its test script (scripts.go, this file).
//  4. Failures caused by a missing installation or build are separated from those of the change (missing.go).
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

// framework describes Vitest, Jest or node:test.
type framework struct {
	name string
	// module is what its tests import, and dependency is the package that must be installed, if any.
	module, dependency string
	// settings matches the names of the files that configure it.
	settings *regexp.Regexp
	// recognise reports whether a command from a package.json script starts the framework, and with which options.
	recognise func(words []string) (script, bool)
	// run runs the files of one batch. In its result, each case's Declared is the test's title, and its Place has only
	// a line. declare completes both.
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

// batch is a group of test files that one command runs.
type batch struct {
	folder string
	script script
	files  []string
	// isUnbuilt is set if the script runs compiled versions of the files, as in dist/, which need a build.
	isUnbuilt bool
}

// session is a framework with the Node.js and the packages that are installed on this machine.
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
	// Read everything before any code runs, since tests may rewrite the copy.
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

// writeModule puts one of this package's scripts in the scratch folder, and returns its path.
func writeModule(in *execute.Workspace, content []byte) (string, error) {
	// Use a random name, since an earlier batch could have planted a symbolic link at any predictable one.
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

// standInsFor returns, for each test file that the base lacks, the nearest test file that the base has. If that
// stand-in cannot run in the sandbox either, the new test's failure is not evidence against the change.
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

// withStandIns returns the outcome for just the units, without their stand-ins. A unit that did not run is marked
// broken if its stand-in failed without passing any test.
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

// relativeTo returns a file's path relative to an enclosing folder. It prefixes "./" if the path would look like an
// option.
func relativeTo(folder, file string) string {
	if file = strings.TrimPrefix(file, folder+"/"); strings.HasPrefix(file, "-") {
		return "./" + file
	}
	return file
}

// outputOf returns all that a program has printed.
func outputOf(printed execute.Printed) string {
	return readable(string(printed.Stdout) + string(printed.Stderr))
}

// outerFrame matches a stack frame inside Node or a dependency. Most frames are of this kind.
var outerFrame = regexp.MustCompile(`^\s+at .*(?:/node_modules/|\bnode:|\(<anonymous>\)).*[\d)]$`)

// readable removes colours, and the stack frames that outerFrame matches, from a program's output.
func readable(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = safe.Unstyled(strings.TrimRight(line, "\r\n")); !outerFrame.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
