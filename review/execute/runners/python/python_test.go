package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute/runners/python"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// activate turns on the virtual environment that has pytest and Django, and returns its interpreter.
func activate(t *testing.T) string {
	t.Helper()
	prefix, err := filepath.Abs("../../../../.tools/python")
	must(t, err)
	if _, err := os.Stat(filepath.Join(prefix, "bin", "pytest")); err != nil {
		if os.Getenv("CI") == "" {
			t.Skip("run `make peers`:", err)
		}
		t.Fatal(err)
	}
	t.Setenv("VIRTUAL_ENV", prefix)
	return filepath.Join(prefix, "bin", "python")
}

func TestPytest(t *testing.T) {
	activate(t)
	teststest.Run(t, python.Pytest, "", "testdata/pytest/*.txtar")
}

func TestUnittest(t *testing.T) {
	activate(t)
	teststest.Run(t, python.Unittest, "", "testdata/unittest/*.txtar")
}

func write(tb testing.TB, folder string, texts map[string]string) {
	tb.Helper()
	for name, text := range texts {
		must(tb, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(tb, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o755))
	}
}

// newEnvironment makes an empty virtual environment, and returns its site-packages.
func newEnvironment(t *testing.T, prefix string) string {
	t.Helper()
	must(t, exec.CommandContext(t.Context(), activate(t), "-m", "venv", "--without-pip", prefix).Run())
	packages, err := filepath.Glob(filepath.Join(prefix, "lib", "*", "site-packages"))
	must(t, err)
	return packages[0]
}

// Every other version of the three packages is sound, so the tests fail only if the copy's code runs.
func TestTheCopysCodeRunsWithTheCheckoutsEnvironment(t *testing.T) {
	checkout := t.TempDir()
	const sound = "VALUE = 1\n"
	write(t, checkout, map[string]string{
		"libs/listed/code/listed.py":          sound,
		"libs/mapped/code/mapped/__init__.py": sound,
		"app/src/shop/_version.py":            "VERSION = '1.0'\n",
		"app/src/shop/local_settings.py":      "TOKEN = 'private'\n",
		".venv/pip.conf":                      "[global]\n",
	})
	write(t, newEnvironment(t, filepath.Join(checkout, ".venv")), map[string]string{
		"listed.pth":                        checkout + "/libs/listed/code\n",
		"__editable___mapped_1_0_finder.py": "MAPPING = {'mapped': '" + checkout + "/libs/mapped/code/mapped'}\n",
		"released/__init__.py":              sound,
		"dependency.py":                     sound,
	})
	teststest.RunInEach(t, python.Unittest, checkout, "testdata/installed.txtar")
}

func TestTheInterpreterBehindAShimIsFound(t *testing.T) {
	prefix, shims := t.TempDir(), t.TempDir()
	write(t, newEnvironment(t, prefix), map[string]string{"dependency.py": "VALUE = 1\n"})
	write(t, shims, map[string]string{"python3": "#!/bin/sh\nexec '" + prefix + "/bin/python' \"$@\"\n"})
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	t.Setenv("PATH", shims+string(os.PathListSeparator)+os.Getenv("PATH"))
	teststest.Run(t, python.Unittest, "", "testdata/on-path.txtar")
	teststest.Run(t, python.Pytest, "", "testdata/no-pytest.txtar")
}
