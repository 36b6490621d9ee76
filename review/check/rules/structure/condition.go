package structure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

// condition is a predicate with its arguments, as one pattern uses it.
type condition struct {
	predicate predicate
	negated   bool
	// subject names the capture being tested, and operands are the remaining arguments.
	subject  string
	operands []parse.Argument
	// kinds and expressions are the parsed node-kind operands and regular-expression operands.
	kinds       []string
	expressions []*expression
}

// newCondition checks a predicate's arguments against its pattern's captures and its rule's grammars.
func newCondition(written parse.Predicate, captures []string, languages []*parse.Language) (condition, error) {
	name, negated := strings.CutPrefix(written.Name, "not-")
	known, exists := predicates[name]
	if !exists {
		return condition{}, errors.New("there is no such predicate; docs/rules.md lists them")
	}
	for _, argument := range written.Arguments {
		if argument.IsCapture && !slices.Contains(captures, argument.Text) {
			return condition{}, fmt.Errorf("nothing is captured as @%s", argument.Text)
		}
	}
	if len(written.Arguments) == 0 || !written.Arguments[0].IsCapture {
		return condition{}, errors.New("its first argument must be a capture")
	}
	c := condition{
		predicate: known, negated: negated, subject: written.Arguments[0].Text, operands: written.Arguments[1:],
	}
	if len(c.operands) < len(known.required) {
		return condition{}, errors.New("it has too few arguments")
	}
	for i, operand := range c.operands {
		if err := c.prepare(known.sortOf(i), operand, captures, languages); err != nil {
			return condition{}, err
		}
	}
	return c, nil
}

func (c *condition) prepare(sort operandSort, operand parse.Argument, captures []string, in []*parse.Language) error {
	switch {
	case sort == noOperand:
		return errors.New("it has too many arguments")
	case sort == textOperand || sort == textsOperand:
		return nil
	case sort == captureOperand && !operand.IsCapture:
		return fmt.Errorf("expected a capture, but got %q", operand.Text)
	case sort != captureOperand && operand.IsCapture:
		return fmt.Errorf("expected a string, but got @%s", operand.Text)
	case sort == kindsOperand:
		c.kinds = strings.Fields(operand.Text)
		for _, kind := range c.kinds {
			if !slices.ContainsFunc(in, func(language *parse.Language) bool { return language.HasKind(kind) }) {
				return fmt.Errorf("the grammar has no node of the kind %q", kind)
			}
		}
	case sort == expressionOperand:
		compiled, err := newExpression(operand.Text, captures)
		if err != nil {
			return err
		}
		c.expressions = append(c.expressions, compiled)
	}
	return nil
}

// holds reports whether the condition is true for a match. If the subject is a missing optional capture, every
// predicate is false, and so its "not-" version is true.
func (c *condition) holds(m *match) bool {
	subject, found := m.capture(c.subject)
	result := found && c.predicate.test(c, m, subject)
	return result != c.negated
}
