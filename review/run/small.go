package run

// This file keeps a small model from blocking correct code.
// When asked for findings, a small model reports faults in most correct changes.

import (
	"fmt"
	"slices"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
)

// A small model's findings block only once a measurement shows that it catches some defects, and that it passes all but
// maxFalseAlarmsToTrust of at least minCleanCasesToTrust correct changes.
const (
	minCleanCasesToTrust  = 10
	maxFalseAlarmsToTrust = 0.1
)

// holdBackSmallModel lets an unproven small model's findings block only if they are reproduced, unless
// policy sets model_blocks.
func (r *run) holdBackSmallModel() {
	rules := &r.job.Policy
	if !r.driver.Reviewer.IsSmall || rules.ModelBlocks != "" {
		return
	}
	why := r.whyUntrusted()
	if why == "" {
		return
	}
	rules.ModelBlocks = policy.OnlyReproduced
	r.notes = append(r.notes, fmt.Sprintf(
		"This model only advises, since it is small and %s. Its findings block only if --run reproduces them. "+
			"To measure it, run `orangu eval --mutate` with it. To let it block anyway, set `model_blocks = all` "+
			"under [policy] in the base branch's orangu.conf.", why))
}

// whyUntrusted says why the reviewer's measurement does not show that it can gate merges. It is "" if it does.
func (r *run) whyUntrusted() string {
	measured := r.reviewer.Measured
	if measured == nil || measured.Outdated {
		return "not measured"
	}
	isUnmeasured := func(category change.Category) bool {
		return len(measured.Categories) > 0 && !slices.Contains(measured.Categories, category)
	}
	asksUnmeasured := func(item change.Item) bool { return slices.ContainsFunc(item.Categories, isUnmeasured) }
	switch {
	case slices.ContainsFunc(r.selected, asksUnmeasured):
		return "was not measured in all of these categories"
	case measured.CleanCases() < minCleanCasesToTrust:
		return fmt.Sprintf("was measured on fewer than %d sound changes", minCleanCasesToTrust)
	case measured.NotCleared() > maxFalseAlarmsToTrust:
		return fmt.Sprintf("did not pass %.0f%% of sound changes when it was measured", 100*measured.NotCleared())
	case measured.Recall == 0:
		return "caught nothing when it was measured"
	}
	return ""
}
