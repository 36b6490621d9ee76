package run

import (
	"maps"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
)

// Job is one change to review.
type Job struct {
	// Change is the entire change. If its scope names a shard, only that shard's files are reviewed.
	Change check.Change
	Policy policy.Policy
	// Dismissals let findings through, as the policy's baseline does.
	Dismissals review.Waivers
	// Depth is the default review depth. Depths overrides it for individual paths.
	Depth  Depth
	Depths map[string]Depth
	// Anchor, when set, sets [review.Finding.Anchor] on those findings of a changed file whose lines accept an inline
	// comment on a forge.
	Anchor func(entry change.Entry, findings []*review.Finding)
}

// Depth is how closely a file is reviewed.
type Depth int

// The depths.
const (
	Normal Depth = iota
	// Deep makes the reviewer ask about each category separately, and verify what it finds.
	Deep
	// Ignore leaves the file out at a person's request.
	Ignore
)

func (j Job) depthOf(path string) Depth {
	if depth, named := j.Depths[path]; named {
		return depth
	}
	return j.Depth
}

// Items returns the files that the job reviews, in the order of its report.
func (j Job) Items() []change.Item {
	shard := j.Change.Scope.Shard
	var items []change.Item
	for i, item := range j.Change.Items {
		if shard != nil && shard.Plan[i].Shard != shard.Index {
			continue
		}
		items = append(items, j.asReviewed(item))
	}
	return items
}

// asReviewed applies the user's exclusions to an item: it skips an ignored file, and removes unselected categories.
func (j Job) asReviewed(item change.Item) change.Item {
	if j.depthOf(item.Path()) == Ignore {
		item.Categories, item.Skip = nil, change.SkipByPerson
	}
	return item.Only(j.Change.Scope.Categories)
}

// runs reports whether a cross-file checker belongs to this job, and not to another shard.
func (j Job) runs(checker string) bool {
	shard := j.Change.Scope.Shard
	return shard == nil || shard.Owner(checker) == shard.Index
}

// NeedsReviewer reports whether the job may have anything to ask a model.
func (j Job) NeedsReviewer() bool {
	items := j.Items()
	if j.runs(review.WholeChecker) {
		items = j.selected()
	}
	return slices.ContainsFunc(items, func(item change.Item) bool { return len(item.Categories) > 0 && !j.isSkippedBinary(item) })
}

// selected returns the files of all shards, with the user's exclusions applied.
func (j Job) selected() []change.Item {
	items := make([]change.Item, len(j.Change.Items))
	for i, item := range j.Change.Items {
		items[i] = j.asReviewed(item)
	}
	return items
}

// isSkippedBinary reads a file with a binary type's name, such as an image, and reports whether it will be skipped.
// A change that has only such files then does not wait for a model to load.
func (j Job) isSkippedBinary(item change.Item) bool {
	if !item.LooksBinary() {
		return false
	}
	_, skip, _ := change.NewDiffs(j.Change.Source).Of(item.Entry)
	return skip != ""
}

// Unreviewed returns the report of a job that was never started. It is incomplete, unless the job has no files.
func (j Job) Unreviewed() *review.Report {
	return j.LeftUndone(review.Gap{Reason: review.NotReviewed, Detail: "The review was not started."})
}

// LeftUndone returns a report in which every check of the job is incomplete with the given gap.
func (j Job) LeftUndone(gap review.Gap) *review.Report {
	report := &review.Report{Scope: j.Change.Scope, Reviewer: review.Reviewer{Blocks: j.Policy.Threshold()}}
	var paths []string
	for _, item := range j.Items() {
		file := unfinished(item.Entry, item.Categories, gap)
		file.Skip = item.Skip
		report.Files, paths = append(report.Files, file), append(paths, item.Path())
	}
	// Rules can fail a change even if every file is skipped, so such a change must not pass when the rules never ran.
	if len(paths) > 0 && report.Finished() {
		report.ChangeChecks = []review.ChangeCheck{{Checker: "rules", Gap: gap, Unanswered: paths}}
	}
	return report
}

// unfinished returns a file with an incomplete check for each category, all with the given gap.
func unfinished(entry change.Entry, categories []change.Category, gap review.Gap) review.File {
	file := review.NewFile(change.Item{Entry: entry})
	for _, category := range categories {
		file.Checks = append(file.Checks, review.Unfinished(category, gap))
	}
	return file
}

// waivers combines the baseline and the dismissals.
// If both have an id, the dismissal wins, since it is more informative.
func (j Job) waivers() review.Waivers {
	waivers := review.Waivers{}
	maps.Copy(waivers, j.Policy.Baseline)
	maps.Copy(waivers, j.Dismissals)
	return waivers
}
