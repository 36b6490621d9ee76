// Package clone keeps what orangu remembers about one working tree: its last reports (reports.go),
// its dismissals (dismissals.go), and the findings that are still open (fates.go).
//
// All of it lies in the user's folder, where no change can edit it. It stays with the working tree
// when that is renamed (folder.go, identity.go).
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
	// GitFolder is its own, which for a linked worktree is not the main one's. Without it, only Root tells trees apart.
	GitFolder string
}

// Open gives a working tree's store, in the user's folder.
func Open(home string, tree Tree, warnings warn.Func) Store {
	return Store{folder: folderOf(store.Home(home), tree), root: tree.Root, log: activity.LogIn(home), warn: warnings}
}

func folderOf(home store.Home, tree Tree) store.Workspace {
	place := home.Workspace(tree.Root)
	id, err := identify(tree.Root, tree.GitFolder)
	if err != nil || settle(place, id) == nil {
		return place
	}
	// The user's folder cannot be written to, which whatever is stored next will say. It can still be read.
	if own, _, found := findFolder(filepath.Dir(string(place)), id); found {
		return own
	}
	if _, isAnothers := ownerOf(place); isAnothers {
		return place + "-unsettled"
	}
	return place
}

// Activity gives the records of the log that are about this working tree, under whatever path it had at the time.
// It also counts the records that cannot be read.
func (s Store) Activity() (records []activity.Record, unread int, err error) {
	records, unread, err = s.log.Read()
	stored, _ := ownerOf(s.folder) // with none, it has not been seen to move
	isAnothers := func(record activity.Record) bool {
		return record.Workspace != s.root && !record.Time.Before(stored.Left[record.Workspace])
	}
	return slices.DeleteFunc(records, isAnothers), unread, err
}

// Path names a file in the store's folder.
func (s Store) Path(name string) string { return s.folder.Path(name) }
