package ask

// This file is the cross-file checker. It splits the change into groups of files that fit the context window.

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
	// headingBytes allows for the rest of a file's heading, besides its path.
	headingBytes = 64
)

// group is the files of a change that are shown together. Most changes have only one.
type group struct {
	// Each file's Related is limited to code in unchanged files that the change may break.
	files []*check.File
	// others has the path and status of each changed file outside this group.
	others []string
	// narrowed is set if the change may have more files than files and others list.
	narrowed bool
	intent   change.Intent
	// index is the group's position among the change's groups, from 0.
	index int
}

// crossFileReview is the work on one change.
type crossFileReview struct {
	reviewer     *reviewer
	entireChange *check.Change
	// chosen are the files that neither the user nor policy excluded. narrowed is set if some may have been excluded.
	chosen   []change.Item
	narrowed bool
	changed  map[string]bool
}

// reviewChange shows the model the diffs together, to find faults that no single diff reveals.
func (r *reviewer) reviewChange(ctx context.Context, entireChange *check.Change) (check.Result, error) {
	c := &crossFileReview{reviewer: r, entireChange: entireChange, changed: map[string]bool{}}
	selected := entireChange.Review.Selected()
	for _, item := range selected {
		c.changed[item.Path()] = true
	}
	c.chosen = slices.DeleteFunc(slices.Clone(selected), func(item change.Item) bool { return item.Skip.ByChoice() })
	c.narrowed = len(entireChange.Scope.Paths) > 0 || len(c.chosen) < len(selected)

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

// groups divides the files that have changed lines into groups. It leaves out files that are reviewed in full, since
// they have no diff.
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

// sizeOf returns the bytes of a file's diff. hasLines is false if the file's content cannot be shown. After an
// interrupt it is true for every file, so that the file's group reports a gap instead of nothing.
func (c *crossFileReview) sizeOf(ctx context.Context, item change.Item) (size int, hasLines bool) {
	if ctx.Err() != nil {
		return 0, true
	}
	diff, _, _ := c.entireChange.Diffs.Of(item.Entry)
	if diff == nil {
		return 0, false
	}
	return diff.Hunks(diff.All(), math.MaxInt).Size + len(item.Path()) + headingBytes, true
}

// links returns, for each item, the indexes of the items that contain its related code, most closely related first.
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
		for _, path := range c.entireChange.Review.Relatives(item.Path()) {
			if other, isChanged := indexOf[path]; isChanged {
				links[i] = append(links[i], other)
			}
		}
	}
	return links
}

// askAbout returns the result for one group, whose coverage names each of its files.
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
			coverage.Usage = review.Usage{} // charge only the first file, so that the usage is counted once
		}
	}
	result.Coverage = byFile
	return result
}

// throughCache reviews a group, or returns its cached result. A result that used look-ups may depend on any file, so it
// is reused only while the entire project is unchanged.
func (c *crossFileReview) throughCache(ctx context.Context, shown *group) check.Result {
	cache, key := c.entireChange.Review, c.reviewer.keyOf(shown)
	// If an answer needed look-ups, key stores only a flag, and the answer is under key plus the head's digest.
	_, isMarked := cache.Recall(key)
	keyWithProject := func() (string, error) {
		digest, err := c.entireChange.Head.Digest(ctx)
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

// load reads a group's files. Loading on demand keeps only the groups under review in memory.
func (c *crossFileReview) load(ctx context.Context, items []change.Item, index int) (*group, review.Gap) {
	shown := &group{intent: c.entireChange.Intent, narrowed: c.narrowed, index: index}
	isShown := map[change.Entry]bool{}
	isIrrelevant := func(piece check.Related) bool { return !piece.MayBreak || c.changed[piece.Path] }
	for _, item := range items {
		if gap, interrupted := check.Interruption(ctx); interrupted {
			return nil, gap
		}
		file, err := c.entireChange.Review.ForModel(item, shown.intent)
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

// keyOf returns the cache key for a group, which includes everything that affects the answer.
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
