package review

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// SchemaVersion is the version of the report's JSON form.
const SchemaVersion = 1

// The JSON form includes each derived state, for other programs to read. Unmarshalling derives the states again, and
// rejects a document whose stored states do not match. The plain types have no methods; without them, MarshalJSON would
// call itself forever.
type (
	plainReport  Report
	plainFile    File
	plainCheck   Check
	plainFinding Finding

	reportJSON struct {
		SchemaVersion int   `json:"schema_version"`
		State         State `json:"state"`
		plainReport
		ChangeChecks []changeCheckJSON `json:"change_checks,omitempty"`
		// WholeChange repeats the model's cross-file check under the key that existing scripts read.
		WholeChange *changeCheckJSON `json:"whole_change,omitempty"`
		Dollars     float64          `json:"dollars,omitempty"`
	}
	changeCheckJSON struct {
		State State `json:"state"`
		ChangeCheck
	}
	fileJSON struct {
		Path  string `json:"path"`
		State State  `json:"state"`
		plainFile
	}
	checkJSON struct {
		State State `json:"state"`
		plainCheck
	}
	// This Claim shadows the Claim in plainFinding, so that "blocking" is written right after the claim's fields.
	findingJSON struct {
		Claim
		Blocking bool `json:"blocking"`
		plainFinding
	}
)

// MarshalJSON adds the schema version and the derived state.
func (r *Report) MarshalJSON() ([]byte, error) {
	doc := reportJSON{SchemaVersion: SchemaVersion, State: r.State(), plainReport: plainReport(*r), Dollars: r.Dollars()}
	for _, check := range r.ChangeChecks {
		if !check.Finished() && check.Reason == "" {
			check.Gap = notReviewed
		}
		written := changeCheckJSON{r.StateOf(&check), check}
		doc.ChangeChecks = append(doc.ChangeChecks, written)
		if check.Checker == WholeChecker && written.State != Skipped {
			doc.WholeChange = &written
		}
	}
	doc.Files, doc.Scope.Untracked = orEmpty(r.Files), orEmpty(r.Scope.Untracked)
	return json.Marshal(doc)
}

// UnmarshalJSON reads a report of this schema version.
func (r *Report) UnmarshalJSON(data []byte) error {
	var head struct {
		SchemaVersion int `json:"schema_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	if head.SchemaVersion != SchemaVersion {
		return fmt.Errorf("schema_version is %d, and this orangu reads version %d", head.SchemaVersion, SchemaVersion)
	}
	var doc reportJSON
	if err := json.Unmarshal(data, &doc); err != nil {
		return err
	}
	*r = Report(doc.plainReport)
	// Reports with prompt version 1 have no "deep" field.
	// In that version only a deep review showed related code, so related code implies a deep review.
	for file, check := range r.Checks() {
		file.Deep = file.Deep || r.Reviewer.PromptVersion == 1 && len(check.Context) > 0
	}
	if err := r.readChangeChecks(doc.ChangeChecks, doc.WholeChange); err != nil {
		return err
	}
	return agree("the review", doc.State, r.State())
}

// readChangeChecks loads the cross-file checks and verifies their stored states.
// The legacy argument is the document's "whole_change" entry, and may be nil.
func (r *Report) readChangeChecks(all []changeCheckJSON, legacy *changeCheckJSON) error {
	for _, stored := range all {
		r.ChangeChecks = append(r.ChangeChecks, stored.read())
	}
	// An earlier release wrote only whole_change.
	if legacy != nil && r.ChangeCheck(WholeChecker) == nil {
		legacy.Checker, legacy.Title = WholeChecker, WholeTitle
		r.ChangeChecks = append(r.ChangeChecks, legacy.read())
	}
	for i, stored := range all {
		if err := agree(fmt.Sprintf("the check %q", stored.Checker), stored.State, r.StateOf(&r.ChangeChecks[i])); err != nil {
			return err
		}
	}
	if legacy == nil {
		return nil
	}
	return agree("whole_change", legacy.State, r.StateOf(r.ChangeCheck(WholeChecker)))
}

func (c changeCheckJSON) read() ChangeCheck {
	c.Outcome = cmp.Or(outcomes[c.State], Ran)
	return c.ChangeCheck
}

// outcomes maps a stored state back to its [Outcome], which is not written to JSON.
var outcomes = map[State]Outcome{Unexamined: NotAvailable, Skipped: NotApplicable}

// MarshalJSON adds the derived state.
func (f File) MarshalJSON() ([]byte, error) {
	f.Checks = orEmpty(f.Checks)
	return json.Marshal(fileJSON{f.Path, f.State(), plainFile(f)})
}

// UnmarshalJSON reads a file whose state follows from its checks.
func (f *File) UnmarshalJSON(data []byte) error {
	var doc fileJSON
	if err := json.Unmarshal(data, &doc); err != nil {
		return err
	}
	*f = File(doc.plainFile)
	f.Path = doc.Path
	return agree(fmt.Sprintf("%q", f.Path), doc.State, f.State())
}

// MarshalJSON adds the derived state. A check that never ended is written as incomplete.
func (c Check) MarshalJSON() ([]byte, error) {
	if !c.complete && c.Reason == "" {
		c.Gap = notReviewed
	}
	c.Findings = orEmpty(c.Findings)
	return json.Marshal(checkJSON{c.State(), plainCheck(c)})
}

// UnmarshalJSON reads a check whose state follows from its findings and gap.
func (c *Check) UnmarshalJSON(data []byte) error {
	var doc checkJSON
	if err := json.Unmarshal(data, &doc); err != nil {
		return err
	}
	*c = Check(doc.plainCheck)
	c.complete = c.Reason == ""
	return agree(fmt.Sprintf("a %q check", c.Category), doc.State, c.State())
}

// MarshalJSON adds whether the finding blocks.
func (f Finding) MarshalJSON() ([]byte, error) {
	return json.Marshal(findingJSON{f.Claim, f.Blocks(), plainFinding(f)})
}

// UnmarshalJSON reads a finding. If "blocking" is absent, the finding blocks.
func (f *Finding) UnmarshalJSON(data []byte) error {
	doc := findingJSON{Blocking: true}
	if err := json.Unmarshal(data, &doc); err != nil {
		return err
	}
	*f = Finding(doc.plainFinding)
	f.Claim = doc.Claim
	if !doc.Blocking && f.Stands() {
		f.ruling = Advise
	}
	return nil
}

func agree(subject string, stored, derived State) error {
	if stored != derived {
		return fmt.Errorf("%s is marked %q, but its content makes it %s", subject, stored, derived)
	}
	return nil
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
