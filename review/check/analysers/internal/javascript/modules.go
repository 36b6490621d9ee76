package javascript

// This file judges the errors about imports.

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute/nodejs"
)

var (
	// builtPath matches the usual names of what a build writes, for projects that do not have git ignore them.
	builtPath = regexp.MustCompile(`(?i)(^|/)(dist|build|out|node_modules|[$+]types|\.\w[^/]*/)|generated|[./_]gen([./]|$)|_pb`)
	// moduleEnding matches what an import may leave off a file's name.
	moduleEnding = regexp.MustCompile(`^(/index)?(\.(d|ios|android|native|web))?\.([cm]?[jt]sx?|json|vue|svelte|coffee|node|wasm|res|elm)$|^/package\.json$`)
	// scriptEnding matches an extension that may stand for another, as .js does for .ts.
	scriptEnding = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
)

// judgeModule accepts a missing-module error only for a path inside the project where no module exists or will be built.
func (c *programCheck) judgeModule(f fault) tool.Certainty {
	name := strings.Trim(f.code(), "\"'`")
	isOptional := c.isJavaScript && f.node().Enclosing(tsapi.Try).Exists()
	if isOptional || strings.ContainsAny(name, "?!") {
		return tool.Unfounded
	}
	places := c.placesOf(f.path, name)
	if slices.ContainsFunc(places, c.mayContainModule) {
		return tool.Unfounded
	}
	return tool.CertainIf(len(places) > 0 && !builtPath.MatchString(name) || c.isForgotten(f.path, name))
}

// isForgotten reports whether an import refers to a TypeScript file that is in the working tree but was never added to
// git. That is a fault even if the name could also be a package's.
func (c *programCheck) isForgotten(from, name string) bool {
	if c.packages.wantedBy(from)[packageInName.FindString(name)] != "" {
		return false
	}
	places := c.placesOf(from, name)
	for _, target := range c.options.Paths["*"] {
		places = append(places, c.in.Relative(strings.Replace(target, "*", name, 1)))
	}
	for _, place := range places {
		for _, ending := range []string{".ts", ".tsx", "/index.ts", "/index.tsx"} {
			if file := place + ending; !has(c.in.Paths, file) && !c.in.IsInLink(place) && tool.IsForgotten(c.in.Checkout, file, c.ignored) {
				return true
			}
		}
	}
	return false
}

// placesOf returns the paths that a relative import or an alias may mean, and none for the name of a package.
func (c *programCheck) placesOf(from, name string) (places []string) {
	if name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		place := path.Join(path.Dir(from), name)
		return append(c.inOtherRoots(place), place)
	}
	for wanted := range c.packages.wantedBy(from) {
		if strings.HasPrefix(name+"/", wanted+"/") {
			return nil
		}
	}
	for pattern, targets := range c.options.Paths {
		// Skip a catch-all alias such as "*": a name that matches no file there falls back to the packages, so it
		// proves nothing.
		start, isPrefix := strings.CutSuffix(pattern, "/*")
		rest, fits := strings.CutPrefix(name, start+"/")
		if !isPrefix || !fits {
			continue
		}
		for _, target := range targets {
			places = append(places, c.in.Relative(strings.Replace(target, "*", rest, 1)))
		}
	}
	return places
}

// inOtherRoots returns a path's counterparts in the folders that the option rootDirs merges.
func (c *programCheck) inOtherRoots(place string) (places []string) {
	for _, root := range c.options.RootDirs {
		inside, isInside := strings.CutPrefix(filepath.Join(c.in.Dir, place), root+"/")
		if !isInside {
			continue
		}
		for _, other := range c.options.RootDirs {
			places = append(places, c.in.Relative(filepath.Join(other, inside)))
		}
	}
	return places
}

// mayContainModule reports whether a path has something that a bundler could load, or is somewhere that git would not
// show it.
func (c *programCheck) mayContainModule(place string) bool {
	if !filepath.IsLocal(place) || place == "." || nodejs.IsInstalled(place) {
		return true
	}
	// IsInLink is also true for an ordinary file with exactly this path.
	if c.in.IsInLink(place) {
		return true
	}
	stem := scriptEnding.ReplaceAllString(place, "")
	first, _ := slices.BinarySearch(c.in.Paths, stem)
	for _, file := range c.in.Paths[first:] {
		ending, isNear := strings.CutPrefix(file, stem)
		if !isNear {
			break
		}
		if moduleEnding.MatchString(ending) {
			return true
		}
	}
	// Test only the source extensions. A project that compiles in place ignores *.js in git, which does not make every
	// import a generated file.
	endings := []string{".ts", ".tsx", "/index.ts"}
	if c.isJavaScript {
		endings = []string{".js", ".json", "/index.js"}
	}
	isIgnored := func(ending string) bool { return c.ignored.Match(stem + ending) }
	return place == stem && c.ignored.Match(place) || slices.ContainsFunc(endings, isIgnored)
}

// judgeExport accepts a missing-export error only if all of the module's exports are known.
func (c *programCheck) judgeExport(f fault) tool.Certainty {
	statement := f.node().Enclosing(tsapi.ImportDeclaration, tsapi.ExportDeclaration, tsapi.VariableDeclaration)
	name := statement.Child(tsapi.StringLiteral)
	if statement.Is(tsapi.VariableDeclaration) {
		name = statement.Child(tsapi.Call).Child(tsapi.StringLiteral)
	}
	module := c.moduleNamed(name)
	if module == "" || !c.isClosed(module) {
		return tool.Unfounded
	}
	isDescribed := !c.isOwn(module) || declarationFile.MatchString(module)
	// A declaration file may be out of date, which does not break JavaScript. Whether a package has a default export
	// depends on the bundler.
	if isDescribed && (c.depth == namesOnly || f.node().Parent().Is(tsapi.ImportClause)) {
		return tool.Unfounded
	}
	return tool.Certain
}

// moduleNamed returns the file that an import's string refers to, or "" for a module that only has an ambient declaration.
func (c *programCheck) moduleNamed(name tsapi.Node) string {
	if !name.Exists() {
		return ""
	}
	for _, declaration := range c.program.Declarations(c.program.SymbolAt(name)) {
		if declaration.Is(tsapi.SourceFile) {
			return declaration.Tree.File
		}
	}
	return ""
}

// isClosed reports whether the compiler sees all that a module exports.
func (c *programCheck) isClosed(module string) bool {
	isClosed, isKnown := c.closedModules[module]
	if isKnown {
		return isClosed
	}
	c.closedModules[module] = true // for modules that export each other
	c.closedModules[module] = len(c.program.SyntaxErrors(module)) == 0 && c.hasPlainExports(module) && c.passesOnOnlyClosed(module)
	return c.closedModules[module]
}

func (c *programCheck) passesOnOnlyClosed(module string) bool {
	for _, statement := range c.program.Tree(module).Root().Children() {
		isStar := statement.Is(tsapi.ExportDeclaration) && !statement.Child(tsapi.NamedExports, tsapi.NamespaceExport).Exists()
		if !isStar {
			continue
		}
		if other := c.moduleNamed(statement.Child(tsapi.StringLiteral)); other == "" || !c.isClosed(other) {
			return false
		}
	}
	return true
}

var (
	exportsWord = regexp.MustCompile(`\bexports\b`)
	// plainExport matches the uses of `exports` that the compiler follows.
	plainExport = regexp.MustCompile(`\bexports(\.[\w$]+|\s*=\s*\{\s*[^\s}])`)
	// extendsExports matches what can add names to an object out of the compiler's sight.
	extendsExports = regexp.MustCompile(`(?m)(=|\()\s*module\.exports\s*=|[{,]\s*\.\.\.|\bexports\.\w+\s*=.*\bexports\s*=`)
)

// hasPlainExports reports whether the compiler can follow a module's exports. In CommonJS, that means only `exports =
// {…}` and `exports.name`.
func (c *programCheck) hasPlainExports(module string) bool {
	if !javaScriptFile.MatchString(module) {
		return true
	}
	text := c.text(c.in.Relative(module))
	uses := len(exportsWord.FindAllString(text, -1))
	if uses == 0 {
		return esmSyntax.MatchString(text)
	}
	return uses == len(plainExport.FindAllString(text, -1)) && !extendsExports.MatchString(text)
}

// judgeModuleMember judges a missing property in code whose types are not checked. It accepts the error only on a
// module object, as from `import * as m` or require.
func (c *programCheck) judgeModuleMember(f fault, receiver tsapi.Node) tool.Certainty {
	if !receiver.Is(tsapi.Identifier) || isAssigned(f) {
		return tool.Unfounded
	}
	declarations := c.program.Declarations(c.program.SymbolAt(receiver))
	if len(declarations) != 1 {
		return tool.Unfounded
	}
	var name tsapi.Node
	switch declaration := declarations[0]; {
	case declaration.Is(tsapi.NamespaceImport):
		name = declaration.Enclosing(tsapi.ImportDeclaration).Child(tsapi.StringLiteral)
	case declaration.Is(tsapi.VariableDeclaration):
		name = declaration.Child(tsapi.Call).Child(tsapi.StringLiteral)
	}
	module := c.moduleNamed(name)
	if module == "" || !c.isOwn(module) || declarationFile.MatchString(module) || !c.isClosed(module) {
		return tool.Unfounded
	}
	// Any file can add properties to the object that require returns.
	added := "." + f.code() + " ="
	return tool.CertainIf(!slices.ContainsFunc(c.in.Files, func(file string) bool { return strings.Contains(c.text(file), added) }))
}
