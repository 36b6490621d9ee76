package structure

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed terms.txt
var termsFile string

// terms holds, by name, the regular expressions that several rules share.
var terms = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for line := range strings.Lines(termsFile) {
		name, text, found := strings.Cut(strings.TrimSpace(line), " = ")
		if found && !strings.HasPrefix(name, "#") {
			table[name] = "(?:" + text + ")"
		}
	}
	return table
})

// placeholder matches {{name}}, which stands for a term or for the text of a capture.
var placeholder = regexp.MustCompile(`\{\{[\w.-]+\}\}`)

func nameIn(placeholder string) string { return strings.Trim(placeholder, "{}") }

// expression is a regular expression that may quote captures.
type expression struct {
	// fixed is set if it quotes none. Otherwise template is compiled for each match.
	fixed    *regexp.Regexp
	template string
}

func newExpression(text string, captures []string) (*expression, error) {
	for _, written := range placeholder.FindAllString(text, -1) {
		name := nameIn(written)
		switch term, isTerm := terms()[name]; {
		case isTerm:
			text = strings.ReplaceAll(text, written, term)
		case !slices.Contains(captures, name):
			return nil, fmt.Errorf("%s is neither a capture nor a term", written)
		}
	}
	compiled, err := regexp.Compile(placeholder.ReplaceAllString(text, "(?:x)"))
	if err != nil {
		return nil, err
	}
	if placeholder.MatchString(text) {
		return &expression{template: text}, nil
	}
	return &expression{fixed: compiled}, nil
}

var (
	startsWithWord = regexp.MustCompile(`^\w`)
	endsWithWord   = regexp.MustCompile(`\w$`)
	matchesNothing = regexp.MustCompile(`[^\s\S]`)
)

// in gives the expression for one match. A capture matches as whole words, so that f is not found in "if".
func (e *expression) in(m *match) *regexp.Regexp {
	if e.fixed != nil {
		return e.fixed
	}
	filled := placeholder.ReplaceAllStringFunc(e.template, func(written string) string {
		capture, _ := m.capture(nameIn(written))
		text := m.text(capture)
		quoted := regexp.QuoteMeta(text)
		if startsWithWord.MatchString(text) {
			quoted = `\b` + quoted
		}
		if endsWithWord.MatchString(text) {
			quoted += `\b`
		}
		return "(?:" + quoted + ")"
	})
	compiled, err := regexp.Compile(filled)
	if err != nil {
		// The capture is not UTF-8, or is megabytes long. No name is either.
		return matchesNothing
	}
	return compiled
}
