package check

import (
	"context"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// Change is the entire change, as it was when the review began. The one shard that runs a checker gives it all of it.
// Its functions are safe for concurrent use.
type Change struct {
	Scope  review.Scope
	Intent change.Intent
	// Items are the changed files, with those that are skipped.
	Items []change.Item
	// Source gives their bytes. For their lines use Diffs, which reads each file once for all checkers.
	Source change.Source
	Diffs  *change.Diffs
	// Index gives the project's code as it is after the change, without what policy leaves out.
	Index func(ctx context.Context, details graph.Detail) (*graph.Index, error)
	// Code, when set, gives those files of the index that a model may be shown, but for the ones to leave out.
	Code func(ctx context.Context, leaveOut func(path string) bool) (graph.Source, error)
	// Paths, when set, lists all the project's files in order, with those that the index leaves out.
	Paths func(ctx context.Context) ([]string, error)
	// Files, when set, gives the project's files after the change, by their paths. Source can load them.
	Files func(ctx context.Context) (map[string]change.Side, error)
	// Commits, when set, gives the commits of a branch, the oldest first. Source can load their entries.
	Commits func(ctx context.Context) ([]change.Commit, error)
	// Base and Head, when set, are the entire project before and after the change, for a checker that runs its code.
	Base, Head execute.Version

	// Review is set by the driver.
	Review Review
}

// Review is what the driver offers to one checker of the change while it runs. It is safe for concurrent use.
type Review interface {
	// Selected is [Change.Items] without the categories and the files that the user has chosen to leave out.
	Selected() []change.Item
	// ForModel gives one of those files as a model may be shown it: with its related code, and with its secrets
	// masked, in the intent too. The error is for a file that has no lines to review.
	ForModel(item change.Item, intent change.Intent) (*File, error)
	// Relatives lists the files that bear on a changed one, the closest first. Only some reviewers have them looked for.
	Relatives(path string) []string
	// Once gives what work has returned for the same key in an earlier review, or else runs it. The key must spell
	// out all that bears on the result besides the checker's name and version. A result is kept only if all its coverage is Whole.
	// An error or a panic in work becomes a gap in the result.
	Once(key string, work func() (Result, error)) Result
	// Recall gives what Remember has kept under a key in an earlier review. They are for a part of the work that is
	// no Result. The key is as for Once, and a value is stored as it is, so it must hold no secret.
	Recall(key string) (value []byte, isKnown bool)
	Remember(key string, value []byte)
	// Working tells whoever watches what the checker is doing, in a few words.
	Working(activity string)
}
