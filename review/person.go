package review

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/orangu/orangu/review/change"
)

// Approval records that a person passed a check that the model did not.
type Approval struct {
	Waiver
	// Was is the gap that the check had, if any.
	Was Reason `json:"was,omitempty"`
}

// IsOrEchoes reports whether the finding, or the one that it repeats, has this fingerprint or id.
func (f Finding) IsOrEchoes(fingerprint string) bool {
	isMeant := func(other string) bool { return other != "" && (other == fingerprint || ID(other) == fingerprint) }
	return isMeant(f.Fingerprint) || isMeant(f.Echoes)
}

// Remove sets one finding aside, by its fingerprint or its id, and reports whether it stood.
// A check that is incomplete stays so.
func (f *File) Remove(fingerprint string, by Waiver) (removed bool) {
	for _, check := range f.Checks {
		for i := range check.Findings {
			finding := &check.Findings[i]
			// A person reads a finding once, and so removes it with its echoes.
			if finding.IsOrEchoes(fingerprint) && finding.Stands() {
				finding.Dismissed = &by
				removed = true
			}
		}
	}
	if removed {
		f.staySkipped()
	}
	return removed
}

// Approve passes the file on a person's word, whatever the model found or left undone.
func (f *File) Approve(by Waiver) {
	if f.State() == Incomplete && len(f.Checks) == 0 {
		f.Checks = []Check{{Category: change.Overall}}
	}
	for i := range f.Checks {
		check := &f.Checks[i]
		if check.State() != Passed {
			check.Approved = &Approval{Waiver: by, Was: check.Reason}
			check.Gap = Gap{}
			check.whole = true
		}
		for j := range check.Findings {
			if check.Findings[j].Stands() {
				check.Findings[j].Dismissed = &by
			}
		}
	}
}

// Reject fails the file on a person's word. The rejection joins the category's check or, with none, the first.
func (f *File) Reject(by string, category change.Category, comment string) {
	if len(f.Checks) == 0 {
		f.Skip = ""
		f.Checks = []Check{{Category: change.Overall, whole: true}}
	}
	check := &f.Checks[max(f.indexOf(category), 0)]
	check.Findings = append(check.Findings, Finding{
		Claim:       Claim{Severity: Major, Confidence: 100, Message: cmp.Or(comment, "Rejected.")},
		Fingerprint: digest(f.Path, string(check.Category), by, strconv.Itoa(len(check.Findings))),
		Checker:     Person,
		By:          by,
		Category:    category,
	})
}

func (f *File) indexOf(category change.Category) int {
	return slices.IndexFunc(f.Checks, func(check Check) bool { return check.Category == category })
}

// Marked is the one check of a file in a person's review. Until they approve or reject, it is incomplete.
func Marked(decided bool, comments []Finding) Check {
	tally := NewTally(change.Overall, 1)
	tally.Found(comments...)
	if decided {
		tally.Answered(change.Span{To: 1})
	} else {
		tally.Missed(Gap{NotReviewed, "Nobody approved or rejected the file. Run `orangu review` again."})
	}
	return tally.End()
}
