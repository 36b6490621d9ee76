package run

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Event is a step of a running review: [Planned], [Asking], [Answered], [FileEnded], [CheckerStarted],
// [CheckerWorking], [CheckerEnded] or [Summarising]. Index is a file's place in the report.
type Event interface{ event() }

// Planned comes first, with the checks that the changed files are likely to get, all pending.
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

// FileEnded carries a file in its final state, so it is sent only after the cross-file checkers end.
// If the file's content turns out to need no review, the file is skipped and has none of its planned checks.
type FileEnded struct {
	Index int
	File  review.File
}

// CheckerStarted says that a cross-file checker, or the reproducer, has begun. Title may be empty.
type CheckerStarted struct{ Checker, Title string }

// CheckerWorking says what a started checker is doing. Activity is untrusted text.
type CheckerWorking struct{ Checker, Activity string }

// CheckerEnded says that a started checker is done. Its state comes with the report.
type CheckerEnded struct{ Checker string }

// Summarising comes before the request for the closing summary.
type Summarising struct{}

func (Planned) event()        {}
func (Asking) event()         {}
func (Answered) event()       {}
func (FileEnded) event()      {}
func (CheckerStarted) event() {}
func (CheckerWorking) event() {}
func (CheckerEnded) event()   {}
func (Summarising) event()    {}

// fileProgress implements [check.Progress] for one file, by emitting events.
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
