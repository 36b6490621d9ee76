package review

// This file defines a finding's supporting material: related places, fixes and evidence. All of its text is untrusted.

import (
	"slices"
	"strings"
)

// Location is a place in the project that helps to understand a finding, such as a caller or a step of a data flow.
type Location struct {
	Path string `json:"path"`
	// Line is a line number after the change, or 0 for the file in general.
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

// Suggestion returns new text for exactly the finding's lines, as a forge's suggested change requires, or "".
// This is the finding's Replacement, or else its Fix if that is a single edit of those lines in path.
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

	// The remaining fields are for a model's finding that orangu tried to reproduce with a test.

	State EvidenceState `json:"state,omitempty"`
	// Detail says why the model's second reading confirmed the test, or else why the finding was not reproduced.
	Detail string `json:"detail,omitempty"`
	// TestPath and TestSource are a new file, which the command runs.
	TestPath   string     `json:"test_path,omitempty"`
	TestSource string     `json:"test_source,omitempty"`
	OnBase     BaseResult `json:"on_base,omitempty"`
}

// EvidenceState is the outcome of trying to reproduce a finding.
type EvidenceState string

// The states of evidence.
const (
	// Reproduced means that a test fails with the change and passes with the finding's Fix, and that the model
	// confirmed the test on a second reading.
	Reproduced EvidenceState = "reproduced"
	// NotReproduced means that a test ran, and shows no fault. That does not refute the finding.
	NotReproduced EvidenceState = "not_reproduced"
	// Untested means that no valid test could be run.
	Untested EvidenceState = "untested"
)

// BaseResult is the result of running a reproduction on the code before the change.
type BaseResult string

// The results on the base.
const (
	BasePasses         BaseResult = "passes"
	BaseFailsAlike     BaseResult = "fails_alike"
	BaseFailsOtherwise BaseResult = "fails_otherwise"
	BaseCannotRun      BaseResult = "cannot_run"
)

// IsReproduced reports whether a test reproduced the finding. It is false for a nil Evidence.
func (e *Evidence) IsReproduced() bool { return e != nil && e.State == Reproduced }
