// Package sandboxtest provides a real sandbox for tests. Where none works, a test is skipped with the reason, but in CI
// it fails.
package sandboxtest

import (
	"os"
	"testing"

	"github.com/orangu/orangu/internal/sandbox"
)

// Open returns the sandbox that orangu would use on this machine.
func Open(tb testing.TB) *sandbox.Sandbox {
	tb.Helper()
	box, err := sandbox.Open(tb.Context())
	require(tb, err)
	return box
}

// Each runs a subtest for every method that this operating system should have.
func Each(t *testing.T, test func(*testing.T, *sandbox.Sandbox)) {
	t.Helper()
	for _, method := range sandbox.Methods() {
		t.Run(string(method), func(t *testing.T) {
			box, err := sandbox.OpenWith(t.Context(), method)
			require(t, err)
			test(t, box)
		})
	}
}

func require(tb testing.TB, err error) {
	tb.Helper()
	if err == nil {
		return
	}
	if os.Getenv("CI") != "" {
		tb.Fatal(err)
	}
	tb.Skip(err)
}
