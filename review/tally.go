package review

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Tally collects one checker's findings and coverage for one check. Evidence only accumulates: a later answer never
// closes a gap or removes a finding. [File.Join] combines the checks of several checkers.
type Tally struct {
	check    Check
	edits    int
	answered []change.Span
}

// NewTally begins a check that must cover the given number of changed lines.
func NewTally(category change.Category, edits int) *Tally {
	return &Tally{check: Check{Category: category}, edits: edits}
}

// Found records findings. It does not count as an answer for any line.
func (t *Tally) Found(findings ...Finding) {
	t.check.Findings = append(t.check.Findings, findings...)
}

// Answered records a complete, valid answer for spans of the changed lines.
func (t *Tally) Answered(spans ...change.Span) { t.answered = append(t.answered, spans...) }

// Showed records lines that the checker was shown. Showing a line does not count as an answer for it.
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

// ExaminedBy records the checker's name. If only is not empty, the checker looks for just those kinds of fault.
func (t *Tally) ExaminedBy(checker string, only ...string) {
	t.check.ExaminedBy, t.check.Only = []string{checker}, only
}

// Whole reports whether every changed line has an answer, and nothing was missed.
func (t *Tally) Whole() bool { return t.check.Reason == "" && t.answeredAll() }

// End returns the finished check, which is never Pending.
func (t *Tally) End() Check {
	check := t.check
	if check.Reason == "" && !t.answeredAll() {
		check.Gap = notReviewed
	}
	check.complete = check.Reason == ""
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

// distinct sorts findings by line and drops exact duplicates. If several different findings have the same lasting part
// in their fingerprints, the most important finding keeps it, and each of the others gets a new one.
func distinct(findings []Finding) []Finding {
	// Ignore dismissals when sorting. Otherwise dismissing a finding would pass its lasting part, and with it the
	// finding's comment thread on a forge, to another finding.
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
			if byImportance(finding, out[at]) < 0 {
				finding.Fingerprint = out[at].Fingerprint
				out[at] = finding
			}
			continue
		}
		position[said] = len(out)
		place, lasting := finding.Lasting(), finding.Lasting()
		// Loop, because a finding numbered by an earlier call may already use the next number.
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
	return cmp.Or(cmp.Compare(a.Line, b.Line), byImportance(a, b), cmp.Compare(b.Confidence, a.Confidence))
}
