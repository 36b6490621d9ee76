package git

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// addUndone adds the staged and committed work that the working tree has undone, since a commit or a push would still
// take it. A diff of the base with the disk shows nothing of a file that is back as the base has it, and no content of
// one that is deleted. Any other edit on disk stands in for the stored versions, so that a fix can be reviewed before
// it is committed.
//
// uncommitted holds the paths that differ between HEAD, the index and the disk.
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

// storedWork gives, by path, how the index or else HEAD differs from the base. Content comes before a removal.
// It leaves out a file that has only been renamed since, and is reviewed under its new name.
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
		// Under another extension, the code may be taken for a document or for data.
		if entry.Status() == change.Renamed && isReviewed[entry.New.Path] && path.Ext(entry.Old.Path) == path.Ext(entry.New.Path) {
			delete(stored, entry.Old.Path)
		}
	}
	return stored, nil
}
