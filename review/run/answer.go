package run

import (
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
)

// answer is what one checker said about one file under one category.
type answer struct {
	checker  string
	category change.Category
	result   check.Result
	cached   bool
}

// answers has one for each category that the checker was asked.
type answers map[change.Category]*answer

// hasStrays reports whether some claim has joined a check only because its own category was not asked.
func (all answers) hasStrays() bool {
	for category, own := range all {
		if slices.ContainsFunc(own.result.Claims, func(claim check.Claim) bool { return claim.Category != category }) {
			return true
		}
	}
	return false
}

// split shares out a result over the categories that were asked. No claim is lost: one that
// names none of them joins the first.
func split(checker string, result check.Result, asked []change.Category) answers {
	all := answers{}
	for _, category := range asked {
		own := &answer{checker: checker, category: category}
		for _, coverage := range result.Coverage {
			if coverage.Category == "" || coverage.Category == category {
				own.result.Coverage = append(own.result.Coverage, coverage)
			}
		}
		all[category] = own
	}
	for _, claim := range result.Claims {
		own := all[claim.Category]
		if own == nil {
			own = all[asked[0]]
		}
		own.result.Claims = append(own.result.Claims, claim)
	}
	return all
}

// covered tallies the answer's coverage, without its claims.
func (a *answer) covered(diff *change.Diff) *review.Tally {
	tally := review.NewTally(a.category, diff.Edits())
	for _, coverage := range a.result.Coverage {
		tally.Showed(coverage.Shown...)
		tally.Answered(coverage.Edits...)
		if coverage.Whole {
			tally.Answered(diff.All())
		}
		if coverage.Gap != (review.Gap{}) {
			tally.Missed(coverage.Gap)
		}
	}
	return tally
}

// tally gives all the evidence in the answer, with its claims placed in the file and judged.
func (a *answer) tally(of subject, offered []check.Related, rules policy.Policy) *review.Tally {
	tally := a.covered(of.diff)
	if !a.cached {
		tally.Spent(a.usage())
	}
	for i, related := range offered {
		shows := func(coverage check.Coverage) bool { return slices.Contains(coverage.Related, i) }
		if slices.ContainsFunc(a.result.Coverage, shows) {
			tally.ShowedRelated(related.Context)
		}
	}
	tally.Found(a.findings(of, rules)...)
	return tally
}

// findings has policy judge the claims, and places them in the file.
func (a *answer) findings(of subject, rules policy.Policy) []review.Finding {
	var findings []review.Finding
	for _, claim := range a.result.Claims {
		if rules.Disables(claim.Rule, of.diff.Entry.Path()) {
			continue
		}
		judged, ruling := rules.Judge(a.checker, claim.Stated())
		origin := review.Origin{Checker: a.checker, Rule: claim.Rule, Category: a.category}
		preexisting := claim.Preexisting && of.isUntouched(claim)
		if preexisting {
			ruling = review.Advise
		}
		judged.Message += of.alsoAt(claim)
		finding := of.place(judged, origin, ruling)
		finding.Withdrawn, finding.LookUps = of.masker.Text(claim.Withdrawn), claim.LookUps
		finding.Preexisting = preexisting
		findings = append(findings, finding)
	}
	return findings
}

// usage is what the answer cost when it was asked.
func (a *answer) usage() review.Usage {
	var usage review.Usage
	for _, coverage := range a.result.Coverage {
		usage = usage.Plus(coverage.Usage)
	}
	return usage
}

// worthKeeping reports whether the answer may stand in for asking again.
func (a *answer) worthKeeping(diff *change.Diff) bool {
	isProvisional := func(coverage check.Coverage) bool { return coverage.Provisional }
	return a.covered(diff).Whole() && !slices.ContainsFunc(a.result.Coverage, isProvisional)
}
