package review

import (
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Check is one file under one category. It passes only through a Tally or a person's approval.
type Check struct {
	Category change.Category `json:"category"`
	Gap
	Findings []Finding `json:"findings"`
	// Covered holds the lines that the model was shown in the prompts that it answered.
	Covered []change.LineRange `json:"covered,omitempty"`
	// Context lists the code from other files that the model was shown.
	Context  []Context `json:"context,omitempty"`
	Cached   bool      `json:"cached,omitempty"`
	Usage    Usage     `json:"usage,omitzero"`
	Approved *Approval `json:"approved,omitempty"`
	// Saved is what a cached check cost when it was asked.
	Saved Usage `json:"saved,omitzero"`

	// whole records that every changed line got a whole, valid answer.
	whole bool
}

// State derives the check's state.
func (c Check) State() State {
	switch {
	case slices.ContainsFunc(c.Findings, Finding.Blocks):
		return Failed
	case c.Reason != "":
		return Incomplete
	case c.whole:
		return Passed
	default:
		return Pending
	}
}

// Whole reports whether the check got all its answers, be they good or bad.
func (c Check) Whole() bool { return c.whole && c.Reason == "" }

// Unfinished is a check that ended before any answer.
func Unfinished(category change.Category, gap Gap) Check {
	tally := NewTally(category, 0)
	tally.Missed(gap)
	return tally.End()
}
