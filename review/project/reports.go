package project

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/internal/clone"
)

// The reasons why there is no last report.
var (
	ErrNoReport = clone.ErrNoReport
	ErrOutdated = clone.ErrOutdated
)

// Slot identifies one of the reports that a project stores. It is named after the command that makes the report.
type Slot string

// The last review by a model, and by a person.
const (
	LastAutoReview Slot = "auto-review"
	LastReview     Slot = "review"
)

// Begin marks the start of a review that the caller runs itself, such as a person's. The slot then has no last report
// until the caller passes a report to keep. If another review begins in the slot meanwhile, keep only warns.
func (p *Project) Begin(slot Slot) (keep func(*review.Report) error) {
	turn := p.kept().Begin(clone.Slot(slot))
	return func(report *review.Report) error { return p.kept().Finish(turn, report) }
}

// Keep stores a report as the slot's last one. It is [Project.Begin] followed at once by keep.
func (p *Project) Keep(slot Slot, report *review.Report) error { return p.Begin(slot)(report) }

// Last returns the report of the review that was last begun in any of the slots, even if an earlier one ended after it.
func (p *Project) Last(slot Slot, others ...Slot) (*review.Report, error) {
	var more []clone.Slot
	for _, other := range others {
		more = append(more, clone.Slot(other))
	}
	return p.kept().Last(clone.Slot(slot), more...)
}

// ReadReport reads a report from elsewhere. It refuses one that is invalid,
// from a newer orangu, or whose stated verdict does not follow from its content.
func ReadReport(path string) (*review.Report, error) { return clone.ReadReport(path) }
