package review

import "github.com/orangu/orangu/review/change"

// The names of the checkers that are not rules or tools: a person, the two ways in which a model reviews a file, and
// the model's cross-file check.
const (
	Person       = "person"
	Ask          = "ask"
	Repair       = "repair"
	WholeChecker = "whole-change"
)

// WholeTitle is the title under which reports show the model's cross-file check, [WholeChecker].
const WholeTitle = "Cross-file check"

// Claim is a checker's statement that something is wrong with some lines.
type Claim struct {
	// Line and EndLine are 0 in a file-level finding, which is about no particular line.
	Line       int      `json:"line"`
	EndLine    int      `json:"end_line"`
	Severity   Severity `json:"severity"`
	Confidence int      `json:"confidence"`
	Message    string   `json:"message"`
	// Replacement is new text for the lines from Line to EndLine.
	Replacement string `json:"replacement,omitempty"`
}

// Finding is a claim that has been placed in its file and judged by policy. A [Placer] makes one.
type Finding struct {
	Claim
	// Fingerprint identifies the finding by its file, severity and code, so it survives a change of line numbers.
	// It is [Finding.ID] followed by [Finding.Lasting].
	Fingerprint string `json:"fingerprint"`
	// Checker names who made the finding, and Rule which of its rules, if it has any.
	Checker string   `json:"checker,omitempty"`
	Rule    string   `json:"rule,omitempty"`
	Source  *Excerpt `json:"source,omitempty"`
	// Related are other places that explain the finding, in reading order.
	Related []Location `json:"related,omitempty"`
	// Fix is a set of edits to apply together, for a fault that a Replacement alone cannot fix.
	Fix      []Edit    `json:"fix,omitempty"`
	Evidence *Evidence `json:"evidence,omitempty"`
	// Anchor is set if a forge's diff shows the lines in one hunk.
	Anchor    *Anchor `json:"anchor,omitempty"`
	Dismissed *Waiver `json:"dismissed,omitempty"`
	// By is set if a person made the finding.
	By string `json:"by,omitempty"`
	// Category is set for a finding that is not inside a check, and for a person's finding, whose category may differ
	// from its check's.
	Category change.Category `json:"category,omitempty"`
	// Withdrawn, when set, is why the model did not confirm the finding on a second look.
	Withdrawn string `json:"withdrawn,omitempty"`
	// LookUps are the queries that the model made during that second look.
	LookUps []LookUp `json:"look_ups,omitempty"`
	// Preexisting marks a fault that predates the change: either the change does not touch its lines, or its
	// reproduction fails on the base too. Such a finding does not block.
	Preexisting bool `json:"preexisting,omitempty"`
	// Echoes is set if this finding repeats another: the same fault under another category, or from another checker.
	// It is the fingerprint of the finding that is shown instead, which may be in another file.
	Echoes string `json:"echoes,omitempty"`

	// ruling is set once, when the finding is made.
	ruling Ruling
}

// FromModel reports whether a model made the finding, in which case its confidence is meaningful.
// Findings with no checker name occur only in reports from the first release.
func (f Finding) FromModel() bool {
	return IsModel(f.Checker) || f.Checker == "" && f.By == ""
}

// IsModel reports whether a checker is one of the ways of having a model review.
func IsModel(checker string) bool {
	return checker == Ask || checker == Repair || checker == WholeChecker
}

// Stands reports whether the finding is still active: neither dismissed nor withdrawn.
func (f Finding) Stands() bool { return f.Dismissed == nil && f.Withdrawn == "" }

// Blocks reports whether the finding fails its check: policy rules that it blocks, and it is neither
// dismissed nor withdrawn.
func (f Finding) Blocks() bool { return f.ruling != Advise && f.Stands() }

// byImportance orders blocking findings first, and then the most severe.
func byImportance(a, b Finding) int {
	switch {
	case a.Blocks() == b.Blocks():
		return a.Severity.Compare(b.Severity)
	case a.Blocks():
		return -1
	default:
		return 1
	}
}

// Anchor locates a finding in a forge's diff, for an inline comment.
type Anchor struct {
	// OldLine is the number that the finding's last line had before the change, or 0 if the change added that line.
	OldLine int `json:"old_line"`
}

// Excerpt is the code around a finding, as it was reviewed.
type Excerpt struct {
	StartLine int      `json:"start_line"`
	Lines     []string `json:"lines"`
}
