package faults

import (
	"errors"
	"sync"
)

// errSpent stands in for the reply to a request that was never made.
var errSpent = errors.New("the review has used its tokens")

// Allowance keeps a review within a number of tokens. It is safe for concurrent use.
type Allowance struct {
	// Limit is 0 where there is none.
	Limit int

	mu    sync.Mutex
	spent int
}

// Take charges what a prompt is expected to cost before it is sent, so that requests
// which run at once cannot all take the last tokens. With an error, it must not be sent.
func (a *Allowance) Take(tokens int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Limit > 0 && a.spent+tokens > a.Limit {
		return errSpent
	}
	a.spent += tokens
	return nil
}

// Correct adds what a request cost beyond what was taken for it, which may be negative.
func (a *Allowance) Correct(tokens int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spent += tokens
}
