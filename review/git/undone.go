package git

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// addUndone adds the staged and committed work that the working tree has reverted, since a commit or a push would still
// include it. A diff of the base with the disk misses that work: it shows nothing for a file that was restored to the
// base's version, and no content for one that was deleted. For any other edit, the version on disk is reviewed instead
// of the stored ones, so that a fix can be reviewed before it is committed.
//
// uncommitted lists the paths that differ between HEAD, the index and the disk.
func (r *Repo) addUndone(ctx context.Context, uncommitted []string, selection Selection, selected *Change) error {
	unseen := map[string]bool{}
	for _, name := range uncommitted {
		unseen[name] = true
	}
	for _, name := range selection.Fixed {
		delete(unseen, name)
	}
	removedAt := map[string]int{}
	for i, entry := range selected.Entries {
		if !entry.New.Exists() {
			removedAt[entry.Old.Path] = i
			continue
		}
		delete(unseen, entry.Old.Path)
		delete(unseen, entry.New.Path)
	}
	if len(unseen) == 0 {
		return nil
	}
	stored, err := r.storedWork(ctx, selected)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(unseen)) {
		entry, isStored := stored[name]
		at, isRemoved := removedAt[name]
		switch {
		case !isStored || isRemoved && !entry.New.Exists():
			continue
		case isRemoved:
			selected.Entries[at] = entry
		default:
			selected.Entries = append(selected.Entries, entry)
		}
		selected.Undone = append(selected.Undone, name)
	}
	return nil
}

// storedWork returns, by path, how the index or HEAD differs from the base. The index wins, unless it removes a file to
// which HEAD has added content. A file that has only been renamed since HEAD is left out, because it is reviewed under
// its new name.
func (r *Repo) storedWork(ctx context.Context, selected *Change) (map[string]change.Entry, error) {
	base, err := r.orEmptyTree(ctx, selected.Scope.Base)
	if err != nil {
		return nil, err
	}
	head, err := r.orEmptyTree(ctx, selected.Scope.Head)
	if err != nil {
		return nil, err
	}
	committed, err := r.diff(ctx, "--no-renames", base, head)
	if err != nil {
		return nil, err
	}
	staged, err := r.diff(ctx, "--no-renames", "--cached", base)
	if err != nil {
		return nil, err
	}
	stored := map[string]change.Entry{}
	for _, entry := range slices.Concat(committed, staged) {
		if entry.New.Exists() || !stored[entry.Path()].New.Exists() {
			stored[entry.Path()] = entry
		}
	}

	sinceHead, err := r.diffWithDisk(ctx, head)
	if err != nil {
		return nil, err
	}
	isReviewed := map[string]bool{}
	for _, entry := range selected.Entries {
		isReviewed[entry.New.Path] = true
	}
	for _, entry := range sinceHead {
		// Require the same extension: under another, the code might be treated as a document or as data.
		if entry.Status() == change.Renamed && isReviewed[entry.New.Path] && path.Ext(entry.Old.Path) == path.Ext(entry.New.Path) {
			delete(stored, entry.Old.Path)
		}
	}
	return stored, nil
}
