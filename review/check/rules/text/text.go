// Package text objects to what is wrong in a file of any language: the markers of an unfinished merge,
// and control characters that show text in another order than a compiler reads it.
package text

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Checker reads lock files too, since they conflict more often than any other file.
// It judges no category: a file that lacks these two faults has not had its code or its security examined.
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
