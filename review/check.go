package review

import (
	"cmp"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Check is one file under one category. A Tally is the only way to one that passed.
type Check struct {
	Category change.Category `json:"category"`
	Gap
	Findings []Finding `json:"findings"`
	// Covered holds the lines that the model saw and answered for.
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

// Context is a piece of another file that a deep review showed.
type Context struct {
	Relation string `json:"relation"`
	Path     string `json:"path"`
	Name     string `json:"name"`
	Line     int    `json:"line"`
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

// Tally gathers the evidence for one check. Evidence only accumulates: no
// later answer closes a gap or removes a finding.
type Tally struct {
	check    Check
	edits    int
	answered []change.Span
}

// NewTally begins a check that must answer for this many changed lines.
func NewTally(category change.Category, edits int) *Tally {
	return &Tally{check: Check{Category: category}, edits: edits}
}

// Found records findings. It does not count as an answer for any line.
func (t *Tally) Found(findings ...Finding) {
	t.check.Findings = append(t.check.Findings, findings...)
}

// Answered records a whole, valid answer for a span of the changed lines.
func (t *Tally) Answered(span change.Span, shown []change.LineRange) {
	t.answered = append(t.answered, span)
	t.check.Covered = append(t.check.Covered, shown...)
}

// Missed records a gap. The first one is kept, except that an outage, which a
// team may choose to let through, never hides another reason.
func (t *Tally) Missed(gap Gap) {
	if gap.Reason == "" {
		gap = notReviewed
	}
	if t.check.Reason == "" || t.check.Reason.IsOutage() && !gap.Reason.IsOutage() {
		t.check.Gap = gap
	}
}

// Spent adds to the check's cost.
func (t *Tally) Spent(usage Usage) { t.check.Usage = t.check.Usage.Plus(usage) }

// End gives the finished check, which is never Pending.
func (t *Tally) End() Check {
	check := t.check
	if check.Reason == "" && !t.answeredAll() {
		check.Gap = notReviewed
	}
	check.whole = check.Reason == ""
	check.Findings = distinct(check.Findings)
	check.Covered = merged(check.Covered)
	return check
}

func (t *Tally) answeredAll() bool {
	slices.SortFunc(t.answered, func(a, b change.Span) int { return cmp.Compare(a.From, b.From) })
	reached := 0
	for _, span := range t.answered {
		if span.From > reached {
			break
		}
		reached = max(reached, span.To)
	}
	return t.edits > 0 && reached >= t.edits
}

func merged(ranges []change.LineRange) []change.LineRange {
	var out []change.LineRange
	byStart := func(a, b change.LineRange) int { return cmp.Compare(a.Start, b.Start) }
	for _, next := range slices.SortedFunc(slices.Values(ranges), byStart) {
		if last := len(out) - 1; last >= 0 && next.Start <= out[last].End+1 {
			out[last].End = max(out[last].End, next.End)
			continue
		}
		out = append(out, next)
	}
	return out
}
