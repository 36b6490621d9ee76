package run

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// maxOthers bounds the files that a group names without showing them.
const maxOthers = 100

// group reads the files again, so that only the groups that are being asked about are in memory.
func (r *run) group(ctx context.Context, items []change.Item) (*check.Group, review.Gap) {
	group := &check.Group{Intent: r.intent, Narrowed: len(r.job.Change.Scope.Paths) > 0}
	shown := map[change.Entry]bool{}
	isNotLeftBehind := func(piece check.Related) bool { return !piece.MayBreak || r.changed[piece.Path] }
	for _, item := range items {
		if gap, interrupted := check.Interruption(ctx); interrupted {
			return nil, gap
		}
		diff, _, err := r.compare(item.Entry)
		if err != nil {
			return nil, unreadable(ctx, err)
		}
		if diff == nil {
			return nil, changedMeanwhile
		}
		of, input := r.newSubject(diff), r.input(item, diff)
		input.Related = slices.DeleteFunc(r.related.To(item.Path(), false), isNotLeftBehind)
		group.Files, shown[item.Entry] = append(group.Files, of.forModel(input)), true
		if of.hasSecrets() {
			group.Intent = group.Intent.Map(of.masker.Text)
		}
	}
	for _, item := range r.job.Change.Items {
		switch {
		case shown[item.Entry]:
		case len(group.Others) == maxOthers:
			group.Narrowed = true
			return group, review.Gap{}
		case r.job.asReviewed(item).Skip.ByChoice():
			group.Narrowed = true
		default:
			group.Others = append(group.Others, fmt.Sprintf("%s (%s)", item.Path(), item.Status()))
		}
	}
	return group, review.Gap{}
}

// groups shares out the files that have lines to review, in parts of about room bytes.
func (r *run) groups(ctx context.Context, room int) [][]change.Item {
	var items []change.Item
	var sizes []int
	all := r.job.Change.Items
	for _, item := range all[:min(len(all), change.MaxFiles)] {
		item = r.job.asReviewed(item)
		if len(item.Categories) == 0 || item.Whole {
			continue
		}
		if size, hasLines := r.sizeOf(ctx, item); hasLines {
			items, sizes = append(items, item), append(sizes, size)
		}
	}
	var groups [][]change.Item
	for _, indexes := range partition(sizes, room, func() [][]int { return r.links(items) }) {
		group := make([]change.Item, len(indexes))
		for i, index := range indexes {
			group[i] = items[index]
		}
		groups = append(groups, group)
	}
	return groups
}

// sizeOf gives the bytes of a file's diff. One that is skipped for its content, or incomplete for it, has no lines.
// One that cannot be had just now stays in, so that its group either sees it or has a gap.
func (r *run) sizeOf(ctx context.Context, item change.Item) (size int, hasLines bool) {
	if ctx.Err() != nil {
		return 0, true
	}
	before, after, err := r.job.Change.Source.Load(item.Entry)
	if err != nil {
		return 0, true
	}
	diff, _, _ := change.Compare(item.Entry, before, after)
	if diff == nil {
		return 0, false
	}
	return diff.Hunks(diff.All(), math.MaxInt).Size + len(item.Path()) + headingBytes, true
}

// headingBytes allows for what is said of a file besides its path and its lines.
const headingBytes = 64

// links gives, for each item, the others that hold its related code, the closest first.
func (r *run) links(items []change.Item) [][]int {
	indexOf := map[string]int{}
	for i, item := range items {
		indexOf[item.Path()] = i
	}
	links := make([][]int, len(items))
	for i, item := range items {
		for _, piece := range r.related.To(item.Path(), true) {
			if other, isChanged := indexOf[piece.Path]; isChanged {
				links[i] = append(links[i], other)
			}
		}
	}
	return links
}
