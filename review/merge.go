package review

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/orangu/orangu/review/change"
)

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
	merged.ChangeChecks, merged.Unavailable = nil, nil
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
	owners := map[string]int{}
	for index := 1; index <= first.Scope.Shard.Count; index++ {
		report := byIndex[index]
		if report == nil {
			continue
		}
		if err := merged.absorb(report, report.Files[taken[index]:]); err != nil {
			return nil, fmt.Errorf("shard %d %w", index, err)
		}
		maps.Copy(owners, report.Scope.Shard.Checkers)
	}
	if err := merged.settleChangeChecks(owners); err != nil {
		return nil, err
	}
	// A shard that had nothing to review leaves no gap, and is missing all the same.
	for index := 1; index <= first.Scope.Shard.Count; index++ {
		if byIndex[index] == nil && !merged.lacksAShard() {
			return nil, fmt.Errorf("shard %d is missing", index)
		}
	}
	return &merged, nil
}

func (r *Report) lacksAShard() bool {
	for _, check := range r.Checks() {
		if check.Reason == MissingShard {
			return true
		}
	}
	return slices.ContainsFunc(r.ChangeChecks, func(check ChangeCheck) bool { return check.Reason == MissingShard })
}

func missingShard(index int) Gap {
	const detail = "The report of shard %d is missing. Run that job again, and merge every shard."
	return Gap{MissingShard, fmt.Sprintf(detail, index)}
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

// absorb takes in all of a shard but its planned files. The others are those that follow them in its report.
func (r *Report) absorb(part *Report, others []File) error {
	for _, file := range others {
		if file.Status != change.Unchanged {
			return errors.New("holds files that are not in the plan")
		}
		r.JoinUnchanged(file)
	}
	r.Usage, r.Seconds = r.Usage.Plus(part.Usage), max(r.Seconds, part.Seconds)
	r.Overall.Summary = append(r.Overall.Summary, part.Overall.Summary...)
	r.Overall.Notes = union(r.Overall.Notes, part.Overall.Notes)
	r.NoteUnavailable(part.Unavailable...)
	for _, check := range part.ChangeChecks {
		if known := r.ChangeCheck(check.Checker); known != nil {
			known.absorb(check)
		} else {
			r.ChangeChecks = append(r.ChangeChecks, check)
		}
	}
	return nil
}

// settleChangeChecks gives each file what the change checks of other shards say about it,
// and leaves a gap for each checker that no shard has run.
func (r *Report) settleChangeChecks(owners map[string]int) error {
	// A path stands in a report twice if one file was removed from it and another moved there.
	type identity struct {
		path   string
		status change.Status
	}
	position := map[identity]int{}
	for i, file := range r.Files {
		position[identity{file.Path, file.Status}] = i
	}
	for i := range r.ChangeChecks {
		check := &r.ChangeChecks[i]
		for _, part := range check.Elsewhere {
			at, found := position[identity{part.Path, part.Status}]
			if !found {
				return fmt.Errorf("one shard has findings in %q, which no shard has reviewed", part.Path)
			}
			r.Files[at] = r.Files[at].Join(part)
		}
		check.Elsewhere, check.Asked = nil, nil
	}
	for _, checker := range slices.Sorted(maps.Keys(owners)) {
		if r.ChangeCheck(checker) == nil {
			missing := ChangeCheck{Checker: checker, Gap: missingShard(owners[checker]), Unanswered: r.chosenPaths()}
			r.ChangeChecks = append(r.ChangeChecks, missing)
		}
	}
	return nil
}

// chosenPaths lists the changed files that neither policy nor a person has left out.
func (r *Report) chosenPaths() (paths []string) {
	for _, file := range r.Files {
		if !file.Skip.ByChoice() && file.Status != change.Unchanged {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// take gives the assigned file from its shard's report, which may be missing.
func (a Assignment) take(report *Report, position int) (File, error) {
	if report == nil {
		file := File{Path: a.Path, Status: a.Status, Skip: a.Skip}
		for _, category := range a.Categories {
			file.Checks = append(file.Checks, Unfinished(category, missingShard(a.Shard)))
		}
		return file, nil
	}
	if position < len(report.Files) {
		file := report.Files[position]
		isLost := func(category change.Category) bool {
			return file.Check(category) == nil && !slices.Contains(file.Unexamined, category)
		}
		if file.Path == a.Path && (file.Skip != "" || !slices.ContainsFunc(a.Categories, isLost)) {
			return file, nil
		}
	}
	return File{}, fmt.Errorf("shard %d lacks checks of %q", a.Shard, a.Path)
}
