package review

import (
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Check is one file under one category. It exists only where some checker could have failed it,
// and passes only through a Tally or a person's approval.
type Check struct {
	Category change.Category `json:"category"`
	// ExaminedBy names the checkers that could have failed it. Reports of earlier releases name none.
	ExaminedBy []string `json:"examined_by,omitempty"`
	// Only is set if each of them looks for just one kind of fault. It names those kinds, such as "secrets".
	Only []string `json:"only,omitempty"`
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

// isBroad reports whether some checker has examined the category as such.
func (c Check) isBroad() bool { return len(c.ExaminedBy) > 0 && len(c.Only) == 0 }

// join adds another checker's part of the same check. Each has to cover every changed line by itself.
func (c Check) join(other Check) Check {
	if c.isBroad() || other.isBroad() {
		c.Only = nil
	} else {
		c.Only = union(c.Only, other.Only)
	}
	c.ExaminedBy = union(c.ExaminedBy, other.ExaminedBy)
	for _, part := range []Check{c, other} {
		if !part.Whole() {
			c.Gap, c.whole = c.with(part.Gap), false
		}
	}
	c.Findings = slices.Concat(c.Findings, other.Findings)
	c.Covered, c.Context = merged(slices.Concat(c.Covered, other.Covered)), slices.Concat(c.Context, other.Context)
	c.Cached = c.Cached || other.Cached
	c.Usage, c.Saved = c.Usage.Plus(other.Usage), c.Saved.Plus(other.Saved)
	return c
}

// union keeps the order in which names first appear.
func union(names, more []string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Unfinished is a check that ended before any answer.
func Unfinished(category change.Category, gap Gap) Check {
	tally := NewTally(category, 0)
	tally.Missed(gap)
	return tally.End()
}
