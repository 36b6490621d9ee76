package auto

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Event is a step of a running review. Index is a file's place in the report.
type Event interface{ event() }

// Planned comes first, with every check pending.
type Planned struct{ Files []review.File }

// Asking comes before each question to the model.
type Asking struct {
	Index    int
	Category change.Category
}

// CheckEnded carries a check in its final form.
type CheckEnded struct {
	Index int
	Check review.Check
}

// FileEnded carries a file in its final form. A file whose content shows that
// there is nothing to review ends as skipped, without its planned checks.
type FileEnded struct {
	Index int
	File  review.File
}

// Summarising comes before the request for the closing summary.
type Summarising struct{}

func (Planned) event()     {}
func (Asking) event()      {}
func (CheckEnded) event()  {}
func (FileEnded) event()   {}
func (Summarising) event() {}
