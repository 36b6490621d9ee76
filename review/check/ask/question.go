package ask

import (
	"cmp"
	"slices"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

// Question is a person's question about a file's change.
type Question struct {
	Diff         *change.Diff
	Instructions []string
	// Earlier are the person's previous questions about the file, with their answers, oldest first.
	Earlier []Exchange
	// Text is empty to ask for a brief review.
	Text string
}

// Exchange is a question, and the answer that it got.
type Exchange struct{ Question, Answer string }

// Request builds a request with as much of the change as fits the context window, and the most recent exchanges.
func (q Question) Request(contextSize int) inference.Request {
	budget := maxUnprobedBytes
	if contextSize > 0 {
		// The other half is for the earlier exchanges and the answer.
		budget = min(maxFullFileBytes, surelyFittingBytes(contextSize/2))
	}
	header := renderInstructions(q.Instructions) + fileHeading(q.Diff)
	window := q.Diff.Window(q.Diff.All(), max(budget-len(header), minWindowBytes))
	// The listing goes in the first message, so that the conversation's prefix stays the same and a server can cache it.
	opening := header + renderRows(q.Diff, window) + endOfListing
	if window.Edits != q.Diff.All() {
		opening += "Only the start of the change is listed. Say so in your answer.\n"
	}
	messages := []inference.Message{{Role: inference.System, Content: prompt("person")}}
	ask := func(text string) {
		content := opening + cmp.Or(text, "Review this change briefly.")
		messages = append(messages, inference.Message{Role: inference.User, Content: content})
		opening = ""
	}
	for _, exchange := range latest(q.Earlier, budget/2) {
		ask(exchange.Question)
		messages = append(messages, inference.Message{Role: inference.Assistant, Content: exchange.Answer})
	}
	ask(q.Text)
	return inference.Request{Messages: messages}
}

// latest returns the last exchanges that fit into room bytes.
func latest(exchanges []Exchange, room int) []Exchange {
	for i, exchange := range slices.Backward(exchanges) {
		room -= len(exchange.Question) + len(exchange.Answer)
		if room < 0 {
			return exchanges[i+1:]
		}
	}
	return exchanges
}
