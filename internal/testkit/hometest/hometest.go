// Package hometest makes an ORANGU_HOME in which a review gives the same result on every machine.
//
// By default a review fetches analysers and runs the installed compilers, and those reject the fragments of code
// that most tests review. So the user's file turns them off. A test of the analysers themselves uses package toolboxtest.
package hometest

import (
	"os"
	"path/filepath"
	"testing"
)

// Settings is the user's file. It ends inside [policy], so more policy or another section can follow it.
const Settings = "[policy]\nchecker.analysers = off\n"

// New returns a fresh home.
func New(tb testing.TB) string {
	tb.Helper()
	return With(tb, "")
}

// With returns a fresh home whose file has more settings after [Settings].
func With(tb testing.TB, more string) string {
	tb.Helper()
	home := tb.TempDir()
	if err := Write(home, more); err != nil {
		tb.Fatal(err)
	}
	return home
}

// Write sets up a folder as [With] does, for a caller that has no [testing.TB].
func Write(home, more string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "orangu.conf"), []byte(Settings+more), 0o600)
}
