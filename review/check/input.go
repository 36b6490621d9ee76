package check

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// File is one changed file. A checker must not modify it, and must treat all of its text as untrusted.
type File struct {
	// Diff is the full file, with added and removed lines marked. It has at least one changed line.
	Diff *change.Diff
	// Categories are the categories to check. There is at least one.
	Categories []change.Category
	// Instructions are the project's review instructions that apply to this file, the most general first.
	Instructions []string
	// Rejected are earlier findings on this file that the team dismissed, so that a model does not repeat them.
	Rejected []Rejection
	// Intent is the author's description of the change. It omits the commit messages, since they change with each push.
	Intent change.Intent
	// Related is code from other files, the most relevant first. It is set only if [Reviewer.ReadsRelated] is.
	Related []Related
	// Deep asks the reviewer to verify each finding with a second request, during which it may use LookUp.
	Deep   bool
	LookUp LookUp

	// Number is the file's position in the review, counting from 1.
	Number int
	// Lane identifies the worker that is checking this file, from 0 to [Reviewer.Lanes] - 1.
	// A lane checks one file at a time.
	Lane int
	// Progress is never nil.
	Progress Progress
}

// Digest hashes everything a checker is told about the file, except its categories and the intent. It omits git's
// object IDs and the line numbers of related code, so that code which merely moves keeps its cached answers.
func (f *File) Digest() string {
	sum := sha256.New()
	entry := f.Diff.Entry
	entry.Old.ID, entry.New.ID = "", ""
	fmt.Fprintf(sum, "%#v %t %q\n", entry, f.Diff.FormOnly, f.Diff.NewEndings)
	fmt.Fprintf(sum, "%t %q\n", f.Deep, f.Instructions)
	for _, rejection := range f.Rejected {
		fmt.Fprintf(sum, "%q\n", rejection)
	}
	for _, related := range f.Related {
		fmt.Fprintf(sum, "%q %q %q %q\n", related.Relation, related.Path, related.Name, related.Lines)
	}
	for _, row := range f.Diff.Rows {
		fmt.Fprintf(sum, "%c%d %s", row.Op, len(row.Text), row.Text)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Rejection is the message of a model's earlier finding, and a person's reason for dismissing it.
type Rejection struct{ Message, Reason string }

// Related is code that helps to judge a change, and is not under review.
type Related struct {
	review.Context
	Lines []string
	// MayBreak is set if this code uses a name that the change removes, or a definition whose first line (usually its
	// signature) the change alters.
	MayBreak bool
}

// LookUp answers a read-only query about the project's code after the change.
// If more is true, there may be further matches beyond those returned.
type LookUp func(ctx context.Context, query review.Query) (found []Related, more bool, err error)

// Progress receives a slow checker's progress, for display. It is safe for concurrent use, and never affects results.
type Progress interface {
	// Asking is called before each request to a model.
	Asking(category change.Category)
	// Answered is called when the work on a category is over, with what it cost.
	Answered(category change.Category, usage review.Usage)
}

// Unwatched is a Progress that discards everything.
type Unwatched struct{}

// Asking does nothing.
func (Unwatched) Asking(change.Category) {}

// Answered does nothing.
func (Unwatched) Answered(change.Category, review.Usage) {}
