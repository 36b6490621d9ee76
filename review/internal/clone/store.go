// Package clone keeps what orangu remembers about one working tree: its last reports (reports.go),
// its dismissals (dismissals.go), and the findings that are still open (fates.go).
//
// All of it lies in the user's folder, where no change can edit it.
package clone

import (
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

// Open gives the store of the working tree at root, in the user's folder.
func Open(home, root string, warnings warn.Func) Store {
	return Store{folder: store.Home(home).Workspace(root), root: root, log: activity.LogIn(home), warn: warnings}
}

// Path names a file in the store's folder.
func (s Store) Path(name string) string { return s.folder.Path(name) }
