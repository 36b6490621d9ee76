package build

import (
	"bytes"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The build steps for Cargo and Maven already run the tests. They are run again here, since the user's build_command
// may have replaced those steps.

func (r Request) cargoTests() []Step {
	args := []string{"cargo", "test"}
	if r.Profile == Release {
		args = append(args, "--release")
	}
	return []Step{run(r.withJobs("--jobs", args...)...)}
}

func (Request) mavenTests() []Step { return []Step{run("mvn", "test")} }

func (r Request) goTests() []Step {
	return []Step{run(append(r.withJobs("-p", "go", "test"), "./...")...)}
}

// cmakeTests looks for the file that CMake writes only for a project that enables testing.
func (r Request) cmakeTests() []Step {
	if !r.has("build/CTestTestfile.cmake") {
		return nil
	}
	return []Step{{Dir: "build", Args: []string{"ctest", "--output-on-failure"}}}
}

func (Request) mesonTests() []Step {
	return []Step{run("meson", "test", "-C", "build", "--print-errorlogs")}
}

// makeTests takes the first of the usual targets that the makefile has a rule for.
func (r Request) makeTests() []Step {
	targets := r.namesIn(makeRule, makefiles...)
	for _, target := range []string{"test", "check", "tests"} {
		if slices.Contains(targets, target) {
			return []Step{run("make", target)}
		}
	}
	return nil
}

var pythonTest = regexp.MustCompile(`^(test_.*|.*_test)\.py$`)

// pythonTests prefers pytest, which runs unittest's cases too.
func (r Request) pythonTests() []Step {
	var folders []string
	needsPytest := false
	for _, file := range r.Files {
		if pythonTest.MatchString(path.Base(file)) {
			folders = append(folders, path.Dir(file))
			text, _ := os.ReadFile(filepath.Join(r.Root, file)) // the test runner reports an unreadable file
			needsPytest = needsPytest || !bytes.Contains(text, []byte("TestCase"))
		}
	}
	if len(folders) == 0 {
		return nil
	}
	// "python3 -m pytest" puts the project's folder on the import path. The probe uses -I, so that it cannot import a
	// pytest.py from the project.
	byInterpreter := []Step{run("python3", "-m", "pytest")}
	if exec.Command("python3", "-I", "-c", "import pytest").Run() == nil {
		return byInterpreter
	}
	if _, err := exec.LookPath("pytest"); err == nil {
		return []Step{run("pytest")}
	}
	if needsPytest {
		return byInterpreter // fails because pytest is missing, whereas unittest would pass without running a test
	}
	// Run unittest in each folder. From the root it would skip folders that are not packages, and pass without running
	// a test.
	var steps []Step
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		step := run("python3", "-m", "unittest", "discover", "-p", "*test*.py", "-s", "./"+folder)
		if r.has(folder + "/__init__.py") {
			step.Args = append(step.Args, "-t", ".")
		}
		steps = append(steps, step)
	}
	return steps
}

func (r Request) nodeTests() []Step {
	// `npm init` writes a test script that prints this text and fails.
	const placeholder = "no test specified"
	if script := r.scripts()["test"]; script == "" || strings.Contains(script, placeholder) {
		return nil
	}
	return []Step{run(r.packageManager(), "run", "test")}
}
