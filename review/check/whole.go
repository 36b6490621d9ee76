package check

import (
	"context"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// WholeChange is how a reviewer looks at the diffs of many files together, for what none of them shows alone.
type WholeChange struct {
	// Room is how many bytes of diffs one request can take. The driver makes its groups no larger, where it can.
	Room func() int
	// Settings is as in [Checker].
	Settings func() string
	// Review is called for several groups at once.
	Review func(ctx context.Context, group *Group) Overview
}

// Group is the files of a change that are shown together. Most changes have only one.
type Group struct {
	// The related code of Files is only that in unchanged files which they may break.
	Files []File
	// Others says a few words on each file of the change that is not among them.
	Others []string
	// Narrowed is set if the change may have files that the review was told to leave out, and does not name.
	Narrowed bool
	Intent   change.Intent
	// Number tells the group from the others that the reviewer gets. It is at least 1.
	Number int
	// Lane is below the reviewer's Lanes. A file may be in it at the same time.
	Lane int
}

// Overview is the answer about a group. The zero value has answered nothing.
type Overview struct {
	// Claims holds those on each of the group's files, by its index. They count even if there is a gap.
	Claims map[int][]Claim `json:"claims,omitempty"`
	// Walkthrough tells what the change does, in a few points. It bears on no state.
	Walkthrough []string `json:"walkthrough,omitempty"`
	// Complete is set if every changed line got an answer. Otherwise Gap says why not.
	Complete bool         `json:"complete"`
	Gap      review.Gap   `json:"gap,omitzero"`
	Usage    review.Usage `json:"usage,omitzero"`
	// Provisional is as in [Coverage].
	Provisional bool `json:"provisional,omitempty"`
}
