// Package policy says what a review leaves out and what blocks.
//
// A [Policy] starts as the [policy] and [path] sections of an orangu.conf, which package config reads. [Policy.Under]
// applies the repository's policy on top of the user's, and the loader adds the base branch's other policy files.
// [Policy.Rules] then plans the change, and [Policy.Judge] decides whether each claim blocks.
//
// Nothing here is read from the change under review, so a change cannot weaken the rules that it is judged by.
package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// CalibrationName is the file at the top of a repository that calibrates the repair pass for that repository.
const CalibrationName = "orangu.calibration.json"

// TeamRulesFolder is where a repository keeps structural rules of its own.
const TeamRulesFolder = ".orangu/rules/"

// Policy is a project's configuration for its reviews. The zero value is the default policy.
type Policy struct {
	// Categories, when set, narrows the built-in choice for every file.
	Categories   []change.Category
	Instructions string
	Paths        []change.PathRule
	// Severity and Confidence, when set, replace those of the default threshold.
	Severity   review.Severity
	Confidence *int
	// Checkers maps a checker's name to the mode that policy sets for it.
	Checkers map[string]Mode
	// DisabledRules are turned off everywhere. Each is a rule's ID, or a group such as "go".
	DisabledRules []string
	Minimum       review.Minimum
	// ModelBlocks, when set, says which of a model's findings may block.
	ModelBlocks ModelBlocks
	// JUnitCommand, when set, runs the project's tests under --run, in place of the built-in runners.
	// JUnitDependencies are the folders of installed dependencies that the command needs.
	JUnitCommand      string
	JUnitDependencies []string
	// SkipDrafts and SkipAuthors say which pull requests a pipeline does not review.
	SkipDrafts  *bool
	SkipAuthors []string
	// Mentions record where each checker and rule name appears in the configuration, for error messages about typos.
	Mentions []Mention

	// Guides maps a folder to its instructions for agents, such as AGENTS.md.
	// Generated is the set of paths that .gitattributes marks as generated.
	Guides    map[string]string
	Generated map[string]bool
	// TeamRules maps the path of each file below [TeamRulesFolder] to its text.
	TeamRules map[string]string
	// Calibration is the text of the base branch's [CalibrationName] file, if there is one.
	Calibration string
	// Baseline lets known findings through.
	Baseline review.Waivers
	// Rejected lists, by path, the baseline's model findings that were dismissed with a reason.
	Rejected map[string][]review.BaselineEntry
}

// Mode is how policy treats one checker. If a checker has no mode, the threshold decides which of its claims block.
type Mode string

// The modes of a checker.
const (
	// Off keeps the checker from running.
	Off Mode = "off"
	// Report shows the checker's findings, but never lets them block.
	Report Mode = "report"
	// Block makes all of the checker's findings block, and raises their severity to at least major.
	Block Mode = "block"
	// Require applies the threshold as usual, and makes the review incomplete if the checker is not available.
	Require Mode = "require"
)

// ModelBlocks says which of a model's findings may block.
type ModelBlocks string

// The choices. The first is the default.
const (
	AllFindings    ModelBlocks = "all"
	OnlyReproduced ModelBlocks = "reproduced"
)

// Under returns the policy that results when stronger overrides this one.
func (p Policy) Under(stronger Policy) Policy {
	if stronger.Categories != nil {
		p.Categories = stronger.Categories
	}
	p.Instructions = strings.TrimSpace(p.Instructions + "\n" + stronger.Instructions)
	p.Paths = slices.Concat(p.Paths, stronger.Paths)
	p.DisabledRules = slices.Concat(p.DisabledRules, stronger.DisabledRules)
	p.Mentions = slices.Concat(p.Mentions, stronger.Mentions)
	p.SkipAuthors = slices.Concat(p.SkipAuthors, stronger.SkipAuthors)
	p.SkipDrafts = cmp.Or(stronger.SkipDrafts, p.SkipDrafts)
	p.Severity = cmp.Or(stronger.Severity, p.Severity)
	p.ModelBlocks = cmp.Or(stronger.ModelBlocks, p.ModelBlocks)
	p.Confidence = cmp.Or(stronger.Confidence, p.Confidence)
	p.Minimum.Recall = cmp.Or(stronger.Minimum.Recall, p.Minimum.Recall)
	p.Minimum.FalseAlarmRate = cmp.Or(stronger.Minimum.FalseAlarmRate, p.Minimum.FalseAlarmRate)
	p.Calibration = cmp.Or(stronger.Calibration, p.Calibration)
	if stronger.JUnitCommand != "" {
		p.JUnitCommand, p.JUnitDependencies = stronger.JUnitCommand, stronger.JUnitDependencies
	}
	modes := map[string]Mode{}
	maps.Copy(modes, p.Checkers)
	maps.Copy(modes, stronger.Checkers)
	p.Checkers = modes
	return p
}

// Rules says what is asked about each file.
func (p Policy) Rules() change.Rules {
	return change.Rules{
		Categories: p.Categories, Instructions: p.Instructions, Paths: p.Paths,
		Guides: p.Guides, Generated: p.Generated,
	}
}

// Threshold says which findings block, where their checker has no mode.
func (p Policy) Threshold() review.Threshold {
	threshold := review.DefaultThreshold()
	threshold.Severity = cmp.Or(p.Severity, threshold.Severity)
	if p.Confidence != nil {
		threshold.Confidence = *p.Confidence
	}
	return threshold
}

// Runs reports whether a checker is enabled. An opt-in checker runs only if policy sets a mode for it.
func (p Policy) Runs(checker string, optIn bool) bool {
	mode := p.Checkers[checker]
	if mode == "" {
		return !optIn
	}
	return mode != Off
}

// Required lists, in order, the checkers that must be available.
func (p Policy) Required() []string {
	isOptional := func(checker string) bool { return p.Checkers[checker] != Require }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Checkers)), isOptional)
}

// NeedsReproduction reports whether a checker's claims block only if they are reproduced.
func (p Policy) NeedsReproduction(checker string) bool {
	return p.ModelBlocks == OnlyReproduced && review.IsModel(checker)
}

// JudgeTested is [Policy.Judge] for a claim that may have been tested. A reproduced claim is judged as if its
// confidence were 100. Any other claim only advises if policy requires reproduction.
func (p Policy) JudgeTested(checker string, claim review.Claim, evidence *review.Evidence) (review.Claim, review.Ruling) {
	judged, ruling := p.Judge(checker, claim)
	switch {
	case evidence.IsReproduced():
		claim.Confidence = 100
		_, ruling = p.Judge(checker, claim)
	case p.NeedsReproduction(checker):
		ruling = review.Advise
	}
	return judged, ruling
}

// Judge decides whether a checker's claim blocks. It also returns the claim, whose severity policy may have raised.
func (p Policy) Judge(checker string, claim review.Claim) (review.Claim, review.Ruling) {
	switch p.Checkers[checker] {
	case Report:
		return claim, review.Advise
	case Block:
		if claim.Severity.Compare(review.Major) > 0 {
			claim.Severity = review.Major
		}
		return claim, review.Block
	default:
		return claim, p.Threshold().Judge(claim)
	}
}
