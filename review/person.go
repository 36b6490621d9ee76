package review

import (
	"cmp"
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

// WithEchoes gives one finding of a file, by its fingerprint or its id, and its echoes, which may lie in other files.
// It leaves out those that no longer stand.
func (r *Report) WithEchoes(path, fingerprint string) (all []Filed) {
	isMeant := map[string]bool{}
	for found := range r.Findings() {
		if found.Path() == path && found.IsOrEchoes(fingerprint) {
			isMeant[found.Fingerprint] = true
		}
	}
	for found := range r.Findings() {
		isOwn := found.Path() == path && found.IsOrEchoes(fingerprint)
		if (isOwn || found.Echoes != "" && isMeant[found.Echoes]) && found.Stands() {
			all = append(all, found)
		}
	}
	return all
}

// Remove sets one finding aside, by its fingerprint or its id, and reports whether it stood.
// The path is "" for one that lies in no file. A check that is incomplete stays so.
func (r *Report) Remove(path, fingerprint string, by Waiver) (removed bool) {
	// A person reads a finding once, and so removes it with its echoes.
	for _, found := range r.WithEchoes(path, fingerprint) {
		found.Dismissed = &by
		removed = true
	}
	for i := range r.Files {
		r.Files[i].staySkipped()
	}
	return removed
}

// Approve passes a file on a person's word, and answers for it in each change check that could not.
// It reports whether the report has such a file.
func (r *Report) Approve(path string, by Waiver) (found bool) {
	// A path stands in a report twice if one file was removed from it and another moved there.
	for i := range r.Files {
		if r.Files[i].Path == path {
			r.Files[i].Approve(by)
			found = true
		}
	}
	for i := range r.ChangeChecks {
		r.ChangeChecks[i].approve(path, by)
	}
	return found
}

// Reject fails a file on a person's word, and reports whether the report has such a file.
func (r *Report) Reject(path, by string, category change.Category, comment string) (found bool) {
	for i := range r.Files {
		if r.Files[i].Path == path {
			r.Files[i].Reject(by, category, comment)
			found = true
		}
	}
	return found
}

// Approve passes the file on a person's word, whatever the model found or left undone.
func (f *File) Approve(by Waiver) {
	if f.Skip == "" && len(f.Checks) == 0 {
		f.Checks = []Check{Marked(false, nil)}
	}
	for i := range f.Checks {
		check := &f.Checks[i]
		if check.State() != Passed {
			check.Approved = &Approval{Waiver: by, Was: check.Reason}
			check.Gap = Gap{}
			check.whole = true
		}
	}
	for _, finding := range f.AllFindings() {
		if finding.Stands() {
			finding.Dismissed = &by
		}
	}
}

// Reject fails the file on a person's word. The rejection joins the category's check or, with none, the first.
func (f *File) Reject(by string, category change.Category, comment string) {
	// To remove the rejection must leave the file as it was: skipped, or else incomplete.
	if len(f.Checks) == 0 {
		f.Checks = []Check{Marked(f.Skip != "", nil)}
	}
	check := cmp.Or(f.Check(category), &f.Checks[0])
	check.Findings = append(check.Findings, Finding{
		Claim:       Claim{Severity: Major, Confidence: 100, Message: cmp.Or(comment, "Rejected.")},
		Fingerprint: digest(f.Path, string(check.Category), by, strconv.Itoa(len(check.Findings))),
		Checker:     Person,
		By:          by,
		Category:    category,
	})
}

// Marked is the one check of a file in a person's review. Until they approve or reject, it is incomplete.
func Marked(decided bool, comments []Finding) Check {
	tally := NewTally(change.Overall, 1)
	tally.ExaminedBy(Person)
	tally.Found(comments...)
	if decided {
		tally.Answered(change.Span{To: 1})
	} else {
		tally.Missed(Gap{NotReviewed, "Nobody approved or rejected the file. Run `orangu review` again."})
	}
	return tally.End()
}
