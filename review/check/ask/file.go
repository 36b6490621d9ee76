package ask

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// fileReview is the work on one file.
type fileReview struct {
	reviewer *reviewer
	file     *check.File
	// ceiling bounds the bytes of a window with its related code. It is lowered whenever a window proves too large.
	ceiling int
}

// openCheck tracks the progress through a file's changed lines of the categories that share a request.
type openCheck struct {
	categories []change.Category
	claims     []check.Claim
	coverage   check.Coverage
	// gaps has an entry for each window that got no usable answer.
	gaps []review.Gap
	// next is the first edit that has not been asked about.
	next int
	// overflowed is set when the last window has to be asked again in smaller parts.
	overflowed bool
}

// view is a window as the model sees it.
type view struct {
	window change.Window
	text   string
	// related lists the indexes in File.Related of the pieces that text includes.
	related []int
	// size counts the bytes of the text that a smaller ceiling could save.
	size int
}

// reviewFile walks the diff window by window, until each category has been asked about every changed line.
func (r *reviewer) reviewFile(ctx context.Context, file *check.File) (check.Result, error) {
	f := &fileReview{reviewer: r, file: file, ceiling: math.MaxInt}
	together := len(file.Categories)
	if r.asksApart(file) {
		together = 1
	}
	var checks []*openCheck
	for categories := range slices.Chunk(file.Categories, together) {
		checks = append(checks, &openCheck{categories: categories})
	}

	for {
		due := furthestBehind(checks)
		rest := change.Span{From: due[0].next, To: file.Diff.Edits()}
		if rest.Len() == 0 {
			return resultOf(checks), nil
		}
		shown := f.view(rest, f.ceiling, due[0])
		f.askAll(ctx, shown, due)
		for _, open := range due {
			if open.overflowed {
				open.overflowed = false
				f.ceiling = min(f.ceiling, shown.smallerCeiling())
			}
		}
	}
}

func (v view) smallerCeiling() int { return v.size / 2 }

// view renders the next window, dividing the prompt's room between the file's lines and the header (the author's intent
// and related code).
func (f *fileReview) view(rest change.Span, ceiling int, asked *openCheck) view {
	diff := f.file.Diff
	fixed := len(renderInstructions(f.file.Instructions)) + len(fileHeading(diff))
	besides := len(f.reviewer.system) + fixed + len(questionFor(asked.categories))
	room := max(min(ceiling, f.reviewer.room(besides)), minWindowBytes)
	window := windowOf(diff, rest, room)
	header, related := renderHeader(f.file, window, room)
	if helping := len(header) - fixed; window.Size+helping > room {
		window = windowOf(diff, rest, max(room-helping, minWindowBytes))
	}
	text := header + renderRows(diff, window) + endOfListing
	return view{window: window, text: text, related: related, size: len(header) - fixed + window.Size}
}

// splittable reports whether a smaller view can start at the same edit. If not, retrying would loop forever.
func (f *fileReview) splittable(shown view, asked *openCheck) bool {
	rest := change.Span{From: shown.window.Edits.From, To: f.file.Diff.Edits()}
	return f.view(rest, min(f.ceiling, shown.smallerCeiling()), asked).size < shown.size
}

// furthestBehind returns the checks that have made the least progress. They share the next window.
func furthestBehind(checks []*openCheck) []*openCheck {
	least := slices.MinFunc(checks, func(a, b *openCheck) int { return cmp.Compare(a.next, b.next) })
	return slices.DeleteFunc(slices.Clone(checks), func(open *openCheck) bool { return open.next != least.next })
}

func resultOf(checks []*openCheck) check.Result {
	var result check.Result
	for _, open := range checks {
		result.Claims = append(result.Claims, open.claims...)
		for i, category := range open.categories {
			coverage := open.coverage
			coverage.Category, coverage.Usage = category, open.usageOf(i)
			result.Coverage = append(result.Coverage, coverage)
			for _, gap := range open.gaps {
				result.Coverage = append(result.Coverage, check.Coverage{Category: category, Gap: gap})
			}
		}
	}
	return result
}

// usageOf charges all the usage to the first category, so that it is counted once.
func (o *openCheck) usageOf(index int) review.Usage {
	if index > 0 {
		return review.Usage{}
	}
	return o.coverage.Usage
}

// askAll asks about one window for each check, in the order that lets the server compute the prompts' common prefix
// only once.
func (f *fileReview) askAll(ctx context.Context, shown view, checks []*openCheck) {
	ask := func(open *openCheck) { f.advance(ctx, open, shown) }
	switch f.reviewer.options.Profile.Cache {
	case inference.CachePerSlot:
		f.askInTurn(checks, ask)
	case inference.CacheShared:
		f.askTogether(checks, ask)
	case inference.CacheAfterFirst:
		f.askOneThenTheRest(checks, ask)
	}
}

// askInTurn is for a server that keeps one prompt in each slot. The file's lane is its slot.
func (f *fileReview) askInTurn(checks []*openCheck, ask func(*openCheck)) {
	f.reviewer.withSlots(1, func() {
		for _, open := range checks {
			ask(open)
			if open.overflowed {
				return
			}
		}
	})
}

// askTogether is for a server that shares a common prefix among requests that arrive at once.
func (f *fileReview) askTogether(checks []*openCheck, ask func(*openCheck)) {
	width := min(len(checks), f.reviewer.options.Profile.Slots)
	f.reviewer.withSlots(width, func() {
		parallel.Each(len(checks), width, func(index int) { ask(checks[index]) })
	})
}

// askOneThenTheRest is for a server that reuses a prefix only after a request with that prefix has finished.
func (f *fileReview) askOneThenTheRest(checks []*openCheck, ask func(*openCheck)) {
	f.reviewer.withSlots(1, func() { ask(checks[0]) })
	if checks[0].overflowed {
		return
	}
	rest := checks[1:]
	parallel.Each(len(rest), len(rest), func(index int) {
		f.reviewer.withSlots(1, func() { ask(rest[index]) })
	})
}

func (f *fileReview) topic(categories []change.Category) topic {
	file := f.file
	label := fmt.Sprint(file.Number, " ", file.Diff.Entry.Path())
	if len(categories) == 1 {
		label += " " + string(categories[0])
	}
	return topic{
		number: file.Number, lane: file.Lane, label: label,
		system: f.reviewer.system, question: questionFor(categories), schema: &f.reviewer.schema, categories: categories,
		deep: file.Deep, lookUp: file.LookUp, asking: func() { file.Progress.Asking(categories[0]) },
	}
}

// advance asks about one window and moves the check past it, unless the window has to be split first.
func (f *fileReview) advance(ctx context.Context, open *openCheck, shown view) {
	exchange := &exchange{reviewer: f.reviewer, topic: f.topic(open.categories), listed: shown.text}
	claims, miss := exchange.findings(ctx)
	open.claims = append(open.claims, claims...)
	open.coverage.Usage = open.coverage.Usage.Plus(exchange.usage)
	open.coverage.Provisional = open.coverage.Provisional || exchange.provisional

	diff, window := f.file.Diff, shown.window
	switch {
	case miss == nil:
		open.coverage.Edits = append(open.coverage.Edits, window.Edits)
		open.coverage.Shown = append(open.coverage.Shown, diff.Shown(window)...)
		open.coverage.Related = append(open.coverage.Related, shown.related...)
		open.next = window.Edits.To
	case miss.overflow && f.splittable(shown, open):
		open.overflowed = true
	case miss.final:
		open.gaps = append(open.gaps, miss.gap)
		open.next = diff.Edits()
	default:
		// The other windows are still worth asking about: they may contain a defect.
		open.gaps = append(open.gaps, miss.gap)
		open.next = window.Edits.To
	}
	if open.next == diff.Edits() && open.coverage.Usage.Requests > 0 {
		for i, category := range open.categories {
			f.file.Progress.Answered(category, open.usageOf(i))
		}
	}
}
