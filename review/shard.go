package review

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// MaxShards bounds the parts of one review.
const MaxShards = 256

// Shard marks a report as one part of a review.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Instructions is a digest of what policy tells the model and of what it lets block. It must be the same for all.
	Instructions string `json:"instructions"`
	// Plan is the whole review, so that any one shard can tell what is missing.
	Plan []Assignment `json:"plan"`
}

// Assignment gives a file to a shard.
type Assignment struct {
	Path       string            `json:"path"`
	Status     change.Status     `json:"status"`
	Categories []change.Category `json:"categories,omitempty"`
	Skip       change.Skip       `json:"reason,omitempty"`
	Shard      int               `json:"shard"`
}

// Split gives the items of one shard. Each item, costliest first, goes to the
// shard that has least so far, so every shard works out the same plan.
func Split(items []change.Item, costs []int, index, count int) (*Shard, []change.Item) {
	shard := &Shard{Index: index, Count: count, Plan: make([]Assignment, len(items))}
	order, loads := make([]int, len(items)), make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	for _, i := range order {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += costs[i]
		item := items[i]
		shard.Plan[i] = Assignment{item.Path(), item.Status(), item.Categories, item.Skip, lightest + 1}
	}
	var own []change.Item
	for i, item := range items {
		if shard.Plan[i].Shard == index {
			own = append(own, item)
		}
	}
	return shard, own
}

// Merge joins the shards of one review. What a missing shard had is
// incomplete; a repeated or foreign one is an error.
func Merge(reports []*Report) (*Report, error) {
	if len(reports) == 0 {
		return nil, errors.New("there is no report to merge")
	}
	first := reports[0]
	if len(reports) == 1 && first.Scope.Shard == nil {
		return first, nil
	}
	merged := *first
	merged.Files, merged.Usage, merged.Overall, merged.Scope.Shard = nil, Usage{}, Overall{}, nil
	merged.WholeChange = nil
	byIndex := map[int]*Report{}
	for i, report := range reports {
		if err := merged.admit(report, first.Scope.Shard); err != nil {
			return nil, fmt.Errorf("report %d %w", i+1, err)
		}
		if byIndex[report.Scope.Shard.Index] != nil {
			return nil, fmt.Errorf("shard %d is given twice", report.Scope.Shard.Index)
		}
		byIndex[report.Scope.Shard.Index] = report
	}
	taken := map[int]int{}
	for _, assignment := range first.Scope.Shard.Plan {
		file, err := assignment.take(byIndex[assignment.Shard], taken[assignment.Shard])
		if err != nil {
			return nil, err
		}
		taken[assignment.Shard]++
		merged.Files = append(merged.Files, file)
	}
	for index := 1; index <= first.Scope.Shard.Count; index++ {
		report := byIndex[index]
		switch {
		case report == nil && !slices.ContainsFunc(merged.Files, lacksAShard):
			return nil, fmt.Errorf("shard %d is missing", index)
		case report == nil:
		case taken[index] != len(report.Files):
			return nil, fmt.Errorf("shard %d holds files that are not in the plan", index)
		default:
			merged.absorb(report)
		}
	}
	if err := merged.settleWhole(); err != nil {
		return nil, err
	}
	return &merged, nil
}

func lacksAShard(file File) bool {
	return len(file.Checks) > 0 && file.Checks[0].Reason == MissingShard
}

// admit checks that a report is a shard of the same review by the same reviewer.
func (r *Report) admit(part *Report, plan *Shard) error {
	shard := part.Scope.Shard
	switch {
	case shard == nil || shard.Index < 1 || shard.Index > shard.Count || shard.Count > MaxShards:
		return errors.New("is not a shard; make each with `orangu ci --shard I/N`")
	case part.Scope.Head != r.Scope.Head || part.Scope.Base != r.Scope.Base || part.Scope.Mode != r.Scope.Mode:
		return errors.New("reviews other commits than the first")
	case shard.Count != plan.Count || !reflect.DeepEqual(shard.Plan, plan.Plan):
		return errors.New("splits the review differently from the first")
	case shard.Instructions != plan.Instructions || !r.sameJudge(part):
		return errors.New("has another model, prompt or policy than the others")
	case r.Reviewer.Model == "":
		r.Reviewer, r.Checkers = part.Reviewer, part.Checkers
	}
	return nil
}

// sameJudge reports whether two shards were reviewed in the same way.
func (r *Report) sameJudge(other *Report) bool {
	ours, theirs := r.Reviewer, other.Reviewer
	// A reviewer may bring a confidence of its own, which a shard that never reached it cannot know.
	bothKnown := ours.Known() && theirs.Known()
	if ours.Blocks.Severity != theirs.Blocks.Severity || bothKnown && ours.Blocks != theirs.Blocks {
		return false
	}
	// A shard with no files never asks, and so may not know the model.
	if ours.Model == "" || theirs.Model == "" {
		return true
	}
	sameModel := ours.named() == theirs.named() && ours.PromptVersion == theirs.PromptVersion
	return sameModel && slices.Equal(r.Checkers, other.Checkers)
}

func (r *Report) absorb(part *Report) {
	r.Usage, r.Seconds = r.Usage.Plus(part.Usage), max(r.Seconds, part.Seconds)
	r.Overall.Summary = append(r.Overall.Summary, part.Overall.Summary...)
	if part.WholeChange != nil {
		r.WholeChange = cmp.Or(r.WholeChange, &WholeChange{})
		r.WholeChange.absorb(part.WholeChange)
	}
	for _, note := range part.Overall.Notes {
		if !slices.Contains(r.Overall.Notes, note) {
			r.Overall.Notes = append(r.Overall.Notes, note)
		}
	}
}

// take gives the assigned file from its shard's report, which may be missing.
func (a Assignment) take(report *Report, position int) (File, error) {
	if report == nil {
		file := File{Path: a.Path, Status: a.Status, Skip: a.Skip}
		const detail = "The report of shard %d is missing. Run that job again, and merge every shard."
		gap := Gap{MissingShard, fmt.Sprintf(detail, a.Shard)}
		for _, category := range a.Categories {
			file.Checks = append(file.Checks, Unfinished(category, gap))
		}
		return file, nil
	}
	if position < len(report.Files) {
		file := report.Files[position]
		asPlanned := slices.EqualFunc(file.Checks, a.Categories, func(check Check, category change.Category) bool {
			return check.Category == category
		})
		if file.Path == a.Path && (asPlanned || a.Skip != "" || file.State() == Skipped) {
			return file, nil
		}
	}
	return File{}, fmt.Errorf("shard %d lacks checks of %q", a.Shard, a.Path)
}
