package javascript

// This file judges the errors about types.
//
// Anything imported from a missing package has the type `any`. That mostly hides errors, but it also causes some: a
// class lacks the members that it would inherit, a generic call infers `unknown`, and a type guard or an assertion
// narrows nothing. So an error is reported only if it would be an error whatever the missing types are, or if nothing
// around it is missing.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// The numbers of the errors that suggest another spelling.
const misspeltProperty, misspeltExtraProperty = 2551, 2561

// timerMethods are the methods of Node's timer objects. In the browser's types, a timer is just a number.
var timerMethods = []string{"ref", "unref", "hasRef", "refresh"}

func (c *programCheck) judgeProperty(f fault) tool.Certainty {
	if mayBeModule := strings.Contains(f.Text, "type '{") || strings.Contains(f.Text, "typeof import("); c.depth == namesOnly && !mayBeModule {
		return tool.Unfounded
	}
	var receiver tsapi.Node
	switch parent := f.node().Parent(); {
	case parent.Is(tsapi.PropertyAccess):
		receiver = parent.First()
	case parent.Is(tsapi.BindingElement):
		receiver = parent.Parent()
	default:
		return tool.Unfounded
	}
	if c.depth == namesOnly {
		return c.judgeModuleMember(f, receiver)
	}
	name, actual := f.code(), c.program.TypeAt(receiver)
	if !c.isComplete(actual) || slices.Contains(timerMethods, name) {
		return tool.Unfounded
	}
	// Two false alarms from missing types. A missing function may rebind `this` in the methods of an object passed to
	// it. And a generic type with a missing argument may resolve to a string literal, its own error message, instead of
	// an object.
	if receiver.Is(tsapi.ThisKeyword) && strings.Contains(f.Text, "on type '{") || strings.Contains(f.Text, `on type '"`) && f.Code != misspeltProperty {
		return tool.Unfounded
	}
	alternatives := []tsapi.Type{actual}
	if actual.Is(tsapi.Union) {
		alternatives = slices.DeleteFunc(c.program.Members(actual), func(t tsapi.Type) bool { return t.Is(tsapi.Nullish) })
	}
	if slices.ContainsFunc(alternatives, func(t tsapi.Type) bool { return c.program.HasProperty(t, name) }) {
		return tool.CertainIf(c.canNarrow(f))
	}
	if c.mayBeNarrowedUnseen(receiver) {
		return tool.Unfounded
	}
	// Packages and generated files add to the interfaces of the browser and of other packages.
	return tool.CertainIf(f.Code == misspeltProperty && !mayBeAugmented.MatchString(f.Text) || !slices.ContainsFunc(alternatives, c.isOpen))
}

var mayBeAugmented = regexp.MustCompile(`on type '(Window|typeof globalThis|ImportMeta|Navigator|Document|\w*(Assertion|Matchers|Chainable))`)

// isOpen reports whether a type is declared at least partly outside the project, so that other code may add members to it.
func (c *programCheck) isOpen(t tsapi.Type) bool {
	switch {
	case t.Is(tsapi.Primitive | tsapi.Nullish):
		return false
	case t.Is(tsapi.Union | tsapi.Intersection):
		return slices.ContainsFunc(c.program.Members(t), c.isOpen)
	case t.ObjectFlags&tsapi.Mapped != 0:
		return slices.ContainsFunc(c.program.Arguments(t), c.isOpen)
	}
	symbol := c.program.SymbolOf(t)
	if slices.Contains([]string{"Array", "ReadonlyArray", "Map", "Set", "Promise", "Date"}, symbol.Name) {
		return false
	}
	return symbol.Name == "globalThis" || slices.ContainsFunc(symbol.Files(), func(file string) bool { return !c.isOwn(file) })
}

// mayBeNarrowedUnseen reports whether a value is passed to a missing function, or tested with instanceof against a
// missing class, in a way that could narrow it to a subtype.
func (c *programCheck) mayBeNarrowedUnseen(value tsapi.Node) bool {
	if !value.Is(tsapi.Identifier, tsapi.PropertyAccess) {
		return false
	}
	declared := c.program.SymbolAt(value).Declarations
	for test := range scopeOf(value).All(tsapi.Call, tsapi.Binary) {
		parts := test.Children()
		var guard, subject tsapi.Node
		switch {
		case test.Is(tsapi.Binary) && test.Child(tsapi.InstanceOfKeyword).Exists():
			guard, subject = test.Last(), test.First()
		case test.Is(tsapi.Call) && len(parts) > 1 && test.Precedes(value):
			guard, subject = parts[0], parts[1]
		}
		if subject.Is(tsapi.Identifier, tsapi.PropertyAccess) && slices.Equal(c.program.SymbolAt(subject).Declarations, declared) &&
			c.program.TypeAt(guard).IsUnresolved() && mayBeGuard(test) {
			return true
		}
	}
	return false
}

// mayBeGuard reports whether a test's result can steer the code. A call whose result is stored or returned does not.
func mayBeGuard(test tsapi.Node) bool {
	return !test.Parent().Is(tsapi.Await, tsapi.Return, tsapi.PropertyAccess)
}

func (c *programCheck) judgeArgumentCount(f fault) tool.Certainty {
	marked := f.node()
	// For too many arguments the compiler marks the surplus ones, which may themselves be calls, so start the search
	// for the call from the parent. Only an error about too few arguments has related information.
	if isSurplus := len(f.RelatedInformation) == 0; isSurplus && marked.EndsWith(f.Diagnostic) {
		marked = marked.Parent()
	}
	if slices.ContainsFunc(f.RelatedInformation, c.mayBeVoid) {
		return tool.Unfounded
	}
	call := marked.Enclosing(tsapi.Call, tsapi.New)
	return tool.CertainIf(call.Exists() && c.isComplete(c.program.TypeAt(call.First())) && !c.mayHaveOtherSignature(f, call))
}

// mayBeVoid reports whether a parameter's type could resolve to void, and so need no argument, if no type were missing.
func (c *programCheck) mayBeVoid(at tsapi.Diagnostic) bool {
	parameter := c.program.Tree(at.FileName).At(at).Enclosing(tsapi.Parameter)
	if !parameter.Exists() {
		return true
	}
	declared := c.program.TypeAt(parameter)
	return declared.Is(tsapi.Generic) || declared.Is(tsapi.Union) && !c.isComplete(declared)
}

var (
	mismatch = regexp.MustCompile(`^(?:Type|Argument of type) '(.+)' is not assignable to (?:parameter of )?type '(.+?)'\.`)
	// lacksProperty matches the errors about an object literal that lacks a required property.
	lacksProperty = regexp.MustCompile(`^(Property '.+' is missing in type '\{|Type '\{.*' is missing the following properties)`)
	// unreliable matches types that may be placeholders for missing ones, and types whose definitions changed in
	// TypeScript 5.7 or later.
	unreliable = regexp.MustCompile(`\b(any|unknown|never|\w*ArrayBuffer\w*|BufferSource|BlobPart|BodyInit|Timeout|\w*Iterator\w*)\b|\{\}`)
)

func (c *programCheck) judgeMismatch(f fault) tool.Certainty {
	cause, value := f.Cause(), valueAt(f.node())
	if c.mayHaveOtherSignature(f, value.Parent()) {
		return tool.Unfounded
	}
	if types := mismatch.FindStringSubmatch(cause.Text); types != nil && areDisjoint(types[1], types[2]) && !isUnionMismatch(f.Diagnostic) {
		return tool.Certain
	}
	if !value.Exists() {
		return tool.Unfounded
	}
	expected := c.program.ExpectedAt(value)
	switch {
	case !c.isComplete(expected):
		return tool.Unfounded
	case value.Is(tsapi.StringLiteral, tsapi.NumericLiteral):
		return tool.Certain
	case lacksProperty.MatchString(cause.Text) && isSpelledOut(value):
		return tool.CertainIf(!value.Is(tsapi.JSXAttributes) || !mentions(cause.Text, "'children'") && !strings.Contains(f.text, "defaultProps"))
	}
	actual := c.program.TypeAt(value)
	if actual.Is(tsapi.Primitive) && !actual.Is(tsapi.Union) && expected.Is(tsapi.Object) {
		return tool.Certain
	}
	if !c.canNarrow(f) || !c.isComplete(actual) || unreliable.MatchString(f.Text+cause.Text) {
		return tool.Unfounded
	}
	// Versions of the compiler infer the generic types of packages differently.
	if c.isOpen(actual) || c.isOpen(expected) {
		return tool.Doubtful
	}
	return tool.Certain
}

// valueAt returns the expression that an error is about. For an argument the compiler marks the expression itself;
// otherwise it marks the name that is assigned, the word `return`, or a JSX tag.
func valueAt(marked tsapi.Node) tsapi.Node {
	parent := marked.Parent()
	switch {
	case marked.Is(tsapi.Return):
		return marked.First()
	case parent.Is(tsapi.JSXOpeningElement, tsapi.JSXSelfClosingElement):
		return parent.Child(tsapi.JSXAttributes)
	case parent.Is(tsapi.JSXAttribute) && parent.Last().Is(tsapi.JSXExpression):
		return parent.Last().Last()
	case parent.Is(tsapi.VariableDeclaration, tsapi.PropertyAssignment, tsapi.PropertyDeclaration, tsapi.JSXAttribute, tsapi.Binary):
		return parent.Last()
	}
	return marked
}

// isSpelledOut reports whether a value is a literal that names each of its properties.
func isSpelledOut(value tsapi.Node) bool {
	return value.Is(tsapi.ObjectLiteral, tsapi.JSXAttributes) && !value.Child(tsapi.SpreadAssignment, tsapi.JSXSpreadAttribute).Exists()
}

// isUnionMismatch reports whether the value may have a union type that a missing type guard would have narrowed.
func isUnionMismatch(d tsapi.Diagnostic) bool {
	for ; len(d.MessageChain) > 0; d = d.MessageChain[0] {
		if types := mismatch.FindStringSubmatch(d.Text); types != nil && (strings.Contains(types[1], " | ") || !strings.HasPrefix(types[1], "{")) {
			return true
		}
	}
	return false
}

// primitives has a pattern for each kind of primitive type, as the compiler prints it.
var primitives = []*regexp.Regexp{
	regexp.MustCompile(`^(string|".*")$`), regexp.MustCompile(`^(number|-?[\d.]+)$`),
	regexp.MustCompile(`^(boolean|true|false)$`), regexp.MustCompile(`^(bigint|-?\d+n)$`),
}

// areDisjoint reports whether one printed type is a primitive, and the other allows only primitives of other sorts.
func areDisjoint(actual, expected string) bool {
	sortOf := func(printed string) int {
		return slices.IndexFunc(primitives, func(sort *regexp.Regexp) bool { return sort.MatchString(printed) })
	}
	sort := sortOf(actual)
	mayFit := func(allowed string) bool {
		return allowed != "null" && allowed != "undefined" && (sortOf(allowed) < 0 || sortOf(allowed) == sort)
	}
	return sort >= 0 && expected != "undefined" && !slices.ContainsFunc(strings.Split(expected, " | "), mayFit)
}

func (c *programCheck) judgeExtraProperty(f fault) tool.Certainty {
	literal := f.node().Enclosing(tsapi.ObjectLiteral)
	if !literal.Exists() {
		return tool.Unfounded
	}
	expected := c.program.ExpectedAt(literal)
	return tool.CertainIf(c.isComplete(expected) && (f.Code == misspeltExtraProperty || !c.isOpen(expected)))
}

func (c *programCheck) judgeNull(f fault) tool.Certainty { return tool.CertainIf(c.canNarrow(f)) }

// canNarrow reports whether the compiler can narrow the types around an error just as it would in the project's own build.
func (c *programCheck) canNarrow(f fault) bool {
	checksNull := cmp.Or(c.options.StrictNullChecks, c.options.Strict)
	if c.depth != allTypes || !*checksNull || c.missingTypesFor(f.path).mayAlterLibrary {
		return false
	}
	scope := scopeOf(f.node())
	isResolved, isKnown := c.resolvedScopes[scope]
	if !isKnown {
		values := slices.Collect(scope.All(tsapi.Identifier, tsapi.JSXElement, tsapi.JSXSelfClosingElement))
		isResolved = !slices.ContainsFunc(c.program.TypesAt(values), tsapi.Type.IsUnresolved)
		c.resolvedScopes[scope] = isResolved
	}
	return isResolved
}

// scopeOf returns the member of a class that contains a node, or else the statement at the top of the file.
func scopeOf(n tsapi.Node) tsapi.Node {
	for n.Parent().Exists() && !n.Parent().Is(tsapi.Class, tsapi.SourceFile) {
		n = n.Parent()
	}
	return n
}

// isComplete reports whether the compiler knows all the members of a type.
func (c *programCheck) isComplete(t tsapi.Type) bool {
	isComplete, isKnown := c.completeTypes[t.ID]
	if !isKnown {
		c.completeTypes[t.ID] = true // for a type that refers to itself
		isComplete = c.hasCompleteParts(t)
		c.completeTypes[t.ID] = isComplete
	}
	return isComplete
}

func (c *programCheck) hasCompleteParts(t tsapi.Type) bool {
	areComplete := func(types []tsapi.Type) bool {
		return !slices.ContainsFunc(types, func(t tsapi.Type) bool { return !c.isComplete(t) })
	}
	switch {
	case t.Is(tsapi.Union | tsapi.Intersection):
		return areComplete(c.program.Members(t))
	case t.Is(tsapi.Primitive | tsapi.Nullish):
		return true
	case t.Is(tsapi.TypeParameter):
		return c.isComplete(c.program.Constraint(t))
	case !t.Is(tsapi.Object):
		return false
	case t.ObjectFlags&tsapi.Mapped != 0:
		arguments := c.program.Arguments(t)
		return len(arguments) > 0 && areComplete(arguments)
	}
	symbol := c.program.SymbolOf(t)
	if len(symbol.Declarations) == 0 {
		// A type with no declaration is either a tuple, which is complete, or the {} that remains from narrowing `unknown`.
		return t.ObjectFlags&tsapi.Reference != 0
	}
	return !slices.ContainsFunc(c.program.Declarations(symbol), func(declaration tsapi.Node) bool { return !c.isDeclaredInFull(declaration) })
}

// isDeclaredInFull reports whether everything that a declaration extends or spreads is known.
func (c *programCheck) isDeclaredInFull(declaration tsapi.Node) bool {
	switch {
	case javaScriptFile.MatchString(declaration.Tree.File):
		// TypeScript 7 infers less from JavaScript than older versions do.
		return false
	case declaration.Is(tsapi.BindingElement):
		// The type is that of the ...rest in an object destructuring.
		return c.isComplete(c.program.TypeAt(declaration.Parent()))
	case declaration.Is(tsapi.SourceFile):
		return c.isClosed(declaration.Tree.File)
	case declaration.Enclosing(tsapi.ModuleDeclaration).Child(tsapi.StringLiteral).Exists() && c.isOwn(declaration.Tree.File):
		// The declaration augments a package's type, whose other members may be missing.
		return false
	}
	var bases []tsapi.Node
	for _, part := range declaration.Children() {
		switch {
		case part.Is(tsapi.HeritageClause):
			bases = append(bases, part.Children()...)
		case part.Is(tsapi.SpreadAssignment):
			bases = append(bases, part.First())
		}
	}
	return !slices.ContainsFunc(bases, func(base tsapi.Node) bool { return !c.isComplete(c.program.TypeAt(base)) })
}
