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

// NeedsReviewer reports whether the job has anything to ask a model.
func (j Job) NeedsReviewer() bool {
	return slices.ContainsFunc(j.Items(), func(item change.Item) bool {
		return len(item.Categories) > 0 && !j.isExcused(item)
	})
}

// isExcused looks into an image or the like, so that a change of nothing else waits for no model.
func (j Job) isExcused(item change.Item) bool {
	if !item.LooksBinary() {
		return false
	}
	before, after, err := j.Change.Source.Load(item.Entry)
	if err != nil {
		return false
	}
	_, skip, _ := change.Compare(item.Entry, before, after)
	return skip != ""
}

// Unreviewed is the report of a job that was never started.
func (j Job) Unreviewed() *review.Report {
	gap := review.Gap{Reason: review.NotReviewed, Detail: "The review was not started."}
	report := &review.Report{Scope: j.Change.Scope}
	for _, item := range j.Items() {
		report.Files = append(report.Files, unfinished(item, gap))
	}
	return report
}

// unfinished is a file whose checks all have one gap.
func unfinished(item change.Item, gap review.Gap) review.File {
	file := review.NewFile(item)
	for i, category := range item.Categories {
		file.Checks[i] = review.Unfinished(category, gap)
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

// Waive dismisses findings in a finished report, such as one that was merged from shards.
func Waive(report *review.Report, waivers review.Waivers) {
	for i := range report.Files {
		report.Files[i].Waive(waivers)
	}
}
