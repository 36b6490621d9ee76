package golang

// This file follows imports from a changed file to the packages whose tests it can affect. It ignores build tags, which
// is quicker than asking the go command, and can only select extra packages, never miss one.

import (
	"context"
	"go/parser"
	"go/token"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// modules maps each module's folder to its module path.
type modules map[string]string

func modulesIn(in *execute.Workspace) modules {
	found := modules{}
	for _, file := range in.Paths {
		if path.Base(file) == "go.mod" && !isIgnoredByGo(path.Dir(file)) {
			content, _ := in.Read(file) // the go command will report a bad go.mod
			found[path.Dir(file)] = modfile.ModulePath(content)
		}
	}
	return found
}

// isIgnoredByGo reports whether "./..." leaves a folder out.
func isIgnoredByGo(folder string) bool {
	return folder != "." && slices.ContainsFunc(strings.Split(folder, "/"), func(name string) bool {
		return name == "testdata" || name == "vendor" || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
	})
}

// enclosing returns the folder of the innermost module that contains a folder.
func (m modules) enclosing(folder string) (module string, isInOne bool) {
	for ; ; folder = path.Dir(folder) {
		if _, isModule := m[folder]; isModule || folder == "." {
			return folder, isModule
		}
	}
}

// importPath is "" for a folder in no module.
func (m modules) importPath(folder string) string {
	module, isInOne := m.enclosing(folder)
	if !isInOne {
		return ""
	}
	return path.Join(m[module], patternOf(module, execute.Unit(folder)))
}

// imports is the graph of a project's packages.
type imports struct {
	modules modules
	// isPackage and hasTests are by folder.
	isPackage, hasTests map[string]bool
	// importers and testImporters map an import path to the folders whose source, or whose tests, import it.
	importers, testImporters map[string][]string
}

func readImports(in *execute.Workspace, all modules) imports {
	files := slices.DeleteFunc(slices.Clone(in.Paths), func(file string) bool {
		return !strings.HasSuffix(file, ".go") || isIgnoredByGo(path.Dir(file))
	})
	imported := make([][]string, len(files))
	parallel.Each(len(files), runtime.GOMAXPROCS(0), func(i int) { imported[i] = importsOf(path.Join(in.Dir, files[i])) })
	graph := imports{
		modules: all, isPackage: map[string]bool{}, hasTests: map[string]bool{},
		importers: map[string][]string{}, testImporters: map[string][]string{},
	}
	for i, file := range files {
		folder, importers := path.Dir(file), graph.importers
		graph.isPackage[folder] = true
		if isTest(file) {
			graph.hasTests[folder], importers = true, graph.testImporters
		}
		for _, name := range imported[i] {
			importers[name] = append(importers[name], folder)
		}
	}
	return graph
}

// importsOf returns a file's imports, or as many as it can read if the file has a syntax error.
func importsOf(file string) (names []string) {
	parsed, _ := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly|parser.SkipObjectResolution)
	if parsed == nil {
		return nil
	}
	for _, next := range parsed.Imports {
		if name, err := strconv.Unquote(next.Path.Value); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// dependents returns the packages whose tests depend, directly or indirectly, on the package in a folder.
func (g imports) dependents(folder string) (units []execute.Unit) {
	importersOf := func(used string) []string { return g.importers[g.modules.importPath(used)] }
	for _, reached := range execute.Reachable(importersOf, folder) {
		units = append(units, g.tested(reached)...)
		units = append(units, g.tested(g.testImporters[g.modules.importPath(reached)]...)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(units)))
}

func (g imports) tested(folders ...string) (units []execute.Unit) {
	for _, folder := range folders {
		if g.hasTests[folder] && g.modules.importPath(folder) != "" {
			units = append(units, execute.Unit(folder))
		}
	}
	return units
}

func (g imports) allIn(module string) (units []execute.Unit) {
	for folder := range g.hasTests {
		if holder, _ := g.modules.enclosing(folder); holder == module {
			units = append(units, g.tested(folder)...)
		}
	}
	return units
}

// packageAround returns the nearest package at or above a file's folder, which may embed the file or read it in a test.
// A hidden file or folder at the root, such as .github, belongs to no package.
func (g imports) packageAround(file string) (folder string, isInOne bool) {
	for folder = path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if g.isPackage[folder] {
			return folder, true
		}
	}
	return folder, g.isPackage[folder] && !strings.HasPrefix(file, ".")
}

func affected(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
	all := modulesIn(head)
	if len(all) == 0 {
		return nil, nil
	}
	graph, byFolder := readImports(head, all), map[string][]execute.Unit{}
	dependents := func(folder string) []execute.Unit {
		if byFolder[folder] == nil {
			byFolder[folder] = graph.dependents(folder)
		}
		return byFolder[folder]
	}
	units := map[string][]execute.Unit{}
	for _, file := range head.Changed {
		module, _ := all.enclosing(path.Dir(file))
		around, isInPackage := graph.packageAround(file)
		switch name := path.Base(file); {
		case isTestData(file) || strings.HasSuffix(file, "_test.go"):
			units[file] = graph.tested(around)
		case name == "go.mod" || name == "go.sum" || name == "go.work" || strings.Contains("/"+file, "/vendor/"):
			units[file] = graph.allIn(module)
		case strings.HasSuffix(file, ".go"):
			units[file] = dependents(path.Dir(file))
		case isInPackage && !change.IsDocument(file):
			units[file] = dependents(around)
		}
	}
	return units, nil
}
