package load

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Platform is what decides which files a build has.
type Platform struct {
	OS, Arch string
	// Tags is a comma-separated list of the tags that differ from the default. So "cgo" here disables cgo.
	Tags string
}

// platforms are tried in order. The order ignores the current machine, so that a review has the same result everywhere.
var platforms = []Platform{
	{OS: "linux", Arch: "amd64"}, {OS: "darwin", Arch: "arm64"}, {OS: "windows", Arch: "amd64"}, {OS: "freebsd", Arch: "amd64"},
	{OS: "linux", Arch: "arm64"}, {OS: "linux", Arch: "386"}, {OS: "linux", Arch: "arm"}, {OS: "darwin", Arch: "amd64"},
	{OS: "windows", Arch: "arm64"}, {OS: "openbsd", Arch: "amd64"}, {OS: "netbsd", Arch: "amd64"}, {OS: "js", Arch: "wasm"},
	{OS: "wasip1", Arch: "wasm"}, {OS: "android", Arch: "arm64"}, {OS: "ios", Arch: "arm64"}, {OS: "solaris", Arch: "amd64"},
	{OS: "dragonfly", Arch: "amd64"}, {OS: "aix", Arch: "ppc64"}, {OS: "linux", Arch: "riscv64"}, {OS: "linux", Arch: "s390x"},
	{OS: "linux", Arch: "ppc64le"}, {OS: "linux", Arch: "loong64"},
}

// systemTags are set by the choice of a platform, and never by hand.
var systemTags = strings.Fields(`aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9
	solaris unix wasip1 windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm gc gccgo`)

// noCgo is the tag that disables cgo, which is enabled by default as it is for the go command.
const noCgo = "cgo"

func (l *Loader) context(on Platform) build.Context {
	tags := strings.Split(on.Tags, ",")
	context := build.Context{
		GOOS: on.OS, GOARCH: on.Arch, Compiler: "gc", CgoEnabled: !slices.Contains(tags, noCgo),
		BuildTags:   slices.DeleteFunc(tags, func(tag string) bool { return tag == noCgo }),
		ReleaseTags: build.Default.ReleaseTags, ToolTags: build.Default.ToolTags,
	}
	if last := slices.Index(context.ReleaseTags, languageOf(l.Go.Version)); last >= 0 {
		context.ReleaseTags = context.ReleaseTags[:last+1]
	}
	return context
}

// PlatformOf returns the most usual platform that builds a file of the project, with as few tags as it can.
func (l *Loader) PlatformOf(file string) (_ Platform, isBuilt bool) {
	text := l.read(file)
	for _, tags := range subsets(ownTags(text)) {
		for _, on := range platforms {
			on.Tags = strings.Join(tags, ",")
			context := l.context(on)
			context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
			// A file whose first lines cannot be read is left to the parser, which says what is wrong.
			if matches, err := context.MatchFile(".", path.Base(file)); matches || err != nil {
				return on, true
			}
		}
	}
	return Platform{}, false
}

// IsStandalone reports whether a file is built only with the tag "ignore", which by custom keeps it out of every build.
func (l *Loader) IsStandalone(file string) bool {
	const tag = "ignore"
	if !slices.Contains(tagsIn(l.read(file)), tag) {
		return false
	}
	on, isBuilt := l.PlatformOf(file)
	return !isBuilt || slices.Contains(strings.Split(on.Tags, ","), tag)
}

// ownTags lists the tags of a file's constraint that a user can set.
func ownTags(text []byte) []string {
	const maxTags = 6
	tags := slices.DeleteFunc(tagsIn(text), func(tag string) bool {
		return slices.Contains(systemTags, tag) || strings.HasPrefix(tag, "go1.") || strings.HasPrefix(tag, "goexperiment.")
	})
	return tags[:min(len(tags), maxTags)]
}

func tagsIn(text []byte) (tags []string) {
	for _, line := range constraintLines(text) {
		if expression, err := constraint.Parse(line); err == nil {
			expression.Eval(func(tag string) bool {
				tags = append(tags, tag)
				return false
			})
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tags)))
}

func constraintLines(text []byte) (lines []string) {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("package ")) {
			break
		}
		if line := string(bytes.TrimSpace(line)); constraint.IsGoBuild(line) || constraint.IsPlusBuild(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// subsets lists every choice of the tags, the smallest first.
func subsets(tags []string) (all [][]string) {
	for size := range len(tags) + 1 {
		for choice := range uint(1) << len(tags) {
			if bits.OnesCount(choice) != size {
				continue
			}
			var chosen []string
			for i, tag := range tags {
				if choice&(1<<i) != 0 {
					chosen = append(chosen, tag)
				}
			}
			all = append(all, chosen)
		}
	}
	return all
}

type listingKey struct {
	folder string
	on     Platform
}

// list says which files of a folder a platform builds.
func (l *Loader) list(folder string, on Platform) *build.Package {
	key := listingKey{folder, on}
	if listed, isKnown := l.listings[key]; isKnown {
		return listed
	}
	_, isOwn := l.Relative(folder)
	context := l.context(on)
	if _, isStandard := within(folder, l.standardLibrary()); isStandard {
		// Disabling cgo does not change the standard library's API, and avoids importing "C", which would be a hole.
		context.CgoEnabled = false
	}
	context.ReadDir = func(string) (files []fs.FileInfo, _ error) {
		entries, err := os.ReadDir(folder)
		for _, entry := range entries {
			name := entry.Name()
			isWanted := strings.HasSuffix(name, ".go") && (isOwn || !IsTest(name))
			if !isWanted || l.isVendored(folder) && !l.staysInCheckout(filepath.Join(folder, name)) {
				continue
			}
			if info, err := entry.Info(); err == nil {
				files = append(files, info)
			}
		}
		return files, err
	}
	// Ignore the error: a broken file is reported when it is parsed, and the listing still has all the other files.
	listed, _ := context.ImportDir(folder, 0)
	l.listings[key] = listed
	return listed
}
