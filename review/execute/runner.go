package execute

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/orangu/orangu/review"
)

// Runner finds and runs the tests of one kind. It decides nothing: the checker in review/check/tests compares
// what it reports on each side of a change.
type Runner struct {
	// Name is the tool's usual name, such as "pytest".
	Name string
	// Serves reports whether a file is in a language that it can test.
	Serves func(path string) bool
	// IsTest reports whether a file exists only for tests: a test, its data, its helpers or the runner's settings.
	IsTest func(path string) bool
	// Selects matches a line in a non-test file that declares tests or decides which of them run, such as Rust's
	// #[cfg(test)]. If a change adds or removes such a line, the base's tests run too, to show whether any test has
	// stopped running. It may be nil.
	Selects *regexp.Regexp

	// Affected returns, for each changed path, the units that the path can affect. It reads the head, but runs none of
	// its code. It relies on naming conventions instead of the runner's settings, so a unit that the change hides from
	// the runner is still listed. For a project that does not use this runner, it must quickly return nothing.
	Affected func(ctx context.Context, head *Workspace) (map[string][]Unit, error)
	// Prepare finds the toolchain and the installed dependencies. The error is a [Missing] if there are none.
	Prepare func(ctx context.Context, head *Workspace) (Session, error)
}

// ByExtension is a [Runner.Serves] for the files with one of these extensions, such as ".go".
func ByExtension(extensions ...string) func(string) bool {
	return func(file string) bool { return slices.Contains(extensions, path.Ext(file)) }
}

// Session runs one project's tests with the toolchain and the dependencies that were found for it.
type Session struct {
	// Tools names each program with its version. Stamp is a fingerprint of the installed dependencies.
	Tools []string
	Stamp string
	// Run runs every test of the units, and continues past failures. The workspace is freshly reset, and may be the
	// base's. A unit that is missing there, or has no tests, is left out of the outcome. Run returns an error only for
	// a failure that belongs to no unit; the error is a [Stopped] if a sandbox limit was reached.
	Run func(ctx context.Context, in *Workspace, units []Unit) (Outcome, error)
}

// Unit is the smallest part of a project whose tests are run together, such as a Go package or a Python file.
// It is a path from the top of the project, and so means the same on both sides of a change.
type Unit string

// Outcome is what one run says about each unit.
type Outcome map[Unit]Results

// Results are the test results of one unit.
type Results struct {
	Cases []Case `json:"cases,omitempty"`
	// Broken is set if the unit did not build, load or finish. Any cases that it reported still count.
	Broken *Breakage `json:"broken,omitempty"`
	// Command is how a person would run the unit, from the top of the project.
	Command string `json:"command"`
}

// HasFailure reports whether a test has failed, or the unit is broken by something other than a missing dependency.
func (r Results) HasFailure() bool {
	return r.Broken != nil && r.Broken.Missing == "" || slices.ContainsFunc(r.Cases, Case.HasFailed)
}

// Case is one test.
type Case struct {
	// Name is unique in its unit, and the same from run to run.
	Name string `json:"name"`
	// Declared is the part of the name that appears in the test's source, without its parameters or enclosing suites.
	Declared string    `json:"declared"`
	State    CaseState `json:"state"`
	// Place is where the test is declared, as far as that is known.
	Place review.Location `json:"place,omitzero"`
	// Output is kept only for a failed test.
	Output string `json:"output,omitempty"`
}

// HasFailed reports whether the test has run and failed.
func (c Case) HasFailed() bool { return c.State == Failed }

// CaseState is how a test ended.
type CaseState string

// The states of a test. An expected failure counts as skipped.
const (
	Passed  CaseState = "passed"
	Failed  CaseState = "failed"
	Skipped CaseState = "skipped"
)

// Breakage is a failure of a unit as opposed to one of its tests, such as a compile error or a crash.
type Breakage struct {
	Output string `json:"output"`
	// Place is the location of the first error, if it is known and inside the project.
	Place review.Location `json:"place,omitzero"`
	// Missing is set if the cause is a dependency that is not installed.
	Missing Missing `json:"missing,omitempty"`
	// IsSilent is set if the command succeeded but reported no tests.
	IsSilent bool `json:"is_silent,omitempty"`
}

// Missing is the error for a tool or dependency that is not installed. Its text is a sentence that tells the user what
// to run.
type Missing string

func (m Missing) Error() string { return string(m) }

// CommandLine writes a command as a person would type it at the top of the project, to run it in a folder.
func CommandLine(folder string, args ...string) string {
	var words []string
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	if folder == "." {
		return strings.Join(words, " ")
	}
	return "cd " + quote("./"+folder) + " && " + strings.Join(words, " ")
}

func quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return "''" // only a NUL cannot be quoted, and no path contains one
	}
	return quoted
}
