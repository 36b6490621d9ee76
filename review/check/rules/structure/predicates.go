package structure

import (
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

// operandSort is the type of a predicate's argument.
type operandSort int

const (
	noOperand operandSort = iota
	// textOperand is a string or a capture, and textsOperand any number of them.
	textOperand
	textsOperand
	captureOperand
	// kindsOperand is a string of node kinds, separated by spaces.
	kindsOperand
	expressionOperand
)

// predicate is a test on a capture, such as #match?. Its operands are the arguments after that capture.
type predicate struct {
	required []operandSort
	optional operandSort
	test     func(c *condition, m *match, subject parse.Capture) bool
}

func (p predicate) sortOf(operand int) operandSort {
	switch {
	case operand < len(p.required):
		return p.required[operand]
	case operand == len(p.required) || p.optional == textsOperand:
		return p.optional
	default:
		return noOperand
	}
}

// predicates are documented in docs/rules.md. Each also has a negation, whose name starts with "not-".
var predicates = map[string]predicate{
	"eq?":             {[]operandSort{textOperand}, noOperand, equalsAny},
	"any-of?":         {[]operandSort{textOperand}, textsOperand, equalsAny},
	"match?":          {[]operandSort{expressionOperand}, noOperand, matches},
	"kind?":           {[]operandSort{kindsOperand}, noOperand, hasKind},
	"parent?":         {[]operandSort{kindsOperand}, noOperand, hasParent},
	"contains?":       {[]operandSort{kindsOperand}, expressionOperand, contains},
	"inside?":         {[]operandSort{kindsOperand}, expressionOperand, isInside},
	"under?":          {[]operandSort{kindsOperand}, expressionOperand, isUnder},
	"followed-by?":    {[]operandSort{expressionOperand}, noOperand, isFollowedBy},
	"preceded-by?":    {[]operandSort{expressionOperand}, noOperand, isPrecededBy},
	"then?":           {[]operandSort{expressionOperand}, expressionOperand, blockContinuesWith},
	"function-match?": {[]operandSort{expressionOperand}, noOperand, functionMatches},
	"file-match?":     {[]operandSort{expressionOperand}, noOperand, fileMatches},
	"some-function?":  {[]operandSort{expressionOperand}, expressionOperand, someFunctionMatches},
	"always?":         {[]operandSort{expressionOperand}, noOperand, isAlways},
	"value?":          {[]operandSort{expressionOperand}, noOperand, valueMatches},
	"from?":           {[]operandSort{expressionOperand}, expressionOperand, comesFrom},
	"from-parameter?": {nil, expressionOperand, comesFromParameter},
	"passed-on?":      {nil, expressionOperand, isPassedOn},
	"repeated?":       {[]operandSort{captureOperand}, noOperand, isRepeated},
	"commented?":      {nil, noOperand, isCommented},
}

// expression returns the condition's regular expression at index, or nil if that optional argument was omitted.
func (c *condition) expression(index int) *expression {
	if index >= len(c.expressions) {
		return nil
	}
	return c.expressions[index]
}

// nodeTest returns a function that reports whether a node matches the condition's expression at index.
func (c *condition) nodeTest(index int, m *match) func(parse.Node) bool {
	return func(n parse.Node) bool { return m.nodeHas(c.expression(index), n) }
}

// describes reports whether a node has one of the condition's kinds, and matches its expression if it has one.
func (c *condition) describes(m *match, n parse.Node) bool {
	m.source.work.visits++
	if !slices.Contains(c.kinds, m.source.Kind(n)) {
		return false
	}
	return len(c.expressions) == 0 || m.nodeHas(c.expression(0), n)
}

func equalsAny(c *condition, m *match, subject parse.Capture) bool {
	for _, operand := range c.operands {
		text := operand.Text
		if operand.IsCapture {
			other, _ := m.capture(operand.Text)
			text = m.text(other)
		}
		if text == m.text(subject) {
			return true
		}
	}
	return false
}

func matches(c *condition, m *match, subject parse.Capture) bool {
	return m.has(c.expression(0), span{subject.Start, subject.End})
}

func hasKind(c *condition, m *match, subject parse.Capture) bool { return c.describes(m, subject.Node) }

func hasParent(c *condition, m *match, subject parse.Capture) bool {
	return c.describes(m, m.source.Parent(subject.Node))
}

func contains(c *condition, m *match, subject parse.Capture) bool {
	for n := subject.Node; n < m.source.End(subject.Node); n++ {
		if c.describes(m, n) {
			return true
		}
	}
	return false
}

// isInside reports whether an ancestor of the node fits the condition. It stops at the enclosing function, since a loop
// around a closure does not repeat the closure's body.
func isInside(c *condition, m *match, subject parse.Capture) bool {
	for n := m.source.Parent(subject.Node); n != parse.None; n = m.source.Parent(n) {
		if c.describes(m, n) {
			return true
		}
		if m.source.IsFunction(n) {
			break
		}
	}
	return false
}

func isUnder(c *condition, m *match, subject parse.Capture) bool {
	for n := m.source.Parent(subject.Node); n != parse.None; n = m.source.Parent(n) {
		if c.describes(m, n) {
			return true
		}
	}
	return false
}

func isFollowedBy(c *condition, m *match, subject parse.Capture) bool {
	_, end := m.source.Span(m.source.function(subject.Node))
	return m.has(c.expression(0), span{subject.End, max(end, subject.End)})
}

func isPrecededBy(c *condition, m *match, subject parse.Capture) bool {
	start, _ := m.source.Span(m.source.function(subject.Node))
	return m.has(c.expression(0), span{min(start, subject.Start), subject.Start})
}

// blockContinuesWith reports whether the first expression matches in the rest of the node's parent, before any match of
// the optional second expression.
func blockContinuesWith(c *condition, m *match, subject parse.Capture) bool {
	_, end := m.source.Span(max(m.source.Parent(subject.Node), 0))
	rest := span{subject.End, max(end, subject.End)}
	found := m.find(c.expression(0), rest)
	if found == notFound || c.expression(1) == nil {
		return found != notFound
	}
	stop := m.find(c.expression(1), rest)
	return stop == notFound || found < stop
}

func functionMatches(c *condition, m *match, subject parse.Capture) bool {
	return m.nodeHas(c.expression(0), m.source.function(subject.Node))
}

func fileMatches(c *condition, m *match, _ parse.Capture) bool {
	return m.has(c.expression(0), span{0, len(m.source.code)})
}

// question is a cache key for remembered: a condition, plus its expressions with one match's captures filled in.
type question struct {
	condition *condition
	filled    string
}

// remembered caches the result of answer. Use it only for results that do not depend on where in the file the match is.
func (m *match) remembered(c *condition, about string, answer func() bool) bool {
	asked := question{c, about}
	for _, e := range c.expressions {
		asked.filled += "\x00" + m.fill(e.template)
	}
	m.source.work.steps += len(asked.filled)
	if _, known := m.source.answers[asked]; !known {
		m.source.answers[asked] = answer()
	}
	return m.source.answers[asked]
}

// someFunctionMatches reports whether any function in the file matches the first expression, with no match of the
// optional second expression earlier in that function.
func someFunctionMatches(c *condition, m *match, _ parse.Capture) bool {
	s := m.source
	return m.remembered(c, "", func() bool {
		for rest := (span{0, len(s.code)}); rest.length() > 0; {
			at := m.find(c.expression(0), rest)
			if at == notFound {
				return false
			}
			function := s.function(s.Covering(at, at+1))
			before := span{s.spanOf(function).start, at}
			if s.IsFunction(function) && (c.expression(1) == nil || !m.has(c.expression(1), before)) {
				return true
			}
			rest.start = at + 1
		}
		return false
	})
}

func isAlways(c *condition, m *match, subject parse.Capture) bool {
	names := m.source.namesIn(subject.Node)
	for _, name := range names {
		if !m.remembered(c, name, func() bool { return m.source.onlyAssigned(name, c.nodeTest(0, m)) }) {
			return false
		}
	}
	return len(names) > 0
}

func valueMatches(c *condition, m *match, subject parse.Capture) bool {
	value := m.source.lastValue(subject.Node)
	if value == parse.None {
		return matches(c, m, subject)
	}
	return m.nodeHas(c.expression(0), value)
}

func comesFrom(c *condition, m *match, subject parse.Capture) bool {
	return slices.ContainsFunc(m.source.inflow(subject.Node, c.nodeTest(1, m)), c.nodeTest(0, m))
}

func comesFromParameter(c *condition, m *match, subject parse.Capture) bool {
	return slices.ContainsFunc(m.source.inflow(subject.Node, c.nodeTest(0, m)), m.source.usesParameter)
}

func isPassedOn(c *condition, m *match, subject parse.Capture) bool {
	return m.source.isPassedOn(subject.Node, c.nodeTest(0, m))
}

// occurrence identifies a text that one condition has seen within one node.
type occurrence struct {
	condition *condition
	within    parse.Node
	text      string
}

// isRepeated reports whether the capture's text already occurred within the node given as the operand. It remembers the
// texts that it has seen, because a query pattern for two siblings would try every pair.
func isRepeated(c *condition, m *match, subject parse.Capture) bool {
	within, _ := m.capture(c.operands[0].Text)
	met := occurrence{c, within.Node, m.text(subject)}
	first, known := m.seen[met]
	if !known {
		m.seen[met] = subject.Start
	}
	return known && first < subject.Start
}

// isCommented reports whether there is a comment on the node's lines or the line above them.
func isCommented(_ *condition, m *match, subject parse.Capture) bool {
	s := m.source
	start := s.line(max(s.lineAt(subject.Start)-1, 1)).start
	end := s.line(s.lineAt(subject.End - 1)).end
	s.work.visits += end - start
	return s.code[start:end] != s.Source[start:end]
}
