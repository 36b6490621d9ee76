// Package maven runs a project's Surefire tests. A unit is a module's folder, because with reflection and dependency
// injection, imports do not show which tests use a class.
//
// Maven runs offline, with read-only access to the local repository. The modules that a unit needs are built in the
// same reactor (multi-module build), so the tests run the copy's code and never a version that the user has installed.
package maven

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

// Runner runs `mvn test`.
var Runner = execute.Runner{
	Name: "maven", Serves: execute.ByExtension(".java", ".kt"), IsTest: isTest, Selects: setting, Affected: affected, Prepare: prepare,
}

func isTest(file string) bool { return strings.Contains("/"+file, "/src/test/") }

// setting matches any element's line in a POM, since even a new version of a library can stop Surefire from finding
// tests.
var setting = regexp.MustCompile(`^\s*<[\w.-]+>`)

// quickStart makes the JVM start faster at the cost of peak speed. It is for Maven's own JVM, not the tests'. It also
// enlarges the stack: less optimised code uses more, and javac recurses deeply on a long chain of calls.
const quickStart = "-XX:TieredStopAtLevel=1 -Xss16m"

const noCommonReactor execute.Missing = "Some Maven modules depend on a module of the project that is outside their reactor. " +
	"List both under <modules> in one POM, or name a junit_command in the policy."

func prepare(ctx context.Context, head *execute.Workspace) (execute.Session, error) {
	installed, err := findInstallation(ctx, head)
	return execute.Session{Tools: installed.tools, Run: installed.run}, err
}

func (i installation) run(ctx context.Context, in *execute.Workspace, units []execute.Unit) (execute.Outcome, error) {
	all, byReactor := modulesIn(in), map[string][]string{}
	outcome := execute.Outcome{}
	for _, unit := range units {
		switch folder := string(unit); {
		case all[folder] == nil:
		case all.needsAnotherReactor(folder):
			outcome[unit] = execute.Results{Broken: &execute.Breakage{Missing: noCommonReactor}}
		default:
			byReactor[all.reactor(folder)] = append(byReactor[all.reactor(folder)], folder)
		}
	}
	if err := i.fillScratch(in, units); err != nil {
		return nil, err
	}
	for _, reactor := range slices.Sorted(maps.Keys(byReactor)) {
		printed, err := in.Run(ctx, i.command(in, reactor, byReactor[reactor]))
		if err != nil {
			return nil, err
		}
		finished := build{in: in, modules: all, log: logOf(printed), hasFailed: printed.Status != 0}
		for _, folder := range byReactor[reactor] {
			results := finished.resultsOf(folder)
			results.Command = execute.CommandLine(reactor, append([]string{"mvn", "test"}, selection(reactor, folder)...)...)
			if len(results.Cases) > 0 || results.Broken != nil {
				outcome[execute.Unit(folder)] = results
			}
		}
	}
	return outcome, nil
}

// The files in the scratch folder.
const (
	settingsFile   = "settings.xml"
	toolchainsFile = "toolchains.xml"
	// excludesFile lists the tests to skip in one module. Its folder is the scratch folder followed by the module's
	// absolute path.
	excludesFile = "excludes"
)

// fillScratch writes Maven's settings, and an excludes file for each module. That file excludes every test of a module
// that is built only as a dependency, since Maven has no option to do so.
func (i installation) fillScratch(in *execute.Workspace, units []execute.Unit) error {
	files := map[string][]byte{settingsFile: i.settings, toolchainsFile: []byte("<toolchains/>")}
	for _, file := range in.Paths {
		if !strings.HasPrefix(path.Base(file), "pom") || path.Ext(file) != ".xml" {
			continue
		}
		excludes := filepath.Join(in.Dir, path.Dir(file), excludesFile)
		files[excludes] = nil
		if !slices.Contains(units, execute.Unit(path.Dir(file))) {
			files[excludes] = []byte("**/*\n")
		}
	}
	for name, content := range files {
		name = filepath.Join(in.Scratch, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// selection returns the options that build some modules of a reactor, along with the modules that they depend on.
func selection(reactor string, folders ...string) []string {
	var paths []string
	for _, folder := range folders {
		if folder == reactor {
			return nil
		}
		relative, _ := filepath.Rel(filepath.Join("/", reactor), filepath.Join("/", folder)) // both are absolute
		paths = append(paths, "./"+relative)
	}
	return []string{"-pl", strings.Join(paths, ","), "-am"}
}

func (i installation) command(in *execute.Workspace, reactor string, folders []string) execute.Command {
	settings, toolchains := filepath.Join(in.Scratch, settingsFile), filepath.Join(in.Scratch, toolchainsFile)
	args := []string{
		filepath.Join(i.home, "bin", "mvn"), "--batch-mode", "--offline", "--fail-at-end", "--threads=1",
		"--settings", settings, "--global-settings", settings, "--global-toolchains", toolchains,
		"-Dmaven.repo.local=" + i.repository,
		// Hide the record of where each artifact came from. Maven would otherwise refuse an artifact from a repository
		// that these settings do not list.
		"-Daether.enhancedLocalRepository.trackingFilename=none", "-Daether.lrm.enhanced.trackingFilename=none",
		"-Daether.syncContext.named.factory=noop",
		"-Dmaven.test.failure.ignore=true", "-DfailIfNoTests=false",
		"-Dsurefire.excludesFile=" + in.Scratch + "${project.basedir}/" + excludesFile,
		// The copy has no .git folder for these plug-ins to read.
		"-Dmaven.gitcommitid.skip=true", "-Dmaven.buildNumber.skip=true",
		"test",
	}
	return execute.Command{
		Args: append(args, selection(reactor, folders...)...),
		Dir:  reactor,
		Path: []string{filepath.Join(i.javaHome, "bin")},
		Read: i.folders(),
		Environment: []string{
			"JAVA_HOME=" + i.javaHome, "MAVEN_SKIP_RC=1", "MAVEN_OPTS=" + quickStart, "JAVA_TOOL_OPTIONS=" + i.javaOptions(in),
		},
	}
}

// javaOptions returns the options for every JVM, including those that Surefire starts.
func (i installation) javaOptions(in *execute.Workspace) string {
	// Java ignores HOME and TMPDIR.
	options := fmt.Sprintf(`-Duser.home="%s" -Djava.io.tmpdir="%[1]s"`, in.Scratch)
	// Mockito attaches the Byte Buddy agent to its own JVM through a socket in /tmp, which the sandbox forbids. It
	// skips that step if any version of the agent is already loaded, so preload one.
	agents, _ := fs.Glob(os.DirFS(i.repository), "net/bytebuddy/byte-buddy-agent/*/byte-buddy-agent-*[0-9].jar") // the pattern is valid
	if len(agents) > 0 {
		options += fmt.Sprintf(` -javaagent:"%s"`, filepath.Join(i.repository, agents[len(agents)-1]))
	}
	return options
}
