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

// Slot names a report that a project keeps, after the command that makes it.
type Slot string

// The last review by a model, and by a person.
const (
	LastAutoReview Slot = "auto-review"
	LastReview     Slot = "review"
)

// Keep stores a report in place of the last one of its kind.
func (p *Project) Keep(slot Slot, report *review.Report) error {
	return p.kept().Keep(clone.Slot(slot), report)
}

// Last gives the newest report that is kept in any of the slots.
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
