package review

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/orangu/orangu/review/change"
)

// Measurement is how a reviewer did on cases whose defects are known.
type Measurement struct {
	Recall         float64 `json:"recall"`
	FalseAlarmRate float64 `json:"false_alarm_rate"`
	IncompleteRate float64 `json:"incomplete_rate"`
	Cases          int     `json:"cases"`
	// Defective counts the cases that have a defect. If it is 0, half of the cases are assumed to have one.
	Defective int `json:"defective,omitempty"`
	// Source names the set of cases. Categories lists the categories that were measured, and is empty if all were.
	Source     string            `json:"source"`
	Categories []change.Category `json:"categories,omitempty"`
	Date       time.Time         `json:"date"`
	// Outdated marks a measurement made with earlier prompts. It is still shown, but never satisfies a [Minimum].
	Outdated bool `json:"outdated,omitempty"`
}

// CleanCases counts the cases that have no defect.
func (m Measurement) CleanCases() int { return m.Cases - cmp.Or(m.Defective, m.Cases/2) }

// NotCleared is the share of clean cases that did not pass. An incomplete case was not found clean, so it counts too.
func (m Measurement) NotCleared() float64 { return min(m.FalseAlarmRate+m.IncompleteRate, 1) }

// Minimum is the accuracy that policy requires of a reviewer, in percent. A nil field sets no requirement.
type Minimum struct{ Recall, FalseAlarmRate *int }

// Shortfall reports whether the measurement fails to show that the reviewer meets the minimum.
// If so, it returns the gap that every check gets.
func (m Minimum) Shortfall(measured *Measurement) (gap Gap, short bool) {
	const (
		unmeasured = "Policy requires a measured reviewer, and this one is not measured under its present prompts. " +
			"Run `orangu eval` with it on this machine."
		missesTooMuch = "The reviewer's measured recall is %.0f%%, but with %d cases it could be as low as %.0f%%. " +
			"Policy asks for %d%%. Measure it on more cases, or use a stronger model."
		tooManyAlarms = "The reviewer's measured false alarms and incomplete cases are %.0f%%, and on %d cases they " +
			"may be %.0f%%. Policy allows %d%%. Measure it on more cases, or use a stronger model."
	)
	if m.Recall == nil && m.FalseAlarmRate == nil {
		return Gap{}, false
	}
	if measured == nil || measured.Outdated {
		return Gap{BelowMinimum, unmeasured}, true
	}
	// A few lucky cases prove little, so each figure is judged by the worse end of its confidence interval.
	clean := measured.CleanCases()
	defective := measured.Cases - clean
	leastRecall, _ := Interval(measured.Recall, defective)
	if m.Recall != nil && 100*leastRecall < float64(*m.Recall) {
		detail := fmt.Sprintf(missesTooMuch, 100*measured.Recall, defective, math.Floor(100*leastRecall), *m.Recall)
		return Gap{BelowMinimum, detail}, true
	}
	notCleared := measured.NotCleared()
	_, mostAlarms := Interval(notCleared, clean)
	if m.FalseAlarmRate != nil && 100*mostAlarms > float64(*m.FalseAlarmRate) {
		detail := fmt.Sprintf(tooManyAlarms, 100*notCleared, clean, math.Ceil(100*mostAlarms), *m.FalseAlarmRate)
		return Gap{BelowMinimum, detail}, true
	}
	return Gap{}, false
}

// Interval returns the 95% Wilson score interval for a proportion observed in the given number of cases.
func Interval(share float64, cases int) (low, high float64) {
	if cases <= 0 {
		return 0, 1
	}
	const z = 1.96
	n := float64(cases)
	centre := share + z*z/(2*n)
	spread := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return max((centre-spread)/scale, 0), min((centre+spread)/scale, 1)
}

// Known reports whether the model has ever been reached, so that its identity is known.
func (r Reviewer) Known() bool { return r.Weights != "" }

// named is the model's name as the user gave it.
func (r Reviewer) named() string { return cmp.Or(r.RequestedModel, r.Model) }

// Key is equal for two reviewers exactly when a measurement of one is valid for the other.
func (r Reviewer) Key() string {
	return digest(r.named(), r.Weights, fmt.Sprint(r.PromptVersion, r.MaxTokens, r.Blocks), r.Techniques)
}
