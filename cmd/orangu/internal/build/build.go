// Package build works out the steps that build and test a project, and runs none of them.
//
// [Parse] reads a [Request]. [Request.Steps] picks a toolchain (toolchains.go) by the files in the root, and
// [Request.TestSteps] gives that toolchain's tests (tests.go).
// Configuring is slow, so the caller keeps the [Request.Stamp] of the last configuration, and that step is
// left out while it holds.
package build

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/shell"
)

// Profile is how a project is built.
type Profile string

// The profiles.
const (
	Debug   Profile = "debug"
	Release Profile = "release"
)

// ErrNoToolchain reports a folder with nothing to build.
var ErrNoToolchain = errors.New("there is no Cargo.toml, CMakeLists.txt, configure, meson.build, " +
	"pom.xml, Python project, go.mod, Makefile or package.json here; set build_command in your orangu.conf")

// ErrNoTests reports a project in which no tests were found.
var ErrNoTests = errors.New("no tests were found; set test_command in your orangu.conf")

// Request is one build of the project at Root.
type Request struct {
	Root    string
	Profile Profile
	Target  string
	// Workers is how many jobs run at once; 0 leaves it to the toolchain.
	Workers int
	// Configured says that the last configuration had the same Stamp.
	Configured bool
	// Files are the project's, among which tests are looked for.
	Files []string
	// Command and TestCommand, when set, are shell lines that replace the toolchain's steps.
	Command, TestCommand string
}

// Step is a program to run in a folder below the root.
type Step struct {
	Dir  string
	Args []string
	// Configures marks the step after which the Stamp is to be kept.
	Configures bool
}

// Parse reads a profile and a target, in either order.
func Parse(words []string) (request Request, err error) {
	for _, word := range words {
		switch profile := Profile(strings.ToLower(word)); {
		case strings.HasPrefix(word, "-"):
			return request, fmt.Errorf("%q is not a profile or a target", word)
		case (profile == Debug || profile == Release) && request.Profile == "":
			request.Profile = profile
		case profile != Debug && profile != Release && request.Target == "":
			request.Target = word
		default:
			return request, errors.New("name at most one profile, debug or release, and one target")
		}
	}
	request.Profile = cmp.Or(request.Profile, Release)
	return request, nil
}

var sourceExtensions = strings.Fields(".c .cc .cpp .cxx .h .hh .hpp .hxx .m .mm .s")

// Stamp changes when generated build files go stale: with the profile or the set of sources.
func (r Request) Stamp(files []string) string {
	sum := sha256.New()
	for _, file := range files {
		isSource := slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file)))
		// Configuring writes sources of its own under build/, and git still lists a file that is deleted.
		if isSource && !strings.HasPrefix(file, "build/") && r.has(file) {
			fmt.Fprintln(sum, file)
		}
	}
	return fmt.Sprintf("%s %x", r.Profile, sum.Sum(nil))
}

var (
	makefiles      = []string{"GNUmakefile", "makefile", "Makefile"}
	pythonProjects = []string{"pyproject.toml", "setup.py", "setup.cfg"}
)

// toolchain is one way of building. Its tests run after its steps, and are nil if the project has none.
type toolchain struct {
	markers      []string
	steps, tests func(Request) []Step
	// noTargets is set where a target means nothing.
	noTargets bool
}

// The first toolchain with a marker in the root builds the project. Many projects have a package.json only for
// their tools, so that comes last.
var toolchains = []toolchain{
	{markers: []string{"Cargo.toml"}, steps: Request.cargo, tests: Request.cargoTests},
	{markers: []string{"CMakeLists.txt"}, steps: Request.cmake, tests: Request.cmakeTests},
	{markers: []string{"configure"}, steps: Request.autotools, tests: Request.makeTests},
	{markers: []string{"meson.build"}, steps: Request.meson, tests: Request.mesonTests},
	{markers: []string{"pom.xml"}, steps: Request.maven, tests: Request.mavenTests},
	{markers: pythonProjects, steps: Request.python, tests: Request.pythonTests, noTargets: true},
	{markers: []string{"go.mod"}, steps: Request.golang, tests: Request.goTests},
	{markers: makefiles, steps: Request.plainMake, tests: Request.makeTests},
	{markers: []string{"package.json"}, steps: Request.node, tests: Request.nodeTests},
}

// Steps gives the build's steps in order.
func (r Request) Steps() ([]Step, error) {
	at := slices.IndexFunc(toolchains, func(known toolchain) bool { return r.has(known.markers...) })
	switch {
	case r.Command != "" && r.Target != "":
		return nil, fmt.Errorf("build_command is run as it stands, so %q cannot be built", r.Target)
	case r.Command != "":
		return []Step{run(shell.Line(r.Command)...)}, nil
	case at < 0:
		return nil, ErrNoToolchain
	case toolchains[at].noTargets && r.Target != "":
		return nil, fmt.Errorf("this kind of project has no targets, so %q cannot be built", r.Target)
	}
	return toolchains[at].steps(r), nil
}

// TestSteps gives the steps that test a project once it is built: those of the first toolchain that finds any tests.
func (r Request) TestSteps() ([]Step, error) {
	if r.TestCommand != "" {
		return []Step{run(shell.Line(r.TestCommand)...)}, nil
	}
	for _, known := range toolchains {
		if !r.has(known.markers...) {
			continue
		}
		if steps := known.tests(r); len(steps) > 0 {
			return steps, nil
		}
	}
	// A folder of Python needs no project file to have tests.
	if steps := r.pythonTests(); len(steps) > 0 {
		return steps, nil
	}
	return nil, ErrNoTests
}

// has reports whether the root holds any of the files.
func (r Request) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r.modified(name) != 0 })
}

// modified gives the time at which a file was written, or 0 if there is none.
func (r Request) modified(name string) int64 {
	info, err := os.Stat(filepath.Join(r.Root, name))
	if err != nil {
		return 0
	}
	return max(info.ModTime().UnixNano(), 1)
}

var (
	cargoBinary = regexp.MustCompile(`\[\[bin\]\][^\[]*?\bname\s*=\s*"([^"]+)"`)
	makeRule    = regexp.MustCompile(`(?m)^([A-Za-z0-9][\w.-]*)\s*:(?:[^=]|$)`)
)

// namesIn gives what a pattern captures in some files of the root.
func (r Request) namesIn(pattern *regexp.Regexp, files ...string) (names []string) {
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(r.Root, file)) // one that is missing names none
		for _, match := range pattern.FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

// Words lists the profiles, and such targets as are easily found.
func Words(root string) []string {
	project := Request{Root: root}
	words := slices.Concat([]string{string(Debug), string(Release)},
		project.namesIn(cargoBinary, "Cargo.toml"), project.namesIn(makeRule, makefiles...), slices.Sorted(maps.Keys(project.scripts())))
	binaries, _ := os.ReadDir(filepath.Join(root, "src", "bin"))
	for _, binary := range binaries {
		words = append(words, strings.TrimSuffix(binary.Name(), ".rs"))
	}
	return words
}
