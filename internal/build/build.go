// Package build works out the steps that build a project, and runs none of them.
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
	"strconv"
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
var ErrNoToolchain = errors.New("there is no Cargo.toml, CMakeLists.txt, configure, meson.build, pom.xml, Python project, go.mod or Makefile here")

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

// Stamp changes when generated build files go stale: with the profile or the set of sources.
func (r Request) Stamp(files []string) string {
	sum := sha256.New()
	for _, file := range files {
		if !strings.HasPrefix(file, "build/") && slices.Contains(strings.Fields(".c .cc .cpp .cxx .h .hh .hpp .hxx .m .mm .s"), strings.ToLower(path.Ext(file))) && r.has(file) {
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
	{markers: []string{"pyproject.toml", "setup.py", "setup.cfg"}, steps: func(Request) []Step { return step("pip install -e .") }, noTargets: true},
	{markers: []string{"go.mod"}, steps: Request.golang},
	{markers: makefiles, steps: func(r Request) []Step { return append(r.formatC(), r.make()...) }},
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

func (r Request) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r.changed(name) != 0 })
}

func (r Request) changed(name string) int64 {
	info, err := os.Stat(filepath.Join(r.Root, name))
	if err != nil {
		return 0
	}
	return max(info.ModTime().UnixNano(), 1)
}

func step(fixed string, more ...[]string) []Step {
	return []Step{{Args: append(strings.Fields(fixed), slices.Concat(more...)...)}}
}

func when[T any](holds bool, items ...T) []T {
	if holds {
		return items
	}
	return nil
}

func (r Request) jobs(flag string) []string {
	return when(r.Workers > 0, flag, strconv.Itoa(r.Workers))
}
func (r Request) target() []string { return when(r.Target != "", r.Target) }
func (r Request) make() []Step     { return step("make", r.jobs("-j"), r.target()) }
func (r Request) formatC() []Step {
	return when(r.has("clang-format.sh"), step("bash clang-format.sh")...)
}

func (r Request) distclean() []Step {
	return when(r.has("config.status") && r.has(makefiles...), step("make distclean")...)
}

// configure is a step unless the last one still holds and left this file.
func (r Request) configure(leaves string, args ...string) []Step {
	return when(!r.Configured || !r.has(leaves), Step{Args: args, Configures: true})
}

func (r Request) cargo() []Step {
	options := slices.Concat(when(r.Profile == Release, "--release"), r.jobs("--jobs"), when(r.Target != "", "--bin", r.Target))
	return slices.Concat(step("cargo fmt"), step("cargo clippy"), step("cargo build", options), step("cargo test", options))
}

func (r Request) cmake() []Step {
	kind := map[Profile]string{Debug: "Debug", Release: "Release"}[r.Profile]
	return slices.Concat(r.formatC(), r.configure("build/CMakeCache.txt", "cmake", "-S", ".", "-B", "build", "-DCMAKE_BUILD_TYPE="+kind),
		step("cmake --build build", r.jobs("-j"), when(r.Target != "", "--target", r.Target)))
}

func (r Request) autotools() []Step {
	flags := map[Profile]string{Debug: "-g -O0", Release: "-O2"}[r.Profile]
	configure := r.configure("config.status", "sh", "./configure", "CFLAGS="+flags, "CXXFLAGS="+flags)
	return slices.Concat(r.formatC(), when(configure != nil, r.distclean()...), configure, r.make())
}

func (r Request) meson() []Step {
	setup := slices.Concat([]string{"meson", "setup", "build"}, when(r.has("build/build.ninja"), "--reconfigure"), []string{"--buildtype=" + string(r.Profile)})
	return slices.Concat(r.formatC(), r.distclean(), r.configure("build/build.ninja", setup...), step("meson compile -C build", r.jobs("-j"), r.target()))
}

func (r Request) maven() []Step {
	const front = "src/frontend"
	outdated := r.changed(front+"/node_modules/.package-lock.json") <= r.changed(front+"/package-lock.json")
	steps := when(r.has(front), slices.Concat(when(outdated, step("npm ci")...), step("npm run fix"), step("npm run check"))...)
	for i := range steps {
		steps[i].Dir = front
	}
	return append(steps, step("mvn", when(r.Profile == Release, "-P", "release"), []string{cmp.Or(r.Target, "package")})...)
}

func (r Request) golang() []Step {
	return step("go build", r.jobs("-p"), when(r.Profile == Debug, "-gcflags=all=-N -l"), []string{cmp.Or(r.Target, "./...")})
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
		for _, match := range map[bool]*regexp.Regexp{true: cargoBinary, false: makeRule}[name == "Cargo.toml"].FindAllSubmatch(text, -1) {
			words = append(words, string(match[1]))
		}
	}
	binaries, _ := os.ReadDir(filepath.Join(root, "src", "bin"))
	for _, binary := range binaries {
		words = append(words, strings.TrimSuffix(binary.Name(), ".rs"))
	}
	return words
}
