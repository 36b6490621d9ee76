// Package text reports faults that can occur in a file of any language: the markers of an unfinished merge, and control
// characters that display text in a different order from the one that a compiler reads.
package text

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Checker reads lock files too, since they conflict more often than any other file. It has no Judges, because the
// absence of these two faults says too little to show a file's code or security as passed.
var Checker = check.Checker{
	Name:      "text",
	Version:   1,
	File:      checkText,
	Rules:     []check.Rule{conflictMarker, bidiControl},
	AlsoReads: []change.Skip{change.SkipLockFile},
}

func checkText(_ context.Context, file *check.File) (check.Result, error) {
	return check.Finished(slices.Concat(findConflicts(file.Diff), findReordering(file.Diff))...), nil
}
