package check

import (
	"context"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// File is one changed file. A checker must not alter it, and must take all of its text for untrusted.
type File struct {
	// Diff is the whole file with the change laid over it. It has at least one changed line.
	Diff *change.Diff
	// Categories are those to answer for. There is at least one.
	Categories []change.Category
	// Instructions are what the project asks of a review of this file, the most general first.
	Instructions []string
	// Rejected are remarks on this file that its team has turned down, for a model not to make again.
	Rejected []Rejection
	// Intent has no commits, since each push adds one.
	Intent change.Intent
	// Related is for a reviewer that asks for it. The most telling comes first.
	Related []Related
	// Deep asks for a second look at what is found, for which LookUp may be used.
	Deep   bool
	LookUp LookUp

	// Number is the file's place in the review, from 1.
	Number int
	// Lane is below the reviewer's Lanes. No two files of one lane are checked at once.
	Lane int
	// Progress is never nil.
	Progress Progress
}

// Rejection is what a model once said, and why a person held it to be wrong.
type Rejection struct{ Message, Reason string }

// Related is code that helps to judge a change, and is not under review.
type Related struct {
	review.Context
	Lines []string
	// MayBreak is set if it uses a name that the change removes, or a definition whose first line it alters.
	MayBreak bool
}

// LookUp answers a question about the project's code, as it is after the change. It only reads.
// If there may be more than it gives, it says so.
type LookUp func(ctx context.Context, query review.Query) (found []Related, more bool, err error)

// Progress lets people follow a slow checker. It is safe for concurrent use, and bears on no result.
type Progress interface {
	// Asking comes before each request to a model.
	Asking(category change.Category)
	// Answered says that the work on a category is over, and what it cost.
	Answered(category change.Category, usage review.Usage)
}

// Unwatched is the Progress that nobody follows.
type Unwatched struct{}

// Asking does nothing.
func (Unwatched) Asking(change.Category) {}

// Answered does nothing.
func (Unwatched) Answered(change.Category, review.Usage) {}

// Change is a whole change. A shard of a review gets all of it too.
type Change struct {
	Scope  review.Scope
	Intent change.Intent
	// Items are the changed files, with those that are skipped.
	Items []change.Item
	// Source gives their content.
	Source change.Source
	// Index gives the project's code as it is after the change, without what policy leaves out.
	Index func(ctx context.Context, details graph.Detail) (*graph.Index, error)
	// Code, when set, gives those files of the index that a model may be shown, but for the ones to leave out.
	Code func(ctx context.Context, leaveOut func(path string) bool) (graph.Source, error)
	// Paths, when set, lists all the project's files in order, with those that the index leaves out.
	Paths func(ctx context.Context) ([]string, error)
	// BaseFolder and HeadFolder, when set, give a folder that holds the whole project before and after the change.
	// Each is made on first use and removed after the review. All checkers share it, so none may write there.
	BaseFolder, HeadFolder func(ctx context.Context) (string, error)
}
