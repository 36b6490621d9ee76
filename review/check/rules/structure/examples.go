package structure

import (
	"context"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// outcome is the expected result of running a rule on an example.
type outcome string

const (
	fails  outcome = "fails"
	passes outcome = "passes"
)

// example is a piece of code, and the line of the rule's file on which it starts.
type example struct {
	outcome outcome
	text    string
	line    int
}

// splitExamples cuts a section, which starts on the given line, at its empty lines.
func splitExamples(wanted outcome, section string, line int) []example {
	var examples []example
	for text := range strings.SplitSeq(section, "\n\n") {
		if strings.TrimSpace(text) != "" {
			examples = append(examples, example{outcome: wanted, text: text + "\n", line: line})
		}
		line += strings.Count(text, "\n") + 2
	}
	return examples
}

func (r *rule) hasExample(wanted outcome) bool {
	return slices.ContainsFunc(r.examples, func(e example) bool { return e.outcome == wanted })
}

// verify runs one rule's examples with each of the rule's grammars.
func (s *set) verify(ctx context.Context, r *rule) error {
	for _, language := range r.languages {
		compiled, err := s.programs[language]()
		if err != nil {
			return err
		}
		for _, e := range r.examples {
			if err := e.verify(ctx, r, language, compiled); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e example) verify(ctx context.Context, r *rule, language *parse.Language, compiled *program) error {
	code, err := open(language, e.text, r.tests == onlyInTests)
	if err != nil {
		return r.errorAt(e.line, "this example cannot be read: %v", err)
	}
	defer code.Close()
	// Code that does not parse matches nothing, so it would pass whatever the query says.
	if code.hasError(0) {
		return r.errorAt(e.line, "this example does not parse as %s", language.Name)
	}
	hits, err := code.search(ctx, []*program{compiled}, code.allText())
	if err != nil {
		return r.errorAt(e.line, "this example cannot be searched: %v", err)
	}
	matched := slices.ContainsFunc(hits, func(h hit) bool { return h.rule == r })
	switch {
	case e.outcome == fails && !matched:
		return r.errorAt(e.line, "this example should fail, but as %s the query does not match it", language.Name)
	case e.outcome == passes && matched:
		return r.errorAt(e.line, "this example should pass, but as %s the query matches it", language.Name)
	default:
		return nil
	}
}
