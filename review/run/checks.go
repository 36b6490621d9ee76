package run

// This file turns the answers about a file into its checks.

import (
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// conclude turns each checker's answer into a partial file with checks and findings.
// [review.File.Join] combines the parts.
func (r *run) conclude(of subject, layout layout, answers []answer) []review.File {
	drafts := r.findings(of, layout, answers)
	parts := make([]review.File, len(answers))
	for i, a := range answers {
		for _, category := range layout.selected {
			var own []*draft
			for _, d := range drafts {
				if d.origin.Checker == a.checker.Name && d.category == category {
					own = append(own, d)
				}
			}
			ended, exists := a.checkUnder(category, layout, of, own)
			if exists {
				parts[i].Checks = append(parts[i].Checks, ended)
			}
			// Join will move each finding into the check of its category, if any checker has created that check.
			for _, d := range own {
				d.finding.Category = category
				parts[i].Findings = append(parts[i].Findings, d.finding)
			}
		}
	}
	return parts
}

// checkUnder returns one checker's part of a check, without its findings.
// The part exists if the checker could have failed the check, actually fails it, or leaves it incomplete.
func (a answer) checkUnder(category change.Category, layout layout, of subject, drafts []*draft) (_ review.Check, exists bool) {
	coverage := coverageOf(a.Result, category)
	tookPart := slices.Contains(a.asked, category) && !didNotRun(coverage)
	isJudge := tookPart && judges(a.abilities, category)
	tally := tallyOf(category, of.diff.Edits(), coverage)
	// An explicit gap always makes a check incomplete. Missing coverage does so under the categories that the checker
	// judges or, if it judges none, under every category. A cross-file checker reports both in its own ChangeCheck.
	judgesNone := len(judged(layout.selected, a.abilities)) == 0
	fallsShort := tookPart && a.checker.File != nil && (firstGap(coverage).Reason != "" || judgesNone && !tally.Whole())
	wouldBlock := slices.ContainsFunc(drafts, func(d *draft) bool { return d.ruling == review.Block })
	switch {
	case isJudge:
		tally.ExaminedBy(a.checker.Name, limitsOf(a.abilities, category)...)
	case fallsShort:
		tally.ExaminedBy(a.checker.Name, a.ownFindingsLabel())
	case wouldBlock:
		coverage = []check.Coverage{{Whole: true}}
		tally = tallyOf(category, 1, coverage)
		tally.ExaminedBy(a.checker.Name, a.ownFindingsLabel())
	default:
		return review.Check{}, false
	}
	for i, related := range of.related {
		shows := func(coverage check.Coverage) bool { return slices.Contains(coverage.Related, i) }
		if slices.ContainsFunc(coverage, shows) {
			tally.ShowedRelated(related.Context)
		}
	}
	ended := tally.End()
	ended.Detail = of.masker.Text(ended.Detail)
	// A cross-file checker's cost is recorded in its ChangeCheck instead.
	if a.checker.File != nil {
		ended.Usage, ended.Saved, ended.Cached = costOf(coverage)
	}
	return ended, true
}

// ownFindingsLabel returns the [review.Check.Only] label for a check under a category that the checker does not judge.
func (a answer) ownFindingsLabel() string { return a.checker.Name + " findings" }

// enforceMinimum makes every check of the file incomplete if the reviewer is below the accuracy that policy requires.
func (r *run) enforceMinimum(file *review.File) {
	gap, short := r.job.Policy.Minimum.Shortfall(r.reviewer.Measured)
	if !short || file.Skip != "" {
		return
	}
	for i, ended := range file.Checks {
		// The gap also replaces an outage; otherwise exit code 4 would let a model below the minimum through.
		// The exception is a model that was never reached: its identity is unknown, so it may have a good measurement.
		if ended.Reason == "" || ended.Reason.IsOutage() && r.reviewer.Known() {
			file.Checks[i].Gap = gap
		}
	}
}
