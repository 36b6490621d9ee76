package flow

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// Template is a kind of file that holds code of some language between its markup.
type Template struct {
	Language *parse.Language
	suffix   string
	// start goes before the first line.
	start string
	// tag matches one piece of embedded code, and code rewrites the match's groups as statements. An unclosed tag matches
	// to the end of the file; otherwise the rest would be rescanned for each later tag.
	tag  *regexp.Regexp
	code func(groups []string) string
}

var templates = []Template{
	{
		Language: parse.LanguageOf(".rb"), suffix: ".html.erb",
		tag: regexp.MustCompile(`(?s)<%(==|[=#%-]?)(.*?)(?:-?%>|$)`), code: erbCode,
	},
	{
		Language: parse.LanguageOf(".php"), suffix: ".blade.php", start: "<?php ",
		tag:  regexp.MustCompile(`(?s)\{\{--.*?(?:--\}\}|$)|@?\{!!(.*?)(?:!!\}|$)|@php\s(.*?)(?:@endphp|$)|<\?php\s(.*?)(?:\?>|$)`),
		code: bladeCode,
	},
}

func erbCode(groups []string) string {
	switch mark, code := groups[1], groups[2]; {
	case mark == "#" || mark == "%" || strings.HasPrefix(strings.TrimSpace(code), "#"):
		return ""
	case mark == "==":
		return "raw(" + code + ");"
	default:
		return code + ";"
	}
}

// bladeEcho is the made-up function that {!! !!} is rewritten to. The facts list it as a sink under this name.
const bladeEcho = "unescaped"

// bladeCode leaves out {{ }}, which escapes what it prints.
func bladeCode(groups []string) string {
	if groups[1] != "" && !strings.HasPrefix(groups[0], "@") {
		return bladeEcho + "(" + groups[1] + ");"
	}
	// The whitespace after @php or <?php may be a newline, which must be kept for the line numbers.
	code := groups[2] + groups[3]
	return strings.Repeat("\n", min(1, strings.Count(groups[0], "\n")-strings.Count(code, "\n"))) + code + ";"
}

// TemplateOf returns the kind of template that a file is, or nil.
func TemplateOf(path string) *Template {
	for i := range templates {
		if strings.HasSuffix(strings.ToLower(path), templates[i].suffix) {
			return &templates[i]
		}
	}
	return nil
}

// Code returns a template's code without its markup. Each part stays on its line.
func (t *Template) Code(text string) string {
	var code strings.Builder
	code.WriteString(t.start)
	done := 0
	for _, match := range t.tag.FindAllStringIndex(text, -1) {
		tag := text[match[0]:match[1]]
		rewritten := t.code(t.tag.FindStringSubmatch(tag))
		code.WriteString(strings.Repeat("\n", strings.Count(text[done:match[0]], "\n")))
		code.WriteString(rewritten)
		code.WriteString(strings.Repeat("\n", strings.Count(tag, "\n")-strings.Count(rewritten, "\n")))
		done = match[1]
	}
	return code.String() + "\n"
}
