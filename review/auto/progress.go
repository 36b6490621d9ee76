package auto

import (
	"slices"
	"time"

	"github.com/orangu/orangu/review"
)

// Progress folds a review's events into how far it has come.
type Progress struct {
	// Files stand as far as their checks have ended.
	Files       []review.File
	Done, Total int
	// Activity says what was last asked. It holds an untrusted path.
	Activity string
	Usage    review.Usage

	started, lastAnswer time.Time
	answered            int
}

// Observe takes in an event that happened at the given time.
func (p *Progress) Observe(event Event, now time.Time) {
	switch event := event.(type) {
	case Planned:
		*p = Progress{Files: slices.Clone(event.Files), started: now}
		for i, file := range p.Files {
			p.Files[i].Checks = slices.Clone(file.Checks)
			p.Total += len(file.Checks)
		}
	case Asking:
		p.Activity = p.Files[event.Index].Path + ": " + event.Category.Title()
	case CheckEnded:
		checks := p.Files[event.Index].Checks
		checks[slices.IndexFunc(checks, func(c review.Check) bool { return c.Category == event.Check.Category })] = event.Check
		p.Done++
		if event.Check.Usage.Requests > 0 {
			p.answered, p.lastAnswer, p.Usage = p.answered+1, now, p.Usage.Plus(event.Check.Usage)
		}
	case FileEnded:
		p.Total -= len(p.Files[event.Index].Checks) - len(event.File.Checks)
		p.Files[event.Index] = event.File
	case Summarising:
		p.Activity = "closing summary"
	}
}

// Elapsed is the time since the plan was made.
func (p *Progress) Elapsed(now time.Time) time.Duration { return now.Sub(p.started) }

// Left estimates the time to go from the checks that needed the model. It is 0 until one has ended.
func (p *Progress) Left(now time.Time) time.Duration {
	if p.answered == 0 {
		return 0
	}
	each := p.lastAnswer.Sub(p.started) / time.Duration(p.answered)
	return max(each*time.Duration(p.Total-p.Done)-now.Sub(p.lastAnswer), 0)
}
