// Package change describes what is under review. It does no I/O.
//
// An [Entry] is one changed file, as git lists it. [Rules.Plan] turns each entry into an [Item], with the categories
// that its name and policy call for. [Compare] reads the file's content, and returns a [Diff] or the reason why there
// is nothing to review. A [Window] is the part of a diff that fits in one request to a model.
package change

import "fmt"

// Limits on the size of a review. A file that exceeds them is incomplete.
const (
	MaxFileBytes = 10 << 20
	MaxFileLines = 250_000
	MaxFiles     = 100_000
)

// ErrTooLarge reports a file past MaxFileBytes or MaxFileLines.
var ErrTooLarge = fmt.Errorf("the file is over the limit of %d MiB or %d lines", MaxFileBytes>>20, MaxFileLines)

// Kind is the type of a file on one side of a change.
type Kind int

// The kinds that git records.
const (
	Absent Kind = iota
	Regular
	Executable
	Symlink
	Submodule
)

// Side is one version of a file.
type Side struct {
	Path string
	Kind Kind
	// ID is the content's git object ID. It is empty for content that exists only in the working tree.
	ID string
	// Encoding is set where policy names one.
	Encoding Encoding
	// Wanted is set if policy explicitly includes a file that would be skipped.
	// An image is then reviewed if it is text, as an SVG is.
	Wanted bool
}

// Exists reports whether the file is present on this side.
func (s Side) Exists() bool { return s.Kind != Absent }

// Entry is one file of a change, without its content.
type Entry struct {
	Old, New Side
	// Whole marks a file that is read in full, outside any diff.
	Whole bool
}

// Status says how a file came to be in the review.
type Status string

// The statuses of a file.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
	Whole    Status = "whole"
	// Unchanged is a file outside the change, which a report lists for a finding in it.
	Unchanged Status = "unchanged"
)

// Path is the name under which the entry is reported.
func (e Entry) Path() string {
	if e.New.Exists() {
		return e.New.Path
	}
	return e.Old.Path
}

// Status derives the entry's status from its two sides.
func (e Entry) Status() Status {
	switch {
	case e.Whole:
		return Whole
	case !e.Old.Exists():
		return Added
	case !e.New.Exists():
		return Deleted
	case e.Old.Path != e.New.Path:
		return Renamed
	default:
		return Modified
	}
}

// Split turns a rename into a removal and an addition.
func (e Entry) Split() (removal, addition Entry) {
	return Entry{Old: e.Old}, Entry{New: e.New}
}

// Skip is the reason why a file is left out of a review.
type Skip string

// The reasons for leaving a file out.
const (
	SkipLockFile  Skip = "lock_file"
	SkipAsset     Skip = "binary_asset"
	SkipBinary    Skip = "binary"
	SkipIgnored   Skip = "ignored"
	SkipGenerated Skip = "generated"
	SkipRename    Skip = "pure_rename"
	SkipMode      Skip = "mode_change"
	SkipSubmodule Skip = "submodule"
	SkipLFS       Skip = "lfs_pointer"
	SkipEmpty     Skip = "empty"
	SkipOutputs   Skip = "notebook_outputs"
	SkipByPerson  Skip = "person"
	SkipCategory  Skip = "category"
	SkipUnchanged Skip = "unchanged"
	SkipDeleted   Skip = "deleted"
)

var skipTitles = []struct {
	skip  Skip
	title string
}{
	{SkipLockFile, "lock file"},
	{SkipAsset, "binary asset"},
	{SkipBinary, "binary"},
	{SkipIgnored, "ignored by policy"},
	{SkipGenerated, "generated"},
	{SkipRename, "renamed, content unchanged"},
	{SkipMode, "mode change only"},
	{SkipSubmodule, "submodule"},
	{SkipLFS, "Git LFS pointer"},
	{SkipEmpty, "empty"},
	{SkipOutputs, "only a notebook's outputs changed"},
	{SkipByPerson, "left out by a person"},
	{SkipCategory, "has none of the chosen categories"},
	{SkipUnchanged, "not part of the change"},
	{SkipDeleted, "deleted, and no checker examines deletions"},
}

// Skips lists every reason.
func Skips() []Skip {
	skips := make([]Skip, len(skipTitles))
	for i, row := range skipTitles {
		skips[i] = row.skip
	}
	return skips
}

// ByChoice reports whether the file was excluded by policy or a person, rather than because of its name or content.
func (s Skip) ByChoice() bool {
	return s == SkipIgnored || s == SkipGenerated || s == SkipByPerson || s == SkipCategory
}

// Title is the reason in words.
func (s Skip) Title() string {
	for _, row := range skipTitles {
		if row.skip == s {
			return row.title
		}
	}
	return ""
}

// Source returns the two sides of a changed file. It must be safe for concurrent use.
type Source interface {
	Load(entry Entry) (before, after Content, err error)
}

// Commit is what one commit changed.
type Commit struct {
	ID      string
	Entries []Entry
}
