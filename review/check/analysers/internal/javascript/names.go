package javascript

// This file tells a name that is undefined from a global that the compiler has no declaration of.

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// hostGlobals are the globals of runtimes, bundlers and well-known scripts, whose types come in separate packages.
var hostGlobals = strings.Fields(`
	process Buffer BufferEncoding BufferSource global require module exports setImmediate clearImmediate gc
	NodeJS NodeRequire NodeModule console fetch crypto performance navigator self structuredClone queueMicrotask
	setTimeout clearTimeout setInterval clearInterval atob btoa URL URLSearchParams TextEncoder TextDecoder
	AbortController AbortSignal Blob File FormData Headers HeadersInit BodyInit Request RequestInfo RequestInit
	Response ResponseInit ReadableStream WritableStream TransformStream Event EventTarget MessageChannel WebSocket
	clients registration skipWaiting ServiceWorkerGlobalScope FetchEvent ExtendableEvent
	Deno Bun Timer Env ExecutionContext Fetcher KVNamespace DurableObjectNamespace DurableObjectState D1Database R2Bucket
	HTMLRewriter WebSocketPair ExportedHandler chrome browser define $ jQuery JQuery React JSX ga gtag
	$state $derived $effect $props $bindable $inspect`)

// testGlobals are the globals of test runners.
var testGlobals = strings.Fields(`
	describe it test expect suite context specify before after beforeEach afterEach beforeAll afterAll setup teardown
	fdescribe fit xdescribe xit xtest fail pending spyOn expectAsync assert should chai sinon jest vi vitest jasmine
	expectTypeOf assertType onTestFinished onTestFailed cy Cypress QUnit page device element by waitFor`)

// autoImporters are the packages whose builds declare a project's exports, and their own, as globals.
var autoImporters = strings.Fields(`nuxt nuxt3 @nuxt/kit nitro nitropack wxt unplugin-auto-import unimport meteor-node-stubs`)

// nameOfBuild matches a name that a bundler replaces, such as __DEV__, or that Node provides, such as __dirname.
var nameOfBuild = regexp.MustCompile(`^__`)

func (c *programCheck) judgeName(f fault) tool.Certainty {
	name := f.code()
	switch {
	case c.isJavaScript && !has(c.in.Changed, f.path):
		// Nothing declares where a JavaScript file's globals come from, so in an unchanged file there is no evidence
		// that the change removed one.
		return tool.Unfounded
	case slices.Contains(hostGlobals, name), nameOfBuild.MatchString(name):
		return tool.Unfounded
	case slices.Contains(testGlobals, name) && mayBeTest(f.path):
		return tool.Unfounded
	case c.isGivenByPackage(f.path, name), isLoadedForEffect(f.source, name), mentions(f.text, "window."+name):
		return tool.Unfounded
	case c.depth != allTypes && c.isDeclaredLoosely(f, name):
		return tool.Unfounded
	case c.isUsedAsGlobal(f, name):
		return tool.Unfounded
	case loadsScripts.MatchString(f.text):
		// A worker gets whatever those scripts declare.
		return min(tool.Doubtful, tool.CertainIf(c.isSuggestedNearby(f)))
	case c.missingTypesFor(f.path).mayAddNames && !c.isSuggestedNearby(f) && !c.isProjectsOwn(f, name):
		return tool.Doubtful
	case c.isJavaScript && !c.isSuggestedNearby(f) && !f.isModule():
		// A page can load any script before this one.
		return tool.Doubtful
	case c.isJavaScript && isAssigned(f) && !esmSyntax.MatchString(f.text) && !strings.Contains(f.text, "use strict"):
		// Outside strict mode, this makes a global.
		return tool.Doubtful
	}
	return tool.Certain
}

var loadsScripts = regexp.MustCompile(`(?m)^[^/*\n]*\bimportScripts\(`)

// bindingOf matches the declaration or the import of a name.
func bindingOf(name string) *regexp.Regexp {
	return regexp.MustCompile(`\b(import\s[^;"']*|(const|let|var)\s+([{\[][^=;]*)?|(function|class|type|interface|enum)\s+)\b` +
		regexp.QuoteMeta(name) + `\b`)
}

// isProjectsOwn reports whether some file declares or imports a name, or this file did before the change. If so, the
// name is unlikely to be a global.
func (c *programCheck) isProjectsOwn(f fault, name string) bool {
	binding := bindingOf(name)
	binds := func(text string) bool { return mentions(text, name) && binding.MatchString(text) }
	before, _ := c.in.Before(f.path) // a new file has bound nothing
	return binds(string(before)) || slices.ContainsFunc(c.in.Files, func(file string) bool { return binds(c.text(file)) })
}

var testWord = regexp.MustCompile(`(?i)test|spec|mock|setup|e2e|cypress|\.cy\.|bench|stories`)

// mayBeTest errs towards yes, since a test runner's globals are also available to test helpers.
func mayBeTest(file string) bool { return testpath.IsTest(file) || testWord.MatchString(file) }

// isGivenByPackage reports whether a dependency of the file is likely to declare the name.
func (c *programCheck) isGivenByPackage(file, name string) bool {
	wanted := c.packages.wantedBy(file)
	for dependency := range wanted {
		types, isTypes := strings.CutPrefix(dependency, "@types/")
		// Packages such as @types/google.maps describe a script, and have no package of code beside them.
		subject, _, _ := strings.Cut(strings.ReplaceAll(types, "-", ""), ".")
		if isTypes && wanted[types] == "" && strings.EqualFold(subject, name) || slices.Contains(autoImporters, dependency) {
			return true
		}
	}
	return false
}

// isLoadedForEffect reports whether a file has a side-effect import of a package with this name, which may set a global.
func isLoadedForEffect(in *source, name string) bool {
	return slices.ContainsFunc(in.bareImports(), func(match []string) bool {
		return mentions(strings.ToLower(match[1]), strings.ToLower(name))
	})
}

var (
	esmSyntax     = regexp.MustCompile(`(?m)^\s*(import\s*[\w{*"']|export\s)`)
	moduleSyntax  = regexp.MustCompile(esmSyntax.String() + `|\brequire\(["']|\bmodule\.exports\b|^\s*exports\.\w+ =`)
	bareImport    = regexp.MustCompile(`(?m)^\s*(?:import\s*|require\()["']([@\w][^"']*)["']`)
	globalComment = regexp.MustCompile(`(?s)/\*\s*globals?\s.*?\*/`)
	// disablesForFile and disablesForLine match ESLint's comments if they name no rule, or name no-undef.
	disablesForFile = regexp.MustCompile(`/\*\s*((es|ox)lint-disable\s*(\*/|--|\s[^*]*\bno-undef\b)|eslint\s[^*]*\bno-undef\b)`)
	disablesForLine = regexp.MustCompile(`(?:es|ox)lint-disable-(next-line|line)\s*(?:$|\*/|--|.*\bno-undef\b)`)
	assignment      = regexp.MustCompile(`^\s*(=[^=>]|(in|of)\s)`)
	linterSettings  = regexp.MustCompile(`^(\.eslintrc|eslint\.config\.|\.oxlintrc|\.jshintrc|biome\.json|(vite|webpack|rollup|rspack|esbuild|tsup)[.\w-]*\.[cm]?[jt]s$)`)
)

// isDeclaredLoosely reports whether unchecked code marks a name as a global informally: with a `typeof` test, an ESLint
// comment, or a use in JSDoc, or as isSetAsGlobal describes.
func (c *programCheck) isDeclaredLoosely(f fault, name string) bool {
	before := f.slice(0, f.Pos)
	isInComment := strings.LastIndex(before, "/**") > strings.LastIndex(before, "*/")
	disabledAt := func(line int, scope string) bool {
		match := disablesForLine.FindStringSubmatch(lineOf(f.text, line))
		return match != nil && match[1] == scope
	}
	line := f.StartPosition.Line
	return isInComment || mentions(f.text, "typeof "+name) || mentions(f.globalComments(), name) ||
		f.uncheckedFrom() <= len(before) || disabledAt(line, "line") || disabledAt(line-1, "next-line") || c.isSetAsGlobal(name)
}

// isSetAsGlobal reports whether some file makes a global of the name, or lists it for a linter or a bundler.
func (c *programCheck) isSetAsGlobal(name string) bool {
	isSet, isKnown := c.globals[name]
	if isKnown {
		return isSet
	}
	quoted := regexp.QuoteMeta(name)
	property := regexp.MustCompile(`\b(window|global|globalThis|self)(\.` + quoted + `|\[["']` + quoted + `["']\])\s*(\|\||\?\?)?=[^=]`)
	listed := regexp.MustCompile(`["'\s{,]` + quoted + `["']?\s*:|["']` + quoted + `["']\s*[,\]]`)
	declared := regexp.MustCompile(`(?m)^(var|let|const|class|(async )?function)\s+` + quoted + `[^\w$]`)
	c.globals[name] = slices.ContainsFunc(c.in.Files, func(file string) bool {
		text := c.text(file)
		switch {
		case !mentions(text, name):
			return false
		case linterSettings.MatchString(path.Base(file)):
			return listed.MatchString(text)
		}
		return property.MatchString(text) || declared.MatchString(text) && !moduleSyntax.MatchString(text)
	})
	return c.globals[name]
}

// maxWitnesses bounds the files that are checked to learn whether a name is a global.
const maxWitnesses = 8

// isUsedAsGlobal reports whether a name that is undefined in a changed file is also undefined in an unchanged one (a
// witness). If so, the project evidently gets that name from somewhere.
func (c *programCheck) isUsedAsGlobal(f fault, name string) bool {
	if !has(c.in.Changed, f.path) {
		return false
	}
	isUsed, isKnown := c.witnessed[name]
	if isKnown {
		return isUsed
	}
	use := regexp.MustCompile(`(?m)^[^/*"'\n]*(^|[^\w$.])` + regexp.QuoteMeta(name) + `[.(<\[),;]`)
	binding := bindingOf(name)
	var witnesses []string
	// Start with the files that sort right after this one: its neighbours are the likeliest to run in the same environment.
	at, _ := slices.BinarySearch(c.in.Files, f.path)
	for _, file := range slices.Concat(c.in.Files[at:], c.in.Files[:at]) {
		if len(witnesses) == maxWitnesses {
			break
		}
		text := c.text(file)
		isCandidate := mentions(text, name) && isScript(file) && !has(c.in.Changed, file) && !testpath.IsFixture(file)
		if isCandidate && !binding.MatchString(text) && use.MatchString(text) {
			witnesses = append(witnesses, file)
		}
	}
	c.witnessed[name] = c.lacksName(witnesses, name)
	return c.witnessed[name]
}

// lacksName reports whether the name is undefined in one of the files.
func (c *programCheck) lacksName(files []string, name string) bool {
	if len(files) == 0 {
		return false
	}
	loaded := c.load(&program{setup: setup{own: c.own, isJavaScript: true}, targets: files})
	defer loaded.Release()
	return slices.ContainsFunc(files, func(file string) bool {
		witness := newSource(file, c.text(file))
		return slices.ContainsFunc(loaded.Check(filepath.Join(c.in.Dir, file)), func(d tsapi.Diagnostic) bool {
			rule, _ := c.ruleFor(d.Code)
			return rule == undefinedName && witness.slice(d.Pos, d.End) == name
		})
	})
}

// isSuggestedNearby reports whether the compiler takes a name for a misspelling of one in the same file.
func (c *programCheck) isSuggestedNearby(f fault) bool {
	return slices.ContainsFunc(f.RelatedInformation, func(d tsapi.Diagnostic) bool {
		// Ignore a difference only in case, which is common between a global class and a variable for its instance.
		return d.FileName == f.FileName && !strings.EqualFold(f.slice(d.Pos, d.End), f.code())
	})
}

func isAssigned(f fault) bool { return assignment.MatchString(f.slice(f.End, f.End+8)) }
