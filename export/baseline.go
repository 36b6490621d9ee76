package export

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// BaselineName is the file, at the top of a repository, whose findings do not block.
const BaselineName = "orangu.baseline.json"

const baselineVersion = 1

type baseline struct {
	SchemaVersion int             `json:"schema_version"`
	Findings      []baselineEntry `json:"findings"`
}

// Only the ID is read back. The rest lets people review an edit to the file.
type baselineEntry struct {
	ID       string          `json:"id"`
	Path     string          `json:"path"`
	Category change.Category `json:"category"`
	Severity review.Severity `json:"severity"`
	Message  string          `json:"message"`
}

// Baseline writes the findings that block or would, so that only new ones do from then on.
func Baseline(w io.Writer, report *review.Report) error {
	document := baseline{SchemaVersion: baselineVersion, Findings: []baselineEntry{}}
	for file, check := range report.Checks() {
		for _, finding := range check.Findings {
			if finding.Blocks() || finding.Dismissed != nil {
				document.Findings = append(document.Findings, baselineEntry{finding.ID(), file.Path, check.Category, finding.Severity, finding.Message})
			}
		}
	}
	return JSON(w, document)
}

// ReadBaseline gives a baseline's findings as waivers.
func ReadBaseline(text string) (review.Waivers, error) {
	var document baseline
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return nil, fmt.Errorf("it is not a baseline: %w", err)
	}
	if document.SchemaVersion != baselineVersion {
		return nil, fmt.Errorf("its schema_version is %d, and this orangu reads version %d", document.SchemaVersion, baselineVersion)
	}
	waivers := review.Waivers{}
	for _, entry := range document.Findings {
		waivers[review.ID(entry.ID)] = review.Waiver{By: BaselineName, Reason: "known before this change"}
	}
	return waivers, nil
}
