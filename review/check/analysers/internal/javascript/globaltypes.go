package javascript

// This file allows for a package of global types that is not installed. No import shows which code depends on such a
// package: it may declare any name, and change the signatures of the standard library's functions.

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

var (
	// libraryPatch matches the packages whose only purpose is to alter the standard library's types.
	libraryPatch = regexp.MustCompile(`ts-reset$|typescript-lib|^@typescript/lib-`)
	// familiarTypes matches packages that do not alter the standard library's types, and whose globals names.go lists.
	familiarTypes = regexp.MustCompile(`^(@types/)?(node|bun(-types)?|jest(-.*)?|mocha|chai|jasmine|cypress|vitest|vite(-plugin-.*)?|` +
		`webpack-env|chrome|jquery|react(-.*)?|next(-.*)?|expo(-.*)?|astro|svelte|vue(-.*)?|styled-components|unplugin-icons|` +
		`@(testing-library|playwright|vitest|sveltejs|remix-run|react-router|angular|emotion|mui)/.*)$`)
	typesReference = regexp.MustCompile(`(?m)^///\s*<reference\s+types=["']([@\w][^"']*)["']`)
	packageInName  = regexp.MustCompile(`^(@[^/]+/)?[^/]+`)
)

// missingGlobalTypes says what the packages that a program lacks may do.
type missingGlobalTypes struct{ mayAddNames, mayAlterLibrary bool }

func (c *programCheck) missingTypesFor(file string) missingGlobalTypes {
	folder := path.Dir(file)
	missing, isKnown := c.missingTypes[folder]
	if isKnown {
		return missing
	}
	for name := range c.packages.wantedBy(file) {
		if libraryPatch.MatchString(name) && !c.hasPackage(file, name) {
			missing.mayAlterLibrary = true
		}
	}
	for _, name := range c.globalPackages() {
		if !familiarTypes.MatchString(name) && !c.hasPackage(file, name) {
			missing.mayAlterLibrary = true
			missing.mayAddNames = missing.mayAddNames || !libraryPatch.MatchString(name)
		}
	}
	c.missingTypes[folder] = missing
	return missing
}

// findGlobalPackages lists the packages that the settings and the program's declaration files load for their globals.
func (c *programCheck) findGlobalPackages() (packages []string) {
	loaded := slices.Clone(c.options.Types)
	for _, file := range c.in.Files {
		if !declarationFile.MatchString(file) || c.own != nil && !c.own.includes[filepath.Join(c.in.Dir, file)] {
			continue
		}
		text := c.text(file)
		for _, match := range slices.Concat(typesReference.FindAllStringSubmatch(text, -1), bareImport.FindAllStringSubmatch(text, -1)) {
			// A file that augments a module's types imports that module first. Such an import is not for globals.
			if !strings.Contains(text, `module "`+match[1]) && !strings.Contains(text, `module '`+match[1]) {
				loaded = append(loaded, match[1])
			}
		}
	}
	for _, name := range loaded {
		if name = packageInName.FindString(name); nodejs.IsPackageName(name) {
			packages = append(packages, name)
		}
	}
	return packages
}

// hasPackage reports whether the copy has a package, or its types, where a file would look for it.
func (c *programCheck) hasPackage(file, name string) bool {
	for _, folder := range execute.FoldersAbove(file) {
		for _, scope := range []string{"", "@types"} {
			if _, err := os.Lstat(filepath.Join(c.in.Dir, folder, nodejs.ModulesName, scope, name)); err == nil {
				return true
			}
		}
	}
	return false
}

// mayHaveOtherSignature reports whether a node calls a function that is not the project's, and that a missing package may overload.
func (c *programCheck) mayHaveOtherSignature(f fault, call tsapi.Node) bool {
	if !call.Is(tsapi.Call, tsapi.New) || !c.missingTypesFor(f.path).mayAlterLibrary {
		return false
	}
	callee := c.program.SymbolOf(c.program.TypeAt(call.First()))
	return slices.ContainsFunc(callee.Files(), func(file string) bool { return !c.isOwn(file) })
}
