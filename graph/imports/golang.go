package imports

import (
	"path"
	"strings"
)

// standardModule is the module of Go's standard library, whose import paths do not start with its name.
const standardModule = "std"

// goModules is what a project's go.mod files say.
type goModules struct {
	// names holds a module's path by its folder, and "" if its go.mod could not be read.
	names map[string]string
	// roots holds the folders of each module path. Examples and fixtures often share one.
	roots map[string][]string
}

func newGoModules(layout Layout) goModules {
	m := goModules{names: map[string]string{}, roots: map[string][]string{}}
	for _, file := range layout.Paths {
		if path.Base(file) != goManifest {
			continue
		}
		root, name := path.Dir(file), layout.Manifests[file].Package
		m.names[root] = name
		m.roots[name] = append(m.roots[name], root)
	}
	return m
}

// rootOf returns the folder of the nearest go.mod at or above a folder, or "".
func (m goModules) rootOf(folder string) string {
	for {
		if _, found := m.names[folder]; found {
			return folder
		}
		above := path.Dir(folder)
		if above == folder {
			return ""
		}
		folder = above
	}
}

// folderIn returns the folder of an import path in the module at root, or "" if the path is outside that module.
func (m goModules) folderIn(root, name string) string {
	module := m.names[root]
	below, isInModule := strings.CutPrefix(name+"/", module+"/")
	if module == "" || !isInModule && module != standardModule {
		return ""
	}
	return path.Join(root, below)
}

// goFinder finds the folders of Go packages.
type goFinder struct {
	modules goModules
	folders map[string]bool
}

func newGoFinder(modules goModules) *goFinder {
	return &goFinder{modules: modules, folders: map[string]bool{}}
}

func (f *goFinder) add(file string) { f.folders[path.Dir(file)] = true }

// candidates tries the importer's own module, the others from the longest path down, vendor, and the standard library.
func (f *goFinder) candidates(from, name string) [][]string {
	groups := [][]string{f.inModules(name, f.modules.rootOf(path.Dir(from)))}
	for module := name; module != "." && module != "/"; module = path.Dir(module) {
		groups = append(groups, f.inModules(name, f.modules.roots[module]...))
	}
	if vendored := path.Join("vendor", name); f.folders[vendored] {
		groups = append(groups, []string{vendored})
	}
	return append(groups, f.inModules(name, f.modules.roots[standardModule]...))
}

// inModules lists the packages of an import path in the modules at these roots. It stops at two, which is enough to
// show that the path is ambiguous.
func (f *goFinder) inModules(name string, roots ...string) []string {
	var folders []string
	for _, root := range roots {
		if folder := f.modules.folderIn(root, name); f.folders[folder] {
			folders = append(folders, folder)
		}
		if len(folders) > 1 {
			break
		}
	}
	return folders
}

// isCertain is true only for an import within one module, since another module may require an older version.
func (f *goFinder) isCertain(from, name, folder string) bool {
	root := f.modules.rootOf(path.Dir(from))
	// A go.mod further down takes its folder out of the module.
	return f.modules.folderIn(root, name) == folder && f.modules.rootOf(folder) == root
}
