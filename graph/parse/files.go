package parse

// This file knows the source files that have no grammar of their own.

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// componentExtensions are those of markup that holds scripts.
	componentExtensions = strings.Fields(".vue .svelte")
	// unreadExtensions are those of well-known languages that we have no grammar for.
	unreadExtensions = strings.Fields(`.astro .clj .cljs .cr .dart .elm .erl .f90 .fs .groovy .hs .jl .m .mm .nim .pas
		.pl .pm .ps1 .r .sol .vb .zig`)

	// A quoted attribute may contain ">", as generic="T extends Item<U>" does. An unclosed comment or script matches to
	// the end of the file; otherwise the rest would be rescanned for each later match.
	scriptElement  = regexp.MustCompile(`(?is)<!--.*?(?:-->|$)|<script(\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?>(.*?)(?:</script\s*>|$)`)
	scriptLanguage = regexp.MustCompile(`(?i)\slang=.?(tsx|ts|typescript)\b`)
)

func extensionOf(file string) string { return strings.ToLower(path.Ext(file)) }

func isComponent(file string) bool { return slices.Contains(componentExtensions, extensionOf(file)) }

// IsSource reports whether [ReadFile] reads a file of this name, or would if it had a grammar.
func IsSource(file string) bool {
	return LanguageIn(file) != nil || slices.Contains(unreadExtensions, extensionOf(file))
}

// LanguageIn is like [LanguageOf], but for a Vue or Svelte file returns JavaScript, the default of its scripts.
func LanguageIn(file string) *Language {
	if isComponent(file) {
		return LanguageOf(".js")
	}
	return LanguageOf(file)
}

// ReadFile is [Language.Read] in the language that a file's name says.
func ReadFile(file, source string) File {
	language := LanguageIn(file)
	switch {
	case language == nil:
		return File{Outline: Outline{Omitted: NoGrammar}}
	case isComponent(file) && len(source) <= MaxBytes:
		return readComponent(source)
	}
	read := language.Read(source)
	read.Migration = isMigration(file, source)
	read.Scaffolded = namesGenerator(source)
	return read
}

func readComponent(source string) File {
	dialect := dialectOf(source)
	file := LanguageOf(dialect).Read(scriptsOf(source))
	file.Dialect = dialect
	return file
}

// dialectOf returns the extension of the language that a component's scripts name.
func dialectOf(source string) string {
	for _, element := range scriptElement.FindAllStringSubmatch(source, -1) {
		attributes := element[1]
		if named := scriptLanguage.FindStringSubmatch(attributes); named != nil {
			return "." + strings.Replace(strings.ToLower(named[1]), "typescript", "ts", 1)
		}
	}
	return ".js"
}

// scriptsOf returns a component's scripts with the markup blanked out, so that line numbers are preserved.
func scriptsOf(source string) string {
	var scripts strings.Builder
	done := 0
	for _, match := range scriptElement.FindAllStringSubmatchIndex(source, -1) {
		if start, end := match[4], match[5]; start >= 0 {
			scripts.WriteString(strings.Repeat("\n", strings.Count(source[done:start], "\n")))
			scripts.WriteString(source[start:end])
			done = end
		}
	}
	return scripts.String()
}
