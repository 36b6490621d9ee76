package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// ActivityVersion is the format of a record in the activity log.
const ActivityVersion = 1

// Activity is one run in the log. It holds counts, never code or findings' text.
type Activity struct {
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

	// Fates, by rule or reviewer, make a record of their own, which is no run.
	Fates map[string]Fates `json:"fates,omitempty"`
}

// Fates counts what has become of findings.
type Fates struct {
	Mended    int `json:"mended"`
	Dismissed int `json:"dismissed"`
}

// Plus adds two counts.
func (f Fates) Plus(other Fates) Fates {
	return Fates{Mended: f.Mended + other.Mended, Dismissed: f.Dismissed + other.Dismissed}
}

// ReviewActivity sums up a review for the log.
func ReviewActivity(command, root string, report *review.Report) Activity {
	activity := Activity{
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
	for _, check := range report.Checks() {
		activity.Checks++
		if check.Cached {
			activity.CachedChecks++
			activity.Saved = activity.Saved.Plus(check.Saved)
		}
		if len(check.Findings) > 0 {
			activity.Findings[check.Category] += len(check.Findings)
		}
		if check.State() == review.Incomplete {
			activity.Reasons[check.Reason]++
		}
	}
	return activity
}

func (h Home) activityLog() string { return h.Data("activity.jsonl") }

// Log appends a record in a single write, which concurrent runs cannot split.
// The record starts a line of its own even if the last one was torn.
func (h Home) Log(activity Activity) error {
	activity.Version = ActivityVersion
	record, err := json.Marshal(activity)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(h.activityLog()), dirMode); err != nil {
		return err
	}
	file, err := os.OpenFile(h.activityLog(), os.O_RDWR|os.O_APPEND|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		record = append([]byte{'\n'}, record...)
	}
	_, err = file.Write(append(record, '\n'))
	return errors.Join(err, file.Close())
}

// endsMidLine reports whether the last record lacks its line break, as after a kill or a full disk.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}

// Activities reads the log, and counts the records that are damaged or newer than this program.
func (h Home) Activities() (activities []Activity, unread int, err error) {
	data, err := os.ReadFile(h.activityLog())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	for line := range bytes.Lines([]byte(change.Decode(data))) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var activity Activity
		if json.Unmarshal(line, &activity) != nil || activity.Version != ActivityVersion {
			unread++
			continue
		}
		activities = append(activities, activity)
	}
	return activities, unread, nil
}
