package load

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Unit is a package of the project with its own test files, or the external tests of one, on one platform.
type Unit struct {
	// Package has its syntax and types once [Unit.Check] has run.
	*packages.Package
	// Folder is from the top of the project, and Files are absolute.
	Folder string
	Files  []string
	Omissions

	// Imported has its imports by path. A hole is nil.
	Imported map[string]*Imported
	// Unknown lists the imports that no build could find, and Cyclic those that lead back to this package.
	Unknown, Cyclic []string
	// Embeds has the places of each go:embed pattern.
	Embeds map[string][]token.Position

	// SyntaxErrors has the first error of each file that does not parse. Such a file is left out of the package.
	SyntaxErrors []scanner.Error

	language string
}

// Units returns the packages in one folder of the project that contain the given files on a platform, with their
// imports loaded.
func (l *Loader) Units(folder string, on Platform, files []string) (units []*Unit) {
	w := l.worldOf(l.ModuleOf(folder), on)
	listed := w.list(l.absolute(folder), on)
	importPath := cmp.Or(l.ImportPath(folder), "command-line-arguments")
	isWanted := func(name string) bool { return slices.Contains(files, filepath.Join(folder, name)) }

	own := slices.Concat(listed.GoFiles, listed.CgoFiles, listed.TestGoFiles)
	for _, name := range listed.InvalidGoFiles {
		if !slices.Contains(listed.XTestGoFiles, name) {
			own = append(own, name)
		}
	}
	if slices.ContainsFunc(own, isWanted) {
		unit := w.unit(importPath, folder, own, slices.Concat(listed.Imports, listed.TestImports), false)
		unit.Embeds = listed.EmbedPatternPos
		for pattern, places := range listed.TestEmbedPatternPos {
			unit.Embeds[pattern] = append(unit.Embeds[pattern], places...)
		}
		units = append(units, unit)
	}
	if slices.ContainsFunc(listed.XTestGoFiles, isWanted) {
		unit := w.unit(importPath+"_test", folder, listed.XTestGoFiles, listed.XTestImports, true)
		unit.Embeds = listed.XTestEmbedPatternPos
		units = append(units, unit)
	}
	return units
}

func (w *world) unit(importPath, folder string, names, imports []string, isExternalTest bool) *Unit {
	listed := w.list(w.absolute(folder), w.on)
	unit := &Unit{
		Folder: folder, Files: inFolder(listed.Dir, names), Omissions: w.omissionsOf(listed),
		Imported: importer{}, language: w.module.Language,
	}
	tested := ""
	if isExternalTest && len(listed.TestGoFiles) > 0 {
		tested = listed.Dir
	}
	for _, name := range imports {
		found := w.find(name, listed.Dir)
		switch {
		case found.isUnknown:
			unit.Unknown = append(unit.Unknown, name)
		case !isExternalTest && w.leadsTo(found.folder, listed.Dir):
			unit.Cyclic = append(unit.Cyclic, name)
		default:
			unit.Imported[name] = w.importFrom(name, listed.Dir, tested)
		}
	}
	unit.Package = w.newPackage(importPath, unit.Imported)
	unit.Module = &packages.Module{Path: w.module.Path, Main: true, GoVersion: strings.TrimPrefix(w.module.Language, "go")}
	return unit
}

// Check parses and type-checks the unit. Several units can be checked at once.
func (u *Unit) Check() error {
	for _, name := range u.Files {
		file, err := parser.ParseFile(u.Fset, name, nil, parser.ParseComments)
		list, isSyntaxError := errors.AsType[scanner.ErrorList](err)
		switch {
		case isSyntaxError:
			first := *list[0]
			// Ignore line directives, which can name any file and line.
			tokens := u.Fset.File(file.FileStart)
			first.Pos = tokens.PositionFor(tokens.Pos(first.Pos.Offset), false)
			u.SyntaxErrors, u.IsPartial = append(u.SyntaxErrors, first), true
		case err != nil:
			return err
		default:
			u.Syntax = append(u.Syntax, file)
		}
	}
	parsed := len(u.Syntax)
	checkTypes(u.Package, commonestName(u.Syntax), u.Imported, u.language)
	u.IsPartial = u.IsPartial || len(u.Syntax) < parsed
	return nil
}

// commonestName returns the package name that most files declare, so that the error is reported in the file that differs.
func commonestName(files []*ast.File) (name string) {
	counts := map[string]int{}
	for _, file := range files {
		counts[file.Name.Name]++
		if counts[file.Name.Name] > counts[name] {
			name = file.Name.Name
		}
	}
	return name
}
