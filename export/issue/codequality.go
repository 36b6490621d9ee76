package issue

import (
	"io"

	"github.com/orangu/orangu/internal/safe"
)

type qualityEntry struct {
	Description string          `json:"description"`
	Check       string          `json:"check_name"`
	Fingerprint string          `json:"fingerprint"`
	Severity    Severity        `json:"severity"`
	Location    qualityLocation `json:"location"`
}

type qualityLocation struct {
	Path  string       `json:"path"`
	Lines qualityLines `json:"lines"`
}

type qualityLines struct {
	Begin int `json:"begin"`
	End   int `json:"end"`
}

// CodeQuality writes issues as GitLab's Code Quality report.
func CodeQuality(w io.Writer, issues []Issue) error {
	entries := make([]qualityEntry, len(issues))
	for i, issue := range issues {
		// The format cannot suppress an issue, so a dismissed or withdrawn issue gets the lowest severity.
		if issue.Excuse != "" {
			issue.Severity = Info
			issue.Message += " (" + issue.Excuse + ")"
		}
		entries[i] = qualityEntry{
			Description: safe.Flat(issue.Message + issue.Attached),
			Check:       "orangu/" + issue.Rule,
			Fingerprint: issue.Fingerprint,
			Severity:    issue.Severity,
			Location:    qualityLocation{Path: issue.Path, Lines: qualityLines{Begin: issue.Line, End: issue.EndLine}},
		}
	}
	return safe.WriteJSON(w, entries)
}
