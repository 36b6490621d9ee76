// Package parallel runs work on several goroutines, so that a panic in it can still be recovered from.
package parallel

import (
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each calls work for each index below count, at most limit at a time, and waits for all of them.
// If any panics, so does Each, on the caller's goroutine. On a goroutine of its own, the panic would end the program.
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
