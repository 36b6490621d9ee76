package load

// This file cuts a package down to what its importers can see. Most of a package's imports serve only the bodies of
// its functions, so they need not be loaded at all.

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mayNotReturn matches the names of functions through which a program or a test usually ends.
var mayNotReturn = regexp.MustCompile(`^(Exit|Goexit|FailNow|SkipNow|Skip|Fatal|Panic)$`)

// teachesAnalyzers reports whether analyzers may derive a fact from a function's body that they need to check its
// callers: that it wraps Printf, never returns, or has no side effects.
func teachesAnalyzers(file *ast.File, function *ast.FuncDecl) bool {
	if file.Name.Name == "strings" || mayNotReturn.MatchString(function.Name.Name) {
		return true
	}
	parameters := function.Type.Params.List
	if len(parameters) == 0 {
		return false
	}
	rest, isVariadic := parameters[len(parameters)-1].Type.(*ast.Ellipsis)
	if !isVariadic {
		return false
	}
	name, _ := rest.Elt.(*ast.Ident)
	_, isInterface := rest.Elt.(*ast.InterfaceType)
	return isInterface || name != nil && name.Name == "any"
}

// dropBodies empties the functions of a file, but for those that are to be kept.
func dropBodies(file *ast.File, keep func(*ast.File, *ast.FuncDecl) bool) {
	for _, declaration := range file.Decls {
		if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
			if !keep(file, function) {
				function.Body = nil
			}
			continue
		}
		ast.Inspect(declaration, func(node ast.Node) bool {
			if literal, isLiteral := node.(*ast.FuncLit); isLiteral {
				literal.Body.List = nil
			}
			return true
		})
	}
}

// dropPrivate removes the declarations that no exported one refers to, directly or indirectly. It goes by names alone,
// so it may keep too many.
func dropPrivate(files []*ast.File) {
	byName := map[string][]ast.Decl{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			for _, name := range owners(declaration) {
				byName[name] = append(byName[name], declaration)
			}
		}
	}
	var waiting []ast.Decl
	for name, declarations := range byName {
		if token.IsExported(name) {
			waiting = append(waiting, declarations...)
		}
	}
	isKept := map[ast.Decl]bool{}
	for len(waiting) > 0 {
		next := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if isKept[next] {
			continue
		}
		isKept[next] = true
		ast.Inspect(next, func(node ast.Node) bool {
			if name, isName := node.(*ast.Ident); isName && name.Name != "_" {
				waiting = append(waiting, byName[name.Name]...)
				delete(byName, name.Name)
			}
			return true
		})
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(next ast.Decl) bool { return !isKept[next] && !isImport(next) })
	}
}

func isImport(declaration ast.Decl) bool {
	group, isGroup := declaration.(*ast.GenDecl)
	return isGroup && group.Tok == token.IMPORT
}

// owners returns the names that a declaration declares. A method belongs to its receiver's type.
func owners(declaration ast.Decl) (names []string) {
	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		if declaration.Recv == nil {
			return []string{declaration.Name.Name}
		}
		for _, receiver := range declaration.Recv.List {
			for node := range ast.Preorder(receiver.Type) {
				if name, isName := node.(*ast.Ident); isName {
					return []string{name.Name}
				}
			}
		}
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// Qualifiers returns the names that appear before a dot in a file. Those of the imports that it uses are among them.
func Qualifiers(file *ast.File) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, isSelector := node.(*ast.SelectorExpr); isSelector {
			if name, isName := selector.X.(*ast.Ident); isName {
				names[name.Name] = true
			}
		}
		return true
	})
	return names
}

// PathOf returns the path that an import names.
func PathOf(spec *ast.ImportSpec) string {
	name, _ := strconv.Unquote(spec.Path.Value) // the parser has reported one that is malformed
	return name
}

var majorVersion = regexp.MustCompile(`^v([2-9]|[1-9]\d+)$`)

// AssumedName returns a package's conventional name, such as chi for github.com/go-chi/chi/v5.
func AssumedName(importPath string) string {
	name := path.Base(importPath)
	if majorVersion.MatchString(name) {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(name, "go-")
	if end := strings.IndexAny(name, ".-~"); end > 0 {
		return name[:end]
	}
	return name
}

// Interface returns the text of each declaration that a package's importers can see, given its files' texts by name. A
// change that keeps every member of this set breaks no importer.
func Interface(texts map[string][]byte) map[string]bool {
	positions := token.NewFileSet()
	var files []*ast.File
	var names []string
	for name, text := range texts {
		file, _ := parser.ParseFile(positions, name, text, parser.SkipObjectResolution) // declarations that do not parse are left out
		dropBodies(file, func(*ast.File, *ast.FuncDecl) bool { return false })
		files, names = append(files, file), append(names, name)
	}
	dropPrivate(files)
	declarations := map[string]bool{}
	for i, file := range files {
		heading := strings.Join(append(constraintLines(texts[names[i]]), names[i], file.Name.Name), "\n")
		used := Qualifiers(file)
		for _, spec := range file.Imports {
			if spec.Name != nil && (used[spec.Name.Name] || spec.Name.Name == ".") || used[AssumedName(PathOf(spec))] {
				declarations[heading+spec.Name.String()+spec.Path.Value] = true
			}
		}
		for _, declaration := range slices.DeleteFunc(file.Decls, isImport) {
			text := bytes.NewBufferString(heading)
			// An empty file set makes the output independent of the source's layout. Writing to a buffer cannot fail.
			_ = printer.Fprint(text, token.NewFileSet(), declaration)
			declarations[text.String()] = true
		}
	}
	return declarations
}
