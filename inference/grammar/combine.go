package grammar

// Literal admits one text.
func Literal(text string) State { return begin(literal(text)) }

// AnyText admits whatever is not empty.
func AnyText() State { return begin(repeat(class("\x00\xff"), 1, unbounded)) }

// CodeBlock admits one fenced block of Markdown, whose opening fence may name a language.
func CodeBlock() State {
	const longestLanguage = 20
	fence, newline := literal("```"), literal("\n")
	language := repeat(class("azAZ09++--##"), 0, longestLanguage)
	// A line of code starts with at most two backticks, so the first fence ends the reply.
	text := sequence(class("\x00\t\x0b_a\xff"), repeat(class("\x00\t\x0b\xff"), 0, unbounded))
	line := sequence(repeat(literal("`"), 0, 2), optional(text), newline)
	return begin(sequence(fence, language, newline, repeat(line, 1, unbounded), fence))
}

// Sequence admits each part in turn. The parts must be as they were made, with no text taken yet.
func Sequence(parts ...State) State { return begin(sequence(roots(parts)...)) }

// OneOf admits any of the options, which must be as they were made.
func OneOf(options ...State) State { return begin(choice(roots(options)...)) }

func roots(states []State) []*rule {
	rules := make([]*rule, len(states))
	for i, state := range states {
		rules[i] = state.root
	}
	return rules
}
