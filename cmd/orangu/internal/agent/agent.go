// Package agent lets a model work in a workspace through tools, as far as a person allows.
//
// An [Agent] runs one turn of a [Conversation]: it asks the model, runs the tool calls in the reply, and asks again
// until the model answers. When the context window fills, a summary replaces the messages (context.go).
//
// A [Tool] first turns a call into an [Action], which has no effect yet and states the permission that it needs.
// [Approvals], or the person behind the [Front], then allow or deny it. The tools read files (read.go), change them
// (edit.go, rewrite.go), run commands and fetch web pages (outside.go), and open a [Skill]. Secrets and private files
// are kept from the model (masks.go, private.go). An [Archive] stores conversations between runs.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
)

// Limits of one turn.
const (
	MaxSteps       = 50
	MaxPromptBytes = 1 << 20
)

// The reasons, other than a failed request, why a turn ends unfinished.
var (
	ErrCutShort = errors.New("the model's reply was cut short, so it was discarded and none of its tool calls ran")
	ErrEmpty    = errors.New("the model gave an empty reply")
	ErrSteps    = fmt.Errorf("the model has not finished after %d steps", MaxSteps)
)

// Model streams replies.
type Model interface {
	Stream(ctx context.Context, request inference.Request, grow func(inference.Reply)) (inference.Reply, error)
}

// Agent runs the turns of one conversation, one at a time.
type Agent struct {
	*Conversation
	Model Model
	// Window is the model's context window in tokens, or 0 if it is unknown.
	Window int
	// InputPrice and OutputPrice are dollars for a million tokens.
	InputPrice, OutputPrice float64

	Tree files.Tree
	// Files returns the sorted paths of the files that may be read without asking.
	Files func(context.Context) ([]string, error)
	// Orientation describes the workspace as it was when the conversation was opened.
	Orientation Orientation
	Skills      []Skill
	Tools       []Tool
	// Keys are the user's API keys, which are hidden from commands and from the model.
	Keys []string

	Front     Front
	Approvals *Approvals
	// Save is called whenever the conversation can be resumed, with no tool call left unanswered.
	Save func()

	// ToolTime is how long tools have run.
	ToolTime time.Duration
	// prompt is the current turn's prompt, and refused lists the requests that were denied in that turn.
	prompt  string
	refused []Request
}

// Turn works on a prompt until the model answers it. A reply that was cut short is an error, not an answer.
func (a *Agent) Turn(ctx context.Context, prompt string) (answer string, err error) {
	a.refused = nil
	prompt = a.masks().Text(prompt) + a.attachments(ctx, prompt)
	fillsWindow := a.Window > 0 && len(prompt) > bytesPerToken*a.Window
	if fillsWindow || len(prompt) > MaxPromptBytes {
		return "", fmt.Errorf("the prompt, of %d bytes, is more than the model can take", len(prompt))
	}
	system := a.instructions()
	a.prompt = prompt
	a.add(inference.Message{Role: inference.User, Content: prompt})
	defer func() {
		// Tell the model that the turn failed. This also keeps the user's and the assistant's messages alternating.
		if err != nil {
			remark := "[This turn was not finished: " + err.Error() + "]"
			a.add(inference.Message{Role: inference.Assistant, Content: remark})
		}
		a.Save()
	}()
	for range MaxSteps {
		a.Save()
		reply, err := a.step(ctx, system)
		switch {
		case err != nil:
			return "", err
		case len(reply.Calls) > 0:
			a.runCalls(ctx, reply)
		case strings.TrimSpace(reply.Content) == "":
			return "", ErrEmpty
		default:
			a.add(inference.Message{Role: inference.Assistant, Content: reply.Content, Reasoning: reply.Reasoning})
			return reply.Content, nil
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
	}
	return "", ErrSteps
}

// step gets the next reply, and compacts the conversation at most once. It compacts beforehand if the context window
// looks full, since some servers silently truncate a long prompt, or else when the server reports an overflow.
func (a *Agent) step(ctx context.Context, system string) (inference.Reply, error) {
	request := a.request(system)
	// A lone message is the user's request, which no summary may replace.
	if len(a.Messages) <= 1 {
		return a.askAndShow(ctx, request)
	}
	if !a.crowded(request) {
		reply, err := a.askAndShow(ctx, request)
		if !isOverflow(err) {
			return reply, err
		}
	}
	if err := a.Compact(ctx); err != nil {
		return inference.Reply{}, fmt.Errorf("the conversation no longer fits the model, "+
			"and could not be compacted: %w", err)
	}
	return a.askAndShow(ctx, a.request(system))
}

func isOverflow(err error) bool {
	failure, ok := errors.AsType[*inference.Error](err)
	return ok && failure.Fault == inference.FaultOverflow
}

func (a *Agent) request(system string) inference.Request {
	instructions := []inference.Message{{Role: inference.System, Content: system}}
	request := inference.Request{Messages: slices.Concat(instructions, a.Messages)}
	for _, tool := range a.Tools {
		request.Tools = append(request.Tools, tool.Tool)
	}
	return request
}

func (a *Agent) askAndShow(ctx context.Context, request inference.Request) (inference.Reply, error) {
	reply, err := a.ask(ctx, request, func(reply inference.Reply) { a.Front.Show(Speaking{Reply: reply}) })
	a.Front.Show(Speaking{Reply: reply, Ended: true})
	return reply, err
}

// ask makes one request, and adds its cost to the conversation even if it fails.
func (a *Agent) ask(
	ctx context.Context, request inference.Request, grow func(inference.Reply),
) (inference.Reply, error) {
	started := time.Now()
	// The client would mask secrets too, but its mask numbers may stand for other secrets in this conversation.
	request.Messages = inference.MapTexts(request.Messages, a.masks().Prompt)
	reply, err := a.Model.Stream(ctx, request, grow)
	used := reply.Usage
	usage := review.Usage{
		Requests:         1,
		PromptTokens:     used.PromptTokens,
		CachedTokens:     used.CachedTokens,
		CompletionTokens: used.CompletionTokens,
		Seconds:          time.Since(started).Seconds(),
	}
	a.Usage = a.Usage.Plus(usage)
	a.Dollars += review.Prices{Input: a.InputPrice, Output: a.OutputPrice}.Of(usage)
	a.ContextUsed = cmp.Or(used.PromptTokens+used.CompletionTokens, a.ContextUsed)
	endsInCalls := reply.Finish == inference.FinishCalls && len(reply.Calls) > 0
	if err == nil && reply.Finish != inference.FinishStop && !endsInCalls {
		return reply, ErrCutShort
	}
	return reply, err
}

// runCalls records a result for every call, even after an interrupt, since servers refuse a call without a result.
func (a *Agent) runCalls(ctx context.Context, reply inference.Reply) {
	said := inference.Message{
		Role: inference.Assistant, Content: reply.Content, Signature: reply.Signature, Reasoning: reply.Reasoning,
	}
	var results []inference.Message
	for _, call := range reply.Calls {
		// Some servers omit a call's ID, or the arguments of a tool that has no parameters.
		call.ID = cmp.Or(call.ID, "call_"+rand.Text()[:12])
		call.Arguments = cmp.Or(strings.TrimSpace(call.Arguments), "{}")
		result := a.call(ctx, call)
		results = append(results, inference.Message{Role: inference.ToolRole, CallID: call.ID, Content: result})
		if !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}" // some servers would refuse every later request
		}
		said.Calls = append(said.Calls, call)
	}
	a.add(append([]inference.Message{said}, results...)...)
}

// call runs a tool call, and returns the result for the model. An error is a result too, so that the model can correct
// the call.
func (a *Agent) call(ctx context.Context, call inference.ToolCall) string {
	action, err := a.prepare(call)
	row := ToolRow{Tool: call.Name, Subject: action.Subject, Diff: action.Diff}
	err = cmp.Or(ctx.Err(), err)
	if err == nil {
		err = a.permitAction(ctx, call.Name, action)
	}
	if err == nil {
		a.Front.Show(row)
		started := time.Now()
		row.Result, err = action.Run(ctx)
		a.ToolTime += time.Since(started)
	}
	row.Outcome = Succeeded
	if err != nil {
		row.Outcome = Failed
		row.Diff = ""
		row.Result = strings.TrimSpace(failurePrefix + err.Error() + "\n" + row.Result)
	}
	row.Result = cmp.Or(a.excerpt(row.Result), "(nothing)")
	a.Front.Show(row)
	return row.Result
}
