package golang

// This file reads what `go test -json` prints.

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
)

// event is one line of the output.
type event struct {
	Action, Package, Test, Output string
	// ImportPath names the package that build output is about. FailedBuild names the package whose failure kept a test
	// from building.
	ImportPath, FailedBuild string
}

// events collects the events of one module's test run.
type events struct {
	in     *execute.Workspace
	module string
	// packages is keyed by both import path and command-line pattern, since go test names a package by its pattern if
	// it fails to load. built contains the compiler's output under the same keys.
	packages map[string]*tested
	built    map[string]string
}

// tested is what is known of one package's tests.
type tested struct {
	unit   execute.Unit
	places map[string]review.Location
	// names are in the order in which the tests began. A test that has not ended has no entry in states.
	names  []string
	states map[string]execute.CaseState
	// outputs is keyed by test name, with "" for the package's own output.
	outputs     map[string]*shell.Excerpt
	end         string
	failedBuild string
}

var testFunction = regexp.MustCompile(`^func ((?:Test|Example|Fuzz)\w*)\(`)

func newEvents(in *execute.Workspace, all modules, module string, units []execute.Unit) *events {
	e := &events{in: in, module: module, packages: map[string]*tested{}, built: map[string]string{}}
	for _, unit := range units {
		places := map[string]review.Location{}
		for _, file := range testFilesIn(in, string(unit)) {
			content, _ := in.Read(file) // the tests of an unreadable file get no location
			for i, line := range bytes.Split(content, []byte("\n")) {
				if match := testFunction.FindSubmatch(line); match != nil {
					places[string(match[1])] = review.Location{Path: file, Line: i + 1}
				}
			}
		}
		of := &tested{unit: unit, places: places, states: map[string]execute.CaseState{}, outputs: map[string]*shell.Excerpt{}}
		e.packages[all.importPath(string(unit))], e.packages[patternOf(module, unit)] = of, of
	}
	return e
}

// declaredIn returns the names of a file's tests.
func (e *events) declaredIn(file string) (names []string) {
	for _, of := range e.packages {
		for name, place := range of.places {
			if place.Path == file {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

var states = map[string]execute.CaseState{"pass": execute.Passed, "fail": execute.Failed, "skip": execute.Skipped}

func (e *events) add(next event) {
	if next.Action == "build-output" {
		e.built[next.ImportPath] += next.Output
	}
	of := e.packages[next.Package]
	switch {
	case of == nil:
	case next.Action == "output":
		of.print(next.Test, next.Output)
	case next.Action == "run":
		of.names = append(of.names, next.Test)
	case states[next.Action] != "" && next.Test != "":
		of.states[next.Test] = states[next.Action]
	case states[next.Action] != "":
		of.end, of.failedBuild = next.Action, next.FailedBuild
	}
}

func (t *tested) print(test, line string) {
	const maxOutputBytes = 8 << 10
	if strings.HasPrefix(line, "=== ") {
		return
	}
	if t.outputs[test] == nil {
		t.outputs[test] = &shell.Excerpt{Limit: maxOutputBytes}
	}
	_, _ = t.outputs[test].Write([]byte(line)) // it never fails
}

func (t *tested) output(test string) string {
	if t.outputs[test] == nil {
		return ""
	}
	return t.outputs[test].String()
}

func (e *events) outcome(printed execute.Printed) (execute.Outcome, error) {
	for line := range bytes.Lines(printed.Stdout) {
		var next event
		if json.Unmarshal(line, &next) == nil {
			e.add(next)
		}
	}
	outcome := execute.Outcome{}
	for _, of := range e.packages {
		results := execute.Results{Cases: of.cases(), Command: execute.CommandLine(e.module, "go", "test", patternOf(e.module, of.unit))}
		switch {
		case of.end == "" && printed.Status == 0:
			return nil, printed.Failure()
		case of.end == "":
			// The go command has refused the module itself.
			results.Broken = e.breakage(string(printed.Stderr))
		case strings.Contains(e.built[of.failedBuild], "build constraints exclude all Go files in "+path.Join(e.in.Dir, string(of.unit))+"\n"):
			continue
		case of.failedBuild != "":
			results.Broken = e.breakage(e.built[of.failedBuild])
		case of.end == "fail" && (!slices.ContainsFunc(results.Cases, execute.Case.HasFailed) || of.hasCrashed()):
			results.Broken = of.crash()
		}
		outcome[of.unit] = results
	}
	return outcome, nil
}

// cases returns the finished tests. It omits a parent of a failed subtest, since the subtest is more specific.
func (t *tested) cases() (cases []execute.Case) {
	hasFailedSubtest := map[string]bool{}
	for name, state := range t.states {
		for parent := path.Dir(name); state == execute.Failed && parent != "." && parent != "/"; parent = path.Dir(parent) {
			hasFailedSubtest[parent] = true
		}
	}
	for _, name := range t.names {
		declared, _, _ := strings.Cut(name, "/")
		next := execute.Case{Name: name, Declared: declared, State: t.states[name], Place: t.places[declared]}
		if next.State == execute.Failed {
			next.Output = t.output(name)
		}
		if next.State != "" && !hasFailedSubtest[name] {
			cases = append(cases, next)
		}
	}
	return cases
}

// crashedIn returns the test in which the program has panicked or exited, if it has.
func (t *tested) crashedIn() (test string, hasCrashed bool) {
	for _, name := range slices.Backward(t.names) {
		if output := "\n" + t.output(name); t.states[name] != execute.Passed && strings.Contains(output, "\npanic: ") {
			return name, true
		}
	}
	unfinished := slices.IndexFunc(t.names, func(name string) bool { return t.states[name] == "" })
	if unfinished < 0 {
		return "", false
	}
	return t.names[unfinished], true
}

func (t *tested) hasCrashed() bool {
	_, hasCrashed := t.crashedIn()
	return hasCrashed
}

// crash returns the Breakage for a package whose test binary stopped before running all its tests.
func (t *tested) crash() *execute.Breakage {
	test, _ := t.crashedIn()
	declared, _, _ := strings.Cut(test, "/")
	output := t.output("")
	if test != "" {
		output = t.output(test) + output
	}
	return &execute.Breakage{Output: output, Place: t.places[declared]}
}

var (
	compilerError = regexp.MustCompile(`(?m)^(\S+\.go):(\d+):`)
	notDownloaded = regexp.MustCompile(`module lookup disabled by GOPROXY=off|read-only file system|permission denied`)
	tooOld        = regexp.MustCompile(`requires go >= [\w.]+`)
)

func (e *events) breakage(output string) *execute.Breakage {
	broken := &execute.Breakage{Output: output}
	if match := compilerError.FindStringSubmatch(output); match != nil {
		line, _ := strconv.Atoi(match[2]) // only digits match, so this fails only on overflow
		if file := path.Join(e.module, match[1]); e.in.Has(file) {
			broken.Place = review.Location{Path: file, Line: line}
		}
	}
	switch {
	case notDownloaded.MatchString(output):
		broken.Missing = execute.Missing("Some Go modules are not downloaded. Run `" + execute.CommandLine(e.module, "go", "mod", "download") + "`.")
	case tooOld.MatchString(output):
		broken.Missing = execute.Missing("The project " + tooOld.FindString(output) + ". Install that version of Go.")
	}
	return broken
}
