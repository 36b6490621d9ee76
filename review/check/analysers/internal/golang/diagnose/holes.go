package diagnose

// This file separates real errors from those caused by a hole: an imported package that is not on this machine. Names
// from a hole have the invalid type. The type checker suppresses errors about such values, but not every error that
// follows from them.

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
)

// These patterns match the linked type checker's messages, since its error codes are not public.
var (
	// neverAFault matches errors that are about a hole, or about a function that is written in assembly.
	neverAFault = regexp.MustCompile(`^could not import |^missing function body|. invalid type|[*\](]invalid type`)
	// undefinedName captures the package qualifier, if there is one, and the name.
	undefinedName = regexp.MustCompile(`^undefined(?::| array length) (?:([\pL\d_]+)\.)?([\pL\d_]+)`)
	missingMember = regexp.MustCompile(`(?:no field or method|missing method|unknown field) ([\pL\d_]+)`)
	unusedMessage = regexp.MustCompile(`^declared and not used|(imported|imported as \S+|declared) and not used$`)
	wrongCount    = regexp.MustCompile(`^(not enough|too many) (arguments|return values)`)
	importClash   = regexp.MustCompile(`^(\S+) already declared through import`)
	// stringLiteral matches a literal that a message quotes from the code. Literals are blanked first, since their text
	// could match the patterns above.
	stringLiteral = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`")
)

// isExplained reports whether an error may be caused by a package or a file that is missing on this machine.
func (j *job) isExplained(err types.Error) bool {
	err.Msg = stringLiteral.ReplaceAllString(err.Msg, `""`)
	file := j.fileAt(err.Pos)
	if neverAFault.MatchString(err.Msg) || file == nil {
		return file != nil
	}
	path, _ := astutil.PathEnclosingInterval(file, err.Pos, err.Pos+1)
	if names := undefinedName.FindStringSubmatch(err.Msg); names != nil {
		return j.mayBeDeclared(file, path, names[1], names[2])
	}
	if clash := importClash.FindStringSubmatch(err.Msg); clash != nil {
		return slices.ContainsFunc(j.Syntax, func(other *ast.File) bool { return j.isGuessed(other, clash[1]) })
	}
	if spec := importAt(file, err.Pos); spec != nil {
		name := j.TypesInfo.PkgNameOf(spec)
		return name != nil && (j.isGuessed(file, name.Name()) || j.hasUnresolved(file, name.Name()))
	}
	switch {
	case unusedMessage.MatchString(err.Msg):
		name, isName := path[0].(*ast.Ident)
		return isName && j.hasUnresolved(outermost(path), name.Name)
	case wrongCount.MatchString(err.Msg):
		// In f(g()), a missing function g may return any number of values.
		return strings.Contains(err.Msg, "have (unknown type)")
	case strings.HasPrefix(err.Msg, "C.") && j.isGuessed(file, "C"):
		// cgo reads C.x as a name from C code even if a Go variable named C shadows the import.
		// The type checker uses the variable instead, so its error is false.
		return true
	case err.Msg == "missing type in composite literal":
		// An element takes its type from the literal around it.
		return slices.ContainsFunc(path, func(node ast.Node) bool {
			literal, isLiteral := node.(*ast.CompositeLit)
			return isLiteral && literal.Type != nil && reachOf(j.TypesInfo.TypeOf(literal.Type)).hasHole
		})
	case strings.Contains(err.Msg, "cannot infer"):
		// A type argument can be inferred from the methods of an argument.
		return reachOf(withMethods(j.typesAround(path))...).hasHole
	case err.Msg == "missing return":
		return j.panicsWithHole(outermost(path))
	}
	// Ignore values whose own type is invalid: the type checker already suppresses errors about those.
	reached := reachOf(slices.DeleteFunc(j.typesAround(path), isInvalid)...)
	if member := missingMember.FindStringSubmatch(err.Msg); member != nil {
		return reached.hasOpenType || slices.ContainsFunc(reached.packages, func(in *types.Package) bool {
			return j.mayOmit(in, member[1], err.Pos)
		})
	}
	return reached.hasHole
}

// outermost returns the top-level declaration on a path from a node up to its file.
func outermost(path []ast.Node) ast.Node { return path[max(len(path)-2, 0)] }

// mayBeDeclared reports whether a real build may know a name that is undefined here.
func (j *job) mayBeDeclared(file *ast.File, path []ast.Node, qualifier, name string) bool {
	at := path[0].Pos()
	var selector *ast.SelectorExpr
	if len(path) > 1 {
		selector, _ = path[1].(*ast.SelectorExpr)
	}
	for _, spec := range file.Imports {
		local := j.TypesInfo.PkgNameOf(spec)
		switch {
		case local == nil:
		case qualifier != "":
			if local.Name() == qualifier {
				return j.mayOmit(local.Imported(), name, at)
			}
		case local.Name() == "." && token.IsExported(name) && j.isHole(spec):
			source, _ := j.place(at)
			j.leavePartlyRead(source, "It takes names from a package that is not on this machine. Run `go mod download` first.")
			return true
		case local.Name() == "." && j.mayOmit(local.Imported(), name, at):
			return true
		case selector != nil && spec.Name == nil && j.isHole(spec) && !j.isUsedIn(file, local):
			// A hole's guessed name is unused in the file, so the guess was wrong and this qualifier may be its real name.
			return true
		}
	}
	return j.mayOmit(j.Types, name, at)
}

// mayOmit reports whether other builds of a package may declare a name. If so, the file that uses it is not checked in full.
func (j *job) mayOmit(in *types.Package, name string, at token.Pos) bool {
	omissions := j.Omissions
	if in != j.Types {
		origin := j.loader.Origin(in)
		if origin == nil {
			return false
		}
		omissions = origin.Omissions
	}
	switch file, _ := j.place(at); {
	case omissions.IsPartial:
		j.leavePartlyRead(file, "It uses names that may be declared in files that are generated, are not in git or cannot be read.")
	case omissions.Excludes(name, load.IsTest(file)):
		j.leavePartlyRead(file, "It uses names that are declared only for another platform or with other build tags.")
	default:
		return false
	}
	return true
}

func (j *job) isHole(spec *ast.ImportSpec) bool {
	return j.Imported[load.PathOf(spec)] == nil && load.PathOf(spec) != "unsafe"
}

// isGuessed reports whether the file imports a hole whose package name was guessed, from its path, to be name.
func (j *job) isGuessed(file *ast.File, name string) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		return spec.Name == nil && j.isHole(spec) && load.AssumedName(load.PathOf(spec)) == name
	})
}

func (j *job) isUsedIn(file *ast.File, object types.Object) bool {
	return hasName(file, func(name *ast.Ident) bool { return j.TypesInfo.Uses[name] == object })
}

// hasUnresolved reports whether the type checker left a use of this name unresolved, as it may in an expression that
// involves a hole.
func (j *job) hasUnresolved(root ast.Node, wanted string) bool {
	isSelected := map[*ast.Ident]bool{}
	for node := range ast.Preorder(root) {
		if selector, isSelector := node.(*ast.SelectorExpr); isSelector {
			isSelected[selector.Sel] = true
		}
	}
	return hasName(root, func(name *ast.Ident) bool {
		// Any name may come from a dot import.
		return (name.Name == wanted || wanted == ".") && !isSelected[name] && isUnresolved(j.TypesInfo, name)
	})
}

func isUnresolved(info *types.Info, name *ast.Ident) bool {
	_, isDefinition := info.Defs[name]
	return !isDefinition && info.Uses[name] == nil && name.Name != "_"
}

func hasName(root ast.Node, isWanted func(*ast.Ident) bool) bool {
	for node := range ast.Preorder(root) {
		if name, isName := node.(*ast.Ident); isName && isWanted(name) {
			return true
		}
	}
	return false
}

// panicsWithHole reports whether root calls panic with an argument of the invalid type. The type checker does not count
// that call as terminating, and so reports a missing return.
func (j *job) panicsWithHole(root ast.Node) bool {
	for node := range ast.Preorder(root) {
		call, isCall := node.(*ast.CallExpr)
		if isCall && types.ExprString(call.Fun) == "panic" && len(call.Args) == 1 && isInvalid(j.TypesInfo.TypeOf(call.Args[0])) {
			return true
		}
	}
	return false
}

// typesAround returns the types that play a part in the innermost statement or declaration on a path.
func (j *job) typesAround(path []ast.Node) (all []types.Type) {
	innermost := slices.IndexFunc(path, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.CaseClause, *ast.BlockStmt:
			return false
		case ast.Stmt, ast.Spec, ast.Decl:
			return true
		}
		return false
	})
	if innermost < 0 {
		return nil
	}
	at := path[0].Pos()
	ast.Inspect(path[innermost], func(node ast.Node) bool {
		all = append(all, typesOf(j.TypesInfo, node)...)
		switch node.(type) {
		case *ast.BlockStmt, *ast.CaseClause:
			return encloses(node, at)
		}
		return true
	})
	if _, isReturn := path[innermost].(*ast.ReturnStmt); isReturn {
		all = append(all, j.resultsAround(path)...)
	}
	return all
}

// resultsAround returns the result types of the innermost function on a path.
func (j *job) resultsAround(path []ast.Node) (all []types.Type) {
	for _, node := range path {
		var function types.Type
		switch node := node.(type) {
		case *ast.FuncLit:
			function = j.TypesInfo.TypeOf(node)
		case *ast.FuncDecl:
			function = j.TypesInfo.TypeOf(node.Name)
		}
		if signature, isFunction := function.(*types.Signature); isFunction {
			for result := range signature.Results().Variables() {
				all = append(all, result.Type())
			}
			return all
		}
	}
	return nil
}

// typesOf returns the type of an expression that has one, and those of the fields that a literal fills without naming them.
func typesOf(info *types.Info, node ast.Node) (all []types.Type) {
	expression, isExpression := node.(ast.Expr)
	if !isExpression || info.Types[expression].IsBuiltin() || info.TypeOf(expression) == nil {
		return nil
	}
	if name, isName := node.(*ast.Ident); isName {
		switch info.ObjectOf(name).(type) {
		case *types.PkgName, *types.Label, *types.Builtin:
			return nil
		}
	}
	all = []types.Type{info.TypeOf(expression)}
	if literal, isLiteral := node.(*ast.CompositeLit); isLiteral && len(literal.Elts) > 0 {
		_, isKeyed := literal.Elts[0].(*ast.KeyValueExpr)
		if structure, isStruct := all[0].Underlying().(*types.Struct); isStruct && !isKeyed {
			for field := range structure.Fields() {
				all = append(all, field.Type())
			}
		}
	}
	return all
}

// withMethods adds the signatures of the types' methods to them.
func withMethods(all []types.Type) []types.Type {
	for _, next := range all {
		for method := range types.NewMethodSet(next).Methods() {
			all = append(all, method.Type())
		}
	}
	return all
}

func isInvalid(t types.Type) bool { return t == nil || types.Unalias(t) == types.Typ[types.Invalid] }

// reach summarises the types that some types are built from. It skips the non-embedded fields of a named struct, which
// cannot cause an error until one is selected.
type reach struct {
	hasHole bool
	// hasOpenType is set if a type embeds or is defined as a type from a hole, and so may have unknown fields or methods.
	hasOpenType bool
	packages    []*types.Package
	seen        map[types.Type]bool
}

func reachOf(all ...types.Type) (r reach) {
	for _, next := range all {
		r.add(next)
	}
	return r
}

func (r *reach) add(t types.Type) {
	r.hasHole = r.hasHole || isInvalid(t)
	if r.seen[t] {
		return
	}
	if r.seen == nil {
		r.seen = map[types.Type]bool{}
	}
	r.seen[t] = true
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		r.addNamed(t)
	case *types.TypeParam:
		r.addEmbedded(t.Constraint())
	case *types.Map:
		r.add(t.Key())
		r.add(t.Elem())
	case *types.Array:
		r.hasHole = r.hasHole || t.Len() < 0
		r.add(t.Elem())
	case interface{ Elem() types.Type }:
		r.add(t.Elem())
	case *types.Signature:
		r.add(t.Params())
		r.add(t.Results())
		for parameter := range t.TypeParams().TypeParams() {
			r.add(parameter)
		}
	case *types.Tuple:
		for variable := range t.Variables() {
			r.add(variable.Type())
		}
	case *types.Struct:
		r.addFields(t, true)
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			r.addEmbedded(embedded)
		}
	case *types.Union:
		for term := range t.Terms() {
			r.addEmbedded(term.Type())
		}
	}
}

func (r *reach) addNamed(t *types.Named) {
	if in := t.Obj().Pkg(); in != nil && !slices.Contains(r.packages, in) {
		r.packages = append(r.packages, in)
	}
	for argument := range t.TypeArgs().Types() {
		r.add(argument)
	}
	// Use the generic origin: it has the same holes, and unlike its instances cannot expand forever.
	if structure, isStruct := t.Origin().Underlying().(*types.Struct); isStruct {
		r.addFields(structure, false)
	} else {
		r.addEmbedded(t.Origin().Underlying())
	}
}

func (r *reach) addFields(t *types.Struct, withNamed bool) {
	for field := range t.Fields() {
		if field.Embedded() {
			r.addEmbedded(field.Type())
		} else if withNamed {
			r.add(field.Type())
		}
	}
}

// addEmbedded adds a type from which another takes its fields or methods.
func (r *reach) addEmbedded(t types.Type) {
	if pointer, isPointer := t.(*types.Pointer); isPointer {
		t = pointer.Elem()
	}
	r.hasOpenType = r.hasOpenType || isInvalid(t)
	r.add(t)
}
