package run

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Event is a step of a running review: [Planned], [Asking], [Answered], [FileEnded], [Overviewing] or [Summarising].
// Index is a file's place in the report.
type Event interface{ event() }

// Planned comes first, with every check pending.
type Planned struct{ Files []review.File }

// Asking comes before each request to the model.
type Asking struct {
	Index    int
	Category change.Category
}

// Answered says that the model is done with one check. Its state comes with FileEnded.
type Answered struct {
	Index    int
	Category change.Category
	Usage    review.Usage
}

// FileEnded carries a file in its final form. A file whose content shows that
// there is nothing to review ends as skipped, without its planned checks.
type FileEnded struct {
	Index int
	File  review.File
}

// Overviewing comes before the whole-change check, which runs beside the first files.
type Overviewing struct{}

// Summarising comes before the request for the closing summary.
type Summarising struct{}

func (Planned) event()     {}
func (Asking) event()      {}
func (Answered) event()    {}
func (FileEnded) event()   {}
func (Overviewing) event() {}
func (Summarising) event() {}

// fileProgress turns what the reviewer says of one file into events.
type fileProgress struct {
	run   *run
	index int
}

func (p fileProgress) Asking(category change.Category) {
	p.run.emit(Asking{Index: p.index, Category: category})
}

func (p fileProgress) Answered(category change.Category, usage review.Usage) {
	p.run.emit(Answered{Index: p.index, Category: category, Usage: usage})
}
