package review

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Tally gathers one checker's evidence for one check. Evidence only accumulates:
// no later answer closes a gap or removes a finding. [File.Join] puts the checks of several checkers together.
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

// Answered records a whole, valid answer for spans of the changed lines.
func (t *Tally) Answered(spans ...change.Span) { t.answered = append(t.answered, spans...) }

// Showed records lines that the checker was shown. That alone is no answer for them.
func (t *Tally) Showed(lines ...change.LineRange) {
	t.check.Covered = append(t.check.Covered, lines...)
}

// Missed records a gap. The first one is kept, except that an outage, which a
// team may choose to let through, never hides another reason.
func (t *Tally) Missed(gap Gap) { t.check.Gap = t.check.with(gap) }

// ShowedRelated records code of other files that the checker was shown.
func (t *Tally) ShowedRelated(context ...Context) {
	t.check.Context = append(t.check.Context, context...)
}

// ExaminedBy names the checker. With only, it looks for just those kinds of fault.
func (t *Tally) ExaminedBy(checker string, only ...string) {
	t.check.ExaminedBy, t.check.Only = []string{checker}, only
}

// Whole reports whether every changed line has an answer, and nothing was missed.
func (t *Tally) Whole() bool { return t.check.Reason == "" && t.answeredAll() }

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

// distinct sorts findings by line and drops exact repeats. Where several different findings share a place,
// the weightiest keeps the lasting part of the fingerprint, and the others get their own.
func distinct(findings []Finding) []Finding {
	// A dismissal must not hand one finding's lasting part, and with that its thread on a forge, to another.
	sorted := slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int {
		a.Dismissed, b.Dismissed = nil, nil
		return inFileOrder(a, b)
	})
	type saying struct{ id, message string }
	position := map[saying]int{}
	atPlace := map[string]int{}
	var out []Finding
	for _, finding := range sorted {
		said := saying{finding.ID(), finding.Message}
		if at, isRepeat := position[said]; isRepeat {
			if byWeight(finding, out[at]) < 0 {
				finding.Fingerprint = out[at].Fingerprint
				out[at] = finding
			}
			continue
		}
		position[said] = len(out)
		place, lasting := finding.Lasting(), finding.Lasting()
		// A finding that has been through here before may hold the next number already.
		for atPlace[lasting] > 0 {
			atPlace[place]++
			lasting = digest(place, strconv.Itoa(atPlace[place]))
		}
		atPlace[lasting] = 1
		finding.Fingerprint = strings.TrimSuffix(finding.Fingerprint, place) + lasting
		out = append(out, finding)
	}
	slices.SortStableFunc(out, inFileOrder)
	return out
}

func inFileOrder(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), byWeight(a, b), cmp.Compare(b.Confidence, a.Confidence))
}
