// Package teststest tests a runner with its real toolchain, in the real sandbox.
package teststest

import (
	"os"
	"testing"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/tests"
	"github.com/orangu/orangu/review/execute"
)

// Run tests the runner on each archive that matches the pattern, as [checktest.Run] does. The checkout is where its
// dependencies are installed, or "". All the archives share one stage, and so its caches.
func Run(t *testing.T, runner execute.Runner, checkout, pattern string) {
	t.Helper()
	UseOwnStage(t)
	checktest.Run(t, tests.Checker(execute.NewMachine(sandboxtest.Open(t), checkout), runner), pattern)
}

// RunInEach is [Run] under every kind of sandbox that this system has. It is for a few archives.
func RunInEach(t *testing.T, runner execute.Runner, checkout, pattern string) {
	t.Helper()
	UseOwnStage(t)
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		checktest.Run(t, tests.Checker(execute.NewMachine(box, checkout), runner), pattern)
	})
}

// UseOwnStage returns a test its own temporary folder, so that it does not touch the user's stages. Its subtests share
// that folder.
func UseOwnStage(t *testing.T) {
	t.Helper()
	const mark = "ORANGU_TEST_HAS_STAGE"
	if os.Getenv(mark) == "" {
		t.Setenv("TMPDIR", t.TempDir())
		t.Setenv(mark, "yes")
	}
}
