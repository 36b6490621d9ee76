package load

// This file type-checks the declarations of imported packages.

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/orangu/orangu/internal/parallel"
)

// A world is the packages of one module's build on one platform. Types from different worlds are never compared.
type world struct {
	*Loader
	worldKey
	imported map[importKey]*Imported
	folders  map[string]located
	// leads remembers the answers of [world.leadsTo].
	leads map[[2]string]bool
}

type worldKey struct {
	module *Module
	on     Platform
}

// located is an answer of [Loader.locate].
type located struct {
	folder    string
	isUnknown bool
}

type importKey struct {
	folder string
	// tested is set when loading for an external test package. It is the folder under test, whose in-package test files
	// are then part of the build. It is set only for that package and those that import it.
	tested string
}

// Imported is a package with only its declarations.
type Imported struct {
	*packages.Package
	Omissions
}

// Origin returns the imported package that has these types, or nil. It is safe for concurrent use once loading is over.
func (l *Loader) Origin(of *types.Package) *Imported { return l.origins[of] }

func (l *Loader) worldOf(m *Module, on Platform) *world {
	key := worldKey{m, on}
	if l.worlds[key] == nil {
		l.worlds[key] = &world{
			Loader: l, worldKey: key,
			imported: map[importKey]*Imported{}, folders: map[string]located{}, leads: map[[2]string]bool{},
		}
	}
	return l.worlds[key]
}

// find returns the folder of a package that is imported from another folder.
func (w *world) find(importPath, from string) located {
	if _, isStandard := within(from, w.standardLibrary()); isStandard && !looksStandard(importPath) {
		return located{folder: filepath.Join(w.standardLibrary(), "vendor", importPath)}
	}
	found, isKnown := w.folders[importPath]
	if !isKnown {
		found.folder, found.isUnknown = w.locate(w.module, importPath)
		w.folders[importPath] = found
	}
	return found
}

// leadsTo reports whether folder is goal, or is a package of the project that imports goal directly or indirectly.
func (w *world) leadsTo(folder, goal string) bool {
	if _, isOwn := w.Relative(folder); !isOwn || folder == goal {
		return folder == goal
	}
	key := [2]string{folder, goal}
	if leads, isKnown := w.leads[key]; isKnown {
		return leads
	}
	// Store false first, so that an import cycle ends the search.
	w.leads[key] = false
	w.leads[key] = slices.ContainsFunc(w.list(folder, w.on).Imports, func(importPath string) bool {
		return w.leadsTo(w.find(importPath, folder).folder, goal)
	})
	return w.leads[key]
}

// outline is the declarations of some files. Worlds share it.
type outline struct {
	files []*ast.File
	// qualifiers has the [Qualifiers] of each file.
	qualifiers     []map[string]bool
	hasSyntaxError bool
}

func (l *Loader) outlineOf(paths []string) *outline {
	key := strings.Join(paths, "\x00")
	if l.outlines[key] != nil {
		return l.outlines[key]
	}
	files, errs := make([]*ast.File, len(paths)), make([]error, len(paths))
	parallel.Each(len(paths), runtime.GOMAXPROCS(0), func(i int) {
		files[i], errs[i] = parser.ParseFile(l.Files, paths[i], nil, parser.SkipObjectResolution)
		if errs[i] == nil {
			dropBodies(files[i], teachesAnalyzers)
		} else {
			files[i] = nil
		}
	})
	made := &outline{files: slices.DeleteFunc(files, isNil), hasSyntaxError: errors.Join(errs...) != nil}
	dropPrivate(made.files)
	for _, file := range made.files {
		made.qualifiers = append(made.qualifiers, Qualifiers(file))
	}
	l.outlines[key] = made
	return made
}

func isNil(file *ast.File) bool { return file == nil }

func inFolder(folder string, names ...[]string) (paths []string) {
	for _, name := range slices.Concat(names...) {
		paths = append(paths, filepath.Join(folder, name))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// importFrom returns the package that a folder imports, or nil for a hole.
func (w *world) importFrom(importPath, from, tested string) *Imported {
	key := importKey{folder: w.find(importPath, from).folder}
	if key.folder == "" {
		return nil
	}
	if tested != "" && w.leadsTo(key.folder, tested) {
		key.tested = tested
	}
	if done, isKnown := w.imported[key]; isKnown {
		return done
	}
	// Store nil (a hole) first, so that an import cycle ends the loading.
	w.imported[key] = nil
	w.imported[key] = w.declarationsOf(importPath, key)
	return w.imported[key]
}

func (w *world) declarationsOf(importPath string, key importKey) *Imported {
	listed := w.list(key.folder, w.on)
	paths := inFolder(key.folder, listed.GoFiles, listed.CgoFiles)
	if key.folder == key.tested {
		paths = append(paths, inFolder(key.folder, listed.TestGoFiles)...)
	}
	source := w.outlineOf(paths)
	if len(source.files) == 0 {
		return nil
	}
	imports := importer{}
	for i, file := range source.files {
		for _, spec := range file.Imports {
			if w.isUsed(spec, source.qualifiers[i], key.folder) {
				imports[PathOf(spec)] = w.importFrom(PathOf(spec), key.folder, key.tested)
			}
		}
	}
	made := &Imported{Package: w.newPackage(importPath, imports), Omissions: w.omissionsOf(listed)}
	made.IsPartial = made.IsPartial || source.hasSyntaxError || len(listed.InvalidGoFiles) > 0
	made.Syntax = source.files
	// Ignore errors, which are expected since bodies and imports were dropped. A project package's real errors are
	// reported when it is checked as a [Unit].
	checkTypes(made.Package, source.files[0].Name.Name, imports, "")
	w.origins[made.Types] = made
	return made
}

// checkTypes fills in the types and the errors of a package that has its syntax.
func checkTypes(of *packages.Package, name string, imports importer, language string) {
	of.Name, of.Types, of.TypesInfo = name, types.NewPackage(of.PkgPath, name), newInfo()
	config := types.Config{
		Importer: imports, Sizes: of.TypesSizes, GoVersion: language,
		Error: func(err error) {
			if typeError, isTypeError := errors.AsType[types.Error](err); isTypeError {
				of.TypeErrors = append(of.TypeErrors, typeError)
			}
		},
	}
	_ = types.NewChecker(&config, of.Fset, of.Types, of.TypesInfo).Files(of.Syntax) // the error is also the first of TypeErrors
	// Drop files with a different package name. The type checker has reported and skipped them.
	of.Syntax = slices.DeleteFunc(slices.Clone(of.Syntax), func(file *ast.File) bool { return file.Name.Name != name })
}

// isUsed reports whether a file with these qualifiers needs one of its imports.
func (w *world) isUsed(spec *ast.ImportSpec, qualifiers map[string]bool, from string) bool {
	if spec.Name != nil {
		return spec.Name.Name == "." || qualifiers[spec.Name.Name]
	}
	if qualifiers[AssumedName(PathOf(spec))] {
		return true
	}
	folder := w.find(PathOf(spec), from).folder
	_, isStandard := within(folder, w.standardLibrary())
	return folder != "" && !isStandard && qualifiers[w.list(folder, w.on).Name]
}

func (w *world) newPackage(importPath string, imports importer) *packages.Package {
	made := &packages.Package{
		ID: importPath, PkgPath: importPath, Fset: w.Files, TypesSizes: types.SizesFor("gc", w.on.Arch),
		Imports: map[string]*packages.Package{},
	}
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		if imports[name] != nil {
			made.Imports[name] = imports[name].Package
		}
	}
	return made
}

func newInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
}

// importer maps one package's import paths to the packages. A hole is nil.
type importer map[string]*Imported

var errHole = errors.New("it is not on this machine")

// Import returns a hole as an empty package with an error. The type checker then reports nothing about names taken from it.
func (i importer) Import(importPath string) (*types.Package, error) {
	switch {
	case importPath == "unsafe":
		return types.Unsafe, nil
	case i[importPath] == nil:
		return types.NewPackage(importPath, AssumedName(importPath)), errHole
	}
	return i[importPath].Types, nil
}
