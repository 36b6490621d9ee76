package review

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Merge joins the shard reports of one review. The files of a missing shard become incomplete.
// A repeated shard, or a shard of a different review, is an error.
func Merge(reports []*Report) (*Report, error) {
	if len(reports) == 0 {
		return nil, errors.New("there is no report to merge")
	}
	if len(reports) == 1 && reports[0].Scope.Shard == nil {
		return reports[0], nil
	}
	byIndex, lead, err := validateShards(reports)
	if err != nil {
		return nil, err
	}
	shard := lead.Scope.Shard
	merged := &Report{
		Scope: lead.Scope, Reviewer: lead.Reviewer, Checkers: lead.Checkers, Version: lead.Version, StartedAt: lead.StartedAt,
	}
	merged.Scope.Shard = nil
	taken := map[int]int{}
	for _, assignment := range shard.Plan {
		file, err := assignment.take(byIndex[assignment.Shard], taken[assignment.Shard])
		if err != nil {
			return nil, err
		}
		taken[assignment.Shard]++
		merged.Files = append(merged.Files, file)
	}
	owners := map[string]int{}
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		report := byIndex[index]
		if err := merged.absorb(report, report.Files[taken[index]:]); err != nil {
			return nil, fmt.Errorf("shard %d %w", index, err)
		}
		maps.Copy(owners, report.Scope.Shard.Checkers)
	}
	if err := merged.settleChangeChecks(owners); err != nil {
		return nil, err
	}
	// A missing shard that had nothing to review leaves no gap in the report, so it must be an error instead.
	for index := 1; index <= shard.Count; index++ {
		if byIndex[index] == nil && !merged.lacksAShard() {
			return nil, fmt.Errorf("shard %d is missing", index)
		}
	}
	merged.MarkEchoes()
	return merged, nil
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

// validateShards checks that the reports are shards of one review by one reviewer, and returns a copy of each, keyed by
// shard index. The lead is the shard that knows most about the reviewer; the order of the reports does not affect it.
func validateShards(reports []*Report) (byIndex map[int]*Report, lead *Report, _ error) {
	byIndex = map[int]*Report{}
	for i, report := range reports {
		if err := report.splitsAs(reports[0]); err != nil {
			return nil, nil, fmt.Errorf("report %d %w", i+1, err)
		}
		index := report.Scope.Shard.Index
		if byIndex[index] != nil {
			return nil, nil, fmt.Errorf("shard %d is given twice", index)
		}
		byIndex[index] = report.Clone()
	}
	lead = slices.MaxFunc(reports, func(a, b *Report) int {
		return cmp.Or(cmp.Compare(a.Reviewer.knowledge(), b.Reviewer.knowledge()), b.Scope.Shard.Index-a.Scope.Shard.Index)
	})
	for i, report := range reports {
		if report.Scope.Shard.Instructions != lead.Scope.Shard.Instructions || !report.sameReviewer(lead) {
			return nil, nil, fmt.Errorf("report %d used a different model, prompt or policy than the others", i+1)
		}
	}
	return byIndex, lead, nil
}

// splitsAs checks that r is a shard of the same change as first, split in the same way.
// The caller must already have checked first against itself.
func (r *Report) splitsAs(first *Report) error {
	shard := r.Scope.Shard
	switch {
	case shard == nil || shard.Index < 1 || shard.Index > shard.Count || shard.Count > MaxShards:
		return errors.New("is not a shard; make each with `orangu ci --shard I/N`")
	case r.Scope.Head != first.Scope.Head || r.Scope.Base != first.Scope.Base || r.Scope.Mode != first.Scope.Mode:
		return errors.New("covers different commits than the first")
	case shard.Count != first.Scope.Shard.Count || !reflect.DeepEqual(shard.Plan, first.Scope.Shard.Plan):
		return errors.New("splits the review differently from the first")
	}
	return nil
}

// knowledge is how much a shard has learned about its model.
type knowledge int

const (
	// A shard with no files never asks, and so may not even have the model's name.
	knowsNothing knowledge = iota
	knowsName
	knowsModel
)

func (r Reviewer) knowledge() knowledge {
	switch {
	case r.Known():
		return knowsModel
	case r.Model != "":
		return knowsName
	default:
		return knowsNothing
	}
}

// sameReviewer reports whether a shard used the same model, prompts and checkers as the lead.
// It compares only what the shard was able to learn about the model.
func (r *Report) sameReviewer(lead *Report) bool {
	ours, theirs := r.Reviewer, lead.Reviewer
	switch {
	case ours.Blocks.Severity != theirs.Blocks.Severity:
		return false
	case ours.knowledge() == knowsNothing:
		return true
	case ours.named() != theirs.named():
		return false
	// The prompts and the calibrated confidence depend on the model.
	// A shard that never reached the model only guessed them, so they are not compared.
	case ours.knowledge() < theirs.knowledge():
		return slices.Equal(WithoutModel(r.Checkers), WithoutModel(lead.Checkers))
	default:
		return ours.Blocks == theirs.Blocks && ours.PromptVersion == theirs.PromptVersion && slices.Equal(r.Checkers, lead.Checkers)
	}
}

// absorb merges everything from a shard's report except its planned files.
// The others argument is the files that follow the planned ones in that report: unchanged files with findings.
func (r *Report) absorb(part *Report, others []File) error {
	for _, file := range others {
		if file.Status != change.Unchanged {
			return errors.New("has files that are not in the plan")
		}
		r.JoinUnchanged(file)
	}
	r.Usage, r.Seconds = r.Usage.Plus(part.Usage), max(r.Seconds, part.Seconds)
	if part.StartedAt.Before(r.StartedAt) {
		r.StartedAt = part.StartedAt
	}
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

// settleChangeChecks adds to each file the results that other shards' cross-file checks have for it, and records a gap
// for each cross-file checker that no shard ran.
func (r *Report) settleChangeChecks(owners map[string]int) error {
	// A path appears twice in a report if the change deletes one file and renames another to the same path.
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
	// Sort the checks as an unsharded review would: in the order of the checkers.
	rank := func(check ChangeCheck) int {
		return slices.IndexFunc(r.Checkers, func(checker Checker) bool { return checker.Name == check.Checker })
	}
	slices.SortStableFunc(r.ChangeChecks, func(a, b ChangeCheck) int { return rank(a) - rank(b) })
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

// take returns the assigned file from its shard's report. If the report is nil, the file's checks are incomplete.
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
