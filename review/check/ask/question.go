package ask

import (
	"cmp"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

// Question is a person's question about a change, with as much of it as the context has room for.
func Question(diff *change.Diff, instructions []string, text string, contextSize int) inference.Request {
	budget := maxUntriedBytes
	if contextSize > 0 {
		// The other half is for the answer.
		budget = min(maxWholeFileBytes, surelyFittingBytes(contextSize/2))
	}
	header := renderInstructions(instructions) + fileHeading(diff)
	window := diff.Window(diff.All(), max(budget-len(header), minWindowBytes))
	text = cmp.Or(text, "Review this change briefly.")
	if window.Edits != diff.All() {
		text += "\nOnly the start of the change is listed. Say so in your answer."
	}
	listed := header + renderRows(diff, window) + endOfListing
	return inference.Request{Messages: conversation(prompt("person"), listed+text)}
}
