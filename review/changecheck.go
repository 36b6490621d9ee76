package review

import (
	"slices"
)

// ChangeCheck is the work of one checker that looks at the change as a whole. Most of its findings lie in
// their files, so [Report.StateOf] gives its state. The zero value is incomplete.
type ChangeCheck struct {
	Checker string `json:"checker"`
	// Title is its name for people. One that has none is shown only if it does not pass.
	Title string `json:"title,omitempty"`
	// Tools names the programs that did its work, each with its version, as in "ruff 0.15.0".
	Tools []string `json:"tools,omitempty"`
	Gap
	// Unanswered names the files that the gap is about.
	Unanswered []string `json:"unanswered,omitempty"`
	// Findings are those that lie in no file. Each has its Category.
	Findings []Finding `json:"findings,omitempty"`
	// Advisory is set if policy lets none of its findings block.
	Advisory bool `json:"advisory,omitempty"`
	// Files counts the paths that it is about, and Groups the parts in which it saw them.
	Files    int       `json:"files"`
	Groups   int       `json:"groups"`
	Cached   bool      `json:"cached,omitempty"`
	Usage    Usage     `json:"usage,omitzero"`
	Saved    Usage     `json:"saved,omitzero"`
	Approved *Approval `json:"approved,omitempty"`

	// Elsewhere is what it says about the files of other shards, for [Merge] to give to those files.
	Elsewhere []File `json:"elsewhere,omitempty"`
	// Asked is set only in a shard of an earlier release, where several shards shared one such check.
	Asked []string `json:"asked,omitempty"`

	// Outcome is how the checker ended, apart from its gap and its findings.
	Outcome Outcome `json:"-"`
}

// Outcome says whether a checker that did not fail has examined anything.
type Outcome int

// The outcomes.
const (
	// NotEnded is the zero value, and leaves a check incomplete.
	NotEnded Outcome = iota
	// Ran means that it examined the change.
	Ran
	// NotAvailable means that it cannot run on this machine.
	NotAvailable
	// NotApplicable means that the change has nothing for it.
	NotApplicable
)

// Finished reports whether the checker gave all its answers, be they good or bad.
func (c *ChangeCheck) Finished() bool { return c.Outcome != NotEnded && c.Reason == "" }

// Missed records that some files got no answer. As in a [Tally], an outage never hides another reason.
func (c *ChangeCheck) Missed(gap Gap, paths ...string) {
	c.Gap = c.with(gap)
	c.Unanswered = append(c.Unanswered, paths...)
}

// approve takes a person's word for one file. Once they have given it for all that are unanswered, the gap is closed.
func (c *ChangeCheck) approve(path string, by Waiver) {
	if !slices.Contains(c.Unanswered, path) {
		return
	}
	c.Unanswered = slices.DeleteFunc(slices.Clone(c.Unanswered), func(other string) bool { return other == path })
	if len(c.Unanswered) == 0 {
		c.Approved = &Approval{Waiver: by, Was: c.Reason}
		c.Gap, c.Outcome = Gap{}, Ran
	}
}

// absorb takes in another shard's part of the same check.
func (c *ChangeCheck) absorb(part ChangeCheck) {
	c.Files, c.Groups = max(c.Files, part.Files), max(c.Groups, part.Groups)
	c.Tools = union(c.Tools, part.Tools)
	c.Usage, c.Saved = c.Usage.Plus(part.Usage), c.Saved.Plus(part.Saved)
	c.Findings, c.Elsewhere = slices.Concat(c.Findings, part.Findings), slices.Concat(c.Elsewhere, part.Elsewhere)
	if !part.Finished() {
		c.Missed(part.Gap, part.Unanswered...)
	}
}

// ChangeCheck gives the check of the checker with this name, or nil.
func (r *Report) ChangeCheck(checker string) *ChangeCheck {
	at := slices.IndexFunc(r.ChangeChecks, func(check ChangeCheck) bool { return check.Checker == checker })
	if at < 0 {
		return nil
	}
	return &r.ChangeChecks[at]
}

// HasWalkthrough reports whether [Overall.Summary] is the model's account of the change, and not a closing summary.
func (r *Report) HasWalkthrough() bool {
	whole := r.ChangeCheck(WholeChecker)
	return whole != nil && whole.Outcome != NotApplicable
}

// StateOf derives the state of one of the report's change checks.
func (r *Report) StateOf(check *ChangeCheck) State {
	if slices.ContainsFunc(check.Findings, Finding.Blocks) {
		return Failed
	}
	for found := range r.Findings() {
		if found.Checker == check.Checker && found.Blocks() {
			return Failed
		}
	}
	switch {
	case !check.Finished():
		return Incomplete
	case check.Outcome == NotAvailable:
		return Unexamined
	case check.Outcome == NotApplicable:
		return Skipped
	default:
		return Passed
	}
}
