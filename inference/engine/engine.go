// Package engine runs a loaded model for many requests at once: one scheduler
// batches their steps and computes each shared prefix once.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/grammar"
	"github.com/orangu/orangu/inference/llama"
)

// ErrClosed reports a request to an engine that has been closed.
var ErrClosed = errors.New("the engine is shutting down")

// OverflowError reports a prompt that does not fit the context window. A prompt is never truncated to fit.
type OverflowError struct{ Tokens, Context int }

func (e *OverflowError) Error() string {
	return fmt.Sprintf("the request (%d tokens) exceeds the available context size (%d tokens)", e.Tokens, e.Context)
}

// Request asks for a continuation of a prompt.
type Request struct {
	Prompt []llama.Token
	// MaxTokens caps the reply. With 0, only the context window limits it.
	MaxTokens int
	Sampling  Sampling
	// Grammar, when set, constrains the reply.
	Grammar *grammar.State
	Stop    []string
	// IgnoreEnd keeps the model from ending its reply, and NoReuse computes the whole prompt afresh.
	IgnoreEnd, NoReuse bool
	// Odds asks for each token's probability, with this many of the likeliest tokens.
	Odds *int
}

// Odds is a token with its log-probability, before any sampling setting or grammar.
type Odds struct {
	Piece   string
	LogProb float64
	Top     []Odds
}

// Delta is a part of a reply. Its text never ends in the middle of a character.
type Delta struct {
	Text string
	Odds []Odds
}

// Result is how a reply ended.
type Result struct {
	Finish inference.Finish
	Usage  inference.Usage
}

// Engine generates and scores text. It is safe for concurrent use.
type Engine struct {
	model   llama.Model
	options llama.Options
	arrive  chan []*job
	stop    chan struct{}
	stopped chan struct{}

	mu     sync.Mutex
	status Status
}

// Status is a view of the scheduler between two steps.
type Status struct {
	Waiting, UsedCells int
	Slots              []SlotStatus
	// The counts are since the start.
	Steps, PromptTokens, CachedTokens, GeneratedTokens int
}

// SlotStatus is one sequence of the KV cache.
type SlotStatus struct {
	Busy   bool
	Tokens int
}

// New starts the scheduler on a model that was loaded with these options, and owns the model from then on.
func New(model llama.Model, options llama.Options) *Engine {
	e := &Engine{model: model, options: options, arrive: make(chan []*job), stop: make(chan struct{}), stopped: make(chan struct{})}
	e.status.Slots = make([]SlotStatus, options.Sequences)
	go func() {
		defer close(e.stopped)
		newScheduler(e).run()
	}()
	return e
}

// Close ends the requests in flight and frees the model.
func (e *Engine) Close() {
	close(e.stop)
	<-e.stopped
	e.model.Close()
}

// Options returns the options that the model was loaded with.
func (e *Engine) Options() llama.Options { return e.options }

// Status reports on the scheduler.
func (e *Engine) Status() Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.status
}

// Generate passes a reply to emit as it grows. The work stops when ctx ends.
// A slow emit delays nobody else.
func (e *Engine) Generate(ctx context.Context, request Request, emit func(Delta)) (Result, error) {
	switch {
	case len(request.Prompt) == 0:
		return Result{}, errors.New("the prompt is empty")
	case len(request.Prompt) >= e.options.Context:
		return Result{}, &OverflowError{len(request.Prompt), e.options.Context}
	}
	reply := newJob(ctx.Done(), request, e.model, e.options.Context)
	if err := e.submit(ctx, []*job{reply}); err != nil {
		return Result{}, err
	}
	return reply.await(ctx, emit)
}

// submit hands jobs to the scheduler together, so that they share their first batch.
func (e *Engine) submit(ctx context.Context, jobs []*job) error {
	select {
	case e.arrive <- jobs:
		return nil
	case <-e.stopped:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await passes a job's reply to emit until it ends.
func (j *job) await(ctx context.Context, emit func(Delta)) (Result, error) {
	for {
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-j.outbox.ready:
		}
		delta, end := j.outbox.take()
		if delta.Text != "" || len(delta.Odds) > 0 {
			emit(delta)
		}
		if end != nil {
			return end.Result, end.err
		}
	}
}

type ending struct {
	Result
	err error
}

// outbox carries a reply from the scheduler to the requester, without ever blocking the scheduler.
type outbox struct {
	ready chan struct{}

	mu   sync.Mutex
	text strings.Builder
	odds []Odds
	end  *ending
}

func (o *outbox) put(delta Delta, end *ending) {
	o.mu.Lock()
	o.text.WriteString(delta.Text)
	o.odds, o.end = append(o.odds, delta.Odds...), end
	o.mu.Unlock()
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

func (o *outbox) take() (Delta, *ending) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delta := Delta{o.text.String(), o.odds}
	o.text.Reset()
	o.odds = nil
	return delta, o.end
}
