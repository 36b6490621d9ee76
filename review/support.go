package review

// This file holds what a finding can bring along besides its message. All of its text is untrusted.

import (
	"slices"
	"strings"
)

// Location is a place in the project that helps to understand a finding, such as a caller or a step of a data flow.
type Location struct {
	Path string `json:"path"`
	// Line is numbered as after the change, and is 0 for the file as a whole.
	Line    int    `json:"line"`
	EndLine int    `json:"end_line,omitempty"`
	Message string `json:"message,omitempty"`
}

// Edit is one part of a fix. It replaces complete lines, each with its line ending.
type Edit struct {
	Path string `json:"path"`
	// Line is where Old starts. If Old is empty, New goes above that line.
	Line int    `json:"line"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// EndLine is the last line that the edit replaces, or the one before Line if it replaces none.
func (e Edit) EndLine() int { return e.Line - 1 + len(slices.Collect(strings.Lines(e.Old))) }

// Suggestion gives new text for exactly the finding's lines in its file, as a forge needs it, or "".
// That is its Replacement, or else its Fix if that is one edit of those lines.
func (f Finding) Suggestion(path string) string {
	if f.Replacement != "" || len(f.Fix) != 1 {
		return f.Replacement
	}
	if edit := f.Fix[0]; edit.Path == path && edit.Line == f.Line && edit.EndLine() == f.EndLine {
		return edit.New
	}
	return ""
}

// Evidence is a command that shows a fault, and what it printed.
type Evidence struct {
	Command string `json:"command,omitempty"`
	Output  string `json:"output,omitempty"`

	// The rest is for a model's finding that has been put to the test.

	State EvidenceState `json:"state,omitempty"`
	// Detail says why the second reader confirms the test, or else why there is no reproduction.
	Detail string `json:"detail,omitempty"`
	// TestPath and TestSource are a new file, which the command runs.
	TestPath   string     `json:"test_path,omitempty"`
	TestSource string     `json:"test_source,omitempty"`
	OnBase     BaseResult `json:"on_base,omitempty"`
}

// EvidenceState is what has come of putting a finding to the test.
type EvidenceState string

// The states of evidence.
const (
	// Reproduced means that a test fails with the change and passes with the finding's Fix, and that a second reader confirms it.
	Reproduced EvidenceState = "reproduced"
	// NotReproduced means that a test ran, and shows no fault. That does not refute the finding.
	NotReproduced EvidenceState = "not_reproduced"
	// Untested means that no valid test could be run.
	Untested EvidenceState = "untested"
)

// BaseResult is how a reproduction fares before the change.
type BaseResult string

// The results on the base.
const (
	BasePasses         BaseResult = "passes"
	BaseFailsAlike     BaseResult = "fails_alike"
	BaseFailsOtherwise BaseResult = "fails_otherwise"
	BaseCannotRun      BaseResult = "cannot_run"
)

// IsReproduced holds for no nil Evidence.
func (e *Evidence) IsReproduced() bool { return e != nil && e.State == Reproduced }
