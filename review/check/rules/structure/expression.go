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

// terms returns the named regular expressions in terms.txt, which several rules share.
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

// expression is a regular expression that may contain {{name}} placeholders for the text of captures.
type expression struct {
	template string
	// fixed is the compiled expression, if it has no placeholder. Otherwise it is nil.
	fixed *regexp.Regexp
	// branches is computed when a search first needs it.
	branches func() []branch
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
	e := &expression{template: text, branches: sync.OnceValue(func() []branch { return splitBranches(text) })}
	if !placeholder.MatchString(text) {
		e.fixed = compiled
	}
	return e, nil
}

var (
	startsWithWord = regexp.MustCompile(`^\w`)
	endsWithWord   = regexp.MustCompile(`\w$`)
	matchesNothing = regexp.MustCompile(`[^\s\S]`)
)

// fill puts the text of captures into a template. A capture matches as whole words, so that f is not found in "if".
func (m *match) fill(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(written string) string {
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
}

func compileOrMatchNothing(text string) *regexp.Regexp {
	compiled, err := regexp.Compile(text)
	if err != nil {
		// Compilation fails only if a capture is not UTF-8 or is megabytes long, and then it is not an identifier.
		return matchesNothing
	}
	return compiled
}
