package grammar

// Literal admits one text.
func Literal(text string) State { return begin(literal(text)) }

// AnyText admits whatever is not empty.
func AnyText() State { return begin(repeat(class("\x00\xff"), 1, unbounded)) }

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
