package run

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// skippedCategory is that of the one check that a skipped file can come to have.
const skippedCategory = change.Security

// reviewSkipped puts a file that no model is asked about to the checkers that have something to say of it all the
// same. They can fail it or leave it incomplete, but never pass it.
func (r *run) reviewSkipped(ctx context.Context, index, lane int, skip change.Skip) review.File {
	item := r.items[index]
	item.Categories, item.Skip = nil, skip
	file := review.NewFile(item)
	var readers, claimants []check.Checker
	for _, checker := range r.others {
		switch {
		case checker.File != nil && slices.Contains(checker.AlsoReads, skip):
			readers = append(readers, checker)
		case len(r.changeResults[checker.Name].claims[item.Entry]) > 0 && !skip.ByChoice():
			claimants = append(claimants, checker)
		}
	}
	if len(readers)+len(claimants) == 0 {
		return file
	}

	diff, _, gap := r.read(ctx, index)
	if diff == nil {
		// There are no lines to read, so each claim is on the whole file.
		diff, readers = &change.Diff{Entry: item.Entry}, nil
	}
	of := r.newSubject(diff)
	input := r.numberedInput(index, lane, diff)
	input.Categories = []change.Category{skippedCategory}
	// No reviewer has to cover this file, so the tally starts out with its answer.
	tally := review.NewTally(skippedCategory, 1)
	tally.Answered(change.Span{To: 1})
	if gap.Reason != "" {
		tally.Missed(gap)
	}
	for _, checker := range readers {
		tally.Include(r.consult(ctx, checker, input)[skippedCategory].tally(of, nil, r.job.Policy))
	}
	for _, checker := range claimants {
		tally.Found(r.consult(ctx, checker, input)[skippedCategory].findings(of, r.job.Policy)...)
	}
	file.Checks = []review.Check{tally.End()}
	file.Digest = change.DigestOf(diff.Lines)
	r.waive(&file, of)
	return file
}
