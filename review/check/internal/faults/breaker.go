package faults

import (
	"context"
	"errors"
	"sync"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// failingFiles is how many files may fail in a row before the breaker gives up on the server.
// It counts files rather than requests, because one problematic file can make all of its own requests fail.
const failingFiles = 3

// Breaker stops a review from asking a server that will not answer. It is safe for concurrent use.
type Breaker struct {
	mu      sync.Mutex
	failing map[int]bool
	cause   review.Gap
}

// Halted reports whether requests should stop, and why: either the breaker has tripped, or ctx has ended.
func (b *Breaker) Halted(ctx context.Context) (cause review.Gap, halted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cause.Reason != "" {
		return b.cause, true
	}
	return check.Interruption(ctx)
}

// Halt stops all further requests. If it is called more than once, the first cause is kept.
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

// Failed records a failed request for the file with this number, and returns the gap to report.
// It halts the review if the error is permanent, or if too many files have failed in a row.
func (b *Breaker) Failed(ctx context.Context, file int, err error) review.Gap {
	gap := Gap(ctx, err)
	failure, isFault := errors.AsType[*inference.Error](err)
	if !isFault || failure.Lasting || b.countFailure(file) >= failingFiles {
		b.Halt(gap)
	}
	return gap
}

// countFailure returns the number of files that have failed since the last answer.
func (b *Breaker) countFailure(file int) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failing == nil {
		b.failing = map[int]bool{}
	}
	b.failing[file] = true
	return len(b.failing)
}
