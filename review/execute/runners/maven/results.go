package maven

// This file reads test results from Surefire's reports, and reads Maven's log to find why a module did not finish.

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/internal/junit"
)

// build is one finished run of Maven.
type build struct {
	in        *execute.Workspace
	modules   modules
	log       string
	hasFailed bool
}

var noise = regexp.MustCompile(`\x1b\[[\d;]*m|(?m:^Picked up JAVA_TOOL_OPTIONS.*\n)`)

func logOf(printed execute.Printed) string {
	return noise.ReplaceAllString(string(printed.Stdout)+string(printed.Stderr), "")
}

var (
	// goal matches the log line that starts a plug-in's work on a module, and captures the module's name.
	goal       = regexp.MustCompile(`^\[INFO\] --- .* @ (\S+) ---`)
	failedGoal = regexp.MustCompile(`(?m)^\[ERROR\] Failed to execute goal .*?on project (\S+): `)
	// crashed matches a crash of a test JVM. The exit status does not show one, since Maven is told to ignore test
	// failures.
	crashed  = regexp.MustCompile(`(?m)^\[ERROR\] .*(?:forked VM terminated|error in the forked process|timeout (?:or other error )?in the fork)`)
	someRan  = regexp.MustCompile(`(?m)^(?:\[\w+\] )?Tests run: [1-9]`)
	advice   = regexp.MustCompile(`(?m)^\[ERROR\] (?:-> \[Help \d+\])?\s*\n\[ERROR\] To see the full stack trace`)
	mistake  = regexp.MustCompile(`(?m)^\[ERROR\] (?:file://)?(/.+?):\s?\[?(\d+)`)
	offline  = regexp.MustCompile(`in offline mode(?: and the artifact [^:\s]+:([^:\s]+):\S+-SNAPSHOT )?|No versions available for`)
	otherJDK = regexp.MustCompile(`release version \d+ not supported|invalid (?:target|source) release|invalid flag: --release|` +
		`compiled by a more recent version of the Java|Require(?:Java|Maven)Version failed|requires Maven version|Cannot find matching toolchain`)
)

func (b build) resultsOf(folder string) (results execute.Results) {
	cases, err := b.casesOf(folder)
	results.Cases = cases
	own, failure := b.logOfModule(folder), b.failureOf(folder)
	switch {
	case crashed.MatchString(own):
		results.Broken = &execute.Breakage{Output: errorsIn(own)}
	case failure != "" && !slices.ContainsFunc(cases, execute.Case.HasFailed):
		results.Broken = b.breakage(failure)
	case b.hasFailed && len(cases) == 0 && !strings.Contains(own, "surefire"):
		results.Broken = b.breakage(b.whyNotReached(folder))
	case err != nil:
		results.Broken = &execute.Breakage{Output: err.Error()}
	case len(cases) == 0 && someRan.MatchString(own):
		results.Broken = &execute.Breakage{Missing: "Surefire has left no XML report in its module's folder. Turn its reports on."}
	}
	return results
}

// logOfModule returns the part of the log about one module. If the log names no modules, as in quiet mode, it returns
// all of it.
func (b build) logOfModule(folder string) string {
	var own strings.Builder
	isOwn, isNamed := false, false
	for line := range strings.Lines(b.log) {
		if match := goal.FindStringSubmatch(line); match != nil {
			isOwn, isNamed = b.isNamed(folder, match[1]), true
		} else if strings.HasPrefix(line, "[INFO] Reactor Summary") {
			isOwn = false
		}
		if isOwn {
			own.WriteString(line)
		}
	}
	if !isNamed {
		return b.log
	}
	return own.String()
}

func (b build) isNamed(folder, id string) bool {
	return artifact{id: b.modules[folder].id}.matches(artifact{id: id})
}

// failureOf returns what Maven says at the end about a module that has failed, or "".
func (b build) failureOf(folder string) string {
	all := failedGoal.FindAllStringSubmatchIndex(b.log, -1)
	for i, at := range all {
		if !b.hasFailed || !b.isNamed(folder, b.log[at[2]:at[3]]) {
			continue
		}
		if i+1 < len(all) {
			return errorsIn(b.log[at[0]:all[i+1][0]])
		}
		return errorsIn(b.log[at[0]:])
	}
	return ""
}

// whyNotReached explains why Maven never ran a module's tests. It returns the failure of a module that this one needs
// or, as for a broken POM, the errors of the entire build.
func (b build) whyNotReached(folder string) string {
	for _, other := range slices.Sorted(maps.Keys(b.modules)) {
		if failure := b.failureOf(other); failure != "" && slices.Contains(b.modules.withUsers(other, false), execute.Unit(folder)) {
			return failure
		}
	}
	return errorsIn(b.log)
}

// errorsIn returns the log from its first error, without Maven's closing advice on how to get more details.
func errorsIn(log string) string {
	return advice.Split(log[max(strings.Index(log, "[ERROR]"), 0):], 2)[0]
}

func (b build) breakage(output string) *execute.Breakage {
	broken := &execute.Breakage{Output: output}
	if match := mistake.FindStringSubmatch(output); match != nil && b.in.Has(b.in.Relative(match[1])) {
		line, _ := strconv.Atoi(match[2]) // only digits match, so this fails only on overflow
		broken.Place = review.Location{Path: b.in.Relative(match[1]), Line: line}
	}
	if match := offline.FindStringSubmatch(output); match != nil && !b.isModule(match[1]) {
		broken.Missing = notDownloaded
	}
	if otherJDK.MatchString(output) {
		broken.Missing = "The project needs another version of Java or of Maven. Install it, and set JAVA_HOME or PATH."
	}
	return broken
}

// isModule reports whether an artifactId is one of the project's own modules. If such a snapshot is missing,
// downloading would not help.
func (b build) isModule(id string) bool {
	for _, next := range b.modules {
		if id != "" && next.id == id {
			return true
		}
	}
	return false
}

// casesOf reads a module's Surefire reports. It searches the module's entire folder, since a POM can move them.
func (b build) casesOf(folder string) (cases []execute.Case, _ error) {
	root, err := os.OpenRoot(b.in.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	classes := classesIn(b.in, folder)
	err = fs.WalkDir(root.FS(), folder, func(file string, entry fs.DirEntry, err error) error {
		switch name := path.Base(file); {
		case err != nil:
			return err
		case entry.IsDir() && file != folder && (b.modules[file] != nil || name == "classes" || name == "test-classes"):
			return fs.SkipDir
		case !strings.HasPrefix(name, "TEST-") || path.Ext(name) != ".xml" || b.in.Has(file):
			return nil
		}
		report, err := b.in.Read(file)
		if err != nil {
			return err
		}
		tests, err := junit.Read(report)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, next := range tests {
			cases = append(cases, classes.caseOf(next))
		}
		return nil
	})
	return cases, err
}
