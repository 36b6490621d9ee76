package python

// This file follows imports from a changed file to the test files that it can affect.

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

func (f framework) affected(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
	// Removed modules count, since others may still import them, and the base has their tests.
	modules := slices.DeleteFunc(slices.Concat(head.Paths, head.Changed), func(file string) bool { return !isModule(file) })
	if len(modules) == 0 {
		return nil, nil
	}
	modules = slices.Compact(slices.Sorted(slices.Values(modules)))
	g := &graph{head: head, projects: projectsIn(head), isUnit: map[string]bool{}, testFolders: map[string]bool{}}
	byProject := map[*project][]string{}
	for _, file := range modules {
		own := g.projects.enclosing(file)
		byProject[own] = append(byProject[own], file)
	}
	for own, files := range byProject {
		if own.framework(head, files) == f {
			for _, file := range own.testsAmong(head, files, f) {
				g.isUnit[file] = true
			}
		}
	}
	if len(g.isUnit) == 0 {
		return nil, nil
	}
	g.units = slices.Sorted(maps.Keys(g.isUnit))
	g.link(modules)
	affected := map[string][]execute.Unit{}
	for _, file := range head.Changed {
		// Examples have their own dependencies, so their tests run only if the changed file is an example too.
		wantsExamples := testpath.IsExample(file)
		for _, unit := range slices.Compact(slices.Sorted(slices.Values(g.affectedBy(file)))) {
			if wantsExamples || !testpath.IsExample(unit) {
				affected[file] = append(affected[file], execute.Unit(unit))
			}
		}
	}
	return affected, nil
}

// graph says which modules may load which.
type graph struct {
	head     *execute.Workspace
	projects projects
	// units are the sorted test files of one framework.
	units  []string
	isUnit map[string]bool
	// loaders maps a file to the modules that may load it. It also has pseudo-nodes for groups of files (see
	// packageNode).
	loaders map[string][]string
	// testFolders remembers the answers of [isTestFolder].
	testFolders map[string]bool
}

// packageNode names the pseudo-node for all the source of an outermost package, and projectNode the one for a project.
// They start with a NUL, so they cannot collide with a path.
func packageNode(folder string) string { return "\x00package " + folder }
func projectNode(folder string) string { return "\x00project " + folder }

func (g *graph) link(modules []string) {
	byName, changedByBase := map[string][]string{}, map[string][]string{}
	for _, file := range modules {
		for _, name := range g.namesOf(file) {
			byName[name] = append(byName[name], file)
		}
	}
	for _, file := range g.head.Changed {
		changedByBase[path.Base(file)] = append(changedByBase[path.Base(file)], file)
	}
	found, loaded := make([]references, len(modules)), make([][]string, len(modules))
	parallel.Each(len(modules), runtime.GOMAXPROCS(0), func(i int) {
		file := modules[i]
		own := referencesOf(file, sourceOf(g.head, file))
		for _, word := range own.words {
			own.names = append(own.names, slashed(word))
			for _, changed := range changedByBase[path.Base(word)] {
				if mayName(word, changed) {
					loaded[i] = append(loaded[i], changed)
				}
			}
		}
		// Importing a.b.c also loads the packages a and a.b. The same goes for the packages that contain this file.
		for _, name := range append(own.names, path.Dir(file)) {
			for ; name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
				for _, target := range byName[name] {
					if !slices.Contains(loaded[i], target) {
						loaded[i] = append(loaded[i], target)
					}
				}
			}
		}
		found[i] = references{loadsByName: own.loadsByName, startsPrograms: own.startsPrograms}
	})
	g.loaders = map[string][]string{}
	for i, file := range modules {
		for _, target := range slices.Concat(loaded[i], g.loadedUnseen(file, found[i])) {
			g.loaders[target] = append(g.loaders[target], file)
		}
		// A script in a hidden folder, such as .github, is for other tools.
		if !g.isAmongTests(file) && !strings.HasPrefix(file, ".") {
			g.loaders[file] = append(g.loaders[file], packageNode(g.outermostPackage(file)), projectNode(g.projects.enclosing(file).folder))
		}
	}
}

// mayName reports whether a string literal could refer to the file, by matching the end of its path.
func mayName(word, file string) bool {
	end := path.Clean("/" + word) // this drops any leading "../"
	return word != packageFile && strings.HasSuffix("/"+file, end)
}

// loadedUnseen returns the nodes that a module may load without an import statement, such as conftest.py.
func (g *graph) loadedUnseen(file string, own references) (nodes []string) {
	around := g.projects.enclosing(file)
	// Django finds an application's parts by its settings, and any test can reach any view.
	if g.isAmongTests(file) && (own.loadsByName || own.startsPrograms || around.usesDjango()) {
		nodes = append(nodes, projectNode(around.folder))
	} else if own.loadsByName {
		nodes = append(nodes, packageNode(g.outermostPackage(file)))
	}
	for folder := file; g.isUnit[file] && folder != "."; {
		folder = path.Dir(folder)
		nodes = append(nodes, path.Join(folder, fixturesFile))
	}
	return nodes
}

func (g *graph) isAmongTests(file string) bool {
	name := path.Base(file)
	// Check the name too, since with doctests any source module can be a unit.
	return g.isUnit[file] && strings.Contains(name, "test") || name == fixturesFile || g.isTestFolder(path.Dir(file))
}

func (g *graph) isTestFolder(folder string) bool {
	is, isKnown := g.testFolders[folder]
	if !isKnown {
		is = isTestFolder(folder)
		g.testFolders[folder] = is
	}
	return is
}

// outermostPackage returns the folder of the top-level package that contains a module, or the module's own folder if
// its parent is not a package.
func (g *graph) outermostPackage(file string) string {
	folder := path.Dir(file)
	for folder != "." && isPackage(g.head, path.Dir(folder)) {
		folder = path.Dir(folder)
	}
	return folder
}

// namesOf returns each name by which a module may be imported. A name can start at the repository's root, or below any
// folder that is not a package. It can also start below any test folder, since tests often add their own folders to the
// search path.
func (g *graph) namesOf(file string) []string {
	full := strings.TrimSuffix(strings.TrimSuffix(file, "/"+packageFile), ".py")
	names := []string{full}
	for i := range len(full) {
		if full[i] == '/' && (!isPackage(g.head, full[:i]) || g.isTestFolder(full[:i]) || g.projects[full[:i]] != nil) {
			names = append(names, full[i+1:])
		}
	}
	return names
}

// dependents returns the units that may load a file.
func (g *graph) dependents(file string) []string {
	reached := execute.Reachable(func(loaded string) []string { return g.loaders[loaded] }, file)
	return slices.DeleteFunc(reached, func(loader string) bool { return !g.isUnit[loader] })
}

func (g *graph) unitsBelow(folder string) []string {
	return slices.DeleteFunc(slices.Clone(g.units), func(unit string) bool { return folder != "." && !strings.HasPrefix(unit, folder+"/") })
}

// compiledExts are the file extensions of a compiled extension module's source. The module is not rebuilt, so no test
// would exercise a change to them.
var compiledExts = strings.Fields(".c .cc .cpp .cxx .h .hpp .cu .f .f90 .go .rs .pyx .pxd .pxi .proto .pyi")

func (g *graph) affectedBy(file string) []string {
	around, name := g.projects.enclosing(file), path.Base(file)
	isSettings := listsDependencies(file) || slices.Contains(settingsFiles, name)
	switch {
	case isSettings && !isPackage(g.head, path.Dir(file)) && !strings.HasPrefix(path.Base(path.Dir(file)), "doc"):
		return g.unitsBelow(around.folder)
	case isModule(file):
		if units := g.dependents(file); len(units) > 0 {
			return units
		}
	case slices.Contains(compiledExts, path.Ext(name)) && !testpath.IsFixture(file):
		return nil
	}
	// The file is data, or a module with no known importer.
	units := append(g.dependents(file), g.usersOfTestData(file)...)
	if change.IsDocument(file) && strings.HasPrefix(strings.ToLower(name), "readme") {
		return units
	}
	if around.usesDjango() && strings.Contains("/"+file, "/templates/") {
		return g.unitsBelow(around.folder)
	}
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if isPackage(g.head, folder) {
			return append(units, g.dependents(path.Join(folder, packageFile))...)
		}
	}
	return units
}

// usersOfTestData returns the units in the outermost test folder that contains a file. If that folder has no units, it
// returns those of the project or package that directly contains the folder.
func (g *graph) usersOfTestData(file string) []string {
	if !testpath.IsTest(file) {
		return nil
	}
	folder := path.Dir(file)
	for folder != "." && testpath.IsTest(path.Join(path.Dir(folder), "data")) {
		folder = path.Dir(folder)
	}
	if !testpath.IsTest(path.Join(folder, "data")) {
		return nil // only its name looks like a test's, as for a test in another language
	}
	if units := g.unitsBelow(folder); len(units) > 0 {
		return units
	}
	if parent := path.Dir(folder); testpath.IsFixture(file) && (g.projects[parent] != nil || isPackage(g.head, parent)) {
		return g.unitsBelow(parent)
	}
	return nil
}
