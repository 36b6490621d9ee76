// Package clone keeps what orangu remembers about one working tree: its last reports (reports.go),
// its dismissals (dismissals.go), and the findings that are still open (fates.go).
//
// All of it is stored in the user's folder, where a change cannot edit it.
// It follows the working tree when the tree is renamed (folder.go, identity.go).
package clone

import (
	"path/filepath"
	"slices"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/internal/warn"
)

// Store is what is kept for one working tree. Several runs may use it at once.
type Store struct {
	folder store.Workspace
	root   string
	log    activity.Log
	warn   warn.Func
}

// Tree is a working tree.
type Tree struct {
	Root string
	// GitFolder is the tree's own git folder; a linked worktree has a different one from the main tree.
	// If it is empty, only Root identifies the tree.
	GitFolder string
}

// Open returns a working tree's store, in the user's folder.
func Open(home string, tree Tree, warnings warn.Func) Store {
	return Store{folder: folderOf(store.Home(home), tree), root: tree.Root, log: activity.LogIn(home), warn: warnings}
}

func folderOf(home store.Home, tree Tree) store.Workspace {
	place := home.Workspace(tree.Root)
	id, err := identify(tree.Root, tree.GitFolder)
	if err != nil || settle(place, id) == nil {
		return place
	}
	// The user's folder is not writable, which the next write will report. Existing data can still be read.
	if own, _, found := findFolder(filepath.Dir(string(place)), id); found {
		return own
	}
	if _, isAnothers := ownerOf(place); isAnothers {
		return place + "-unsettled"
	}
	return place
}

// Activity returns the log's records for this working tree, including those made under its former paths.
// It also counts the records that cannot be read.
func (s Store) Activity() (records []activity.Record, unread int, err error) {
	records, unread, err = s.log.Read()
	stored, _ := ownerOf(s.folder) // with no owner file, the tree has no known former paths
	isAnothers := func(record activity.Record) bool {
		return record.Workspace != s.root && !record.Time.Before(stored.Left[record.Workspace])
	}
	return slices.DeleteFunc(records, isAnothers), unread, err
}

// Path names a file in the store's folder.
func (s Store) Path(name string) string { return s.folder.Path(name) }
