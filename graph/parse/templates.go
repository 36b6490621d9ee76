package parse

// This file finds names in templates, which call a project's functions and have no grammar here.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A template is a kind of file in which code is found by its words.
type template struct {
	// family is that of the functions which it can call, or "" for any.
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

// embeddedCode matches tags, a script, and the attributes that hold an expression. A tag that is never closed
// runs to the end, or the rest would be searched again for each later one.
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
		for _, offset := range offsetsOfWord(code, name) {
			line += strings.Count(text[counted:span[0]+offset], "\n")
			counted = span[0] + offset
			lines = append(lines, line)
		}
	}
	return slices.Compact(lines)
}

func offsetsOfWord(text, word string) (offsets []int) {
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && (text[at] == '_' || unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
	}
	for from := 0; word != ""; {
		found := strings.Index(text[from:], word)
		if found < 0 {
			break
		}
		start := from + found
		from = start + len(word)
		if !inWord(start-1) && !inWord(from) {
			offsets = append(offsets, start)
		}
	}
	return offsets
}
