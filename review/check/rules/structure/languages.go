package structure

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// grammarsOf lists the grammars for each rule language that does not map to the single grammar of the same name.
var grammarsOf = map[string][]string{
	"c":          {"c", "cpp"},
	"javascript": {"javascript", "typescript", "tsx"},
	"jsx":        {"javascript", "tsx"},
	"shell":      {"bash"},
	"typescript": {"typescript", "tsx"},
}

// grammarsFor returns the grammars that a rule for the named language runs on.
func grammarsFor(name string) ([]*parse.Language, error) {
	var languages []*parse.Language
	var known []string
	for _, language := range parse.Languages() {
		if language.Name == name || slices.Contains(grammarsOf[name], language.Name) {
			languages = append(languages, language)
		}
		known = append(known, language.Name)
	}
	if len(languages) == 0 {
		return nil, fmt.Errorf("the language %q is not one of %s, jsx and shell", name, strings.Join(known, ", "))
	}
	return languages, nil
}

var shellScript = regexp.MustCompile(`^#!.*[/ ](ba|da)?sh\b`)

// languageOf returns the grammar that reads a file, or nil.
func languageOf(file, text string) *parse.Language {
	language := parse.LanguageOf(file)
	switch {
	case language != nil:
		return language.For(text)
	case path.Ext(file) == "" && shellScript.MatchString(text):
		return parse.LanguageOf(".sh")
	default:
		return nil
	}
}

// rustTestAttribute matches text that ends with attributes, of which one is #[test], #[cfg(test)] or the like.
var rustTestAttribute = regexp.MustCompile(rustTest.String() + `\s*(#\[[^\]]*\]\s*)*$`)

var rustTest = regexp.MustCompile(`#\[(cfg\((all\()?test\b|(\w+::)*test\b)[^\]]*\]`)

// inTest reports whether a node is test code. Rust keeps tests in the file that they test.
func (s *source) inTest(node parse.Node) bool {
	if s.isTestFile {
		return true
	}
	const attributeBytes = 300
	for n := node; n != parse.None; n = s.Parent(n) {
		if s.Kind(n) != "function_item" && s.Kind(n) != "mod_item" {
			continue
		}
		start, _ := s.Span(n)
		if rustTestAttribute.MatchString(s.code[max(0, start-attributeBytes):start]) {
			return true
		}
	}
	return false
}
