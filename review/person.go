package review

import (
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

// Remove sets one finding aside. A check that is incomplete stays so.
func (f *File) Remove(fingerprint string, by Waiver) {
	for _, check := range f.Checks {
		for i := range check.Findings {
			// A person who reads a finding once removes it with its echoes.
			if finding := &check.Findings[i]; finding.Stands() && (finding.Fingerprint == fingerprint || finding.Echoes == fingerprint) {
				finding.Blocking, finding.Dismissed = false, &by
			}
		}
	}
}

// Approve passes the file on a person's word, whatever the model found or left undone.
func (f *File) Approve(by Waiver) {
	if f.State() == Incomplete && len(f.Checks) == 0 {
		f.Checks = []Check{{Category: change.Overall}}
	}
	for i := range f.Checks {
		check := &f.Checks[i]
		if check.State() != Passed || !check.Whole() {
			check.Approved, check.Gap, check.whole = &Approval{by, check.Reason}, Gap{}, true
		}
		for _, finding := range check.Findings {
			f.Remove(finding.Fingerprint, by)
		}
	}
}

// Reject fails the file on a person's word.
func (f *File) Reject(by string, category change.Category, comment string) {
	if len(f.Checks) == 0 {
		f.Skip, f.Checks = "", []Check{{Category: change.Overall, whole: true}}
	}
	if comment == "" {
		comment = "Rejected."
	}
	check := &f.Checks[max(slices.IndexFunc(f.Checks, func(c Check) bool { return c.Category == category }), 0)]
	check.Findings = append(check.Findings, Finding{
		Claim: Claim{Severity: Major, Confidence: 100, Message: comment}, Blocking: true, By: by, Category: category,
		Fingerprint: digest(f.Path, string(check.Category), by, strconv.Itoa(len(check.Findings))),
	})
}

// Marked is the one check of a file in a person's review. Until they approve or reject, it is incomplete.
func Marked(decided bool, comments []Finding) Check {
	tally := NewTally(change.Overall, 1)
	if tally.Found(comments...); decided {
		tally.Answered(change.Span{To: 1}, nil)
	} else {
		tally.Missed(Gap{NotReviewed, "Nobody approved or rejected the file. Run `orangu review` again."})
	}
	return tally.End()
}

// Replace takes a new result for the checks that were incomplete. What had
// been found or said under them is kept unless it was found again.
func (f *File) Replace(again File) {
	if again.State() == Skipped && f.State() == Incomplete {
		*f = again
	}
	for _, fresh := range again.Checks {
		at := slices.IndexFunc(f.Checks, func(c Check) bool { return c.Category == fresh.Category && !c.Whole() })
		if at < 0 {
			continue
		}
		for _, old := range f.Checks[at].Findings {
			fresh.Findings = append(slices.DeleteFunc(fresh.Findings, func(found Finding) bool { return found.Fingerprint == old.Fingerprint }), old)
		}
		f.Checks[at] = fresh
	}
	f.MarkEchoes()
}
