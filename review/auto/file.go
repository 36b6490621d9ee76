package auto

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// fileReview is the work on one file.
type fileReview struct {
	*run
	index, lane int
	diff        *change.Diff
	prompt      filePrompt
	context     []review.Context
	verifies    bool
	// ceiling bounds a window's bytes once the server has refused a larger one.
	ceiling int
}

// openCheck is a check that still has changed lines to ask about.
type openCheck struct {
	category change.Category
	key      string
	tally    *review.Tally
	record   record
	// next is the first edit that has not been asked about.
	next int
	// overflow is set when the last window has to be asked again in smaller parts.
	overflow bool
	result   *review.Check
}

func (r *run) reviewFile(ctx context.Context, index, lane int) review.File {
	item := r.job.Items[index]
	file := review.NewFile(item)
	if len(file.Checks) == 0 {
		return file
	}
	diff, skip, gap := r.read(ctx, index)
	switch {
	case skip != "":
		file.Skip, file.Checks = skip, nil
	case diff == nil:
		for i, category := range item.Categories {
			file.Checks[i] = review.Unfinished(category, gap)
			r.emit(CheckEnded{Index: index, Check: file.Checks[i]})
		}
	default:
		file.Digest = change.DigestOf(diff.Lines)
		prompt := newFilePrompt(diff, r.job.Rules.InstructionsFor(item.Path()))
		work := &fileReview{run: r, index: index, lane: lane, diff: diff, prompt: prompt, ceiling: maxWindowBytes}
		deep := r.job.Deep != nil && r.job.Deep(item.Path())
		if work.verifies = deep || r.Techniques.has(Verify); deep && r.job.Related != nil {
			work.addRelated(r.job.Related(diff))
		}
		work.fill(ctx, file.Checks)
		file.MarkEchoes()
	}
	return file
}

// read gives the file's diff, or why it needs no review, or why it cannot have one.
func (r *run) read(ctx context.Context, index int) (*change.Diff, change.Skip, review.Gap) {
	if ctx.Err() != nil {
		return nil, "", gapFor(ctx, ctx.Err())
	}
	if index >= change.MaxFiles {
		return nil, "", tooManyFiles
	}
	entry := r.job.Items[index].Entry
	before, after, err := r.job.Source.Load(entry)
	if err != nil {
		return nil, "", unreadable(ctx, err)
	}
	diff, skip, err := change.Compare(entry, before, after)
	switch {
	case errors.Is(err, change.ErrTooLarge):
		return nil, "", fileTooLarge
	case err != nil:
		return nil, "", unreadable(ctx, err)
	}
	return diff, skip, review.Gap{}
}

// fill ends each check, from the cache or by walking the diff window by window.
func (f *fileReview) fill(ctx context.Context, checks []review.Check) {
	var open []*openCheck
	fileKey := f.fileKey()
	for i := range checks {
		category := checks[i].Category
		check := &openCheck{
			category: category, key: hash(fileKey, question(category)),
			tally: review.NewTally(category, f.diff.Edits()), result: &checks[i],
		}
		if !f.restore(check) {
			open = append(open, check)
		}
	}
	for len(open) > 0 {
		from := slices.MinFunc(open, func(a, b *openCheck) int { return cmp.Compare(a.next, b.next) }).next
		due := slices.DeleteFunc(slices.Clone(open), func(check *openCheck) bool { return check.next != from })
		window := f.diff.Window(change.Span{From: from, To: f.diff.Edits()}, f.budget())
		f.askAll(ctx, window, due)
		for _, check := range due {
			if check.overflow {
				check.overflow, f.ceiling = false, min(f.ceiling, window.Size/2)
			}
		}
		open = slices.DeleteFunc(open, func(check *openCheck) bool { return check.next == f.diff.Edits() })
	}
}

// askAll puts one window to the model under each category, in the order that
// lets the server compute their common prefix only once.
func (f *fileReview) askAll(ctx context.Context, window change.Window, checks []*openCheck) {
	prefix := f.prompt.prefix(window)
	ask := func(check *openCheck) { f.advance(ctx, check, window, prefix) }
	switch f.profile.Cache {
	case inference.CachePerSlot:
		for _, check := range checks {
			if ask(check); check.overflow {
				return
			}
		}
	case inference.CacheShared:
		width := min(len(checks), f.profile.Slots)
		f.holding(width, func() {
			var group errgroup.Group
			group.SetLimit(width)
			for _, check := range checks {
				group.Go(func() error { ask(check); return nil })
			}
			_ = group.Wait() // none returns an error
		})
	case inference.CacheAfterFirst:
		if f.holding(1, func() { ask(checks[0]) }); checks[0].overflow {
			return
		}
		var group sync.WaitGroup
		for _, check := range checks[1:] {
			group.Go(func() { f.holding(1, func() { ask(check) }) })
		}
		group.Wait()
	}
}

// holding does work while it holds some of the server's slots. The wait needs
// no context, since every holder returns as soon as the review is cancelled.
func (f *fileReview) holding(slots int, work func()) {
	_ = f.slots.Acquire(context.Background(), int64(slots))
	defer f.slots.Release(int64(slots))
	work()
}

// advance asks about one window and moves the check past it, unless the
// window has to be split first.
func (f *fileReview) advance(ctx context.Context, check *openCheck, window change.Window, prefix string) {
	exchange := &exchange{fileReview: f, category: check.category, prefix: prefix}
	answer := exchange.answer(ctx)
	check.tally.Spent(exchange.usage)
	f.found(check, answer.claims)
	switch {
	case answer.miss == nil:
		check.tally.Answered(window.Edits, f.diff.Shown(window))
		check.record.add(answer)
		check.record.Largest, check.record.ContextSize = max(check.record.Largest, sizeOf(f.Techniques.conversation(prefix))), f.contextSize()
		check.next = window.Edits.To
	case answer.miss.overflow && f.splittable(window):
		check.overflow = true
	case answer.miss.final:
		check.tally.Missed(answer.miss.gap)
		check.next = f.diff.Edits()
	default:
		check.tally.Missed(answer.miss.gap)
		check.next = window.Edits.To
	}
	if check.next == f.diff.Edits() {
		f.end(check)
		f.save(check)
		f.announce(check.result)
	}
}

func (f *fileReview) found(check *openCheck, claims []claim) {
	for _, claim := range claims {
		check.tally.Found(f.place(claim, check.category))
	}
}

func (f *fileReview) place(claim claim, category change.Category) review.Finding {
	finding := review.Place(claim.Claim, f.diff, category, f.Threshold)
	if claim.Withdrawn != "" {
		finding.Blocking, finding.Withdrawn = false, claim.Withdrawn
	}
	return finding
}

func (f *fileReview) end(check *openCheck) {
	if check.category == f.job.Items[f.index].Categories[0] {
		for _, remark := range f.job.Remarks[f.diff.Entry.Path()] {
			finding := review.Place(remark.Claim, f.diff, check.category, f.Threshold)
			finding.Blocking = remark.Blocking
			check.tally.Found(finding)
		}
	}
	*check.result = check.tally.End()
	check.result.Context = f.context
	f.job.Waivers.Apply(check.result)
}

func (f *fileReview) anyBlocks(claims []claim, category change.Category) bool {
	return slices.ContainsFunc(claims, func(claim claim) bool {
		finding := f.place(claim, category)
		_, waived := f.job.Waivers[finding.ID()]
		return finding.Blocks() && !waived
	})
}

// announce gives a check its last gap, if policy does not trust the reviewer.
func (f *fileReview) announce(check *review.Check) {
	if gap, short := f.Minimum.Shortfall(f.described.Measured); short && (check.Reason == "" || check.Reason.IsOutage() && f.profile.Identity != "") {
		check.Gap = gap
	}
	f.emit(CheckEnded{Index: f.index, Check: *check})
}
