// Package activity logs what each review and each turn of the agent has cost and found, for statistics.
// A [Record] is one run, and a [Log] contains the records of all the user's projects.
package activity

import (
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// version is the format of a record.
const version = 1

// Record is one run in the log. It contains counts, never code or the text of findings.
type Record struct {
	Version   int       `json:"version"`
	Time      time.Time `json:"time"`
	Workspace string    `json:"workspace"`
	Command   string    `json:"command"`
	Model     string    `json:"model"`
	Seconds   float64   `json:"seconds"`
	// Session is shared by the turns of one conversation.
	Session     string  `json:"session,omitempty"`
	ToolSeconds float64 `json:"tool_seconds,omitempty"`

	Usage review.Usage `json:"usage"`
	// Saved is what the cached checks cost when they were first asked.
	Saved review.Usage `json:"saved,omitzero"`

	State        review.State            `json:"state,omitempty"`
	Checks       int                     `json:"checks,omitempty"`
	CachedChecks int                     `json:"cached_checks,omitempty"`
	Findings     map[change.Category]int `json:"findings,omitempty"`
	Reasons      map[review.Reason]int   `json:"reasons,omitempty"`

	// Fates counts fixed and dismissed findings, by rule or reviewer.
	// A record with Fates has no other figures, and is not a run.
	Fates map[string]Fates `json:"fates,omitempty"`
}

// Fates counts the findings that were fixed (Mended) or dismissed.
type Fates struct {
	Mended    int `json:"mended"`
	Dismissed int `json:"dismissed"`
}

// Plus adds two counts.
func (f Fates) Plus(other Fates) Fates {
	return Fates{Mended: f.Mended + other.Mended, Dismissed: f.Dismissed + other.Dismissed}
}

// OfReview sums up a review for the log.
func OfReview(command, root string, report *review.Report) Record {
	record := Record{
		Time:      report.StartedAt,
		Workspace: root,
		Command:   command,
		Model:     report.Reviewer.Model,
		Seconds:   report.Seconds,
		Usage:     report.Usage,
		State:     report.State(),
		Findings:  map[change.Category]int{},
		Reasons:   map[review.Reason]int{},
	}
	for found := range report.Findings() {
		record.Findings[found.Category]++
	}
	for _, check := range report.Checks() {
		record.Checks++
		if check.Cached {
			record.CachedChecks++
			record.Saved = record.Saved.Plus(check.Saved)
		}
		if check.State() == review.Incomplete {
			record.Reasons[check.Reason]++
		}
	}
	return record
}
