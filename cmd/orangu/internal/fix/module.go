package fix

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// module recognises code that loads a file from a place such as tests/. It searches the text and not the code graph,
// since a file can also be loaded through a search path, or by a name in a string.
type module struct {
	path string
	// loaders each match a line that loads something from the module's place.
	loaders []*regexp.Regexp
	// newFunctions are the Go functions and variables that the edit added to the file.
	newFunctions []string
}

var (
	commentLine = regexp.MustCompile(`^\s*(//|/?\*|--|#(\s|$))`)
	goFunction  = regexp.MustCompile(`(?m)^(?:func|var) (\w+)`)
)

// newModule takes a file's text before and after an edit.
func newModule(file, before, after string, isInPlace func(file string) bool) module {
	name := placeName(file, isInPlace)
	word := regexp.QuoteMeta(name)
	patterns := []string{
		// from tests.db import find; use crate::tests::find; #include <tests/db.h>
		`^\s*(from|import|(pub )?use|using|#include|source|\.|sh|bash|exec)\s(.*[^\w-])?` + word + `([^\w-]|$)`,
		// "../tests/db.js"; "tests.db"
		"[\"'`](([^\"'`\\s:]*[/.])?" + word + "[/.][^\"'`\\s]*|[^\"'`\\s:]*[/.]" + word + ")[\"'`]",
		// ../tests/db.py alone, as the target of a symbolic link or a line of a script
		`^\s*(\S*/)?` + word + `[/.]\S+$`,
		// sys.path.append("tests"); require("tests")
		"(?i:path|dir|import|require|load).*[(,/]\\s*[\"'`]" + word + "[\"'`]",
	}
	// A class of the same package needs no import.
	if strings.IndexFunc(name, unicode.IsUpper) == 0 {
		patterns = append(patterns, `\b`+word+`(\.\w|::|\()`)
	}
	m := module{path: file}
	for _, pattern := range patterns {
		m.loaders = append(m.loaders, regexp.MustCompile(strings.ToValidUTF8(pattern, ".")))
	}
	had := goFunctionsIn(before)
	m.newFunctions = slices.DeleteFunc(goFunctionsIn(after), func(name string) bool { return slices.Contains(had, name) })
	return m
}

// placeName returns the part of a path that makes isInPlace match: "tests" in "app/tests/unit/db.py", and "db_test" in
// "app/db_test.py". Any code that loads the file has to mention that part.
func placeName(file string, isInPlace func(file string) bool) string {
	parts := strings.Split(file, "/")
	for i, folder := range parts[:len(parts)-1] {
		if isInPlace(path.Join(path.Join(parts[:i+1]...), "file"+path.Ext(file))) {
			return folder
		}
	}
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

func goFunctionsIn(text string) []string {
	var names []string
	for _, match := range goFunction.FindAllStringSubmatch(text, -1) {
		if match[1] != "_" {
			names = append(names, match[1])
		}
	}
	return names
}

// loadsIn counts the lines of code that load the module, or another file from the same place.
func (m module) loadsIn(code string) int {
	count := 0
	for line := range strings.Lines(code) {
		line = strings.TrimRight(line, "\r\n")
		matches := func(loader *regexp.Regexp) bool { return loader.MatchString(line) }
		if !commentLine.MatchString(line) && slices.ContainsFunc(m.loaders, matches) {
			count++
		}
	}
	return count
}

// sharesPackageWith reports whether Go compiles the module into the same package as file. It does so for db_mock.go,
// but not for db_test.go.
func (m module) sharesPackageWith(file string) bool {
	isBuilt := path.Ext(m.path) == ".go" && !strings.HasSuffix(m.path, "_test.go")
	return isBuilt && path.Ext(file) == ".go" && path.Dir(file) == path.Dir(m.path)
}

// hasNewFunctionFor reports whether a file of the module's Go package names a function that the module has gained.
func (m module) hasNewFunctionFor(file, code string) bool {
	if !m.sharesPackageWith(file) {
		return false
	}
	words := strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(m.newFunctions, func(name string) bool { return slices.Contains(words, name) })
}
