// Package load type-checks the Go packages of a project from source, without the go command.
//
// The go command stops at the first module that is missing, acts on lines that a change can write, and on a machine
// with no build cache compiles every dependency first. This package only reads files:
//
//   - modules.go finds the folder that an import names, from go.mod and go.work.
//   - platform.go picks a system and tags under which a file is built.
//   - declarations.go cuts an imported package down to what its importers can see, which keeps loading quick.
//   - imports.go type-checks those, and unit.go the packages whose function bodies are wanted.
//   - absent.go knows which files a build would have that the copy lacks.
//
// A package that cannot be found is a hole: what comes from it has the invalid type.
package load

import (
	"go/build"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/ignore"
)

// Project is a copy of a project's Go files. Its paths are from the top of the project, and its lists are sorted.
type Project struct {
	Dir string
	// Checkout is the working tree, which may contain a vendor folder and generated code. It is "" if there is none.
	Checkout string
	// Paths lists all the project's files, copied or not. Changed lists those that the change touches.
	Paths, Changed []string
	Go             Installation
}

// Installation is the Go that is installed on the machine. Its fields are named as "go env -json" prints them.
type Installation struct {
	Root        string `json:"GOROOT"`
	ModuleCache string `json:"GOMODCACHE"`
	Version     string `json:"GOVERSION"`
}

// HasStandardLibrary reports whether the standard library's source is installed. Some distributions package it separately.
func (i Installation) HasStandardLibrary() bool {
	return filepath.IsAbs(i.Root) && hasGoFiles(filepath.Join(i.Root, "src", "fmt"))
}

// Loader loads the packages of one project. It is not safe for concurrent use.
type Loader struct {
	Project
	Files *token.FileSet

	ignored ignore.Rules
	// The rest remember what has been worked out.
	modules  map[string]*Module
	worlds   map[worldKey]*world
	listings map[listingKey]*build.Package
	outlines map[string]*outline
	lacking  map[string]bool
	origins  map[*types.Package]*Imported
}

// New returns a loader that has read nothing yet.
func New(project Project) *Loader {
	l := &Loader{
		Project: project, Files: token.NewFileSet(),
		modules: map[string]*Module{}, worlds: map[worldKey]*world{}, listings: map[listingKey]*build.Package{},
		outlines: map[string]*outline{}, lacking: map[string]bool{}, origins: map[*types.Package]*Imported{},
	}
	l.ignored = ignore.New(func(file string) string { return string(l.read(file)) })
	return l
}

// read returns a file's text without a byte order mark, or nothing if the copy lacks it.
func (p Project) read(file string) []byte {
	data, _ := os.ReadFile(p.absolute(file))
	return []byte(bom.Decode(data))
}

func (p Project) absolute(name string) string { return filepath.Join(p.Dir, name) }

// Relative returns a path from the top of the project, if it lies in the copy.
func (p Project) Relative(name string) (_ string, isInside bool) {
	relative, err := filepath.Rel(p.Dir, name)
	return relative, err == nil && filepath.IsLocal(relative)
}

func has(sorted []string, name string) bool {
	_, isThere := slices.BinarySearch(sorted, name)
	return isThere
}

// Below lists the project's files in a folder, at any depth.
func (p Project) Below(folder string) []string {
	if folder == "." {
		return p.Paths
	}
	start, _ := slices.BinarySearch(p.Paths, folder+"/")
	end, _ := slices.BinarySearch(p.Paths, folder+string('/'+1))
	return p.Paths[start:end]
}

// Upward lists a folder of the project and those above it, the nearest first.
func Upward(folder string) []string {
	folders := []string{folder}
	for folder != "." {
		folder = path.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// within returns the rest of an import path or a folder's path, if it is the prefix or lies below it.
func within(name, prefix string) (rest string, isWithin bool) {
	switch prefix {
	case name:
		return "", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, prefix+"/")
}

// IsTest reports whether only "go test" builds the file.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// isIgnoredByGo reports whether the go command ignores a file or a folder because of its name.
func isIgnoredByGo(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}
