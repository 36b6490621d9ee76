// Package peertest finds the third-party programs that tests check orangu against.
package peertest

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns a program's path. Without the program, the test is skipped on a developer's machine and fails in CI.
func Find(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		tb.Fatal(err)
	}
	if err != nil {
		tb.Skipf("%s is not installed; .ci/run shows where it comes from", name)
	}
	return path
}
