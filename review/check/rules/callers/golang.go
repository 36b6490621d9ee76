package callers

// Go is read with its own parser, which knows the newest syntax and which names are local.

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
	"strings"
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
	// A name such as pay_linux.go matches no context that lacks a platform.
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
	// Without a package's own min or any, its users get the language's.
	return slices.DeleteFunc(parsed.declared(), func(d definition) bool {
		return d.owner == "" && (d.name == "_" || d.name == "init" || types.Universe.Lookup(d.name) != nil)
	})
}

func goMayDefine(file source) func(definition) bool {
	parsed, ok := parseGo(file, parser.SkipObjectResolution)
	if !ok {
		return anyDefinition
	}
	declared := map[string]bool{}
	for _, d := range parsed.declared() {
		declared[d.fullName()] = true
	}
	return func(d definition) bool { return declared[d.fullName()] }
}

func goUses(head *project, lost *loss) []use {
	folder := path.Dir(lost.before.path)
	files := slices.DeleteFunc(slices.Clone(head.byFolder[folder]), func(file string) bool { return familyOf(file) != "go" })
	var siblings []source
	for _, file := range files {
		sibling, ok := head.read(file)
		if !ok || mayGenerate(head, lost, sibling) {
			lost.definitions = nil
			return nil
		}
		lost.forgive(sibling)
		if file != lost.item.Path() && !head.index.File(file).Generated {
			siblings = append(siblings, sibling)
		}
	}
	former, _ := parseGo(lost.before, parser.PackageClauseOnly) // it had definitions, so it parses
	name, importPath := former.Name.Name, importPathOf(head, folder)

	var uses []use
	for _, sibling := range siblings {
		uses = append(uses, goUsesIn(sibling, lost, name, importPath)...)
	}
	// A package that is gone as go.mod changes may have moved to a module of its own.
	if len(files) == 0 && head.changes(func(name string) bool { return name == "go.mod" || name == "go.work" }) {
		return uses
	}
	for _, user := range head.users(lost, head.mayImport(path.Base(importPath))) {
		// Another module may require an earlier version of this one.
		if path.Dir(user.path) != folder && moduleOf(head, path.Dir(user.path)) == moduleOf(head, folder) {
			uses = append(uses, goUsesIn(user, lost, name, importPath)...)
		}
	}
	return uses
}

// mayGenerate reports whether a file has a go:generate line that could write the definitions to a file
// which git ignores: one that is new, or that names one of them.
func mayGenerate(head *project, lost *loss, file source) bool {
	const directive = "//go:generate "
	if !strings.Contains(file.text, directive) {
		return false
	}
	for line := range strings.Lines(file.text) {
		if !strings.HasPrefix(line, directive) {
			continue
		}
		if lost.isMentionedIn(line) || head.adds(file.path, line) {
			return true
		}
	}
	return false
}

// moduleOf gives the folder of the nearest go.mod, or "".
func moduleOf(head *project, folder string) string {
	for !head.has(path.Join(folder, "go.mod")) {
		if folder == "." {
			return ""
		}
		folder = path.Dir(folder)
	}
	return folder
}

// importPathOf gives "" for a folder in no known module.
func importPathOf(head *project, folder string) string {
	root := moduleOf(head, folder)
	module := head.index.File(path.Join(root, "go.mod"))
	if module == nil || module.Package == "" {
		return ""
	}
	return path.Join(module.Package, strings.TrimPrefix(folder+"/", root+"/"))
}

// goUsesIn finds the uses of what a package has lost, be they bare or through an import.
func goUsesIn(user source, lost *loss, packageName, importPath string) []use {
	if !lost.isMentionedIn(user.text) {
		return nil
	}
	file, ok := parseGo(user, 0)
	if !ok || !file.isAlwaysBuilt() {
		return nil
	}
	var names []*ast.Ident
	if path.Dir(user.path) == path.Dir(lost.before.path) && file.Name.Name == packageName {
		names = file.packageNames()
	} else {
		names = file.namesFrom(importPath, packageName)
	}
	var uses []use
	for _, name := range names {
		if d, isLost := lost.find(name.Name); isLost {
			uses = append(uses, use{of: d, path: user.path, line: file.line(name)})
		}
	}
	return uses
}

// free lists the names that the file uses and does not declare. The parser leaves out the keys of composite
// literals, which only types could tell from fields, and that is the one doubt for which its list is deprecated.
func (f goFile) free() []*ast.Ident {
	return slices.Clone(f.Unresolved)
}

// packageNames lists the names that only another file of the package can declare.
func (f goFile) packageNames() []*ast.Ident {
	qualifiers := f.selections()
	names := f.free()
	for _, spec := range f.Imports {
		if spec.Name != nil && spec.Name.Name == "." {
			return nil
		}
		// The package's name is not in sight, but is nearly always part of its path.
		names = slices.DeleteFunc(names, func(name *ast.Ident) bool {
			if spec.Name != nil {
				return name.Name == spec.Name.Name
			}
			return qualifiers[name] != nil && strings.Contains(strings.ReplaceAll(spec.Path.Value, "-", ""), name.Name)
		})
	}
	return names
}

// namesFrom lists the names that the file takes from an imported package.
func (f goFile) namesFrom(importPath, packageName string) []*ast.Ident {
	at := slices.IndexFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"`+importPath+`"` })
	if at < 0 {
		return nil
	}
	if alias := f.Imports[at].Name; alias != nil {
		packageName = alias.Name
	}
	selections := f.selections()
	var names []*ast.Ident
	for _, name := range f.free() {
		if name.Name == packageName && selections[name] != nil {
			names = append(names, selections[name])
		}
	}
	return names
}

// selections gives the b of each a.b, by its a.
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
