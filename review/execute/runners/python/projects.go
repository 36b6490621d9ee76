package python

// This file finds the projects in a repository, with their frameworks and their test files.

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/execute"
)

const (
	packageFile  = "__init__.py"
	fixturesFile = "conftest.py"
	djangoScript = "manage.py"
)

var (
	// manifests make a folder a project that can be installed.
	manifests = []string{"pyproject.toml", "setup.py", "setup.cfg"}
	// settingsFiles may contain pytest's settings.
	settingsFiles = []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}
	// applicationFiles mark the top of an application that has no manifest.
	applicationFiles = []string{djangoScript, "requirements.txt", "Pipfile"}
	lockFiles        = []string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml"}
)

func isModule(file string) bool { return strings.HasSuffix(file, ".py") }

func isPackage(in *execute.Workspace, folder string) bool {
	return in.Has(path.Join(folder, packageFile))
}

// servesTests reports whether a file exists for tests. The runner's settings files count, since editing one can hide a
// test.
func servesTests(file string) bool {
	return testpath.IsTest(file) || slices.Contains(settingsFiles, path.Base(file))
}

func isTestFolder(folder string) bool { return testpath.IsTest(path.Join(folder, packageFile)) }

// listsDependencies reports whether a file says what must be installed.
func listsDependencies(file string) bool {
	name := path.Base(file)
	if ext := path.Ext(name); ext == ".txt" || ext == ".in" {
		return strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints") || path.Base(path.Dir(file)) == "requirements"
	}
	return slices.Contains(manifests, name) || slices.Contains(lockFiles, name) || name == "Pipfile" || name == "environment.yml"
}

// project is a folder from which tests are run.
type project struct {
	folder                string
	isDjango, hasManifest bool
	// settings is the text of the nearest file at or above the folder that has a section for pytest, or "".
	settings string
}

// projects maps each project's folder to the project. The repository's root is always a project.
type projects map[string]*project

func projectsIn(in *execute.Workspace) projects {
	markers := slices.Concat(manifests, settingsFiles, applicationFiles)
	folders := []string{"."}
	for _, file := range in.Paths {
		if slices.Contains(markers, path.Base(file)) {
			folders = append(folders, path.Dir(file))
		}
	}
	// Sort by length, so that a folder comes before its subfolders.
	slices.SortStableFunc(folders, func(a, b string) int { return len(a) - len(b) })
	all := projects{}
	for _, folder := range folders {
		if all[folder] != nil {
			continue
		}
		has := func(name string) bool { return in.Has(path.Join(folder, name)) }
		next := &project{folder: folder, isDjango: has(djangoScript), hasManifest: slices.ContainsFunc(manifests, has), settings: settingsIn(in, folder)}
		if folder == "." || next.isSeparateProject(in, nearest(all, folder)) {
			all[folder] = next
		}
		if next.settings == "" {
			next.settings = nearest(all, path.Dir(folder)).settings
		}
	}
	return all
}

// isSeparateProject reports whether p is a project of its own, and not just a folder of outer that happens to contain a
// file such as requirements.txt.
func (p *project) isSeparateProject(in *execute.Workspace, outer *project) bool {
	switch {
	case testpath.IsFixture(path.Join(p.folder, packageFile)):
		return false
	case isPackage(in, p.folder) || isTestFolder(p.folder):
		return outer.settings == "" && (p.isDjango || p.settings != "")
	default:
		return p.hasManifest || p.settings != "" || outer.settings == ""
	}
}

// nearest returns the entry of a folder, or else of the closest one above it.
func nearest[T any](byFolder map[string]*T, folder string) *T {
	for ; ; folder = path.Dir(folder) {
		if found, isThere := byFolder[folder]; isThere || folder == "." {
			return found
		}
	}
}

func (all projects) enclosing(file string) *project { return nearest(all, path.Dir(file)) }

var pytestSection = regexp.MustCompile(`(?m)^\s*\[(?:tool[.:])?pytest[\].]`)

func settingsIn(in *execute.Workspace, folder string) string {
	for _, name := range settingsFiles {
		file := path.Join(folder, name)
		if !in.Has(file) {
			continue
		}
		// A file of pytest's own counts even if it is empty.
		if text := textOf(in, file); strings.Contains(name, "pytest") || pytestSection.MatchString(text) {
			return text + "\n"
		}
	}
	return ""
}

// textOf returns a file's text, or "" if it cannot be read. The test run will report that problem.
func textOf(in *execute.Workspace, file string) string {
	content, _ := in.Read(file)
	return bom.Decode(content)
}

var readBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// sourceOf is a quicker [textOf] for a module. It skips the checks for links and pipes, so use it only before any code
// has run in the workspace.
func sourceOf(head *execute.Workspace, file string) string {
	opened, err := os.Open(head.Dir + "/" + file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	buffer, _ := readBuffers.Get().(*bytes.Buffer)
	defer readBuffers.Put(buffer)
	buffer.Reset()
	_, _ = buffer.ReadFrom(opened) // on an error, use what was read
	return strings.TrimPrefix(buffer.String(), "\ufeff")
}

var (
	usualNames = map[framework][]string{
		pytest:   {"test_*.py", "*_test.py", "tests.py", "*_tests.py"},
		unittest: {"test*.py", "*_test.py", "*_tests.py"},
	}
	pythonFiles = regexp.MustCompile(`(?m)^\s*python_files\s*[=:]\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)`)
	filePattern = regexp.MustCompile(`[\w*?/.-]+\.py\b`)
)

// testNames returns the patterns for the names of the project's test files. The settings can only add to the usual
// ones.
func (p *project) testNames(f framework) []string {
	if f == unittest {
		return usualNames[f]
	}
	patterns := slices.Clone(usualNames[f])
	for _, pattern := range filePattern.FindAllString(pythonFiles.FindString(p.settings), -1) {
		patterns = append(patterns, path.Base(pattern))
	}
	return patterns
}

// testsAmong picks the test files from a project's modules.
func (p *project) testsAmong(head *execute.Workspace, modules []string, f framework) []string {
	patterns, runsDoctests := p.testNames(f), f == pytest && strings.Contains(p.settings, "--doctest-modules")
	return slices.DeleteFunc(slices.Clone(modules), func(file string) bool {
		matches := func(pattern string) bool {
			isMatch, _ := path.Match(pattern, path.Base(file)) // no pattern has a bracket, so none is malformed
			return isMatch
		}
		hasTests := slices.ContainsFunc(patterns, matches) || runsDoctests && strings.Contains(sourceOf(head, file), ">>>")
		return !hasTests || mayBeFixture(file) && testpath.IsFixture(file)
	})
}

// mayBeFixture is a cheap filter that lets most files skip the slow patterns of [testpath.IsFixture].
func mayBeFixture(file string) bool {
	folder := strings.ToLower(path.Dir(file))
	return slices.ContainsFunc([]string{"fixture", "data", "snapshots", "golden", "corpus"}, func(word string) bool {
		return strings.Contains(folder, word)
	})
}

var pytestStyle = regexp.MustCompile(`(?m)^(?:(?:import|from) pytest\b|(?:async )?def test_|class Test\w*(?:\(\))?:)`)

// framework chooses pytest or unittest from the project's settings or, failing that, from how its tests are written.
func (p *project) framework(head *execute.Workspace, modules []string) framework {
	if p.settings != "" || slices.ContainsFunc(modules, func(file string) bool { return path.Base(file) == fixturesFile }) {
		return pytest
	}
	if p.isDjango {
		return unittest
	}
	// A sample is enough, and a large project has thousands of test files.
	const maxRead = 200
	tests := p.testsAmong(head, modules, pytest)
	for _, file := range tests[:min(len(tests), maxRead)] {
		// A file with a TestCase may also have a mixin or a helper that is named like a test.
		if text := sourceOf(head, file); pytestStyle.MatchString(text) && (strings.Contains(text, "import pytest") || !strings.Contains(text, "TestCase")) {
			return pytest
		}
	}
	return unittest
}

// usesDjango reports whether the project uses Django, including one that runs its tests with pytest.
func (p *project) usesDjango() bool {
	return p.isDjango || strings.Contains(p.settings, "DJANGO_SETTINGS_MODULE")
}
