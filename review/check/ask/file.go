package ask

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	maxRelatedBytes = 8 << 10
	// Related code gets at most one part in this many of the room that a prompt has.
	relatedShare = 3
)

// fileReview is the work on one file.
type fileReview struct {
	reviewer *reviewer
	file     *check.File
	listing  listing
	// ceiling bounds a window's bytes. It falls whenever the server refuses a window.
	ceiling int
}

// openCheck is one category on its way through the file's changed lines.
type openCheck struct {
	claims   []check.Claim
	coverage check.Coverage
	// gaps holds one for each window that got no answer.
	gaps []review.Gap
	// next is the first edit that has not been asked about.
	next int
	// overflowed is set when the last window has to be asked again in smaller parts.
	overflowed bool
}

// reviewFile walks the diff window by window, until each category has been asked about every changed line.
func (r *reviewer) reviewFile(ctx context.Context, file *check.File) (check.Result, error) {
	f := &fileReview{reviewer: r, file: file, listing: newListing(file.Diff, file.Instructions), ceiling: maxWindowBytes}
	related := f.listing.addRelated(file.Related, min(f.budget()/relatedShare, maxRelatedBytes))
	var checks []*openCheck
	for _, category := range file.Categories {
		checks = append(checks, &openCheck{coverage: check.Coverage{Category: category, Related: related}})
	}

	for {
		due := furthestBehind(checks)
		rest := change.Span{From: due[0].next, To: file.Diff.Edits()}
		if rest.Len() == 0 {
			return resultOf(checks), nil
		}
		window := file.Diff.Window(rest, f.budget())
		f.askAll(ctx, window, due)
		for _, open := range due {
			if open.overflowed {
				open.overflowed = false
				f.ceiling = min(f.ceiling, window.Size/2)
			}
		}
	}
}

// furthestBehind gives the checks that can share the next window.
func furthestBehind(checks []*openCheck) []*openCheck {
	least := slices.MinFunc(checks, func(a, b *openCheck) int { return cmp.Compare(a.next, b.next) })
	return slices.DeleteFunc(slices.Clone(checks), func(open *openCheck) bool { return open.next != least.next })
}

func resultOf(checks []*openCheck) check.Result {
	var result check.Result
	for _, open := range checks {
		result.Claims = append(result.Claims, open.claims...)
		result.Coverage = append(result.Coverage, open.coverage)
		for _, gap := range open.gaps {
			result.Coverage = append(result.Coverage, check.Coverage{Category: open.coverage.Category, Gap: gap})
		}
	}
	return result
}

// askAll puts one window to the model under each category, in the order that
// lets the server compute their common start only once.
func (f *fileReview) askAll(ctx context.Context, window change.Window, checks []*openCheck) {
	listed := f.listing.render(window)
	ask := func(open *openCheck) { f.advance(ctx, open, window, listed) }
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
	for _, open := range checks {
		ask(open)
		if open.overflowed {
			return
		}
	}
}

// askTogether is for a server that shares a common start among requests that arrive at once.
func (f *fileReview) askTogether(checks []*openCheck, ask func(*openCheck)) {
	width := min(len(checks), f.reviewer.options.Profile.Slots)
	f.holding(width, func() {
		var group errgroup.Group
		group.SetLimit(width)
		for _, open := range checks {
			group.Go(func() error {
				ask(open)
				return nil
			})
		}
		_ = group.Wait() // none returns an error
	})
}

// askOneThenTheRest is for a server that reuses a start only once a request with it has finished.
func (f *fileReview) askOneThenTheRest(checks []*openCheck, ask func(*openCheck)) {
	f.holding(1, func() { ask(checks[0]) })
	if checks[0].overflowed {
		return
	}
	var group sync.WaitGroup
	for _, open := range checks[1:] {
		group.Go(func() {
			f.holding(1, func() { ask(open) })
		})
	}
	group.Wait()
}

// holding does work while it holds some of the server's slots. The wait needs
// no context, since every holder returns as soon as the review is cancelled.
func (f *fileReview) holding(slots int, work func()) {
	_ = f.reviewer.slots.Acquire(context.Background(), int64(slots))
	defer f.reviewer.slots.Release(int64(slots))
	work()
}

// advance asks about one window and moves the check past it, unless the window has to be split first.
func (f *fileReview) advance(ctx context.Context, open *openCheck, window change.Window, listed string) {
	exchange := &exchange{reviewer: f.reviewer, file: f.file, category: open.coverage.Category, listed: listed}
	claims, miss := exchange.findings(ctx)
	open.claims = append(open.claims, claims...)
	open.coverage.Usage = open.coverage.Usage.Plus(exchange.usage)
	open.coverage.Provisional = open.coverage.Provisional || exchange.unverified

	diff := f.file.Diff
	switch {
	case miss == nil:
		open.coverage.Edits = append(open.coverage.Edits, window.Edits)
		open.coverage.Shown = append(open.coverage.Shown, diff.Shown(window)...)
		open.next = window.Edits.To
	case miss.overflow && splittable(diff, window):
		open.overflowed = true
	case miss.final:
		open.gaps = append(open.gaps, miss.gap)
		open.next = diff.Edits()
	default:
		// The other windows are still worth asking about: they may hold a defect.
		open.gaps = append(open.gaps, miss.gap)
		open.next = window.Edits.To
	}
	if open.next == diff.Edits() && open.coverage.Usage.Requests > 0 {
		f.file.Progress.Answered(open.coverage.Category, open.coverage.Usage)
	}
}
