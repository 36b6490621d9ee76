package review

import (
	"fmt"
	"time"

	"github.com/orangu/orangu/review/change"
)

// Measurement is how a reviewer did on cases whose defects are known.
type Measurement struct {
	Recall         float64 `json:"recall"`
	FalseAlarmRate float64 `json:"false_alarm_rate"`
	IncompleteRate float64 `json:"incomplete_rate"`
	Cases          int     `json:"cases"`
	// Source names the cases, and Categories those that were asked, if not all.
	Source     string            `json:"source"`
	Categories []change.Category `json:"categories,omitempty"`
	Date       time.Time         `json:"date"`
}

// Minimum is what policy asks of a reviewer, in percent. A nil field asks nothing.
type Minimum struct{ Recall, FalseAlarmRate *int }

// Shortfall gives the gap that every check has if the reviewer is not shown to be good enough.
func (m Minimum) Shortfall(measured *Measurement) (gap Gap, short bool) {
	const (
		unmeasured = "Policy requires a measured reviewer, and this one is not measured. " +
			"Run `orangu eval` with it on this machine."
		missesTooMuch = "The reviewer's measured recall of %.0f%% is below policy's %d%%. Use a stronger model."
		criesWolf     = "The reviewer's measured false alarms and incomplete cases, %.0f%%, are above policy's %d%%. " +
			"Use a stronger model."
		// A share such as 0.29 is a hair under 29 once it is multiplied.
		slack = 1e-9
	)
	if m.Recall == nil && m.FalseAlarmRate == nil {
		return Gap{}, false
	}
	if measured == nil {
		return Gap{BelowMinimum, unmeasured}, true
	}
	recall := 100 * measured.Recall
	if m.Recall != nil && recall+slack < float64(*m.Recall) {
		return Gap{BelowMinimum, fmt.Sprintf(missesTooMuch, recall, *m.Recall)}, true
	}
	// An incomplete case was not found clean, so it counts against the reviewer.
	notCleared := 100 * min(measured.FalseAlarmRate+measured.IncompleteRate, 1)
	if m.FalseAlarmRate != nil && notCleared-slack > float64(*m.FalseAlarmRate) {
		return Gap{BelowMinimum, fmt.Sprintf(criesWolf, notCleared, *m.FalseAlarmRate)}, true
	}
	return Gap{}, false
}

// Known reports whether the model has ever been reached, and so has told which one it is.
func (r Reviewer) Known() bool { return r.Weights != "" }

// Key is the same for two reviewers exactly if a measurement of one holds for the other.
func (r Reviewer) Key() string {
	return digest(r.Model, r.Weights, fmt.Sprint(r.PromptVersion, r.MaxTokens, r.Blocks), r.Techniques)
}
