package ask

import (
	"cmp"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

// Question is a person's question about a change, with as much of it as the context has room for.
func Question(diff *change.Diff, text string, contextSize int) inference.Request {
	budget := maxWindowBytes
	if contextSize > 0 {
		// The other half is for the answer.
		budget = min(budget, surelyFittingBytes(contextSize/2))
	}
	window := diff.Window(diff.All(), budget)
	text = cmp.Or(text, "Review this change briefly.")
	if window.Edits != diff.All() {
		text += "\nOnly the start of the change is listed. Say so in your answer."
	}
	return inference.Request{Messages: conversation(prompt("person"), newListing(diff, nil).render(window)+text)}
}
