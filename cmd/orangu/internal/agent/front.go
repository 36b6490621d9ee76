package agent

import (
	"context"

	"github.com/orangu/orangu/inference"
)

// Front is whoever watches the agent, if anybody does.
type Front interface {
	Show(Event)
	Approve(ctx context.Context, request Request) Answer
	// Ask gives "" if there is no answer.
	Ask(ctx context.Context, question Question) string
}

// Event is one of the types below. All text in it is untrusted.
type Event interface{ event() }

type (
	// Speaking is a reply as far as it has come.
	Speaking struct {
		inference.Reply
		Ended bool
	}
	// ToolRow is a call as it starts, and again as it ends.
	ToolRow struct {
		Tool, Subject, Diff, Result string
		Outcome                     Outcome
	}
	// Heard is a line that the user entered.
	Heard string
	// Notice is a remark of orangu's own.
	Notice string
)

func (Speaking) event() {}
func (ToolRow) event()  {}
func (Heard) event()    {}
func (Notice) event()   {}

// Outcome is how a call stands.
type Outcome int

// The outcomes.
const (
	Running Outcome = iota
	Succeeded
	Failed
)

// Question is put to the user, who picks an option or types an answer.
type Question struct {
	Text    string   `json:"question"`
	Options []string `json:"options,omitempty"`
	// Secret hides what is typed.
	Secret bool `json:"-"`
}
