package python

// This file finds the project's own modules by the names that import them.

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// has reports whether the project has a file, whether or not it is in the copy.
func (p *project) has(file string) bool {
	_, isThere := slices.BinarySearch(p.in.Paths, file)
	return isThere
}

// startingWith returns the project's files whose path has a prefix.
func (p *project) startingWith(prefix string) []string {
	start, _ := slices.BinarySearch(p.in.Paths, prefix)
	end := start
	for end < len(p.in.Paths) && strings.HasPrefix(p.in.Paths[end], prefix) {
		end++
	}
	return p.in.Paths[start:end]
}

// fileOf returns the file of the module that has this path without an extension, or "".
func (p *project) fileOf(module string) string {
	for _, file := range []string{module + "/__init__.py", module + ".py"} {
		if p.has(path.Clean(file)) {
			return path.Clean(file)
		}
	}
	return ""
}

// exists reports whether there is a module at a place (a path without an extension), or a folder that contains modules.
func (p *project) exists(place string) bool {
	return p.fileOf(place) != "" || slices.ContainsFunc(p.startingWith(place+"/"), hasPythonName)
}

// roots returns the folders from which modules are imported: the project's root, and the roots of projects nested in it. If
// two nested roots contain the same name, such as "tests" or "app", neither is used, and ty looks beside each importer.
func (p *project) roots() []string {
	if p.knownRoots != nil {
		return p.knownRoots
	}
	offered, offers := map[string][]string{".": p.modulesIn(".")}, map[string]int{}
	for _, file := range p.in.Paths {
		if slices.Contains([]string{"pyproject.toml", "setup.py", "manage.py"}, path.Base(file)) {
			folder := path.Dir(file)
			if source := path.Join(folder, "src"); len(p.modulesIn(source)) > 0 {
				folder = source
			}
			offered[folder] = p.modulesIn(folder)
		}
	}
	offered["src"] = p.modulesIn("src")
	offered["lib"] = p.modulesIn("lib")
	for _, names := range offered {
		for _, name := range names {
			offers[name]++
		}
	}
	p.knownRoots = []string{"."}
	for folder, names := range offered {
		isShared := slices.ContainsFunc(names, func(name string) bool { return offers[name] > 1 })
		if folder != "." && len(names) > 0 && !isShared && !p.has(folder+"/__init__.py") {
			p.knownRoots = append(p.knownRoots, folder)
		}
	}
	slices.Sort(p.knownRoots[1:])
	return p.knownRoots
}

// modulesIn returns the modules and the regular packages in a folder, except setup and conftest, which are never imported.
func (p *project) modulesIn(folder string) (names []string) {
	prefix := strings.TrimPrefix(folder+"/", "./")
	for _, file := range p.startingWith(prefix) {
		name := strings.TrimSuffix(strings.TrimSuffix(file[len(prefix):], "/__init__.py"), ".py")
		isModule := strings.HasSuffix(file, ".py") && !strings.Contains(name, "/") && name != "setup" && name != "conftest"
		if _, isCopied := slices.BinarySearch(p.in.Files, file); isModule && isCopied {
			names = append(names, name)
		}
	}
	return names
}

// placeOf returns the path, without an extension, that a module would have if it were the project's.
// It returns "" for a library's module, for one above the project, and for a name that could mean several of the project's.
func (p *project) placeOf(module, importer string) string {
	if relative := strings.TrimLeft(module, "."); relative != module {
		up := strings.Repeat("../", len(module)-len(relative)-1)
		place := path.Join(path.Dir(importer), up, strings.ReplaceAll(relative, ".", "/"))
		if !filepath.IsLocal(place) {
			return ""
		}
		return place
	}
	top, _, _ := strings.Cut(module, ".")
	folders := slices.Clone(p.roots())
	for folder := path.Dir(importer); folder != "."; folder = path.Dir(folder) {
		if !p.has(folder+"/__init__.py") && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !p.offers(folder, top) })
	if len(folders) != 1 {
		return ""
	}
	place := path.Join(folders[0], strings.ReplaceAll(module, ".", "/"))
	// A file that imports its own name means the library after which it is named.
	if importer == path.Join(folders[0], top)+".py" {
		return ""
	}
	return place
}

// offers reports whether a top-level name means a module or a package in a folder, or did before the change.
func (p *project) offers(folder, top string) bool {
	place := path.Join(folder, top)
	if p.fileOf(place) != "" {
		return true
	}
	if p.isRemoved(place) || p.isForgotten(place) {
		// The change may have replaced a vendored copy with a dependency on the real package.
		return !p.required().names.Provide(top)
	}
	// A folder with no __init__.py may merely share a library's name, like alembic/. It counts as a package only if
	// some file imports from it.
	return slices.ContainsFunc(p.startingWith(place+"/"), func(file string) bool {
		inside, _, _ := strings.Cut(strings.TrimSuffix(file[len(place)+1:], ".py"), "/")
		return hasPythonName(file) && len(p.containing(top+"."+inside)) > 0
	})
}

// isRemoved reports whether the change takes away the module at a place.
func (p *project) isRemoved(place string) bool {
	return p.fileOf(place) == "" && (slices.Contains(p.in.Changed, place+".py") || slices.Contains(p.in.Changed, place+"/__init__.py"))
}

// isForgotten reports whether the module at a place is only in the working tree, and should be in git.
func (p *project) isForgotten(place string) bool {
	isIt := func(file string) bool { return tool.IsForgotten(p.in.Checkout, file, p.ignored) }
	return p.fileOf(place) == "" && (isIt(place+".py") || isIt(place+"/__init__.py"))
}

var generatedName = regexp.MustCompile(`_pb2|^_*version_*$|(?:^|_)(?:local|secrets?|generated|gen)(?:$|_)`)

// mayBeBuilt reports whether a module that git does not track can still be there when the program runs: it is compiled,
// generated, in a submodule, or written on each machine.
func (p *project) mayBeBuilt(place string) bool {
	name := path.Base(place)
	if generatedName.MatchString(name) || len(p.startingWith(place+".")) > 0 {
		return true
	}
	for step := place; step != "." && step != "/" && step != ".."; step = path.Dir(step) {
		if p.has(step) {
			return true
		}
	}
	if p.isForgotten(place) {
		return false
	}
	// Compiled modules mostly have private names.
	if strings.HasPrefix(name, "_") {
		return true
	}
	if p.in.Checkout != "" && !p.isRemoved(place) {
		if onDisk, _ := filepath.Glob(filepath.Join(p.in.Checkout, place) + ".*"); len(onDisk) > 0 {
			return true
		}
	}
	return p.isIgnored(place)
}

// isIgnored reports whether git ignores the module at a place. That means nothing if git tracks its neighbours despite
// the same rules, as when a stock .gitignore lists lib/. A tracked __init__.py does not count, since it may only be
// there to keep the folder.
func (p *project) isIgnored(place string) bool {
	folder := path.Dir(place)
	isHeldAnyway := func(file string) bool {
		return path.Dir(file) == folder && path.Base(file) != "__init__.py" && p.ignored.Match(file)
	}
	if p.ignored.Match(path.Join(folder, "any")) && slices.ContainsFunc(p.startingWith(folder+"/"), isHeldAnyway) {
		return false
	}
	return p.ignored.Match(place+".py") || p.ignored.Match(place+"/__init__.py")
}
