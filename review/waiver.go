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

// Waive dismisses the file's waived findings. They stay on record, and a gap stays a gap.
func (f *File) Waive(waivers Waivers) {
	for _, check := range f.Checks {
		for i := range check.Findings {
			if waiver, ok := waivers[check.Findings[i].ID()]; ok {
				check.Findings[i].Dismissed = &waiver
			}
		}
	}
	// This comes after, because a finding that is dismissed can no longer stand for its echoes.
	f.MarkEchoes()
	f.staySkipped()
}

// staySkipped keeps rules alone from passing a file that no model saw. A skipped
// file keeps its check only while that fails or is incomplete.
func (f *File) staySkipped() {
	if f.Skip == "" || f.State() != Passed {
		return
	}
	for _, check := range f.Checks {
		for _, finding := range check.Findings {
			finding.Category = check.Category
			f.Findings = append(f.Findings, finding)
		}
	}
	f.Checks = nil
}
