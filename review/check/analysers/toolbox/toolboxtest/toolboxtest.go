// Package toolboxtest provides the real analysers to tests.
package toolboxtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/orangu/orangu/review/check/analysers/toolbox"
)

// The folder is chosen before any test runs, since tests change HOME.
var dir, errNoDir = sharedDir()

func sharedDir() (string, error) {
	if home := os.Getenv("ORANGU_TEST_HOME"); home != "" {
		return filepath.Join(home, "data", "analysers"), nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "orangu-test", "analysers"), err
}

// Box returns the box that all tests and test processes share, so that each real tool is fetched once.
// It lies under ORANGU_TEST_HOME if that is set, and otherwise in the user's cache folder.
func Box(tb testing.TB) toolbox.Box {
	tb.Helper()
	if errNoDir != nil {
		tb.Fatalf("there is no folder for the analysers; set ORANGU_TEST_HOME: %v", errNoDir)
	}
	return toolbox.Box{Dir: dir}
}
