package ask

// This file is the checker of the change as a whole: it cuts the change into groups that fit the context window.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// maxOthers bounds the files that a group names without showing them.
	maxOthers = 100
	// headingBytes allows for what is said of a file besides its path and its lines.
	headingBytes = 64
)

// group is the files of a change that are shown together. Most changes have only one.
type group struct {
	// The related code of files is only that in unchanged files which they may break.
	files []*check.File
	// others says a few words on each file of the change that is not among them.
	others []string
	// narrowed is set if the change may have files that the review was told to leave out, and does not name.
	narrowed bool
	intent   change.Intent
	// index counts the groups before it.
	index int
}

// crossFileReview is the work on one change.
type crossFileReview struct {
	reviewer *reviewer
	whole    *check.Change
	// chosen are the files that nobody has left out, and narrowed is set if there are others.
	chosen   []change.Item
	narrowed bool
	changed  map[string]bool
}

// reviewChange shows the model the diffs together, for what none of them shows alone.
func (r *reviewer) reviewChange(ctx context.Context, whole *check.Change) (check.Result, error) {
	c := &crossFileReview{reviewer: r, whole: whole, changed: map[string]bool{}}
	selected := whole.Review.Selected()
	for _, item := range selected {
		c.changed[item.Path()] = true
	}
	c.chosen = slices.DeleteFunc(slices.Clone(selected), func(item change.Item) bool { return item.Skip.ByChoice() })
	c.narrowed = len(whole.Scope.Paths) > 0 || len(c.chosen) < len(selected)

	groups := c.groups(ctx)
	parts := make([]check.Result, len(groups))
	parallel.Each(len(groups), r.options.Profile.Slots, func(index int) { parts[index] = c.askAbout(ctx, groups[index], index) })

	// A file that is in no group has no lines to show.
	result := check.NotApplicable()
	for _, part := range parts {
		result.Add(part)
	}
	result.Groups = len(groups)
	return result, nil
}

// groups shares out the files that have lines to review. Files that are read in full are no change.
func (c *crossFileReview) groups(ctx context.Context) [][]change.Item {
	var items []change.Item
	var sizes []int
	for _, item := range c.chosen[:min(len(c.chosen), change.MaxFiles)] {
		if len(item.Categories) == 0 || item.Whole {
			continue
		}
		if size, hasLines := c.sizeOf(ctx, item); hasLines {
			items, sizes = append(items, item), append(sizes, size)
		}
	}
	var groups [][]change.Item
	for _, indexes := range partition(sizes, c.reviewer.roomForGroup(), func() [][]int { return c.links(ctx, items) }) {
		members := make([]change.Item, len(indexes))
		for i, index := range indexes {
			members[i] = items[index]
		}
		groups = append(groups, members)
	}
	return groups
}

// sizeOf gives the bytes of a file's diff. One that is skipped for its content, or incomplete for it, has no lines.
// After an interrupt each file stays in, so that its group has a gap.
func (c *crossFileReview) sizeOf(ctx context.Context, item change.Item) (size int, hasLines bool) {
	if ctx.Err() != nil {
		return 0, true
	}
	diff, _, _ := c.whole.Diffs.Of(item.Entry)
	if diff == nil {
		return 0, false
	}
	return diff.Hunks(diff.All(), math.MaxInt).Size + len(item.Path()) + headingBytes, true
}

// links gives, for each item, the others that hold its related code, the closest first.
func (c *crossFileReview) links(ctx context.Context, items []change.Item) [][]int {
	indexOf := map[string]int{}
	for i, item := range items {
		indexOf[item.Path()] = i
	}
	links := make([][]int, len(items))
	for i, item := range items {
		if ctx.Err() != nil {
			break
		}
		for _, path := range c.whole.Review.Relatives(item.Path()) {
			if other, isChanged := indexOf[path]; isChanged {
				links[i] = append(links[i], other)
			}
		}
	}
	return links
}

// askAbout gives the result for one group, whose coverage names each of its files.
func (c *crossFileReview) askAbout(ctx context.Context, items []change.Item, index int) check.Result {
	var result check.Result
	if shown, gap := c.load(ctx, items, index); gap.Reason != "" {
		result.Coverage = []check.Coverage{{Gap: gap}}
	} else {
		result = c.throughCache(ctx, shown)
	}
	var byFile []check.Coverage
	for _, coverage := range result.Coverage {
		for _, item := range items {
			coverage.Path = item.Path()
			byFile = append(byFile, coverage)
			coverage.Usage = review.Usage{} // the first file bears the cost, so that it is counted once
		}
	}
	result.Coverage = byFile
	return result
}

// throughCache keeps an answer that rests on look-ups only for as long as the entire project stays as it is.
func (c *crossFileReview) throughCache(ctx context.Context, shown *group) check.Result {
	cache, key := c.whole.Review, c.reviewer.keyOf(shown)
	// If an answer has needed look-ups, key holds only a flag, and the answer is under key plus the head's digest.
	_, isMarked := cache.Recall(key)
	keyWithProject := func() (string, error) {
		digest, err := c.whole.Head.Digest(ctx)
		return key + digest, err
	}
	if isMarked {
		if wider, err := keyWithProject(); err == nil {
			return cache.Once(wider, func() (check.Result, error) {
				result, _ := c.reviewer.reviewGroup(ctx, shown)
				return result, nil
			})
		}
	}
	return cache.Once(key, func() (check.Result, error) {
		result, hasLookedUp := c.reviewer.reviewGroup(ctx, shown)
		if !hasLookedUp {
			return result, nil
		}
		if wider, err := keyWithProject(); err == nil {
			cache.Remember(key, []byte("looks up"))
			cache.Once(wider, func() (check.Result, error) { return result, nil })
		}
		result.Coverage[0].Provisional = true
		return result, nil
	})
}

// load reads a group's files only now, so that no more groups are in memory than are being asked about.
func (c *crossFileReview) load(ctx context.Context, items []change.Item, index int) (*group, review.Gap) {
	shown := &group{intent: c.whole.Intent, narrowed: c.narrowed, index: index}
	isShown := map[change.Entry]bool{}
	isIrrelevant := func(piece check.Related) bool { return !piece.MayBreak || c.changed[piece.Path] }
	for _, item := range items {
		if gap, interrupted := check.Interruption(ctx); interrupted {
			return nil, gap
		}
		file, err := c.whole.Review.ForModel(item, shown.intent)
		if err != nil {
			return nil, review.Gap{Reason: review.Unreadable, Detail: fmt.Sprintf("%s cannot be read: %v.", item.Path(), err)}
		}
		file.Related = slices.DeleteFunc(file.Related, isIrrelevant)
		shown.intent = file.Intent
		shown.files, isShown[item.Entry] = append(shown.files, file), true
	}
	for _, item := range c.chosen {
		if isShown[item.Entry] {
			continue
		}
		if len(shown.others) == maxOthers {
			shown.narrowed = true
			break
		}
		shown.others = append(shown.others, fmt.Sprintf("%s (%s)", item.Path(), item.Status()))
	}
	return shown, review.Gap{}
}

// keyOf spells out all that bears on the answer about a group.
func (r *reviewer) keyOf(shown *group) string {
	parts := []string{
		r.commonSettings(), string(overviewSchema.JSON), fmt.Sprint(r.options.SecondLook, r.options.Profile.ContextSize),
		fmt.Sprintf("%q %q %t", shown.intent, shown.others, shown.narrowed),
	}
	for _, file := range shown.files {
		parts = append(parts, file.Digest(), fmt.Sprint(file.Categories))
	}
	return fmt.Sprintf("%q", parts)
}
