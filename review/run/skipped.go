package run

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// reviewSkipped puts a file that no model is asked about to the checkers that read it all the same.
// They can fail it or leave it incomplete, but never pass it.
func (r *run) reviewSkipped(ctx context.Context, index, lane int) review.File {
	const category = change.Security
	item := r.items[index]
	file := review.NewFile(item)
	readers := slices.DeleteFunc(slices.Clone(r.others), func(checker check.Checker) bool {
		return checker.File == nil || !slices.Contains(checker.AlsoReads, item.Skip)
	})
	if len(readers) == 0 {
		return file
	}
	diff, skip, gap := r.read(ctx, index)
	if skip != "" {
		return file
	}
	if diff == nil {
		file.Checks = []review.Check{review.Unfinished(category, gap)}
		return file
	}
	input := r.input(index, lane, diff)
	input.Categories = []change.Category{category}
	tally := r.consult(ctx, readers[0], input)[category].tally(input, r.job.Policy)
	for _, checker := range readers[1:] {
		tally.Include(r.consult(ctx, checker, input)[category].tally(input, r.job.Policy))
	}
	file.Checks = []review.Check{tally.End()}
	file.Digest = change.DigestOf(diff.Lines)
	file.Waive(r.waivers)
	return file
}
