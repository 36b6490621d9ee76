package ask

// This file lets another checker put its own questions to the model, within the same limits.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Client is the model of one review. All that use it share its server's slots, its context window and the limit on tokens.
// It is safe for concurrent use.
type Client struct{ reviewer *reviewer }

// Prompt is a question about a file, whose answer is one JSON object.
type Prompt struct {
	About               *check.File
	Label, System, Text string
	Schema              *inference.Schema
}

// Answer is how a question has fared.
type Answer struct {
	Usage review.Usage
	// Unusable says why the reply cannot be used. Another prompt may do better.
	Unusable error
	// Gap is set if no prompt will: the server is out of reach or refuses, or the review has been interrupted or has used its tokens.
	Gap review.Gap
}

// Ask gives the reply, which is valid only if the answer has no gap and is not unusable.
func Ask[Reply any](ctx context.Context, c Client, question Prompt) (reply Reply, _ Answer) {
	e := c.exchangeAbout(question)
	request := e.request("", question.Schema)
	var finished finishedReply
	var failure *miss
	c.reviewer.holding(1, func() { finished, failure = e.wholeReply(ctx, &request) })
	answer := Answer{Usage: e.usage}
	switch {
	case failure == nil:
		reply, answer.Unusable = decodeReply[Reply](finished.Reply)
	case failure.final || failure.gap == refused:
		answer.Gap = failure.gap
	default:
		answer.Unusable = fmt.Errorf("no complete reply (%s)", failure.gap.Reason)
	}
	return reply, answer
}

// LookAgain shows the model a text and then its claim, and gives its reason to withdraw that, or "".
func (c Client) LookAgain(ctx context.Context, about *check.File, shown string, claim check.Claim) (reason string, _ Answer) {
	verdict, answer := Ask[verifyReply](ctx, c, Prompt{
		About: about, Label: "second look", System: prompt("second-look"), Text: shown + verifyQuestion(claim, false), Schema: &verifySchema,
	})
	if answer.Unusable != nil {
		return "", answer
	}
	return verdict.withdrawal(), answer
}

func (c Client) exchangeAbout(question Prompt) *exchange {
	file := question.About
	label := fmt.Sprint(file.Number, " ", file.Diff.Entry.Path(), " ", question.Label)
	about := topic{number: file.Number, lane: file.Lane, label: label, system: question.System, asking: func() {}}
	return &exchange{reviewer: c.reviewer, topic: about, listed: question.Text}
}

// Settings spells out all that bears on an answer besides its prompt.
func (c Client) Settings() string { return c.reviewer.commonSettings() }

// Room is how many bytes a prompt may have beside its system message.
func (c Client) Room(system string) int { return c.reviewer.room(len(system)) }

// Excerpt lists a file's start and the lines around one of them, and then its related code, in about so many bytes.
// With no line, it is around the first that is changed.
func Excerpt(file *check.File, line, budget int) string {
	rows := file.Diff.Rows
	if len(rows) == 0 {
		return fileHeading(file.Diff)
	}
	centre := slices.IndexFunc(rows, func(row change.Row) bool { return line > 0 && row.New == line || line == 0 && row.Op != change.Keep })
	// A quarter of the budget is for related code, and an eighth for the imports.
	from, to := grow(rows, max(centre, 0), budget*5/8)
	_, headEnd := grow(rows, 0, budget/8)
	runs := [][]change.Row{rows[:headEnd], rows[from:to]}
	if headEnd >= from {
		runs = [][]change.Row{rows[:max(to, headEnd)]}
	}
	var text strings.Builder
	text.WriteString(fileHeading(file.Diff) + renderRows(file.Diff, change.Window{Runs: runs}) + endOfListing)
	room := budget / 4
	for _, piece := range file.Related {
		if related := renderRelated(piece); len(related) <= room {
			text.WriteString(related)
			room -= len(related)
		}
	}
	return text.String()
}

// grow gives the rows around one, as far as they fit into so many bytes.
func grow(rows []change.Row, centre, budget int) (from, to int) {
	const numberBytes = 8
	from, to = centre, centre+1
	for from > 0 || to < len(rows) {
		next := to
		if to == len(rows) || from > 0 && centre-from < to-centre {
			next = from - 1
		}
		budget -= len(rows[next].Text) + numberBytes
		if budget < 0 {
			break
		}
		from, to = min(from, next), max(to, next+1)
	}
	return from, to
}

// Quote marks a text as data, line by line, so that nothing in it can pass for its end.
func Quote(text string) string {
	var quoted strings.Builder
	quote(&quoted, strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n"))
	return quoted.String()
}
