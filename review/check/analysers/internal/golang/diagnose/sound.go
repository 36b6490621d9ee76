package diagnose

// This file makes a package with holes fit for the analyzers, which are written for code that compiles.
// Those of vet look at a little code at a time, and do well enough on all of it. Those of staticcheck follow values
// through a function, so they get only the sound functions: the ones that touch no hole.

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

// toleratingHoles gives an analyzer that fails with [errStoppedAtHole] where it would panic on a package with holes.
// A panic on any other package is a fault of the analyzer, and ends the program.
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
			// It finds the calls through the inspector. It reads Files only to learn which interfaces wrap Printf,
			// and that step panics at the first hole.
			pass.Files = nil
		}
		return original.Run(pass)
	}
	return &tolerant
}

// fillHoles gives the invalid type to all that the type checker has passed over, since analyzers expect a type.
// It reports whether the package has any holes.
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

// judgesTypes reports whether a diagnostic of vet may rest on the type of a value, and not on the code's form alone.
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
		// A lone call among the arguments may stand for several.
		if call, isCall := node.(*ast.CallExpr); isCall && len(call.Args) == 1 && isInvalid(j.TypesInfo.TypeOf(call.Args[0])) {
			return true
		}
	}
	return reachOf(j.typesAround(path)...).hasHole && judgesTypes(code, found.Message)
}

// isSound reports whether some code has no error and touches no hole.
func isSound(in *packages.Package, root ast.Node) bool {
	if slices.ContainsFunc(in.TypeErrors, func(err types.Error) bool { return holds(root, err.Pos) }) {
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
