package secrets

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
)

// syntax is the kind of a text, which determines what an unquoted word means in it.
type syntax int

const (
	// unknown is prose, a log, a diff or a command's output. Each line may be code or a setting.
	unknown syntax = iota
	// code needs quotes around a literal, so a bare word is an identifier. JSON, TOML and HCL are code in this sense.
	code
	// settings need no quotes, so a bare word is a value.
	settings
	// script is settings in which a shell may run a part of a value.
	script
)

var (
	sourceExtensions = strings.Fields(`
		.go .py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .java .kt .kts .scala .groovy .gradle
		.cs .fs .vb .rb .rake .php .rs .c .h .cc .cpp .cxx .hpp .m .mm .swift .dart .ex .exs .erl .lua .pl .pm .r .zig`)
	otherCodeExtensions = strings.Fields(`
		.map .json .jsonc .json5 .ipynb .toml .tf .tfvars .hcl .nix .sql .proto .graphql .prisma .ps1
		.html .htm .erb .cshtml .razor .jsp .css .scss .svg`)
	scriptExtensions   = strings.Fields(".sh .bash .zsh .fish .ksh .bat .cmd .mk .yml .yaml .envrc .bashrc .zshrc .profile")
	settingsExtensions = strings.Fields(`
		.env .ini .cfg .conf .cnf .config .properties .xml .plist .service .npmrc .yarnrc .pypirc .netrc .pgpass .s3cfg`)

	scriptName   = regexp.MustCompile(`^(dockerfile|containerfile|makefile|procfile)\b|\.dockerfile$`)
	settingsName = regexp.MustCompile(`^(\.?env\b|credentials$|config$|_netrc$)`)
	// templateSuffix follows the extension that tells a file's syntax, as in config.yml.example.
	templateSuffix = regexp.MustCompile(`(\.\w+)\.(example|sample|dist|template|tmpl|tpl|j2|erb|in|bak|local)$`)
	translations   = regexp.MustCompile(`(^|/)(lang|locales?|i18n|intl|l10n|translations?)/|` +
		`(^|/)([a-z]{2}[_-][A-Z]{2}\.\w+|messages[^/]*\.properties)$|\.po$`)
)

// IsSource reports whether a file is in a programming language, and so is neither settings nor a document.
func IsSource(file string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file)))
}

func syntaxOf(file string) syntax {
	name := templateSuffix.ReplaceAllString(strings.ToLower(path.Base(file)), "$1")
	extension := path.Ext(name)
	switch {
	case IsSource(name) || slices.Contains(otherCodeExtensions, extension):
		return code
	case slices.Contains(scriptExtensions, extension) || scriptName.MatchString(name):
		return script
	case slices.Contains(settingsExtensions, extension) || settingsName.MatchString(name):
		return settings
	}
	return unknown
}

// document is a text that is being searched, with what has been found in it.
type document struct {
	path string
	// text is the original with any byte order mark and line margins blanked out, so all offsets are unchanged.
	text string
	// folded is text with its ASCII letters in lower case. Other letters are left alone, since their length could change.
	folded string
	// lines are without their line endings.
	lines  []Span
	syntax syntax
	// expectsLabels is set where a plain word beside "password" is more likely a label than a password.
	expectsLabels bool
	// embedded calls findEmbedded lazily, since few texts need it.
	embedded func() []Span

	found []Secret
}

func newDocument(file, text string) *document {
	return documentIn(syntaxOf(file), file, text)
}

// newPrompt returns a document for a prompt, which quotes code and labels from files whose syntax is no longer known.
func newPrompt(text string) *document {
	d := documentIn(code, "", text)
	d.expectsLabels = true
	return d
}

func documentIn(syntax syntax, file, text string) *document {
	const byteOrderMark = "\uFEFF"
	if rest, marked := strings.CutPrefix(text, byteOrderMark); marked {
		// Replace the mark with newlines, because spaces would indent the first line.
		text = strings.Repeat("\n", len(byteOrderMark)) + rest
	}
	if syntax == unknown {
		text = withoutMargins(text)
	}
	d := &document{path: file, text: text, folded: fold(text), syntax: syntax, expectsLabels: translations.MatchString(file)}
	d.embedded = sync.OnceValue(d.findEmbedded)
	start := 0
	for line := range strings.Lines(text) {
		d.lines = append(d.lines, Span{Start: start, End: start + len(strings.TrimRight(line, "\r\n"))})
		start += len(line)
	}
	return d
}

// fold puts ASCII letters in lower case. Unlike strings.ToLower, it keeps every offset.
func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if isUpper(c) {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}

// margin matches what grep, cat -n and listings put before a line of a file.
var margin = regexp.MustCompile(`^(?:[\w./-]*\.[a-zA-Z]\w*(?::\d+:|-\d+-)|[\w./-]*\.(?:ya?ml|env|ini|properties):| *\d+(?:[\t|:]| [+|-] ))`)

// withoutMargins replaces line numbers and a diff's "+" and "-" with spaces, so that lines look as they do in their file.
func withoutMargins(text string) string {
	const widestMargin = 200
	isDiff := strings.HasPrefix(text, "@@ ") || strings.Contains(text, "\n@@ ") || strings.Contains(text, "\n+")
	var blanked strings.Builder
	blanked.Grow(len(text))
	for line := range strings.Lines(text) {
		width := len(margin.FindString(line[:min(len(line), widestMargin)]))
		if line[0] == '+' || line[0] == '-' && isDiff && !strings.HasPrefix(line, "-----") {
			width = 1
		}
		blanked.WriteString(strings.Repeat(" ", width))
		blanked.WriteString(line[width:])
	}
	return blanked.String()
}

func (d *document) at(span Span) string { return d.text[span.Start:span.End] }

// lineOf returns the index of the line that contains an offset.
func (d *document) lineOf(offset int) int {
	return sort.Search(len(d.lines), func(i int) bool { return d.lines[i].Start > offset }) - 1
}

// firstGroup returns the place of a pattern's first group, if the pattern matches within the span.
func (d *document) firstGroup(pattern *regexp.Regexp, within Span) (group Span, found bool) {
	groups := pattern.FindStringSubmatchIndex(d.at(within))
	if groups == nil {
		return Span{}, false
	}
	return Span{Start: within.Start + groups[2], End: within.Start + groups[3]}, true
}

// hasBareValues reports whether a word without quotes is known to be a value.
func (d *document) hasBareValues() bool { return d.syntax == settings || d.syntax == script }

// trimmed returns a span without the spaces at its ends.
func (d *document) trimmed(span Span) Span {
	span.Start = span.End - len(strings.TrimLeft(d.at(span), " \t"))
	span.End = span.Start + len(strings.TrimRight(d.at(span), " \t"))
	return span
}

func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool { return isUpper(c) || isLower(c) || isDigit(c) || c == '_' }
func isQuote(c byte) bool    { return c == '"' || c == '\'' || c == '`' }
