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

	// The remaining fields are for cross-file checkers, and never affect the verdict.

	// Tools names the programs that did its work, each with its version.
	Tools []string `json:"tools,omitempty"`
	// Walkthrough tells what the change does, in a few points.
	Walkthrough []string `json:"walkthrough,omitempty"`
	// Groups counts the batches into which the checker split the change, if it did.
	Groups int `json:"groups,omitempty"`
}

// Finished returns the result of a checker that has examined everything it was given.
func Finished(claims ...Claim) Result {
	return Result{Claims: claims, Coverage: []Coverage{{Whole: true}}}
}

// NotAvailable is the result of a checker that cannot run on this machine. The sentence says why, and what to do.
func NotAvailable(sentence string) Result {
	return Result{Coverage: []Coverage{{Unavailable: sentence}}}
}

// NotApplicable returns the result of a checker that was given nothing of the kind that it examines.
func NotApplicable() Result { return Result{Coverage: []Coverage{{NotApplicable: true}}} }

// Add merges the result of another part of the work into r.
func (r *Result) Add(part Result) {
	r.Claims = append(r.Claims, part.Claims...)
	r.Coverage = append(r.Coverage, part.Coverage...)
	r.Tools = append(r.Tools, part.Tools...)
	r.Walkthrough = append(r.Walkthrough, part.Walkthrough...)
	r.Groups += part.Groups
}

// Claim is a checker's statement that something is wrong. The driver applies policy to it and makes it a finding.
type Claim struct {
	// Path is set by cross-file checkers. It names any file of the project, changed or not, and is empty for a fault
	// that belongs to no file. A claim on a file that policy or a person has excluded is dropped.
	Path string `json:"path,omitempty"`
	// Line and EndLine are line numbers after the change. An EndLine of 0 means a single line.
	// If Line is not in the file, the claim is about the file in general.
	Line    int `json:"line"`
	EndLine int `json:"end_line,omitempty"`
	// Category selects the check. If the file does not have this category, the claim goes under the
	// file's first category.
	Category change.Category `json:"category,omitempty"`
	// Rule names the rule, for a checker that has several.
	Rule string `json:"rule,omitempty"`
	// Key identifies the fault, for example by the name of a failing test. It is hashed into the finding's id, so that
	// a dismissal covers only this fault. A claim with neither a line nor a key is identified by its message.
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
	// Withdrawn, when set, is why a second look did not confirm the claim.
	// The claim stays in the report, but does not block.
	Withdrawn string `json:"withdrawn,omitempty"`
	// LookUps are the queries that the model made during the second look.
	LookUps []review.LookUp `json:"look_ups,omitempty"`
	// OtherLines are other lines that have the same fault.
	OtherLines []int `json:"other_lines,omitempty"`
	// Preexisting says that the fault predates the change.
	// The driver accepts this only if the change does not touch the claim's lines.
	Preexisting bool `json:"preexisting,omitempty"`
}

// Stated converts the claim to the form used in reports, with its defaults filled in.
func (c Claim) Stated() review.Claim {
	stated := review.Claim{
		Line: c.Line, EndLine: c.EndLine, Severity: review.Major, Confidence: 100,
		Message: c.Message, Replacement: c.Replacement,
	}
	if c.Severity != "" {
		// A mistyped severity counts as critical, so that the mistake is noticed.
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

// Coverage says how much a checker examined: it ran on some or all changed lines, it failed, or it
// could not or did not need to run.
type Coverage struct {
	// Path and Category limit this entry to one file or one category. Empty means all files, or all categories.
	Path     string          `json:"path,omitempty"`
	Category change.Category `json:"category,omitempty"`

	// Whole says that every changed line was examined.
	// Edits lists only some, by their positions among the diff's changed lines (see [change.Diff.Edits]).
	Whole bool          `json:"whole,omitempty"`
	Edits []change.Span `json:"edits,omitempty"`
	// Gap, when set, says why something went unanswered. The check is then incomplete, whatever is covered.
	Gap review.Gap `json:"gap,omitzero"`
	// Unavailable, when set, says what this machine lacks and how to get it.
	// Whatever no other entry covers is then unexamined, or incomplete if policy requires the checker.
	Unavailable string `json:"unavailable,omitempty"`
	// NotApplicable says that there is nothing here for the checker to look at.
	NotApplicable bool `json:"not_applicable,omitempty"`

	// The remaining fields are for a checker that asks a model.
	// Shown lists the lines that the model saw.
	// Related lists the related code that it saw, as indexes into [File.Related].

	// Shown are the lines that the model saw, and Related the indexes of the related code that it saw.
	Shown   []change.LineRange `json:"shown,omitempty"`
	Related []int              `json:"related,omitempty"`
	// Usage is the cost of this work. An entry that applies to several categories is counted once for each.
	Usage review.Usage `json:"usage,omitzero"`
	// Provisional keeps a complete answer out of the cache, because the next run may do better.
	Provisional bool `json:"provisional,omitempty"`
	// Cached is set by the driver on an answer that came from the cache.
	Cached bool `json:"-"`
}

// IgnoreAdvice is the closing advice in a gap's detail, for a file that can never be reviewed.
const IgnoreAdvice = "add it to ignore under [policy] in orangu.conf on the base branch"

// Interruption reports whether ctx has ended and, if so, returns the gap for work that stops because of it.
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
