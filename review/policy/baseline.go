package policy

import "github.com/orangu/orangu/review"

// WithBaseline returns the policy with a baseline's waivers and dismissal reasons added.
func (p Policy) WithBaseline(baseline review.Baseline) Policy {
	p.Baseline, p.Rejected = baseline.Waivers(), rejectedIn(baseline)
	return p
}

// rejectedIn returns the baseline's entries that have a reason, by path, to be shown to the model.
// It omits the findings of rules, which a model did not make and would not repeat.
func rejectedIn(baseline review.Baseline) map[string][]review.BaselineEntry {
	rejected := map[string][]review.BaselineEntry{}
	for _, entry := range baseline.Findings {
		if entry.Reason != "" && entry.Rule == "" {
			rejected[entry.Path] = append(rejected[entry.Path], entry)
		}
	}
	return rejected
}
