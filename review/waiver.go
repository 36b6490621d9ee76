package review

// idLength is the part of a fingerprint that people type.
const idLength = 16

// Waiver records who let a finding through, and why.
type Waiver struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// Waivers are keyed by Finding.ID. An ID covers the path, the category, the
// severity and the code, so a waiver lapses when any of them changes.
type Waivers map[string]Waiver

// ID is the short form of a fingerprint.
func ID(fingerprint string) string { return fingerprint[:min(len(fingerprint), idLength)] }

// ID is the short form of the finding's fingerprint.
func (f Finding) ID() string { return ID(f.Fingerprint) }

// Apply dismisses the check's waived findings. They stay on record, and a gap stays a gap.
func (w Waivers) Apply(check *Check) {
	for i := range check.Findings {
		if waiver, ok := w[check.Findings[i].ID()]; ok {
			check.Findings[i].Dismissed = &waiver
		}
	}
}
