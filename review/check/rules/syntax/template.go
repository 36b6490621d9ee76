package syntax

import (
	"regexp"
	"strings"
)

const (
	// mustache matches a {{ ... }} tag, but not the doubled braces of a typo such as {{"a": 1}}.
	mustache = `\{\{[-~ ]*[\w.$#/>!({].*?\}\}+`
	// blocks matches the tags of Jinja, ERB and similar engines.
	blocks = `\{%.*?%\}|\{#.*?#\}|<%.*?%>`
	// variables matches the placeholders of envsubst, Terraform, Autoconf and Maven.
	variables = `\$\{[~ ]*\w(?:[^{}\n]|\{[^{}\n]*\})*\}|\$[A-Z_]{2,}|@[\w.]+@`

	// openingStatement matches the start of a control statement in Go templates, Handlebars, Jinja, ERB, Template
	// Toolkit, FreeMarker, PHP or Mako.
	openingStatement = `\{\{[-~ ]*(?:#|(?:if|range|with|define)\b)|\{%|<%|\[%|<#(?:if|list)\b|<\?php|% *end(?:for|if)\b`
	// terraformCall matches an interpolated call that starts a line and expands to several lines, such as
	// ${yamlencode(...)}.
	terraformCall = `\$\{[~ ]*\w+\(`
	// terraformDirective matches %{ if } and %{ for } anywhere in a line, but not the %{name} of Ruby's translations.
	terraformDirective = `%\{[~ ]*(?:if[ (]|for +\w+(?:, *\w+)? +in )`
)

var (
	engineTags = regexp.MustCompile(mustache + `|` + blocks)
	dataTags   = regexp.MustCompile(mustache + `|` + blocks + `|` + variables)
	// Go's composite literals are full of doubled braces, so goTags matches only tags that cannot be Go code.
	goTags = regexp.MustCompile(`\{\{-? *(?:[.$]\D|/\*|` +
		`(?:if|else|end|range|with|define|template|cookiecutter)\b).*?\}\}|` + blocks)

	controlLine = regexp.MustCompile(`(?m)^[ \t]*(?:` + openingStatement + `|` + terraformCall + `)|` + terraformDirective)
	// engineLine is controlLine without Terraform's syntax. It is for .tf files, where that syntax is part of the
	// language.
	engineLine = regexp.MustCompile(`(?m)^[ \t]*(?:` + openingStatement + `)`)
)

// judge parses a text and returns its failure. It returns nil if the text is valid, or if template syntax explains the
// failure.
func (l *language) judge(file, text string) *failure {
	failed := l.parse(file, text)
	if failed == nil {
		return nil
	}
	filled := l.fill(text)
	if filled != text && l.parse(file, filled) == nil {
		return nil
	}
	if l.controls != nil && l.controls.MatchString(text) {
		return nil
	}
	if l != golang && strings.Contains("/"+file, "/templates/") && filled != text {
		return nil
	}
	return failed
}

// fill does roughly what a template engine would: it drops the lines that contain only tags, and fills in the others.
func (l *language) fill(text string) string {
	var filled strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case !l.tags.MatchString(line):
			filled.WriteString(line)
		case strings.Contains(line, "${{"):
			// Leave a GitHub Actions expression in place: it is evaluated after parsing, so the YAML around it must be
			// valid.
			filled.WriteString(line)
		case strings.TrimSpace(l.tags.ReplaceAllString(line, "")) == "":
			filled.WriteString("\n")
		default:
			filled.WriteString(l.tags.ReplaceAllString(line, l.filler))
		}
	}
	return filled.String()
}
