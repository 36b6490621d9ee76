package review

import "github.com/orangu/orangu/review/change"

// The checkers that are no rule or tool: a person, the two ways of having a model review a file,
// and a model's look at the whole change.
const (
	Person       = "person"
	Ask          = "ask"
	Repair       = "repair"
	WholeChecker = "whole-change"
)

// WholeTitle is the title of the change check of [WholeChecker].
const WholeTitle = "The change as a whole"

// Claim is what a checker says about some lines.
type Claim struct {
	// Line and EndLine are 0 in a finding on the whole file.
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
	// Fingerprint identifies the finding by its place, severity and code, not by its
	// line number. It is [Finding.ID] and then [Finding.Lasting].
	Fingerprint string `json:"fingerprint"`
	// Checker names who made the finding, and Rule which of its rules, if it has any.
	Checker string   `json:"checker,omitempty"`
	Rule    string   `json:"rule,omitempty"`
	Source  *Excerpt `json:"source,omitempty"`
	// Related are further places that explain it, in the order in which to read them.
	Related []Location `json:"related,omitempty"`
	// Fix is edits that belong together, for a fault that a Replacement alone cannot fix.
	Fix      []Edit    `json:"fix,omitempty"`
	Evidence *Evidence `json:"evidence,omitempty"`
	// Anchor is set if a forge's diff shows the lines in one hunk.
	Anchor    *Anchor `json:"anchor,omitempty"`
	Dismissed *Waiver `json:"dismissed,omitempty"`
	// By is set if a person made the finding.
	By string `json:"by,omitempty"`
	// Category is set for a finding that is in no check, and for a person's, which need not have its check's.
	Category change.Category `json:"category,omitempty"`
	// Withdrawn is why the model, on a second look, did not confirm it.
	Withdrawn string `json:"withdrawn,omitempty"`
	// LookUps are those that the model made for that second look.
	LookUps []LookUp `json:"look_ups,omitempty"`
	// Preexisting marks a fault that was there before: on lines that the change does not touch, or as its
	// reproduction shows. It does not block.
	Preexisting bool `json:"preexisting,omitempty"`
	// Echoes is the fingerprint of the finding that stands for this one: the same fault under another category,
	// or by another checker. That one may lie in another file.
	Echoes string `json:"echoes,omitempty"`

	// ruling is set once, when the finding is made.
	ruling Ruling
}

// FromModel reports whether a model made the finding, so that its confidence says something.
// Only a report of the first release has findings that name no checker.
func (f Finding) FromModel() bool {
	return IsModel(f.Checker) || f.Checker == "" && f.By == ""
}

// IsModel reports whether a checker is one of the ways of having a model review.
func IsModel(checker string) bool {
	return checker == Ask || checker == Repair || checker == WholeChecker
}

// Stands reports whether nobody has set the finding aside.
func (f Finding) Stands() bool { return f.Dismissed == nil && f.Withdrawn == "" }

// Blocks reports whether the finding fails its check: policy does not let it through, and it stands.
func (f Finding) Blocks() bool { return f.ruling != Advise && f.Stands() }

// byWeight orders the findings that block first, and then the gravest.
func byWeight(a, b Finding) int {
	switch {
	case a.Blocks() == b.Blocks():
		return a.Severity.Compare(b.Severity)
	case a.Blocks():
		return -1
	default:
		return 1
	}
}

// Anchor places a finding in a diff.
type Anchor struct {
	// OldLine is the former number of the finding's last line, or 0 if that was added.
	OldLine int `json:"old_line"`
}

// Excerpt is the code around a finding, as it was reviewed.
type Excerpt struct {
	StartLine int      `json:"start_line"`
	Lines     []string `json:"lines"`
}
