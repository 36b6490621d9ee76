package project

import (
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/duplicates"
)

// builtIn lists the checkers that run beside the reviewer.
func builtIn() []check.Checker {
	return []check.Checker{
		duplicates.Checker,
	}
}
