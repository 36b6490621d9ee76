package review

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/orangu/orangu/review/change"
)

// BaselineName is the file, at the top of a repository, whose findings do not block.
const BaselineName = "orangu.baseline.json"

const baselineVersion = 1

// noReason is the reason of an entry that gives none.
const noReason = "known before this change"

// Baseline lists known findings, so that only new ones block. It is the JSON form of schemas/baseline.schema.json.
type Baseline struct {
	SchemaVersion int             `json:"schema_version"`
	Findings      []BaselineEntry `json:"findings"`
}

// BaselineEntry is one known finding. Only the ID excuses it; the rest lets people review an edit to the file.
type BaselineEntry struct {
	ID       string          `json:"id"`
	Path     string          `json:"path"`
	Category change.Category `json:"category"`
	Severity Severity        `json:"severity"`
	Rule     string          `json:"rule,omitempty"`
	Message  string          `json:"message"`
	// Reason is why a person has dismissed the finding. One that is only old has none.
	Reason string `json:"reason,omitempty"`
}

// NewBaselineEntry describes a finding, with the reason for which it is dismissed, if it is.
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

// Keeping adds the entries of an earlier baseline that give a reason. A model that is shown those no longer makes
// their findings, so no report has them.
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

// Waivers lets the baseline's findings through.
func (b Baseline) Waivers() Waivers {
	waivers := Waivers{}
	for _, entry := range b.Findings {
		waivers[ID(entry.ID)] = Waiver{By: BaselineName, Reason: cmp.Or(entry.Reason, noReason), Message: entry.Message}
	}
	return waivers
}
