package review

import (
	"cmp"
	"strconv"

	"github.com/orangu/orangu/review/change"
)

// Approval records that a person passed a check that the model did not.
type Approval struct {
	Waiver
	// Was is the reason why the check was incomplete before the approval, if it was.
	Was Reason `json:"was,omitempty"`
}

// IsOrEchoes reports whether the finding, or the original that it echoes, has this fingerprint or id.
func (f Finding) IsOrEchoes(fingerprint string) bool {
	isMeant := func(other string) bool { return other != "" && (other == fingerprint || ID(other) == fingerprint) }
	return isMeant(f.Fingerprint) || isMeant(f.Echoes)
}

// WithEchoes returns the finding in path with this fingerprint or id, and its echoes, which may be in other files.
// It omits findings that are dismissed or withdrawn.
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

// Remove dismisses the finding with this fingerprint or id, and reports whether anything was dismissed.
// The path is "" for a finding that belongs to no file. An incomplete check stays incomplete.
func (r *Report) Remove(path, fingerprint string, by Waiver) (removed bool) {
	// A finding and its echoes are shown as one, so they are dismissed together.
	for _, found := range r.WithEchoes(path, fingerprint) {
		found.Dismissed = &by
		removed = true
	}
	for i := range r.Files {
		r.Files[i].staySkipped()
	}
	return removed
}

// Approve passes a file on a person's authority, and removes it from the unanswered files of each cross-file check.
// It reports whether the report has such a file.
func (r *Report) Approve(path string, by Waiver) (found bool) {
	// A path appears twice in a report if the change deletes one file and renames another to the same path.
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

// Reject fails a file on a person's authority, and reports whether the report has such a file.
func (r *Report) Reject(path, by string, category change.Category, comment string) (found bool) {
	for i := range r.Files {
		if r.Files[i].Path == path {
			r.Files[i].Reject(by, category, comment)
			found = true
		}
	}
	return found
}

// Approve passes the file on a person's authority, whatever the checkers found or left undone.
func (f *File) Approve(by Waiver) {
	if f.Skip == "" && len(f.Checks) == 0 {
		f.Checks = []Check{Marked(false, nil)}
	}
	for i := range f.Checks {
		check := &f.Checks[i]
		if check.State() != Passed {
			check.Approved = &Approval{Waiver: by, Was: check.Reason}
			check.Gap = Gap{}
			check.complete = true
		}
	}
	for _, finding := range f.AllFindings() {
		if finding.Stands() {
			finding.Dismissed = &by
		}
	}
}

// Reject fails the file on a person's authority.
// The rejection is added as a finding to the category's check or, if there is no such check, to the file's first check.
func (f *File) Reject(by string, category change.Category, comment string) {
	// If the rejection is later removed, the file must return to its earlier state: skipped, or else incomplete.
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

// Marked returns a file's only check in a person's review. It is incomplete until they approve or reject the file.
func Marked(decided bool, comments []Finding) Check {
	tally := NewTally(change.Overall, 1)
	tally.ExaminedBy(Person)
	tally.Found(comments...)
	if decided {
		tally.Answered(change.Span{To: 1})
	} else {
		tally.Missed(Gap{NotReviewed, "The file was neither approved nor rejected. Run `orangu review` again."})
	}
	return tally.End()
}
