package review

import (
	"slices"
)

// ChangeCheck records the work of one cross-file checker: a checker that examines the entire change at once. Most of
// its findings are stored with their files, so its state comes from [Report.StateOf]. The zero value is incomplete.
type ChangeCheck struct {
	Checker string `json:"checker"`
	// Title is the name shown in reports. A check without a title is shown only if it does not pass.
	Title string `json:"title,omitempty"`
	// Tools names the programs that did its work, each with its version, as in "ruff 0.15.0".
	Tools []string `json:"tools,omitempty"`
	Gap
	// Unanswered lists the files that the Gap left unchecked.
	Unanswered []string `json:"unanswered,omitempty"`
	// Findings are the checker's findings that belong to no file. Each has its Category set.
	Findings []Finding `json:"findings,omitempty"`
	// Advisory is set if policy lets none of its findings block.
	Advisory bool `json:"advisory,omitempty"`
	// Files counts the paths that the checker had to cover. Groups counts the batches into which it split them.
	Files    int       `json:"files"`
	Groups   int       `json:"groups"`
	Cached   bool      `json:"cached,omitempty"`
	Usage    Usage     `json:"usage,omitzero"`
	Saved    Usage     `json:"saved,omitzero"`
	Approved *Approval `json:"approved,omitempty"`

	// Elsewhere has the checker's results for files that belong to other shards. [Merge] adds them to those files.
	Elsewhere []File `json:"elsewhere,omitempty"`
	// Asked is set only in shard reports from an earlier release, which split one cross-file check across shards.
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
	// Ran means that the checker examined the change.
	Ran
	// NotAvailable means that the checker cannot run on this machine.
	NotAvailable
	// NotApplicable means that the change contains nothing of the kind that the checker examines.
	NotApplicable
)

// Finished reports whether the checker ended without a gap, whether or not it found anything.
func (c *ChangeCheck) Finished() bool { return c.Outcome != NotEnded && c.Reason == "" }

// Missed records that some files got no answer. As in a [Tally], an outage never hides another reason.
func (c *ChangeCheck) Missed(gap Gap, paths ...string) {
	c.Gap = c.with(gap)
	c.Unanswered = append(c.Unanswered, paths...)
}

// approve records a person's approval of one file. Once every unanswered file is approved, the gap is closed.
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

// absorb merges another shard's part of the same check into c.
func (c *ChangeCheck) absorb(part ChangeCheck) {
	c.Files, c.Groups = max(c.Files, part.Files), max(c.Groups, part.Groups)
	c.Tools = union(c.Tools, part.Tools)
	c.Usage, c.Saved = c.Usage.Plus(part.Usage), c.Saved.Plus(part.Saved)
	c.Findings, c.Elsewhere = slices.Concat(c.Findings, part.Findings), slices.Concat(c.Elsewhere, part.Elsewhere)
	if !part.Finished() {
		c.Missed(part.Gap, part.Unanswered...)
	}
}

// ChangeCheck returns the check of the checker with this name, or nil.
func (r *Report) ChangeCheck(checker string) *ChangeCheck {
	at := slices.IndexFunc(r.ChangeChecks, func(check ChangeCheck) bool { return check.Checker == checker })
	if at < 0 {
		return nil
	}
	return &r.ChangeChecks[at]
}

// HasWalkthrough reports whether [Overall.Summary] is a walkthrough (the model's description of what the change does),
// rather than a closing summary of the review's results.
func (r *Report) HasWalkthrough() bool {
	crossFile := r.ChangeCheck(WholeChecker)
	return crossFile != nil && crossFile.Outcome != NotApplicable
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
