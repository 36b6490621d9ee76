// Package nodejstest provides tests with a checkout that has installed packages.
package nodejstest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Checkout returns the copy of testdata/checkout that `make peers` has installed. If it is missing, the test is
// skipped, or fails in CI.
func Checkout(tb testing.TB) string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	checkout := filepath.Join(filepath.Dir(source), "../../../../.tools/javascript")
	if _, err := os.Stat(filepath.Join(checkout, "installed")); err != nil {
		if os.Getenv("CI") == "" {
			tb.Skip("run `make peers`:", err)
		}
		tb.Fatal(err)
	}
	return checkout
}
