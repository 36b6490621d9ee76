// Package build works out the steps that build a project, and runs none of them.
//
// [Parse] reads a [Request], and [Request.Steps] picks a toolchain (toolchains.go) by the files in the root.
// Configuring is slow, so the caller keeps the [Request.Stamp] of the last configuration, and that step is
// left out while it holds.
package build

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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
	"pom.xml, Python project, go.mod or Makefile here")

// Request is one build of the project at Root.
type Request struct {
	Root    string
	Profile Profile
	Target  string
	// Workers is how many jobs run at once; 0 leaves it to the toolchain.
	Workers int
	// Configured says that the last configuration had the same Stamp.
	Configured bool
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
			return request, fmt.Errorf("%q is no profile or target", word)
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

var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

// The first toolchain with a marker in the root builds the project.
var toolchains = []struct {
	markers []string
	steps   func(Request) []Step
	// noTargets is set where a target means nothing.
	noTargets bool
}{
	{markers: []string{"Cargo.toml"}, steps: Request.cargo},
	{markers: []string{"CMakeLists.txt"}, steps: Request.cmake},
	{markers: []string{"configure"}, steps: Request.autotools},
	{markers: []string{"meson.build"}, steps: Request.meson},
	{markers: []string{"pom.xml"}, steps: Request.maven},
	{markers: []string{"pyproject.toml", "setup.py", "setup.cfg"}, steps: Request.python, noTargets: true},
	{markers: []string{"go.mod"}, steps: Request.golang},
	{markers: makefiles, steps: Request.plainMake},
}

// Steps gives the build's steps in order.
func (r Request) Steps() ([]Step, error) {
	for _, toolchain := range toolchains {
		switch {
		case !r.has(toolchain.markers...):
		case toolchain.noTargets && r.Target != "":
			return nil, fmt.Errorf("this kind of project has no targets, so %q cannot be built", r.Target)
		default:
			return toolchain.steps(r), nil
		}
	}
	return nil, ErrNoToolchain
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

// Words lists the profiles, and such targets as are easily found.
func Words(root string) []string {
	words := []string{string(Debug), string(Release)}
	for _, name := range append([]string{"Cargo.toml"}, makefiles...) {
		text, _ := os.ReadFile(filepath.Join(root, name)) // one that is missing names none
		target := makeRule
		if name == "Cargo.toml" {
			target = cargoBinary
		}
		for _, match := range target.FindAllSubmatch(text, -1) {
			words = append(words, string(match[1]))
		}
	}
	binaries, _ := os.ReadDir(filepath.Join(root, "src", "bin"))
	for _, binary := range binaries {
		words = append(words, strings.TrimSuffix(binary.Name(), ".rs"))
	}
	return words
}
