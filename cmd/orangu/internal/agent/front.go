package agent

import (
	"context"

	"github.com/orangu/orangu/inference"
)

// Front is the agent's user interface. It may have no person behind it.
type Front interface {
	Show(Event)
	Approve(ctx context.Context, request Request) Answer
	// Ask returns "" if there is no answer.
	Ask(ctx context.Context, question Question) string
}

// Event is one of the types below. All text in it is untrusted.
type Event interface{ event() }

type (
	// Speaking is the part of a reply that has arrived so far.
	Speaking struct {
		inference.Reply
		Ended bool
	}
	// ToolRow describes a tool call. It is shown when the call starts, and again when it ends.
	ToolRow struct {
		Tool, Subject, Diff, Result string
		Outcome                     Outcome
	}
	// Heard is a line that the user entered.
	Heard string
	// Notice is a message from orangu itself, not from the model.
	Notice string
)

func (Speaking) event() {}
func (ToolRow) event()  {}
func (Heard) event()    {}
func (Notice) event()   {}

// Outcome is the state of a tool call.
type Outcome int

// The outcomes.
const (
	Running Outcome = iota
	Succeeded
	Failed
)

// Question is a question for the user, who picks an option or types an answer.
type Question struct {
	Text    string   `json:"question"`
	Options []string `json:"options,omitempty"`
	// Secret hides what is typed.
	Secret bool `json:"-"`
}
