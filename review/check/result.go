package check

import (
	"context"
	"errors"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Result is a checker's answer. The zero value has covered nothing.
type Result struct {
	Claims   []Claim    `json:"claims,omitempty"`
	Coverage []Coverage `json:"coverage,omitempty"`

	// The rest is for a Change checker, and bears on no state.

	// Tools names the programs that did its work, each with its version.
	Tools []string `json:"tools,omitempty"`
	// Walkthrough tells what the change does, in a few points.
	Walkthrough []string `json:"walkthrough,omitempty"`
	// Groups counts the parts in which it saw the change, if it split that up.
	Groups int `json:"groups,omitempty"`
}

// Finished is the result of a checker that has looked at all that it was given.
func Finished(claims ...Claim) Result {
	return Result{Claims: claims, Coverage: []Coverage{{Whole: true}}}
}

// NotAvailable is the result of a checker that cannot run on this machine. The sentence says why, and what to do.
func NotAvailable(sentence string) Result {
	return Result{Coverage: []Coverage{{Unavailable: sentence}}}
}

// NotApplicable is the result of a checker that has been given nothing of the kind that it looks at.
func NotApplicable() Result { return Result{Coverage: []Coverage{{NotApplicable: true}}} }

// Add takes in the result of another part of the work.
func (r *Result) Add(part Result) {
	r.Claims = append(r.Claims, part.Claims...)
	r.Coverage = append(r.Coverage, part.Coverage...)
	r.Tools = append(r.Tools, part.Tools...)
	r.Walkthrough = append(r.Walkthrough, part.Walkthrough...)
	r.Groups += part.Groups
}

// Claim says that something is wrong.
type Claim struct {
	// Path is for a Change checker. It names any file of the project, changed or not, and is empty for a fault that
	// lies in no file. A claim on a file that policy or a person has left out is dropped.
	Path string `json:"path,omitempty"`
	// Line and EndLine are numbered as after the change. An EndLine of 0 means one line,
	// and a Line that is not in the file means the whole file.
	Line    int `json:"line"`
	EndLine int `json:"end_line,omitempty"`
	// Category picks the check. If it is not one of the file's, the claim goes under the file's first.
	Category change.Category `json:"category,omitempty"`
	// Rule names the rule, for a checker that has several.
	Rule string `json:"rule,omitempty"`
	// Key names the fault, as a test's name does, and goes into the finding's id. A dismissal then holds for that
	// fault alone. A claim on no line that has no key is known by its message.
	Key string `json:"key,omitempty"`
	// Severity is major unless it is set.
	Severity review.Severity `json:"severity,omitempty"`
	// Confidence runs from 0 to 100. A claim that has none is certain.
	Confidence *int   `json:"confidence,omitempty"`
	Message    string `json:"message"`
	// Replacement is new text for the lines.
	Replacement string `json:"replacement,omitempty"`
	// Related, Fix and Evidence are as in [review.Finding]. An empty path in them means the claim's own file.
	Related  []review.Location `json:"related,omitempty"`
	Fix      []review.Edit     `json:"fix,omitempty"`
	Evidence *review.Evidence  `json:"evidence,omitempty"`
	// Withdrawn is why a second look did not confirm the claim. It stays on record and blocks nothing.
	Withdrawn string `json:"withdrawn,omitempty"`
	// LookUps are those that were made for the second look.
	LookUps []review.LookUp `json:"look_ups,omitempty"`
	// OtherLines are further places of the same fault.
	OtherLines []int `json:"other_lines,omitempty"`
	// Preexisting says that the fault was there before. The driver believes that only of lines which are untouched.
	Preexisting bool `json:"preexisting,omitempty"`
}

// Stated gives the claim as a report holds it, with its defaults filled in.
func (c Claim) Stated() review.Claim {
	stated := review.Claim{
		Line: c.Line, EndLine: c.EndLine, Severity: review.Major, Confidence: 100,
		Message: c.Message, Replacement: c.Replacement,
	}
	if c.Severity != "" {
		// A severity that is mistyped counts as the gravest, so that the mistake shows.
		stated.Severity = review.Critical
	}
	if severity, err := review.ParseSeverity(string(c.Severity)); err == nil {
		stated.Severity = severity
	}
	if c.Confidence != nil {
		stated.Confidence = min(max(*c.Confidence, 0), 100)
	}
	return stated
}

// Coverage says how a checker fared: it ran on some lines, it failed, or it could not or need not run.
type Coverage struct {
	// Path and Category narrow what this is about. Each means all if it is empty.
	Path     string          `json:"path,omitempty"`
	Category change.Category `json:"category,omitempty"`

	// Whole covers every changed line. Edits covers some, by their place in the file's diff.
	Whole bool          `json:"whole,omitempty"`
	Edits []change.Span `json:"edits,omitempty"`
	// Gap, when set, says why something went unanswered. The check is then incomplete, whatever is covered.
	Gap review.Gap `json:"gap,omitzero"`
	// Unavailable, when set, says what this machine lacks and how to get it. What is not covered otherwise is then
	// unexamined, or incomplete if policy requires the checker.
	Unavailable string `json:"unavailable,omitempty"`
	// NotApplicable says that there is nothing here for the checker to look at.
	NotApplicable bool `json:"not_applicable,omitempty"`

	// The rest is for a checker that asks a model.

	// Shown are the lines that the model saw, and Related the indexes of the related code that it saw.
	Shown   []change.LineRange `json:"shown,omitempty"`
	Related []int              `json:"related,omitempty"`
	// Usage is the cost for each category that this is about.
	Usage review.Usage `json:"usage,omitzero"`
	// Provisional keeps a whole answer out of the cache, because the next run may do better.
	Provisional bool `json:"provisional,omitempty"`
	// Cached is set by the driver, on an answer of an earlier review.
	Cached bool `json:"-"`
}

// IgnoreAdvice ends the detail of a gap in a file that no review can take.
const IgnoreAdvice = "add it to ignore under [policy] in orangu.conf on the base branch"

// Interruption gives the gap of work that stops because ctx has ended, if it has.
func Interruption(ctx context.Context) (gap review.Gap, interrupted bool) {
	const advice = " Run it again, and it goes on from the finished checks."
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return review.Gap{Reason: review.Timeout, Detail: "The review reached its time limit." + advice}, true
	case ctx.Err() != nil:
		return review.Gap{Reason: review.Cancelled, Detail: "The review was interrupted." + advice}, true
	}
	return review.Gap{}, false
}
