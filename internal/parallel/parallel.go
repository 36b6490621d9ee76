// Package parallel runs work on several goroutines, and lets the caller recover from a panic in any of them.
package parallel

import (
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each calls work for each index below count, at most limit at a time, and waits for all of them. If a call panics, Each
// panics on the caller's goroutine, where it can be recovered. A panic left on a worker goroutine would end the program.
func Each(count, limit int, work func(index int)) {
	var (
		group      errgroup.Group
		firstPanic sync.Once
		cause      string
	)
	group.SetLimit(max(limit, 1))
	for index := range count {
		group.Go(func() error {
			defer func() {
				if recovered := recover(); recovered != nil {
					firstPanic.Do(func() { cause = fmt.Sprintf("in task %d: %v", index, recovered) })
				}
			}()
			work(index)
			return nil
		})
	}
	_ = group.Wait() // none returns an error
	if cause != "" {
		panic(cause)
	}
}
