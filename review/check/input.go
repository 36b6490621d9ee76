package check

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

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

// Digest covers all that a checker is told about the file, but for its categories and the intent. It leaves out
// what says where a text is and not what it says: git's object names, and the line numbers of related code.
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
