package run

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/review"
)

// Progress accumulates a review's events into its current status, for display.
type Progress struct {
	// Files are pending until they end.
	Files []review.File
	// Done and Total count checks.
	Done, Total int
	// Running names the cross-file checkers that have not ended.
	Running []string
	// Activity describes the work that started most recently. It is untrusted text.
	Activity string
	Usage    review.Usage

	// counted records, for each file, how many of its checks Done includes.
	counted []int
	// asked counts the checks that needed the model. Only these are used to estimate the time left.
	asked               int
	started, lastAnswer time.Time
}

// Observe updates the progress with an event that happened at the given time.
func (p *Progress) Observe(event Event, now time.Time) {
	switch event := event.(type) {
	case Planned:
		*p = Progress{Files: slices.Clone(event.Files), counted: make([]int, len(event.Files)), started: now}
		for _, file := range p.Files {
			p.Total += len(file.Checks)
		}
	case Asking:
		p.Activity = p.Files[event.Index].Path + ": " + event.Category.Title()
	case Answered:
		p.Done++
		p.counted[event.Index]++
		p.asked++
		p.lastAnswer = now
		p.Usage = p.Usage.Plus(event.Usage)
	case FileEnded:
		ended := len(event.File.Checks)
		p.Total -= len(p.Files[event.Index].Checks) - ended
		rest := ended - p.counted[event.Index]
		p.Done += rest
		// Count the file's other checks too: they finished in the same time, though the model did not answer them.
		if p.counted[event.Index] > 0 {
			p.asked += rest
		}
		p.Files[event.Index] = event.File
	case CheckerStarted:
		p.Running = append(p.Running, event.Checker)
		p.Activity = cmp.Or(event.Title, p.Activity, event.Checker)
	case CheckerWorking:
		p.Activity = event.Checker + ": " + event.Activity
	case CheckerEnded:
		p.Running = slices.DeleteFunc(p.Running, func(checker string) bool { return checker == event.Checker })
		if p.Activity == event.Checker || strings.HasPrefix(p.Activity, event.Checker+": ") {
			p.Activity = strings.Join(p.Running, ", ")
		}
	case Summarising:
		p.Activity = "closing summary"
	}
}

// Elapsed is the time since the plan was made.
func (p *Progress) Elapsed(now time.Time) time.Duration { return now.Sub(p.started) }

// Left estimates the time to go. It is 0 until the model has answered once.
func (p *Progress) Left(now time.Time) time.Duration {
	if p.asked <= 0 {
		return 0
	}
	each := p.lastAnswer.Sub(p.started) / time.Duration(p.asked)
	return max(each*time.Duration(p.Total-p.Done)-now.Sub(p.lastAnswer), 0)
}
