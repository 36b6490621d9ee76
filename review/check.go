package review

import (
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Check is the review of one file under one category. A check exists only if some checker could have failed it, and it
// can pass only through a [Tally] or a person's approval.
type Check struct {
	Category change.Category `json:"category"`
	// ExaminedBy names the checkers that could have failed the check. It is empty in reports from earlier releases.
	ExaminedBy []string `json:"examined_by,omitempty"`
	// Only is set if none of those checkers examines the category in general.
	// It names the narrow kinds of fault that they do look for, such as "secrets".
	Only []string `json:"only,omitempty"`
	Gap
	Findings []Finding `json:"findings"`
	// Covered lists the lines that the model was shown in the prompts that it answered.
	Covered []change.LineRange `json:"covered,omitempty"`
	// Context lists the code from other files that the model was shown.
	Context  []Context `json:"context,omitempty"`
	Cached   bool      `json:"cached,omitempty"`
	Usage    Usage     `json:"usage,omitzero"`
	Approved *Approval `json:"approved,omitempty"`
	// Saved is what a cached check cost when it first ran.
	Saved Usage `json:"saved,omitzero"`

	// complete records that every changed line got a complete, valid answer.
	complete bool
}

// State derives the check's state.
func (c Check) State() State {
	switch {
	case slices.ContainsFunc(c.Findings, Finding.Blocks):
		return Failed
	case c.Reason != "":
		return Incomplete
	case c.complete:
		return Passed
	default:
		return Pending
	}
}

// Whole reports whether the check is complete: every changed line got an answer, with or without findings.
func (c Check) Whole() bool { return c.complete && c.Reason == "" }

// isBroad reports whether some checker examined the category in general, and not just one kind of fault in it.
func (c Check) isBroad() bool { return len(c.ExaminedBy) > 0 && len(c.Only) == 0 }

// join adds another checker's part of the same check.
// The result is complete only if both parts are: one checker's coverage cannot make up for lines that another missed.
func (c Check) join(other Check) Check {
	if c.isBroad() || other.isBroad() {
		c.Only = nil
	} else {
		c.Only = union(c.Only, other.Only)
	}
	c.ExaminedBy = union(c.ExaminedBy, other.ExaminedBy)
	for _, part := range []Check{c, other} {
		if !part.Whole() {
			c.Gap, c.complete = c.with(part.Gap), false
		}
	}
	c.Findings = slices.Concat(c.Findings, other.Findings)
	c.Covered, c.Context = merged(slices.Concat(c.Covered, other.Covered)), slices.Concat(c.Context, other.Context)
	c.Cached = c.Cached || other.Cached
	c.Usage, c.Saved = c.Usage.Plus(other.Usage), c.Saved.Plus(other.Saved)
	return c
}

// union appends to names those of more that it lacks, in order. It does not modify names.
func union(names, more []string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Unfinished returns an incomplete check that ended with the given gap before any line was answered.
func Unfinished(category change.Category, gap Gap) Check {
	tally := NewTally(category, 0)
	tally.Missed(gap)
	return tally.End()
}
