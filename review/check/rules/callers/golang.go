package callers

// Go files are read with go/parser instead of tree-sitter, because it knows the newest syntax and which names are
// local.

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/imports"
)

// goFile is a Go file that has no syntax error.
type goFile struct {
	*ast.File
	source
	positions *token.FileSet
}

func parseGo(file source, mode parser.Mode) (goFile, bool) {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file.path, file.text, mode|parser.ParseComments)
	return goFile{File: tree, source: file, positions: positions}, err == nil
}

func (f goFile) line(node ast.Node) int { return f.positions.PositionFor(node.Pos(), false).Line }

// isAlwaysBuilt reports whether the file is part of its package on every platform, and under any tags.
func (f goFile) isAlwaysBuilt() bool {
	for _, group := range f.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.Package && (constraint.IsGoBuild(comment.Text) || constraint.IsPlusBuild(comment.Text)) {
				return false
			}
		}
	}
	for folder := range strings.SplitSeq(path.Dir(f.path), "/") {
		if folder == "testdata" || strings.HasPrefix(folder, "_") {
			return false
		}
	}
	// In a build context with no GOOS or GOARCH, a platform-specific name such as pay_linux.go does not match.
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, err := nowhere.MatchFile(".", path.Base(f.path))
	return matches && err == nil
}

func (f goFile) declared() []definition {
	var all []definition
	add := func(owner string, name *ast.Ident) { all = append(all, definition{owner, name.Name, f.line(name)}) }
	for _, declaration := range f.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			add(receiverOf(declaration), declaration.Name)
		case *ast.GenDecl:
			for _, spec := range declaration.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add("", spec.Name)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						add("", name)
					}
				}
			}
		}
	}
	return all
}

func receiverOf(function *ast.FuncDecl) string {
	if function.Recv == nil || len(function.Recv.List) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(types.ExprString(function.Recv.List[0].Type), "[")
	return strings.Trim(name, "(*)")
}

func goDefinitions(file source) []definition {
	parsed, ok := parseGo(file, parser.SkipObjectResolution)
	if !ok || !parsed.isAlwaysBuilt() {
		return nil
	}
	// If a package removes its own min or any, its code falls back to the predeclared one and still compiles.
	return slices.DeleteFunc(parsed.declared(), func(d definition) bool {
		return d.owner == "" && (d.name == "_" || d.name == "init" || types.Universe.Lookup(d.name) != nil)
	})
}

func goOffer(file source) offer {
	parsed, ok := parseGo(file, parser.SkipObjectResolution)
	if !ok {
		return offerOfAnything
	}
	declared := newOffer()
	for _, d := range parsed.declared() {
		declared.add(d.owner, d.name)
	}
	return declared
}

// goLosses is what a project's Go packages have lost.
type goLosses struct {
	imports *imports.Resolver
	// packages is keyed by folder, and then by package name, since a folder may also contain a test package.
	packages map[string]map[string]lostModule
}

func goSearch(head *project, losses []*loss) search {
	filesIn, lossesIn := map[string][]string{}, map[string][]*loss{}
	for _, file := range head.paths {
		if familyOf(file) == "go" {
			filesIn[path.Dir(file)] = append(filesIn[path.Dir(file)], file)
		}
	}
	for _, lost := range losses {
		folder := path.Dir(lost.before.path)
		lossesIn[folder] = append(lossesIn[folder], lost)
	}
	changesModules := head.changes(func(name string) bool { return name == "go.mod" || name == "go.work" })

	g := goLosses{imports: head.imports, packages: map[string]map[string]lostModule{}}
	var users []string
	for folder, own := range lossesIn {
		// A package that is gone as go.mod changes may have moved to a module of its own.
		if len(filesIn[folder]) == 0 && changesModules {
			continue
		}
		dropMovedInFolder(head, own, filesIn[folder])
		if packages := goPackagesOf(own); len(packages) > 0 {
			g.packages[folder] = packages
			users = append(users, filesIn[folder]...)
		}
	}
	users = append(users, head.importers("go", func(folder string) bool { return g.packages[folder] != nil })...)
	slices.Sort(users)
	return search{users: slices.Compact(users), referencesIn: g.referencesIn}
}

// dropMovedInFolder drops the lost definitions that another file in the folder may define, or may generate into a file
// that git ignores. Generation is assumed if a go:generate line is new, or mentions one of the definitions.
func dropMovedInFolder(head *project, losses []*loss, files []string) {
	var siblings []source
	var generators []string
	for _, file := range files {
		sibling, ok := head.read(file)
		lines := generateLines(sibling.text)
		if !ok || head.addsAny(file, lines) {
			for _, lost := range losses {
				lost.definitions = nil
			}
			return
		}
		siblings = append(siblings, sibling)
		generators = append(generators, lines...)
	}
	mayBeGenerated := mentionedIn(strings.Join(generators, "\n"))
	for _, lost := range losses {
		if slices.ContainsFunc(lost.definitions, mayBeGenerated) {
			lost.definitions = nil
		}
	}
	dropMoved(losses, siblings)
}

func generateLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "//go:generate ") {
			lines = append(lines, line)
		}
	}
	return lines
}

// goPackagesOf groups the losses of one folder by package name.
func goPackagesOf(losses []*loss) map[string]lostModule {
	packages := map[string]lostModule{}
	for _, lost := range losses {
		if len(lost.definitions) == 0 {
			continue
		}
		former, _ := parseGo(lost.before, parser.PackageClauseOnly) // it had definitions, so it parses
		name := former.Name.Name
		if packages[name] == nil {
			packages[name] = lostModule{}
		}
		packages[name].add(lost)
	}
	return packages
}

// referencesIn finds the names that a file takes from its own package, and those that it takes through an import.
func (g goLosses) referencesIn(user source) []reference {
	file, ok := parseGo(user, 0)
	if !ok || !file.isAlwaysBuilt() {
		return nil
	}
	var references []reference
	refer := func(module lostModule, name *ast.Ident) {
		references = append(references, reference{module: module, name: name.Name, line: file.line(name)})
	}
	own := g.packages[path.Dir(user.path)][file.Name.Name]
	imported, selections := g.importedBy(file), file.selections()
	// Unresolved lists the names that the file uses but does not declare. It is deprecated because, without types, a
	// key in a composite literal cannot be told from a field name. The parser leaves those keys out, so the list is
	// safe to use here.
	for _, name := range file.Unresolved {
		member := selections[name]
		if _, isLost := own[name.Name]; isLost && !file.mayImport(name.Name, member != nil) {
			refer(own, name)
		}
		if member == nil {
			continue
		}
		for _, module := range imported[name.Name] {
			refer(module, member)
		}
	}
	return references
}

// importedBy returns the imported packages that have lost definitions, keyed by their local names in the file.
func (g goLosses) importedBy(file goFile) map[string][]lostModule {
	imported := map[string][]lostModule{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		for name, module := range g.packages[g.imports.FindCertain(file.path, importPath)] {
			if spec.Name != nil {
				name = spec.Name.Name
			}
			imported[name] = append(imported[name], module)
		}
	}
	return imported
}

// mayImport reports whether the name could come from one of the file's imports. isQualifier is true if the name is used
// like the a in a.b.
func (f goFile) mayImport(name string, isQualifier bool) bool {
	return slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool {
		if spec.Name != nil {
			return spec.Name.Name == name || spec.Name.Name == "."
		}
		// The imported package's name is unknown here, but is nearly always part of its import path.
		return isQualifier && strings.Contains(strings.ReplaceAll(spec.Path.Value, "-", ""), name)
	})
}

// selections maps the identifier a of each selector a.b to its b.
func (f goFile) selections() map[*ast.Ident]*ast.Ident {
	selections := map[*ast.Ident]*ast.Ident{}
	for node := range ast.Preorder(f.File) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := selector.X.(*ast.Ident); ok {
				selections[from] = selector.Sel
			}
		}
	}
	return selections
}
