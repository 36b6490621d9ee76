package clone

// Each working tree has a data folder, named after the tree's path, with an owner file that identifies the tree. If the
// tree moves to another path, its folder is renamed to match. If a different tree appears at the same path, the
// existing folder is set aside rather than deleted, since its owner may only have moved.

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/internal/store"
)

// ownerName includes the format's version, so that one release never overwrites another's file.
const ownerName = "owner-v1.json"

// owner is the working tree that a data folder belongs to, as last seen.
type owner struct {
	Identity identity `json:"identity"`
	// Left maps each of the tree's former paths to the time when the tree was first seen elsewhere.
	Left map[string]time.Time `json:"left,omitempty"`
}

// ownerOf reads a folder's owner file.
// A folder made by an earlier release, or for a tree that was not a repository, has none.
func ownerOf(folder store.Workspace) (_ owner, found bool) {
	var stored owner
	data, err := os.ReadFile(folder.Path(ownerName))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return owner{}, false
	}
	return stored, true
}

// settle makes place, the folder named after the tree's path, belong to this tree.
// It moves the tree's data there if the tree has moved.
func settle(place store.Workspace, tree identity) error {
	if current, _ := ownerOf(place); current.Identity == tree {
		return nil
	}
	all := filepath.Dir(string(place))
	return store.Locked(all, func() error {
		current, isOwned := ownerOf(place)
		if isOwned && tree.continues(current.Identity) {
			return claim(place, current, tree)
		}
		own, earlier, hasMoved := findFolder(all, tree)
		if isOwned || hasMoved {
			if err := setAside(place); err != nil {
				return err
			}
		}
		if hasMoved {
			if err := os.Rename(string(own), string(place)); err != nil {
				return err
			}
		}
		return claim(place, earlier, tree)
	})
}

// findFolder looks among all the folders for one that a working tree owns.
func findFolder(all string, tree identity) (_ store.Workspace, _ owner, found bool) {
	entries, _ := os.ReadDir(all) // the folder does not exist before the first run
	for _, entry := range entries {
		folder := store.Workspace(filepath.Join(all, entry.Name()))
		if stored, isOwned := ownerOf(folder); isOwned && tree.continues(stored.Identity) {
			return folder, stored, true
		}
	}
	return "", owner{}, false
}

// setAside renames the folder at place with a random suffix.
// That frees the name, and findFolder can still find the folder.
func setAside(place store.Workspace) error {
	err := os.Rename(string(place), string(place)+"-"+rand.Text())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// claim records a working tree as the owner of a folder.
// The earlier argument is the folder's previous owner record, if any.
func claim(folder store.Workspace, earlier owner, tree identity) error {
	now := owner{Identity: tree, Left: map[string]time.Time{}}
	maps.Copy(now.Left, earlier.Left)
	if former := earlier.Identity.Root; former != "" && former != tree.Root {
		now.Left[former] = time.Now()
	}
	data, err := json.Marshal(now)
	if err != nil {
		return err
	}
	return store.WritePrivate(folder.Path(ownerName), data)
}
