package run

// This file turns the answers about a file into its checks.

import (
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// conclude gives one part for each answer, which [review.File.Join] puts together.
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
			// Join moves each into the check of its category, if any checker has made one.
			for _, d := range own {
				d.finding.Category = category
				parts[i].Findings = append(parts[i].Findings, d.finding)
			}
		}
	}
	return parts
}

// checkUnder gives one checker's part of a check, without its findings. It has one
// where it could have failed the check, and where it does fail it or leaves it incomplete.
func (a answer) checkUnder(category change.Category, layout layout, of subject, drafts []*draft) (_ review.Check, exists bool) {
	coverage := coverageOf(a.Result, category)
	tookPart := slices.Contains(a.asked, category) && !didNotRun(coverage)
	isJudge := tookPart && judges(a.abilities, category)
	tally := tallyOf(category, of.diff.Edits(), coverage)
	// A gap always counts. Silence counts where the checker judges, or in every check if it judges none.
	// A checker of the change has a check of its own for both.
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
	// The cost of a checker of the change is in its own check.
	if a.checker.File != nil {
		ended.Usage, ended.Saved, ended.Cached = costOf(coverage)
	}
	return ended, true
}

// ownFindingsLabel names what a checker has looked for under a category that it does not claim to judge.
func (a answer) ownFindingsLabel() string { return a.checker.Name + " findings" }

// distrust gives every check a gap if the reviewer is below policy's minimum.
func (r *run) distrust(file *review.File) {
	gap, short := r.job.Policy.Minimum.Shortfall(r.reviewer.Measured)
	if !short || file.Skip != "" {
		return
	}
	for i, ended := range file.Checks {
		// This replaces an outage too, or exit code 4 would let a model that is below the minimum through.
		// But a model that was never reached may well be measured: nobody could tell which one it is.
		if ended.Reason == "" || ended.Reason.IsOutage() && r.reviewer.Known() {
			file.Checks[i].Gap = gap
		}
	}
}
