package review

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/orangu/orangu/review/change"
)

// BaselineName is the file at the top of a repository that lists known findings. Those findings do not block.
const BaselineName = "orangu.baseline.json"

const baselineVersion = 1

// noReason is the reason shown for a baseline entry that has no Reason of its own.
const noReason = "known before this change"

// Baseline lists known findings, so that only new ones block. It is the JSON form of schemas/baseline.schema.json.
type Baseline struct {
	SchemaVersion int             `json:"schema_version"`
	Findings      []BaselineEntry `json:"findings"`
}

// BaselineEntry is one known finding.
// Only the ID is used to match it; the other fields let people review an edit to the baseline file.
type BaselineEntry struct {
	ID       string          `json:"id"`
	Path     string          `json:"path"`
	Category change.Category `json:"category"`
	Severity Severity        `json:"severity"`
	Rule     string          `json:"rule,omitempty"`
	Message  string          `json:"message"`
	// Reason is why a person dismissed the finding. It is empty for a finding that merely predates the baseline.
	Reason string `json:"reason,omitempty"`
}

// NewBaselineEntry describes a finding for the baseline.
// If the finding was dismissed for the team (and not just in one clone), the entry includes the reason.
func NewBaselineEntry(path string, category change.Category, finding Finding) BaselineEntry {
	entry := BaselineEntry{
		ID: finding.ID(), Path: path, Category: category,
		Severity: finding.Severity, Rule: finding.Rule, Message: finding.Message,
	}
	if finding.Dismissed != nil && !finding.Dismissed.Local && finding.Dismissed.Reason != noReason {
		entry.Reason = finding.Dismissed.Reason
	}
	return entry
}

// NewBaseline lists a report's findings that block, and those that are dismissed already.
func NewBaseline(report *Report) Baseline {
	baseline := Baseline{SchemaVersion: baselineVersion, Findings: []BaselineEntry{}}
	for found := range report.Findings() {
		if found.Blocks() || found.Dismissed != nil {
			baseline.Findings = append(baseline.Findings, NewBaselineEntry(found.Path(), found.Category, *found.Finding))
		}
	}
	return baseline
}

// Keeping returns the baseline plus those entries of an earlier baseline that have a reason.
// The model is shown such entries and stops reporting them, so a baseline built only from a new report would lose them.
func (b Baseline) Keeping(earlier Baseline) Baseline {
	position := map[string]int{}
	for i, entry := range b.Findings {
		position[entry.ID] = i
	}
	for _, entry := range earlier.Findings {
		at, isListed := position[entry.ID]
		switch {
		case entry.Reason == "":
		case isListed:
			b.Findings[at].Reason = entry.Reason
		default:
			b.Findings = append(b.Findings, entry)
		}
	}
	return b
}

// ParseBaseline reads the text of a baseline.
func ParseBaseline(text string) (Baseline, error) {
	var baseline Baseline
	if err := json.Unmarshal([]byte(text), &baseline); err != nil {
		return Baseline{}, fmt.Errorf("it is not a baseline: %w", err)
	}
	if version := baseline.SchemaVersion; version != baselineVersion {
		err := fmt.Errorf("its schema_version is %d, and this orangu reads version %d", version, baselineVersion)
		return Baseline{}, err
	}
	return baseline, nil
}

// Waivers returns a waiver for each of the baseline's findings.
func (b Baseline) Waivers() Waivers {
	waivers := Waivers{}
	for _, entry := range b.Findings {
		waivers[ID(entry.ID)] = Waiver{By: BaselineName, Reason: cmp.Or(entry.Reason, noReason), Message: entry.Message}
	}
	return waivers
}
