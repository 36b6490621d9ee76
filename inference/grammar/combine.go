package grammar

// Literal accepts exactly text.
func Literal(text string) State { return begin(literal(text)) }

// AnyText accepts any text that is not empty.
func AnyText() State { return begin(repeat(class("\x00\xff"), 1, unbounded)) }

// CodeBlock accepts one fenced Markdown code block, whose opening fence may name a language.
func CodeBlock() State {
	const longestLanguage = 20
	fence, newline := literal("```"), literal("\n")
	language := repeat(class("azAZ09++--##"), 0, longestLanguage)
	// A line of code starts with at most two backticks, so the first fence ends the reply.
	text := sequence(class("\x00\t\x0b_a\xff"), repeat(class("\x00\t\x0b\xff"), 0, unbounded))
	line := sequence(repeat(literal("`"), 0, 2), optional(text), newline)
	return begin(sequence(fence, language, newline, repeat(line, 1, unbounded), fence))
}

// Sequence accepts each part in turn. Each part must be an initial state, which has consumed no text.
func Sequence(parts ...State) State { return begin(sequence(roots(parts)...)) }

// OneOf accepts any one of the options. Each option must be an initial state, which has consumed no text.
func OneOf(options ...State) State { return begin(choice(roots(options)...)) }

func roots(states []State) []*rule {
	rules := make([]*rule, len(states))
	for i, state := range states {
		rules[i] = state.root
	}
	return rules
}
