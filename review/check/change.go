package check

import (
	"context"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// Change is the entire change, as it was when the review began. In a sharded review, each cross-file checker runs in
// just one shard, and still receives all of the change. Its functions are safe for concurrent use.
type Change struct {
	Scope  review.Scope
	Intent change.Intent
	// Items are the changed files, including those that are skipped.
	Items []change.Item
	// Source loads the files' bytes. For their lines use Diffs, which reads each file once for all checkers.
	Source change.Source
	Diffs  *change.Diffs
	// Index returns the index of the project's code after the change, without the files that policy excludes.
	Index func(ctx context.Context, details graph.Detail) (*graph.Index, error)
	// Code, when set, returns the indexed files that a model may be shown, except those for which leaveOut is true.
	Code func(ctx context.Context, leaveOut func(path string) bool) (graph.Source, error)
	// Paths, when set, lists all the project's files in order, including those that are not indexed.
	Paths func(ctx context.Context) ([]string, error)
	// Files, when set, returns the project's files after the change, by their paths. Source can load them.
	Files func(ctx context.Context) (map[string]change.Side, error)
	// Commits, when set, returns the commits of a branch, the oldest first. Source can load their entries.
	Commits func(ctx context.Context) ([]change.Commit, error)
	// Base and Head, when set, are the entire project before and after the change, for a checker that runs its code.
	Base, Head execute.Version

	// Review is set by the driver.
	Review Review
}

// Review is the set of services that the driver offers to a running cross-file checker. It is safe for concurrent use.
type Review interface {
	// Selected returns [Change.Items] with the user's exclusions applied: excluded categories are removed, and excluded
	// files are marked as skipped.
	Selected() []change.Item
	// ForModel prepares a selected file for a model: it attaches related code, and masks the file's secrets wherever
	// they appear, including in the intent. It returns an error if the file has no lines to review.
	ForModel(item change.Item, intent change.Intent) (*File, error)
	// Relatives lists the files related to a changed file, the most closely related first.
	// The list is empty unless [Reviewer.ReadsRelated] is set.
	Relatives(path string) []string
	// Once returns the result that an earlier review cached under key, or else runs work. The key must include every
	// input that affects the result, except the checker's name and version. A result is cached only if all its coverage
	// is Whole or NotApplicable, and none is Provisional. An error or a panic in work becomes a gap in the result.
	Once(key string, work func() (Result, error)) Result
	// Recall returns the value that Remember stored under key in an earlier review. Use the pair to cache intermediate
	// work that is not a Result. Keys follow the same rule as for Once. Values are stored unmasked, so they must not
	// contain secrets.
	Recall(key string) (value []byte, isKnown bool)
	Remember(key string, value []byte)
	// Working reports what the checker is doing, in a few words, for the progress display.
	Working(activity string)
}
