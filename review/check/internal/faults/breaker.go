package faults

import (
	"context"
	"errors"
	"sync"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// failingFiles is how many files may fail in a row before the server is given up on.
// Files count, and not requests, because one file may be at fault for all of its own.
const failingFiles = 3

// Breaker stops a review from asking a server that will not answer. It is safe for concurrent use.
type Breaker struct {
	mu      sync.Mutex
	failing map[int]bool
	cause   review.Gap
}

// Halted gives the reason to make no more requests, if there is one. The end of ctx is one.
func (b *Breaker) Halted(ctx context.Context) (cause review.Gap, halted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cause.Reason != "" {
		return b.cause, true
	}
	return check.Interruption(ctx)
}

// Halt gives the server up. The first cause is kept.
func (b *Breaker) Halt(cause review.Gap) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cause.Reason == "" {
		b.cause = cause
	}
}

// Succeeded notes that the server has answered.
func (b *Breaker) Succeeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failing = nil
}

// Failed notes a failed request about the file of this number, and gives its gap.
func (b *Breaker) Failed(ctx context.Context, file int, err error) review.Gap {
	gap := Gap(ctx, err)
	failure, isFault := errors.AsType[*inference.Error](err)
	if !isFault || failure.Lasting || b.countFailure(file) >= failingFiles {
		b.Halt(gap)
	}
	return gap
}

// countFailure gives the number of files that have failed since the last answer.
func (b *Breaker) countFailure(file int) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failing == nil {
		b.failing = map[int]bool{}
	}
	b.failing[file] = true
	return len(b.failing)
}
