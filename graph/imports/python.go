package imports

import (
	"path"
	"slices"
	"strings"
)

const (
	// packageFile is the stem of the file that stands for a package's folder.
	packageFile = "__init__"
	// sourceFolder is where projects usually keep their packages, if not at the top.
	sourceFolder = "src"
)

// pythonFinder finds Python modules. An absolute name may start at any folder that is not itself a package:
// "import json" in a package that has a json of its own means the standard library's.
type pythonFinder struct {
	paths pathSet
	// byPath holds the files by their full names, and byName by each absolute name that they may have.
	byPath, byName map[string][]string
}

func newPythonFinder(paths pathSet) *pythonFinder {
	return &pythonFinder{paths: paths, byPath: map[string][]string{}, byName: map[string][]string{}}
}

func (f *pythonFinder) add(file string) {
	for _, full := range namesOf(file, packageFile) {
		f.byPath[full] = append(f.byPath[full], file)
		for start, name := range tailsOf(full) {
			if f.mayStartAt(start) {
				f.byName[name] = append(f.byName[name], file)
			}
		}
	}
}

func (f *pythonFinder) mayStartAt(folder string) bool {
	marker := path.Join(folder, packageFile)
	return folder == "." || !f.paths.has(marker+".py") && !f.paths.has(marker+".pyi")
}

// candidates looks for an absolute name beside the importer, then at the top, and then anywhere.
func (f *pythonFinder) candidates(from, name string) [][]string {
	folder := path.Dir(from)
	beside := f.byPath[path.Join(folder, name)]
	switch {
	case isRelative(name):
		return [][]string{beside}
	case f.mayStartAt(folder):
		return [][]string{beside, f.byPath[name], f.byName[name]}
	default:
		return [][]string{f.byPath[name], f.byName[name]}
	}
}

func (f *pythonFinder) isCertain(from, name, file string) bool {
	module := moduleOf(file)
	isOther := func(other string) bool { return other != file }
	// A package, a compiled extension or a template of one may be the module too.
	if slices.ContainsFunc(f.paths.withStem(module), isOther) ||
		slices.ContainsFunc(f.paths.withStem(path.Join(module, packageFile)), isOther) {
		return false
	}
	if isRelative(name) {
		return true
	}
	// Which of two files of one name is found depends on the search path.
	if slices.ContainsFunc(f.byName[name], isOther) {
		return false
	}
	start := startOf(module, name)
	if start == "." || start == sourceFolder {
		return true
	}
	// Outside the usual roots, a bare name is trusted only from the module's own folder. From elsewhere it more likely
	// means an installed package.
	return start == f.abovePackages(module) && (start == path.Dir(from) || strings.Contains(name, "/"))
}

// abovePackages returns the nearest folder above a module at which its name may start.
func (f *pythonFinder) abovePackages(module string) string {
	folder := path.Dir(module)
	for !f.mayStartAt(folder) {
		folder = path.Dir(folder)
	}
	return folder
}

// moduleOf returns a file's path without its extension, or the folder of an __init__.py.
func moduleOf(file string) string {
	names := namesOf(file, packageFile)
	return names[len(names)-1]
}

// startOf returns the folder at which an absolute name of a module starts.
func startOf(module, name string) string { return path.Clean(strings.TrimSuffix(module, name)) }

// MayHaveSubmodule reports whether a Python file is a package's __init__.py, with a file or a folder of this name
// beside it. Python looks there for a name that the file lacks.
func (r *Resolver) MayHaveSubmodule(file, name string) bool {
	if path.Base(stemOf(file)) != packageFile {
		return false
	}
	submodule := path.Join(path.Dir(file), name)
	return len(r.paths.withStem(submodule)) > 0 || r.paths.hasFolder(submodule)
}

// MayBeInstalled reports whether an import of a removed Python file could now resolve to an installed package. That is
// so if the name is absolute, and no folder remains for its first part.
func (r *Resolver) MayBeInstalled(file, name string) bool {
	if isRelative(name) || r.paths.has(file) {
		return false
	}
	first, _, _ := strings.Cut(name, "/")
	return !r.paths.hasFolder(path.Join(startOf(moduleOf(file), name), first))
}

// MayBeNamespace reports whether a folder has the name of a Python module's file. Python imports it even with no
// __init__.py, if the file is gone.
func (r *Resolver) MayBeNamespace(file string) bool { return r.paths.hasFolder(moduleOf(file)) }
