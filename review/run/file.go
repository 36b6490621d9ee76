package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// content is the result of reading a changed file: a diff, a reason to skip the file, or a gap.
// A skipped file also has a diff if some checker asks for it through AlsoReads.
type content struct {
	diff *change.Diff
	skip change.Skip
	gap  review.Gap
}

// digest is "" for a file that was not read.
func (c content) digest() string {
	if c.diff == nil {
		return ""
	}
	return change.DigestOf(c.diff.Lines)
}

// read loads the file at the given index in r.items.
func (r *run) read(ctx context.Context, index int) content {
	item := r.items[index]
	readsIt := func(checker check.Checker) bool { return slices.Contains(checker.AlsoReads, item.Skip) }
	if item.Skip != "" && !slices.ContainsFunc(r.others, readsIt) {
		return content{skip: item.Skip}
	}
	if gap, interrupted := check.Interruption(ctx); interrupted {
		return content{skip: item.Skip, gap: gap}
	}
	if index >= change.MaxFiles {
		const detail = "One review takes at most %d files. Name folders to review the change in parts."
		return content{skip: item.Skip, gap: review.Gap{Reason: review.TooManyFiles, Detail: fmt.Sprintf(detail, change.MaxFiles)}}
	}
	diff, skip, err := r.job.Change.Diffs.Of(item.Entry)
	if err != nil {
		return content{skip: item.Skip, gap: unreadable(ctx, err)}
	}
	return content{diff: diff, skip: cmp.Or(item.Skip, skip)}
}

func unreadable(ctx context.Context, err error) review.Gap {
	if gap, interrupted := check.Interruption(ctx); interrupted {
		return gap
	}
	if errors.Is(err, change.ErrTooLarge) {
		return review.Gap{Reason: review.TooLarge, Detail: fmt.Sprintf(
			"The file is over the limit of %d MiB or %d lines. Split it, or %s.",
			change.MaxFileBytes>>20, change.MaxFileLines, check.IgnoreAdvice)}
	}
	detail := fmt.Sprintf("The file cannot be read: %v. To leave it out, %s.", err, check.IgnoreAdvice)
	return review.Gap{Reason: review.Unreadable, Detail: detail}
}

// readersOf lists the per-file checkers that examine a file with this skip reason, which is "" if the
// file is not skipped.
func (r *run) readersOf(skip change.Skip) []check.Checker {
	// A skipped file is read only to check Security, so leave it alone if that category is excluded.
	if skip == change.SkipCategory && !r.wantsFallback() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.others), func(checker check.Checker) bool {
		return checker.File == nil || skip != "" && !slices.Contains(checker.AlsoReads, skip)
	})
}

// reviewFile runs every per-file checker on one file, and builds its checks.
// Rules can fail a skipped file or leave it incomplete, but never pass it.
func (r *run) reviewFile(ctx context.Context, index, lane int) review.File {
	item, read := r.items[index], r.read(ctx, index)
	file := review.NewFile(change.Item{Entry: item.Entry, Skip: read.skip})
	layout := r.skippedLayout(item.Entry)
	if read.skip == "" {
		layout = r.layoutOf(r.planned[item.Entry])
		file.Unexamined = layout.selected
	}
	if read.gap.Reason != "" {
		return file.Join(unfinished(item.Entry, orFallback(r.expected(item)), read.gap))
	}
	if read.diff == nil {
		return file
	}
	file.Digest = read.digest()

	of, input := r.newSubject(read.diff), r.input(read.diff)
	input.Number, input.Lane = r.offset+index+1, r.firstLane+lane
	var answers []answer
	for _, checker := range r.readersOf(read.skip) {
		answers = append(answers, r.askChecker(ctx, checker, input, layout))
	}
	if read.skip == "" {
		of.related = r.related.To(item.Path(), input.Deep)
		input.Progress = fileProgress{run: r, index: index}
		forModel := of.forModel(input)
		reviewed := r.askReviewer(ctx, forModel, r.wanted[index])
		reviewed.Result = r.withEvidence(ctx, of, layout, forModel, reviewed)
		file.Deep = input.Deep && hasAnswered(reviewed)
		answers = slices.Insert(answers, 0, reviewed)
		layout.selected = r.examinable(layout, answers)
	}
	return file.Join(r.conclude(of, layout, answers)...)
}

// input builds what every checker is told about a file, except its categories.
func (r *run) input(diff *change.Diff) check.File {
	path := diff.Entry.Path()
	return check.File{
		Diff: diff, Instructions: r.rules.InstructionsFor(path), Rejected: r.rejected(diff.Entry),
		Intent: change.Intent{Title: r.intent.Title, Description: r.intent.Description},
		Deep:   r.driver.Reviewer.Deepens && r.job.depthOf(path) == Deep,
		LookUp: r.lookUpNear(path), Progress: check.Unwatched{},
	}
}

// rejected returns the team's dismissed findings for a file.
// It looks them up by the file's old path, because the baseline comes from the base branch.
func (r *run) rejected(entry change.Entry) []check.Rejection {
	var rejections []check.Rejection
	for _, known := range r.job.Policy.Rejected[cmp.Or(entry.Old.Path, entry.Path())] {
		rejections = append(rejections, check.Rejection{Message: known.Message, Reason: known.Reason})
	}
	return rejections
}

// askChecker runs a per-file checker other than the reviewer.
// It asks about all the categories that policy assigns to the file, even in a rerun or under --category.
func (r *run) askChecker(ctx context.Context, checker check.Checker, input check.File, layout layout) answer {
	abilities := r.abilitiesOf(checker, input.Diff.Entry, input.Diff.Lines)
	input.Categories = layout.planned
	if !slices.Contains(layout.planned, fallbackCategory) && judges(abilities, fallbackCategory) {
		input.Categories = append(slices.Clone(layout.planned), fallbackCategory)
	}
	return answer{checker: checker, asked: input.Categories, abilities: abilities, Result: r.consult(ctx, checker, input)}
}

// askReviewer asks the model about the wanted categories, except those that it cannot judge.
func (r *run) askReviewer(ctx context.Context, input check.File, wanted []change.Category) answer {
	checker, diff := r.driver.Reviewer.Checker, input.Diff
	input.Categories = judged(wanted, r.declared(checker, diff.Entry, diff.Lines))
	reviewed := answer{checker: checker, asked: input.Categories, abilities: r.abilitiesOf(checker, diff.Entry, diff.Lines)}
	if len(input.Categories) == 0 {
		return reviewed
	}
	reviewed.Result = r.consult(ctx, checker, input)
	// Move a claim under a category that was not asked to one that was, or the claim would be dropped later.
	reviewed.Claims = slices.Clone(reviewed.Claims)
	for i, claim := range reviewed.Claims {
		reviewed.Claims[i].Category = ownOrFirst(input.Categories, claim.Category)
	}
	return reviewed
}

func hasAnswered(a answer) bool {
	coversLines := func(coverage check.Coverage) bool { return coverage.Whole || len(coverage.Edits) > 0 }
	return len(a.Claims) > 0 || slices.ContainsFunc(a.Coverage, coversLines)
}

// consult returns one checker's result for a file, from the cache if possible.
func (r *run) consult(ctx context.Context, checker check.Checker, input check.File) check.Result {
	ask := func(input check.File) check.Result {
		result := guarded(ctx, checker.Name, func() (check.Result, error) { return checker.File(ctx, &input) })
		// Expand coverage that names no category into one entry for each category that was asked.
		spelledOut := check.Result{Claims: result.Claims}
		for _, category := range input.Categories {
			spelledOut.Coverage = append(spelledOut.Coverage, coverageOf(result, category)...)
		}
		// A gap under a category that was not asked must not be lost.
		if firstGap(spelledOut.Coverage).Reason == "" && firstGap(result.Coverage).Reason != "" {
			spelledOut.Coverage = append(spelledOut.Coverage, check.Coverage{Category: input.Categories[0], Gap: firstGap(result.Coverage)})
		}
		return spelledOut
	}
	if checker.Settings == nil || r.driver.Cache == nil {
		return r.record(checker.Name, ask(input))
	}
	// Guard this call too, because Settings is the checker's own code and may panic.
	cached := func() (check.Result, error) { return r.throughCache(checker, input, ask), nil }
	return r.record(checker.Name, guarded(ctx, checker.Name, cached))
}
