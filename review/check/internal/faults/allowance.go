package faults

import (
	"errors"
	"sync"
)

// errSpent is the error for a request that was not sent because it would exceed the token limit.
var errSpent = errors.New("the review has used its tokens")

// Allowance keeps a review within a number of tokens. It is safe for concurrent use.
type Allowance struct {
	// Limit is the number of tokens allowed, or 0 for no limit.
	Limit int

	mu    sync.Mutex
	spent int
}

// Take reserves a prompt's expected cost before it is sent, so that concurrent requests cannot all spend the last
// tokens. If Take returns an error, the prompt must not be sent.
func (a *Allowance) Take(tokens int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Limit > 0 && a.spent+tokens > a.Limit {
		return errSpent
	}
	a.spent += tokens
	return nil
}

// Correct adds the difference between a request's actual cost and what Take reserved. The difference may be negative.
func (a *Allowance) Correct(tokens int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spent += tokens
}
