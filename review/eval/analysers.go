package eval

// This file separates the analysers' findings from the model's. Analysers count in an evaluation as they do in a
// review, but the measurement that is stored for a model must not depend on them.

import (
	"slices"
	"sync"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/analysers"
	"github.com/orangu/orangu/review/policy"
)

var analyserNames = sync.OnceValue(func() (names []string) {
	for _, checker := range analysers.Checkers(analysers.Machine{}) {
		names = append(names, checker.Name)
	}
	return names
})

func isAnalyser(checker string) bool { return slices.Contains(analyserNames(), checker) }

// analysersModes returns what policy says about the analysers, and nothing about other checkers.
func analysersModes(basePolicy policy.Policy) map[string]policy.Mode {
	modes := map[string]policy.Mode{}
	for name, mode := range basePolicy.Checkers {
		if name == analysers.Group || isAnalyser(name) {
			modes[name] = mode
		}
	}
	return modes
}

// withoutAnalysers returns copies of the reports in which every analyser's findings are dismissed.
func withoutAnalysers(runs []Run) []Run {
	copies := make([]Run, len(runs))
	for i, reports := range runs {
		for _, report := range reports {
			report = report.Clone()
			for found := range report.Findings() {
				if isAnalyser(found.Checker) {
					found.Dismissed = &review.Waiver{}
				}
			}
			copies[i] = append(copies[i], report)
		}
	}
	return copies
}

// unfinishedAnalyser returns the name of an analyser that left a case incomplete, or "".
func unfinishedAnalyser(runs []Run) string {
	for _, report := range slices.Concat(runs...) {
		for _, check := range report.ChangeChecks {
			if isAnalyser(check.Checker) && !check.Finished() {
				return check.Checker
			}
		}
	}
	return ""
}

// unavailableAnalysers names the analysers that had something to examine in a case, but could not run.
func unavailableAnalysers(runs []Run) (names []string) {
	for _, report := range slices.Concat(runs...) {
		for _, check := range report.ChangeChecks {
			if isAnalyser(check.Checker) && check.Outcome == review.NotAvailable {
				names = append(names, check.Checker)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
