package migration

import (
	"iter"
	"slices"
	"strings"
)

// clause is a SQL statement, or a part of one. Its methods with a pointer receiver consume tokens from the front.
type clause []token

func (c clause) opensWith(words ...string) bool {
	return len(c) >= len(words) && slices.EqualFunc(c[:len(words)], words, token.is)
}

func (c clause) opensWithAny(words ...string) bool {
	return len(c) > 0 && slices.ContainsFunc(words, c[0].is)
}

// take consumes the words if they come next, and reports whether they did.
func (c *clause) take(words ...string) bool {
	if !c.opensWith(words...) {
		return false
	}
	*c = (*c)[len(words):]
	return true
}

// skip consumes tokens for as long as the next token is one of the words.
func (c *clause) skip(words ...string) {
	for c.opensWithAny(words...) {
		*c = (*c)[1:]
	}
}

// takeName reads a name, and returns its last part: "users" for public.users and for [dbo].[users].
func (c *clause) takeName() string {
	for {
		c.take("[")
		if len(*c) == 0 || !(*c)[0].isName() {
			return ""
		}
		name := (*c)[0].text
		*c = (*c)[1:]
		c.take("]")
		if !c.take(".") {
			return name
		}
	}
}

// takeFullName is like takeName, but keeps the schema prefix if there is one.
func (c *clause) takeFullName() string {
	start := *c
	c.takeName()
	var full strings.Builder
	for _, t := range start[:len(start)-len(*c)] {
		full.WriteString(t.text)
	}
	return full.String()
}

// topLevel yields the index of each token that lies outside parentheses.
func (c clause) topLevel() iter.Seq[int] {
	return func(yield func(int) bool) {
		depth := 0
		for i, t := range c {
			switch {
			case t.is("("):
				depth++
			case t.is(")"):
				depth--
			case depth == 0 && !yield(i):
				return
			}
		}
	}
}

// after returns what follows the first occurrence of the words outside parentheses.
func (c clause) after(words ...string) (rest clause, found bool) {
	for i := range c.topLevel() {
		if c[i:].opensWith(words...) {
			return c[i+len(words):], true
		}
	}
	return nil, false
}

func (c clause) has(words ...string) bool {
	_, found := c.after(words...)
	return found
}

func (c clause) hasAny(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return c.has(word) })
}

// mentions reports whether the word occurs anywhere. Unlike has, it also looks inside parentheses.
func (c clause) mentions(word string) bool {
	return slices.ContainsFunc(c, func(t token) bool { return t.is(word) })
}

// list splits at the commas outside parentheses, and leaves out empty parts.
func (c clause) list() []clause {
	var parts []clause
	start := 0
	for i := range c.topLevel() {
		if c[i].is(",") {
			parts = append(parts, c[start:i])
			start = i + 1
		}
	}
	return slices.DeleteFunc(append(parts, c[start:]), func(part clause) bool { return len(part) == 0 })
}

// bracketed returns what lies within the first pair of parentheses.
func (c clause) bracketed() clause {
	start, depth := 0, 0
	for i, t := range c {
		switch {
		case t.is("("):
			if depth == 0 {
				start = i + 1
			}
			depth++
		case t.is(")"):
			depth--
			if depth == 0 {
				return c[start:i]
			}
		}
	}
	return nil
}

// listedNames returns the columns within the first pair of parentheses, and leaves out expressions.
func (c clause) listedNames() []string {
	var names []string
	for _, part := range c.bracketed().list() {
		name := part.takeName()
		part.skip("asc", "desc")
		if len(part) == 0 {
			names = append(names, name)
		}
	}
	return names
}
