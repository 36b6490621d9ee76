// Package python runs a project's tests with pytest or unittest. A unit is a test file.
//
// A repository may hold several projects (projects.go), each with its own runner and its own interpreter
// (environment.go). The tests import the copy's code, since its folders come first on the search path (searchpath.go).
// The modules in the scripts folder run inside the interpreter, and report on each test as it ends (events.go).
package python

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

// Pytest and Unittest are Python's runners. Each project belongs to one of them. Unittest also runs Django's tests.
var (
	Pytest   = runnerOf(pytest)
	Unittest = runnerOf(unittest)
)

// framework is what runs a project's tests.
type framework string

const (
	pytest   framework = "pytest"
	unittest framework = "unittest"
)

func runnerOf(f framework) execute.Runner {
	return execute.Runner{Name: string(f), Serves: execute.ByExtension(".py"), IsTest: servesTests, Affected: f.affected, Prepare: f.prepare}
}

//go:embed scripts/*.py
var scripts embed.FS

// session records what was found on this machine for the head. The base runs with the same environments.
type session struct {
	framework framework
	projects  projects
	// environments is keyed by a project's folder. The value is nil if no Python is installed for that project.
	environments map[string]*environment
	generated    generatedFiles
}

func (f framework) prepare(ctx context.Context, head *execute.Workspace) (execute.Session, error) {
	all := projectsIn(head)
	s := session{framework: f, projects: all, environments: findEnvironments(ctx, head, all), generated: findGenerated(head)}
	var tools []string
	stamp := sha256.New()
	for _, folder := range slices.Sorted(maps.Keys(s.environments)) {
		if found := s.environments[folder]; found != nil {
			tools = append(tools, found.tools(f)...)
			fmt.Fprintf(stamp, "%q %q\n", folder, found.stamp())
		}
	}
	if len(tools) == 0 {
		return execute.Session{}, errNoPython
	}
	fmt.Fprint(stamp, s.generated.stamp())
	return execute.Session{Tools: slices.Compact(slices.Sorted(slices.Values(tools))), Stamp: fmt.Sprintf("%x", stamp.Sum(nil)), Run: s.run}, nil
}

const errNoPython = execute.Missing("Python 3 is not installed. Install it, and run `python3 -m venv .venv`.")

func (s session) run(ctx context.Context, in *execute.Workspace, units []execute.Unit) (execute.Outcome, error) {
	all, byProject := projectsIn(in), map[string][]execute.Unit{}
	for _, unit := range units {
		folder := all.enclosing(string(unit)).folder
		// Start the interpreter on the base even for a new test file. If it fails to start there too, the failure is
		// not the change's fault.
		isWanted := in.Has(string(unit)) || in.IsBase && folder == s.projects.enclosing(string(unit)).folder
		if isWanted && (s.framework == pytest || !isCutOffFromDiscovery(in, unit)) {
			byProject[folder] = append(byProject[folder], unit)
		}
	}
	if err := errors.Join(s.generated.copyTo(in), writeScripts(in)); err != nil {
		return nil, err
	}
	outcome := execute.Outcome{}
	for _, folder := range slices.Sorted(maps.Keys(byProject)) {
		next := launch{framework: s.framework, in: in, projects: all, project: all[folder], environment: nearest(s.environments, folder)}
		part, err := next.runPastCrashes(ctx, byProject[folder])
		if err != nil {
			return nil, err
		}
		for unit, results := range part {
			results.Command = next.commandFor(unit)
			outcome[unit] = results
		}
	}
	return outcome, nil
}

// isCutOffFromDiscovery reports whether "unittest discover" would miss a unit because this side of the change lacks an
// __init__.py that the other side has.
func isCutOffFromDiscovery(in *execute.Workspace, unit execute.Unit) bool {
	for folder := path.Dir(string(unit)); folder != "."; folder = path.Dir(folder) {
		if !isPackage(in, folder) && isPackage(in, path.Dir(folder)) && slices.Contains(in.Changed, path.Join(folder, packageFile)) {
			return true
		}
	}
	return false
}

// writeScripts copies the embedded Python modules to the scratch folder. Call it before any code has run in the
// workspace.
func writeScripts(in *execute.Workspace) error {
	modules, err := fs.Sub(scripts, "scripts")
	if err != nil {
		return err
	}
	return os.CopyFS(scriptsFolder(in), modules)
}

func scriptsFolder(in *execute.Workspace) string { return filepath.Join(in.Scratch, "python") }

// launch starts one project's tests.
type launch struct {
	framework   framework
	in          *execute.Workspace
	projects    projects
	project     *project
	environment *environment
}

// runPastCrashes runs the units. If the interpreter dies, it restarts it without the units that crashed, a limited
// number of times.
func (l launch) runPastCrashes(ctx context.Context, units []execute.Unit) (execute.Outcome, error) {
	outcome := execute.Outcome{}
	if l.environment == nil {
		for _, unit := range units {
			outcome[unit] = execute.Results{Broken: &execute.Breakage{Missing: errNoPython}}
		}
		return outcome, nil
	}
	const maxStarts = 4
	for start := 1; len(units) > 0; start++ {
		reported, err := l.start(ctx, units)
		if err != nil {
			return nil, err
		}
		crashed := reported.unfinished()
		if len(crashed) == 0 || start == maxStarts {
			maps.Copy(outcome, reported.outcome(units))
			break
		}
		maps.Copy(outcome, reported.outcome(crashed))
		units = slices.DeleteFunc(slices.Clone(units), func(unit execute.Unit) bool { return slices.Contains(crashed, unit) })
	}
	return outcome, nil
}

// The files in the scratch folder from which the scripts read their job, and to which they write their report.
const (
	jobFile    = "job.json"
	reportFile = "report.jsonl"
)

func (l launch) start(ctx context.Context, units []execute.Unit) (*events, error) {
	if err := l.writeJob(units); err != nil {
		return nil, err
	}
	var searched []string
	for _, folder := range l.searchPath() {
		searched = append(searched, filepath.Join(l.in.Dir, folder))
	}
	// More workers would soon exceed the sandbox's memory limit.
	const maxWorkers = 4
	printed, err := l.in.Run(ctx, execute.Command{
		Args: append([]string{l.environment.program}, l.arguments()...),
		Dir:  l.project.folder,
		Path: []string{filepath.Dir(l.environment.program)},
		Read: l.environment.visible,
		Environment: append([]string{
			"PYTHONPATH=" + strings.Join(append(searched, scriptsFolder(l.in)), string(os.PathListSeparator)),
			"ORANGU_JOB=" + filepath.Join(l.in.Scratch, jobFile),
			// A fixed seed makes tests that are parameterized over a set have the same names in every run.
			"PYTHONHASHSEED=0",
			"PYTHONFAULTHANDLER=1",
			"PYTEST_XDIST_AUTO_NUM_WORKERS=" + strconv.Itoa(min(runtime.GOMAXPROCS(0), maxWorkers)),
		}, l.environment.variables...),
	})
	if err != nil {
		return nil, err
	}
	report, err := l.in.ReadScratch(reportFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return readEvents(l, units, report, printed), nil
}

func (l launch) writeJob(units []execute.Unit) error {
	job := struct {
		Units  []string `json:"units"`
		Report string   `json:"report"`
	}{Report: filepath.Join(l.in.Scratch, reportFile)}
	for _, unit := range units {
		job.Units = append(job.Units, filepath.Join(l.in.Dir, string(unit)))
	}
	encoded, err := json.Marshal(job)
	if err != nil {
		return err
	}
	// Tests in an earlier run may have left anything under these names, such as a link, so remove them first.
	scratch, err := os.OpenRoot(l.in.Scratch)
	if err != nil {
		return err
	}
	defer scratch.Close()
	if err := errors.Join(scratch.RemoveAll(jobFile), scratch.RemoveAll(reportFile)); err != nil {
		return err
	}
	return scratch.WriteFile(jobFile, encoded, 0o600)
}

func (l launch) arguments() []string {
	switch {
	case l.framework == pytest:
		return []string{"-m", "pytest", "-p", "orangu_pytest", "--maxfail=0", "--continue-on-collection-errors", "--tb=short", "--color=no", "-q"}
	case l.project.isDjango:
		return []string{djangoScript, "test", "--noinput", "--testrunner=orangu_django.Runner"}
	default:
		return []string{"-m", "orangu_unittest"}
	}
}

func (l launch) commandFor(unit execute.Unit) string {
	folder := l.project.folder
	file := strings.TrimPrefix(string(unit), folder+"/")
	if l.framework == unittest && l.project.isDjango {
		return execute.CommandLine(folder, "python", djangoScript, "test", strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", "."))
	}
	return execute.CommandLine(folder, "python", "-m", string(l.framework), file)
}
