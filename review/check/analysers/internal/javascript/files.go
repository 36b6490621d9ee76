// Package javascript has the analysers for JavaScript and TypeScript.
//
// [Compiler] finds faults that need names or types to be resolved, and [Oxlint] those that one file's syntax shows.
// They never report the same fault. Compiler works in these steps:
//
//  1. It picks the files that a change can affect (affected.go).
//  2. It adds a node_modules to the copy, with the installed packages and the project's own (packages.go).
//  3. It sorts the files into programs by their tsconfig.json, and writes a configuration for each (programs.go).
//  4. It asks the compiler for each file's errors (tsc.go, package tsapi).
//  5. It keeps the errors that no missing package or generated file can have caused (names.go, modules.go, types.go,
//     globaltypes.go).
package javascript

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"github.com/orangu/orangu/internal/wordsearch"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute/nodejs"
)

var (
	javaScriptFile  = regexp.MustCompile(`\.([cm]?js|jsx)$`)
	typeScriptFile  = regexp.MustCompile(`\.([cm]?ts|tsx)$`)
	declarationFile = regexp.MustCompile(`\.d\.([\w-]+\.)?[cm]?ts$`)
	// bundledFile matches committed build output and vendored code.
	bundledFile = regexp.MustCompile(`[.-](min|bundle)\.[cm]?js$|(^|/)(dist|vendor|\.yarn)/`)
)

// isSource matches the project's own scripts.
func isSource(file change.Side) bool {
	return (isScript(file.Path) || tool.IsCommand(file)) && !nodejs.IsInstalled(file.Path) && !bundledFile.MatchString(file.Path)
}

var isRunByNode = tool.RunBy(`node(js)?`)

func isScript(file string) bool {
	return javaScriptFile.MatchString(file) || typeScriptFile.MatchString(file)
}

// extensionOf returns a file's extension, or ".js" if it has none.
func extensionOf(file string) string { return cmp.Or(path.Ext(file), ".js") }

func has(sorted []string, file string) bool {
	_, isThere := slices.BinarySearch(sorted, file)
	return isThere
}

// mentions reports whether a text has a name as a word of its own.
func mentions(text, name string) bool { return wordsearch.Contains(text, name, isNameByte) }

func isNameByte(b byte) bool {
	return b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
