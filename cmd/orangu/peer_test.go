package main

import (
	"os"
	"os/exec"
	"testing"
)

// peer finds a program that we did not write, to check orangu against. Only a
// developer's machine may lack one.
func peer(tb testing.TB, name string) string {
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
