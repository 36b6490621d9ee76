// Package imports says which file of a project an import names. It reads no source: it goes by the project's paths and
// its manifests (manifest.go).
//
// Each family of languages has its rules in one file: golang.go, python.go, script.go with aliases.go, and other.go for
// the rest. The rules list what a name may mean, and say when the language leaves no doubt. [Resolver.Find] returns the
// likeliest meaning, which is good enough for a graph. [Resolver.FindCertain] returns only one that is beyond doubt, on
// which a merge may be blocked.
package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// The families of languages that have rules of their own, as in [parse.Language].
const (
	goFamily     = "go"
	pythonFamily = "python"
	scriptFamily = "javascript"
)

// Layout is what decides the meaning of a project's imports.
type Layout struct {
	// Paths is sorted. It should also have the files that no grammar reads, since one of those may be what an import means.
	Paths []string
	// Manifests maps each manifest's path to the result of [ReadManifest].
	Manifests map[string]parse.Links
	// Removed lists files that are gone, and that imports may still name. Only [Resolver.FindCertain] returns them.
	Removed []string
}

// finder applies one family's rules to the files that were added to it.
type finder interface {
	add(file string)
	// candidates lists what a name may mean in a file, the likeliest group first. Within a group, none is likelier.
	candidates(from, name string) [][]string
	// isCertain reports whether the name can mean nothing but the target, which is one of its candidates.
	isCertain(from, name, target string) bool
}

// Resolver answers for one layout. It is safe for concurrent use.
type Resolver struct {
	paths pathSet
	// present and removed hold a finder for each family.
	present, removed map[string]finder
}

// NewResolver takes time in proportion to the number of paths.
func NewResolver(layout Layout) *Resolver {
	modules, aliases := newGoModules(layout), newAliases(layout)
	findersOf := func(files []string) map[string]finder {
		finders := map[string]finder{
			goFamily:     newGoFinder(modules),
			pythonFamily: newPythonFinder(layout.Paths),
			scriptFamily: newScriptFinder(layout.Paths, aliases),
		}
		for _, language := range parse.Languages() {
			if finders[language.Family] == nil {
				finders[language.Family] = newOtherFinder(language.Family)
			}
		}
		for _, file := range files {
			if own := finders[familyOf(file)]; own != nil {
				own.add(file)
			}
		}
		return finders
	}
	return &Resolver{paths: layout.Paths, present: findersOf(layout.Paths), removed: findersOf(layout.Removed)}
}

// Find returns the file, or for Go the package's folder, that a name most likely means in a file. The name is written
// as the Path of a [parse.Import]. It returns "" if nothing fits, or if several fit equally well.
func (r *Resolver) Find(from, name string) string {
	own := r.present[familyOf(from)]
	if own == nil {
		return ""
	}
	for _, group := range own.candidates(from, name) {
		if len(group) == 1 {
			return group[0]
		}
	}
	return ""
}

// FindAll returns every file that a name may mean, for a caller that must miss none.
func (r *Resolver) FindAll(from, name string) []string {
	own := r.present[familyOf(from)]
	if own == nil {
		return nil
	}
	return slices.Concat(own.candidates(from, name)...)
}

// FindCertain is like [Resolver.Find], but returns "" if a build tool, a search path or an installed package could give
// the name another meaning. It returns a removed file if no existing file has taken its place.
func (r *Resolver) FindCertain(from, name string) string {
	family := familyOf(from)
	present, removed := r.present[family], r.removed[family]
	if present == nil {
		return ""
	}
	for _, among := range []finder{present, removed} {
		for _, group := range among.candidates(from, name) {
			// Only a file that is still there can cast doubt on another.
			if len(group) > 0 && present.isCertain(from, name, group[0]) {
				return group[0]
			}
		}
	}
	return ""
}

// Target is what an import statement most likely resolves to.
type Target struct {
	// Path is the result of [Resolver.Find].
	Path string
	// Member, when set, is the one name that is taken from Path.
	Member string
}

// Resolve is [Resolver.Find] for a statement, whose last name may be that of a file or of something in one.
func (r *Resolver) Resolve(from string, statement parse.Import) Target {
	family, name := familyOf(from), statement.Path
	if family == pythonFamily && statement.Member != "" {
		if submodule := r.Find(from, name+"/"+statement.Member); submodule != "" {
			return Target{Path: submodule}
		}
	}
	if found := r.Find(from, name); found != "" {
		return Target{Path: found, Member: statement.Member}
	}
	endsInFile := family == goFamily || family == scriptFamily || statement.Member != "" || isRelative(name)
	if endsInFile || !strings.Contains(name, "/") {
		return Target{}
	}
	if found := r.Find(from, path.Dir(name)); found != "" {
		return Target{Path: found, Member: path.Base(name)}
	}
	return Target{}
}

// familyOf returns "" for a file that no grammar reads.
func familyOf(file string) string {
	if language := parse.LanguageIn(file); language != nil {
		return language.Family
	}
	return ""
}

func isRelative(name string) bool { return strings.HasPrefix(name, ".") }
