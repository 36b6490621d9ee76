package syntax

import (
	"regexp"
	"strings"
)

const (
	// mustache leaves out the doubled braces of a slip such as {{"a": 1}}.
	mustache = `\{\{[-~ ]*[\w.$#/>!({].*?\}\}+`
	// blocks are those of Jinja, ERB and their kin.
	blocks = `\{%.*?%\}|\{#.*?#\}|<%.*?%>`
	// variables are those of envsubst, Terraform, Autoconf and Maven.
	variables = `\$\{[~ ]*\w(?:[^{}\n]|\{[^{}\n]*\})*\}|\$[A-Z_]{2,}|@[\w.]+@`

	// openingStatement starts a line in Go's templates, Handlebars, Jinja, ERB, Template Toolkit, FreeMarker, PHP or Mako.
	openingStatement = `\{\{[-~ ]*(?:#|(?:if|range|with|define)\b)|\{%|<%|\[%|<#(?:if|list)\b|<\?php|% *end(?:for|if)\b`
	// terraformCall starts a line, and writes several, as ${yamlencode({ does.
	terraformCall = `\$\{[~ ]*\w+\(`
	// terraformDirective may stand anywhere in a line. Ruby's translations have %{name}, which is none.
	terraformDirective = `%\{[~ ]*(?:if[ (]|for +\w+(?:, *\w+)? +in )`
)

var (
	engineTags = regexp.MustCompile(mustache + `|` + blocks)
	dataTags   = regexp.MustCompile(mustache + `|` + blocks + `|` + variables)
	// Go's own literals are full of doubled braces, so only what cannot be Go counts.
	goTags = regexp.MustCompile(`\{\{-? *(?:[.$]\D|/\*|` +
		`(?:if|else|end|range|with|define|template|cookiecutter)\b).*?\}\}|` + blocks)

	controlLine = regexp.MustCompile(`(?m)^[ \t]*(?:` + openingStatement + `|` + terraformCall + `)|` + terraformDirective)
	// engineLine is for Terraform's own files, in which its directives are part of the language.
	engineLine = regexp.MustCompile(`(?m)^[ \t]*(?:` + openingStatement + `)`)
)

// judge parses a text, and excuses it if it is only the tags of a template that do not parse.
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

// fill does roughly what a template engine would: it drops the lines that hold only tags, and fills in the others.
func (l *language) fill(text string) string {
	var filled strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case !l.tags.MatchString(line):
			filled.WriteString(line)
		case strings.Contains(line, "${{"):
			// An expression of GitHub Actions is read after the YAML around it, which must parse.
			filled.WriteString(line)
		case strings.TrimSpace(l.tags.ReplaceAllString(line, "")) == "":
			filled.WriteString("\n")
		default:
			filled.WriteString(l.tags.ReplaceAllString(line, l.filler))
		}
	}
	return filled.String()
}
