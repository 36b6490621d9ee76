package policy

import "github.com/orangu/orangu/review"

// WithBaseline adds the known findings of a baseline, and the reasons that it gives for them.
func (p Policy) WithBaseline(baseline review.Baseline) Policy {
	p.Baseline, p.Rejected = baseline.Waivers(), rejectedIn(baseline)
	return p
}

// rejectedIn leaves out the findings of rules, which no model has made or would repeat.
func rejectedIn(baseline review.Baseline) map[string][]review.BaselineEntry {
	rejected := map[string][]review.BaselineEntry{}
	for _, entry := range baseline.Findings {
		if entry.Reason != "" && entry.Rule == "" {
			rejected[entry.Path] = append(rejected[entry.Path], entry)
		}
	}
	return rejected
}
