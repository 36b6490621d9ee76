package diagnose

// This file prepares a package with holes for the analyzers, which are written for code that compiles. vet's analyzers
// look at a little code at a time, and cope with all of it. staticcheck's follow values through a function, so they get
// only the sound functions: those that have no type error and use nothing from a hole.

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/printf"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
)

var errStoppedAtHole = errors.New("the analyzer cannot cope with a missing package")

// toleratingHoles wraps an analyzer so that a panic on a package with holes becomes [errStoppedAtHole]. A panic on any
// other package is a bug in the analyzer, and ends the program.
func toleratingHoles(original *analysis.Analyzer, hasHoles map[*types.Package]bool) *analysis.Analyzer {
	tolerant := *original
	tolerant.Run = func(pass *analysis.Pass) (_ any, err error) {
		if !hasHoles[pass.Pkg] {
			return original.Run(pass)
		}
		defer func() {
			if recover() != nil {
				err = errStoppedAtHole
			}
		}()
		if original == printf.Analyzer {
			// The printf analyzer finds calls through the inspector. It reads Files only to learn which interfaces wrap
			// Printf, and that step panics at the first hole.
			pass.Files = nil
		}
		return original.Run(pass)
	}
	return &tolerant
}

// fillHoles assigns the invalid type to every expression that the type checker skipped, since analyzers expect each to
// have a type. It reports whether the package has any holes.
func fillHoles(in *packages.Package) (hasHoles bool) {
	info, invalid := in.TypesInfo, types.Typ[types.Invalid]
	for _, file := range in.Syntax {
		for _, declaration := range file.Decls {
			if group, isGroup := declaration.(*ast.GenDecl); isGroup && group.Tok == token.IMPORT || isSound(in, declaration) {
				continue
			}
			hasHoles = true
			for node := range ast.Preorder(declaration) {
				if selector, isSelector := node.(*ast.SelectorExpr); isSelector && info.Uses[selector.Sel] == nil {
					info.Uses[selector.Sel] = types.NewVar(token.NoPos, in.Types, selector.Sel.Name, invalid)
				}
				if expression, isExpression := node.(ast.Expr); isExpression && info.Types[expression].Type == nil && isInvalid(info.TypeOf(expression)) {
					info.Types[expression] = types.TypeAndValue{Type: invalid}
				}
			}
		}
	}
	return hasHoles
}

// judgesTypes reports whether a vet diagnostic may depend on the type of a value, and not on syntax alone.
func judgesTypes(code, message string) bool {
	if code == "vet/printf" {
		return strings.Contains(message, "wrong type") || strings.Contains(message, "non-int") || strings.Contains(message, "recursive")
	}
	return !slices.Contains([]string{"vet/lostcancel", "vet/structtag", "vet/unusedresult", "vet/waitgroup"}, code)
}

// dependsOnHole reports whether a diagnostic of vet might go away if the missing packages were there.
func (j *job) dependsOnHole(code string, found analysis.Diagnostic) bool {
	file := j.fileAt(found.Pos)
	if file == nil {
		return false
	}
	path, _ := astutil.PathEnclosingInterval(file, found.Pos, found.Pos+1)
	for _, node := range path {
		// In f(g()), a missing function g may supply several arguments.
		if call, isCall := node.(*ast.CallExpr); isCall && len(call.Args) == 1 && isInvalid(j.TypesInfo.TypeOf(call.Args[0])) {
			return true
		}
	}
	return reachOf(j.typesAround(path)...).hasHole && judgesTypes(code, found.Message)
}

// isSound reports whether some code has no error and touches no hole.
func isSound(in *packages.Package, root ast.Node) bool {
	if slices.ContainsFunc(in.TypeErrors, func(err types.Error) bool { return encloses(root, err.Pos) }) {
		return false
	}
	var reached reach
	for node := range ast.Preorder(root) {
		if name, isName := node.(*ast.Ident); isName && isUnresolved(in.TypesInfo, name) {
			return false
		}
		for _, next := range typesOf(in.TypesInfo, node) {
			reached.add(next)
		}
	}
	return !reached.hasHole
}

// dropUnsound removes the bodies of the functions, and the values of the variables, that are not sound.
func dropUnsound(in *packages.Package) {
	in.TypesInfo.InitOrder = slices.DeleteFunc(in.TypesInfo.InitOrder, func(next *types.Initializer) bool {
		var reached reach
		for _, variable := range next.Lhs {
			reached.add(variable.Type())
		}
		return reached.hasHole || !isSound(in, next.Rhs)
	})
	for _, file := range in.Syntax {
		for _, declaration := range file.Decls {
			switch declaration := declaration.(type) {
			case *ast.FuncDecl:
				if declaration.Body != nil && !isSound(in, declaration) {
					declaration.Body = nil
				}
			case *ast.GenDecl:
				dropUnsoundValues(in, declaration)
			}
		}
	}
}

func dropUnsoundValues(in *packages.Package, group *ast.GenDecl) {
	for _, spec := range group.Specs {
		if variables, isValue := spec.(*ast.ValueSpec); isValue && group.Tok == token.VAR && !isSound(in, spec) {
			variables.Values = nil
		}
	}
}
