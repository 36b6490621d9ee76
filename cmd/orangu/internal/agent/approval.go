package agent

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
)

// Need is the permission that an action takes.
type Need int

// The needs. The last two are for our own code to say, never the model.
const (
	Reading Need = iota
	Editing
	Commanding
	Fetching
	Destructive
	// Disclosing reads or moves a file that is not meant to leave the machine.
	Disclosing
)

// NeedsPerson reports whether a person must allow each such action, whatever the mode and whatever was granted.
func (n Need) NeedsPerson() bool { return n == Destructive || n == Disclosing }

// Request asks a person to allow an action. Subject is the exact path, line or address.
type Request struct {
	Tool, Subject, Diff string
	Needs               Need
}

// Answer is a person's word on a Request.
type Answer int

// The answers.
const (
	Deny Answer = iota
	Once
	ForConversation
)

// Mode says what goes ahead unasked.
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

// Mode gives the mode in force.
func (p *Approvals) Mode() Mode {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.mode
}

// Reset takes back all that was granted, and sets the mode.
func (p *Approvals) Reset(mode Mode) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mode = mode
	p.granted = nil
}

// Cycle moves to the next mode.
func (p *Approvals) Cycle() { p.Reset((p.Mode() + 1) % (AutoApprove + 1)) }

// cover reports whether a request may go ahead unasked.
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

// allow lets all requests like this one go ahead.
func (p *Approvals) allow(request Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.granted = append(p.granted, request.grant())
}

// ErrDenied is the result of an action that was not approved.
var ErrDenied = errors.New("the user did not allow this; do not try it in another way")

// permit never asks twice in a turn about what was denied.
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
