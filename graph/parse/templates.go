package parse

// This file finds names in templates, which call a project's functions and have no grammar here.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/orangu/orangu/internal/wordsearch"
)

// A template is a kind of file in which code is found by its words.
type template struct {
	// family is the language family whose functions the template can call, or "" for any.
	family string
	// allCode is set if no delimiters tell its code from its text.
	allCode bool
}

var templates = map[string]template{
	".erb": {}, ".html": {}, ".htm": {}, ".jinja": {}, ".jinja2": {}, ".j2": {}, ".njk": {}, ".twig": {}, ".liquid": {},
	".hbs": {}, ".mustache": {}, ".tmpl": {}, ".gohtml": {}, ".tpl": {},
	".haml": {"ruby", true}, ".slim": {"ruby", true}, ".jbuilder": {"ruby", true}, ".rake": {"ruby", true}, ".ru": {"ruby", true},
	".ejs": {"javascript", false}, ".vue": {"javascript", false}, ".svelte": {"javascript", false}, ".pug": {"javascript", true},
	".cshtml": {"csharp", true}, ".razor": {"csharp", true}, ".jsp": {"jvm", false}, ".ftl": {"jvm", false},
	".eex": {"elixir", false}, ".heex": {"elixir", false},
}

// embeddedCode matches tags, a script, and the attributes that hold an expression. An unclosed tag matches to the end
// of the file; otherwise the rest would be rescanned for each later tag.
var embeddedCode = regexp.MustCompile(`(?s)<%.*?(?:%>|$)|\{\{.*?(?:\}\}|$)|\{%.*?(?:%\}|$)|\{[^\s}][^\n}]*|<script\b.*?(?:</script|$)|` +
	`\s(?:on|v-|x-|th:|[@:*(\[])[\w:.-]*[)\]]?="[^"]*`)

// IsTemplate reports whether [LinesInTemplate] reads a file of this name.
func IsTemplate(file string) bool {
	_, isTemplate := templates[extensionOf(file)]
	return isTemplate
}

// TemplateCalls reports whether a template can call the functions of a family of languages.
func TemplateCalls(file, family string) bool {
	own := templates[extensionOf(file)].family
	return own == "" || own == family
}

// LinesInTemplate lists the lines on which a template's code holds a name. Of a component, it reads only the markup.
func LinesInTemplate(file, text, name string) (lines []int) {
	if !strings.Contains(text, name) {
		return nil
	}
	spans := [][]int{{0, len(text)}}
	if !templates[extensionOf(file)].allCode {
		spans = embeddedCode.FindAllStringIndex(text, -1)
	}
	line, counted := 1, 0
	for _, span := range spans {
		code := text[span[0]:span[1]]
		if isComponent(file) && strings.HasPrefix(code, "<script") {
			continue
		}
		for offset := range wordsearch.Offsets(code, name, isWordByte) {
			line += strings.Count(text[counted:span[0]+offset], "\n")
			counted = span[0] + offset
			lines = append(lines, line)
		}
	}
	return slices.Compact(lines)
}

func isWordByte(b byte) bool {
	return b == '_' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}
