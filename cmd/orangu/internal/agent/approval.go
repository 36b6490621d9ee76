package agent

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
)

// Need is the kind of permission that an action requires.
type Need int

// The kinds of permission. orangu's own code decides whether an action is Destructive or Disclosing, never the model.
const (
	Reading Need = iota
	Editing
	Commanding
	Fetching
	Destructive
	// Disclosing reads or moves a file that is not meant to leave the machine.
	Disclosing
)

// NeedsPerson reports whether a person must approve every such action, regardless of the mode and of earlier grants.
func (n Need) NeedsPerson() bool { return n == Destructive || n == Disclosing }

// Request asks a person to allow an action. Subject is the exact path, command line or URL.
type Request struct {
	Tool, Subject, Diff string
	Needs               Need
}

// Answer is a person's reply to a Request.
type Answer int

// The answers.
const (
	Deny Answer = iota
	Once
	ForConversation
)

// Mode says which actions run without asking.
type Mode int

// The modes, in the order in which they cycle.
const (
	AskAlways Mode = iota
	AcceptEdits
	AutoApprove
)

func (m Mode) String() string { return [...]string{"ask first", "accept edits", "auto-approve"}[m] }

// Approvals is what a person has allowed. It is never stored, so no file can grant anything.
type Approvals struct {
	mu      sync.Mutex
	mode    Mode
	granted []grant
}

// grant covers all edits, all commands, or the fetches from one host.
type grant struct {
	need Need
	host string
}

func (r Request) grant() grant {
	if address, err := url.Parse(r.Subject); err == nil && r.Needs == Fetching {
		return grant{r.Needs, address.Host}
	}
	return grant{need: r.Needs}
}

// Mode returns the current mode.
func (p *Approvals) Mode() Mode {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.mode
}

// Reset revokes all grants, and sets the mode.
func (p *Approvals) Reset(mode Mode) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mode = mode
	p.granted = nil
}

// Cycle moves to the next mode.
func (p *Approvals) Cycle() { p.Reset((p.Mode() + 1) % (AutoApprove + 1)) }

// cover reports whether a request is allowed without asking.
func (p *Approvals) cover(request Request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case request.Needs.NeedsPerson():
		return false
	case request.Needs == Reading || p.mode == AutoApprove:
		return true
	case request.Needs == Editing && p.mode == AcceptEdits:
		return true
	}
	return slices.Contains(p.granted, request.grant())
}

// allow approves all later requests of the same kind.
func (p *Approvals) allow(request Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.granted = append(p.granted, request.grant())
}

// ErrDenied is the result of an action that was not approved.
var ErrDenied = errors.New("the user did not allow this; do not try it in another way")

// permit returns ErrDenied unless a request is allowed. It does not ask again about a request that was denied in this
// turn.
func (a *Agent) permit(ctx context.Context, request Request) error {
	if a.Approvals.cover(request) {
		return nil
	}
	if slices.Contains(a.refused, request) {
		return ErrDenied
	}
	switch a.Front.Approve(ctx, request) {
	case Once:
	case ForConversation:
		a.Approvals.allow(request)
	default:
		a.refused = append(a.refused, request)
		return ErrDenied
	}
	return nil
}
