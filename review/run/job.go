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
	// Change is the whole change. If its scope names a shard, only that shard's files are reviewed.
	Change check.Change
	Policy policy.Policy
	// Dismissals let findings through, as the policy's baseline does.
	Dismissals review.Waivers
	// Depth is that of each file that Depths does not name by its path.
	Depth  Depth
	Depths map[string]Depth
	// Anchor, when set, marks the findings of a changed file on whose lines a forge will take a comment.
	Anchor func(entry change.Entry, findings []*review.Finding)
}

// Depth is how closely a file is reviewed.
type Depth int

// The depths.
const (
	Normal Depth = iota
	// Deep has the reviewer ask about each category by itself, and look again at what it finds.
	Deep
	// Ignore leaves the file out, on a person's word.
	Ignore
)

func (j Job) depthOf(path string) Depth {
	if depth, named := j.Depths[path]; named {
		return depth
	}
	return j.Depth
}

// Items gives the files that the job reviews, in the order of its report.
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

// asReviewed gives an item of the change without what the user has chosen to leave out.
func (j Job) asReviewed(item change.Item) change.Item {
	if j.depthOf(item.Path()) == Ignore {
		item.Categories, item.Skip = nil, change.SkipByPerson
	}
	return item.Only(j.Change.Scope.Categories)
}

// runs reports whether a checker of the change belongs to this job, and not to another shard.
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
	return slices.ContainsFunc(items, func(item change.Item) bool { return len(item.Categories) > 0 && !j.isExcused(item) })
}

// selected gives the files of all shards, without what the user has chosen to leave out.
func (j Job) selected() []change.Item {
	items := make([]change.Item, len(j.Change.Items))
	for i, item := range j.Change.Items {
		items[i] = j.asReviewed(item)
	}
	return items
}

// isExcused looks into an image or the like, so that a change of nothing else waits for no model.
func (j Job) isExcused(item change.Item) bool {
	if !item.LooksBinary() {
		return false
	}
	_, skip, _ := change.NewDiffs(j.Change.Source).Of(item.Entry)
	return skip != ""
}

// Unreviewed is the report of a job that was never started. Only with no files is that a pass.
func (j Job) Unreviewed() *review.Report {
	return j.LeftUndone(review.Gap{Reason: review.NotReviewed, Detail: "The review was not started."})
}

// LeftUndone is the report of a job whose checks all have one gap.
func (j Job) LeftUndone(gap review.Gap) *review.Report {
	report := &review.Report{Scope: j.Change.Scope, Reviewer: review.Reviewer{Blocks: j.Policy.Threshold()}}
	var paths []string
	for _, item := range j.Items() {
		file := unfinished(item.Entry, item.Categories, gap)
		file.Skip = item.Skip
		report.Files, paths = append(report.Files, file), append(paths, item.Path())
	}
	// Rules can fail a change even if every file is skipped.
	if len(paths) > 0 && report.Finished() {
		report.ChangeChecks = []review.ChangeCheck{{Checker: "rules", Gap: gap, Unanswered: paths}}
	}
	return report
}

// unfinished is a file whose checks all have one gap.
func unfinished(entry change.Entry, categories []change.Category, gap review.Gap) review.File {
	file := review.NewFile(change.Item{Entry: entry})
	for _, category := range categories {
		file.Checks = append(file.Checks, review.Unfinished(category, gap))
	}
	return file
}

// waivers has a person's dismissal win over the baseline, since it says more.
func (j Job) waivers() review.Waivers {
	waivers := review.Waivers{}
	maps.Copy(waivers, j.Policy.Baseline)
	maps.Copy(waivers, j.Dismissals)
	return waivers
}
