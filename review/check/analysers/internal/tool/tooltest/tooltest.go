// Package tooltest tests a row against its real tool.
package tooltest

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
	"github.com/orangu/orangu/review/check/checktest"
)

// Machine has the tools that tests share, and no checkout. If the tool's command is not installed,
// the test is skipped, or fails in CI.
func Machine(t testing.TB, row tool.Tool) tool.Machine {
	t.Helper()
	on := tool.Machine{Box: toolboxtest.Box(t)}
	_, err := row.Versions(t.Context(), on)
	if _, isMissing := errors.AsType[tool.Unavailable](err); isMissing && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return on
}

// Run tests the row on each archive that matches the pattern, as [checktest.Run] does.
//
// An archive may try to have its code executed. That code should write a file in the folder that $TRAP stands for,
// and the test fails if any does.
func Run(t *testing.T, row tool.Tool, pattern string) {
	t.Helper()
	RunOn(t, Machine(t, row), row, pattern)
}

// RunOn is [Run] on a machine that the test has set up, such as one whose checkout has dependencies.
func RunOn(t *testing.T, on tool.Machine, row tool.Tool, pattern string) {
	t.Helper()
	trap := t.TempDir()
	checktest.RunFilled(t, row.Checker(on), pattern, strings.NewReplacer("$TRAP", trap))
	written, err := os.ReadDir(trap)
	if err != nil || len(written) > 0 {
		t.Errorf("code of the project has run, and written %v (%v)", written, err)
	}
}
