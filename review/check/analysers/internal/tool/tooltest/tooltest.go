// Package tooltest tests a [tool.Tool] against the real program.
package tooltest

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/execute"
)

// Machine returns a machine with the tools that tests share, and no checkout. If the tool's command is not installed,
// the test is skipped, or fails in CI. A tool that executes the project gets a sandbox, and a stage of the test's own.
func Machine(tb testing.TB, analyser tool.Tool) tool.Machine {
	tb.Helper()
	on := tool.Machine{Box: toolboxtest.Box(tb)}
	_, err := analyser.Versions(tb.Context(), on)
	if _, isMissing := errors.AsType[tool.Unavailable](err); isMissing && os.Getenv("CI") == "" {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	if analyser.Executes {
		tb.Setenv("TMPDIR", tb.TempDir())
		on.Sandbox = execute.NewMachine(sandboxtest.Open(tb), "")
	}
	return on
}

// Run tests the tool on each archive that matches the pattern, as [checktest.Run] does.
//
// An archive may try to have its code executed. That code should write a file in the folder $TRAP, and the test fails
// if any file appears there.
func Run(t *testing.T, analyser tool.Tool, pattern string) {
	t.Helper()
	RunOn(t, Machine(t, analyser), analyser, pattern)
}

// RunOn is [Run] on a machine that the test has set up, such as one whose checkout has dependencies.
func RunOn(t *testing.T, on tool.Machine, analyser tool.Tool, pattern string) {
	t.Helper()
	trap := t.TempDir()
	checktest.RunFilled(t, analyser.Checker(on), pattern, strings.NewReplacer("$TRAP", trap))
	written, err := os.ReadDir(trap)
	if err != nil || len(written) > 0 {
		t.Errorf("code of the project has run, and written %v (%v)", written, err)
	}
}

// Folder writes the files of an archive to a new folder, such as one that stands for the working tree.
func Folder(tb testing.TB, archive string) string {
	tb.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		tb.Fatal(err)
	}
	folder := tb.TempDir()
	if err := os.CopyFS(folder, files); err != nil {
		tb.Fatal(err)
	}
	return folder
}
