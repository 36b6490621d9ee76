package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// reviewFile puts one file to every checker, and ends its checks.
func (r *run) reviewFile(ctx context.Context, index, lane int) review.File {
	item := r.narrowed(index)
	if item.Skip != "" {
		return r.reviewSkipped(ctx, index, lane, item.Skip)
	}
	file := review.NewFile(item)
	// In a rerun, the whole-change check may have something to add to a file that has all its answers.
	if len(file.Checks) == 0 && len(r.whole().claims[item.Entry]) == 0 {
		return file
	}
	diff, skip, gap := r.read(ctx, index)
	if skip != "" {
		return r.reviewSkipped(ctx, index, lane, skip)
	}
	if diff == nil {
		return unfinished(item, gap)
	}
	file.Digest = change.DigestOf(diff.Lines)

	// The others get all the file's categories, even in a rerun or a review of only some. A claim that has no
	// category then joins the same check as ever, keeps its fingerprint, and stays dismissed if it was.
	of := r.newSubject(diff)
	input := r.numberedInput(index, lane, diff)
	planned := input.Categories
	input.Categories = r.planned[item.Entry]
	var others []answers
	for _, checker := range r.others {
		others = append(others, r.consult(ctx, checker, input))
	}
	input.Categories = item.Categories
	input.Progress = fileProgress{run: r, index: index}
	file.Deep = input.Deep
	input.Related = r.related.To(item.Path(), input.Deep)
	var reviewed answers
	if len(item.Categories) > 0 {
		reviewed = r.consult(ctx, r.driver.Reviewer.Checker, of.forModel(input))
	}
	others = append(others, r.wholeAnswers(item.Entry, planned))

	// A check that a rerun does not ask the reviewer about still carries what the others have found under it.
	file.Checks = nil
	for _, category := range planned {
		file.Checks = append(file.Checks, r.endCheck(of, input.Related, category, reviewed, others))
	}
	r.waive(&file, of)
	return file
}

// read gives the file's diff, or why it needs no review, or why it cannot have one.
func (r *run) read(ctx context.Context, index int) (*change.Diff, change.Skip, review.Gap) {
	if gap, interrupted := check.Interruption(ctx); interrupted {
		return nil, "", gap
	}
	if index >= change.MaxFiles {
		const detail = "One review takes at most %d files. Name folders to review the change in parts."
		return nil, "", review.Gap{Reason: review.TooManyFiles, Detail: fmt.Sprintf(detail, change.MaxFiles)}
	}
	diff, skip, err := r.compare(r.items[index].Entry)
	if err != nil {
		return nil, "", unreadable(ctx, err)
	}
	return diff, skip, review.Gap{}
}

func (r *run) compare(entry change.Entry) (*change.Diff, change.Skip, error) {
	before, after, err := r.job.Change.Source.Load(entry)
	if err != nil {
		return nil, "", err
	}
	return change.Compare(entry, before, after)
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

func (r *run) input(item change.Item, diff *change.Diff) check.File {
	return check.File{
		Diff: diff, Categories: item.Categories, Instructions: r.rules.InstructionsFor(item.Path()),
		Rejected: r.rejected(item.Entry),
		Intent:   change.Intent{Title: r.intent.Title, Description: r.intent.Description},
		Deep:     r.job.depthOf(item.Path()) == Deep, LookUp: r.lookUpNear(item.Path()), Progress: check.Unwatched{},
	}
}

// rejected goes by the path that the file has on the base branch, where the baseline is.
func (r *run) rejected(entry change.Entry) []check.Rejection {
	var rejections []check.Rejection
	for _, known := range r.job.Policy.Rejected[cmp.Or(entry.Old.Path, entry.Path())] {
		rejections = append(rejections, check.Rejection{Message: known.Message, Reason: known.Reason})
	}
	return rejections
}

func (r *run) numberedInput(index, lane int, diff *change.Diff) check.File {
	input := r.input(r.items[index], diff)
	input.Number, input.Lane = r.offset+index+1, r.firstLane+lane
	return input
}

// consult gets one checker's answers about a file.
func (r *run) consult(ctx context.Context, checker check.Checker, input check.File) answers {
	switch {
	case checker.Change != nil:
		result := r.changeResults[checker.Name].about(input.Diff.Entry)
		return split(checker.Name, result, input.Categories)
	case checker.Settings != nil && r.driver.Cache != nil:
		return r.askThroughCache(ctx, checker, input)
	default:
		return askAboutFile(ctx, checker, input)
	}
}

func askAboutFile(ctx context.Context, checker check.Checker, input check.File) answers {
	result, err := guarded(func() (check.Result, error) { return checker.File(ctx, &input) })
	if err != nil {
		result.Coverage = append(result.Coverage, failure(ctx, checker, err))
	}
	return split(checker.Name, result, input.Categories)
}

var errNoCoverage = errors.New("it returned no coverage; a checker that has looked at everything returns check.Finished")

// guarded turns a checker's own mistakes into errors. It runs on the driver's
// goroutines, where the program that asked for the review could not recover from a panic.
func guarded(run func() (check.Result, error)) (result check.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = check.Result{}, fmt.Errorf("it panicked: %v", cause)
		}
	}()
	result, err = run()
	if err == nil && len(result.Coverage) == 0 {
		err = errNoCoverage
	}
	return result, err
}

// failure is the coverage of a checker that returned an error. It leaves all of its checks incomplete.
func failure(ctx context.Context, checker check.Checker, err error) check.Coverage {
	if gap, interrupted := check.Interruption(ctx); interrupted {
		return check.Coverage{Gap: gap}
	}
	detail := fmt.Sprintf("The checker %s failed: %v. Mend that, then run the review again.", checker.Name, err)
	return check.Coverage{Gap: review.Gap{Reason: review.CheckerError, Detail: detail}}
}

// endCheck joins what each checker said under one category.
func (r *run) endCheck(
	of subject, related []check.Related, category change.Category, reviewed answers, others []answers,
) review.Check {
	own := cmp.Or(reviewed[category], &answer{category: category})
	tally := own.tally(of, related, r.reviewerPolicy())
	for _, other := range others {
		tally.Include(other[category].tally(of, related, r.job.Policy))
	}
	ended := tally.End()
	ended.Detail = of.masker.Text(ended.Detail)
	if own.cached {
		ended.Cached, ended.Saved = true, own.usage()
	}
	if gap, short := r.job.Policy.Minimum.Shortfall(r.reviewer.Measured); short && r.distrusts(ended) {
		ended.Gap = gap
	}
	return ended
}

// distrusts reports whether a reviewer below policy's minimum is the check's reason to be incomplete.
// An outage gives way to it, or a team that lets outages through would accept that reviewer after all.
// But a model that was never reached may well be measured: nobody could tell which one it is.
func (r *run) distrusts(ended review.Check) bool {
	if ended.Reason.IsOutage() {
		return r.reviewer.Known()
	}
	return ended.Reason == ""
}
