// Package maven runs a project's Surefire tests. A unit is a module's folder, since reflection and injection
// keep imports from showing which of its tests use a class.
//
// Maven runs offline, and can only read the local repository. The modules that a unit needs are built in the same
// reactor, so it is the copy's code that runs and never what the user has installed.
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

// Runner is Maven's.
var Runner = execute.Runner{
	Name: "maven", Serves: execute.ByExtension(".java", ".kt"), IsTest: isTest, Selects: setting, Affected: affected, Prepare: prepare,
}

func isTest(file string) bool { return strings.Contains("/"+file, "/src/test/") }

// setting matches a line of a POM. Even a new version of a library can keep Surefire from finding tests.
var setting = regexp.MustCompile(`^\s*<[\w.-]+>`)

// quickStart trades the speed of a long run for that of a short one. It is for Maven's own JVM, and not for the tests'.
// Less optimised code takes more stack, and javac recurses deeply on a long chain of calls.
const quickStart = "-XX:TieredStopAtLevel=1 -Xss16m"

const noCommonReactor execute.Missing = "Some Maven modules need another of the project's that no POM builds with them. " +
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
	// excludesFile is that of one module, and lies below the scratch folder at the module's own absolute path.
	excludesFile = "excludes"
)

// fillScratch writes Maven's settings, and for each module the tests to leave out. That is all of them in a module
// which is only built for another's sake. Maven has no option for that.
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

// selection gives the options that build some modules of a reactor, with those that they need.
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
		// With no record of where an artifact came from, Maven takes it without knowing the user's repositories.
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

// javaOptions are for every JVM, with those that Surefire starts.
func (i installation) javaOptions(in *execute.Workspace) string {
	// Java heeds neither HOME nor TMPDIR.
	options := fmt.Sprintf(`-Duser.home="%s" -Djava.io.tmpdir="%[1]s"`, in.Scratch)
	// Mockito attaches this agent to its own JVM through a socket in /tmp, where the sandbox allows none.
	// It does without if the agent is loaded already, in any version.
	agents, _ := fs.Glob(os.DirFS(i.repository), "net/bytebuddy/byte-buddy-agent/*/byte-buddy-agent-*[0-9].jar") // the pattern is sound
	if len(agents) > 0 {
		options += fmt.Sprintf(` -javaagent:"%s"`, filepath.Join(i.repository, agents[len(agents)-1]))
	}
	return options
}
