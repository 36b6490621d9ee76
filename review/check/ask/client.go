package ask

// This file lets other checkers send their own prompts to the model, within the same limits.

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

// Client is the model of one review. Its users share the server's slots, the context window and the token limit. It is
// safe for concurrent use.
type Client struct{ reviewer *reviewer }

// Prompt is a question about a file, whose answer is one JSON object.
type Prompt struct {
	About               *check.File
	Label, System, Text string
	Schema              *inference.Schema
}

// Answer is the outcome and the cost of a [Prompt].
type Answer struct {
	Usage review.Usage
	// Unusable says why the reply cannot be used. Another prompt may do better.
	Unusable error
	// Gap is set if no other prompt would help: the server is unreachable or refuses, or the review was interrupted or
	// has reached its token limit.
	Gap review.Gap
}

// Ask sends a prompt and decodes the reply, which is valid only if the Answer has neither Gap nor Unusable set.
func Ask[Reply any](ctx context.Context, c Client, question Prompt) (reply Reply, _ Answer) {
	e := c.exchangeAbout(question)
	request := e.request("", question.Schema)
	var finished finishedReply
	var failure *miss
	c.reviewer.withSlots(1, func() { finished, failure = e.completeReply(ctx, &request) })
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

// LookAgain shows the model a text and asks it to verify a claim about that text. It returns the model's reason to
// withdraw the claim, or "" to keep it.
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

// Settings returns everything besides the prompt that affects an answer, for use in a cache key.
func (c Client) Settings() string { return c.reviewer.commonSettings() }

// Room is how many bytes a prompt may have beside its system message.
func (c Client) Room(system string) int { return c.reviewer.room(len(system)) }

// Excerpt lists the start of a file, the lines around line, and then the related code, in about budget bytes. If line
// is 0, it centres on the first changed line.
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

// grow returns the widest range of rows around centre that fits into budget bytes.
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

// Quote prefixes every line of a text with "> ", so that untrusted text cannot pretend that the quotation has ended.
func Quote(text string) string {
	var quoted strings.Builder
	quote(&quoted, strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n"))
	return quoted.String()
}
