package clone

// A working tree's folder is named after the tree's path, and holds a file that says whose it is.
// When a tree turns up at another path, its folder follows it. When another tree turns up at the same path,
// the folder there is set aside, since its owner may only have moved.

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

// The format's version is in the name, so that no release writes over another's.
const ownerName = "owner-v1.json"

// owner is the working tree that a folder is for, as it was last seen.
type owner struct {
	Identity identity `json:"identity"`
	// Left holds the paths that it had before, each with the time at which it was first seen elsewhere.
	Left map[string]time.Time `json:"left,omitempty"`
}

// ownerOf finds none for the folder of an earlier release, or of a tree that was no repository.
func ownerOf(folder store.Workspace) (_ owner, found bool) {
	var stored owner
	data, err := os.ReadFile(folder.Path(ownerName))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return owner{}, false
	}
	return stored, true
}

// settle gives a working tree its folder, at the place that is named after its path.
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
	entries, _ := os.ReadDir(all) // there is none before the first run
	for _, entry := range entries {
		folder := store.Workspace(filepath.Join(all, entry.Name()))
		if stored, isOwned := ownerOf(folder); isOwned && tree.continues(stored.Identity) {
			return folder, stored, true
		}
	}
	return "", owner{}, false
}

// setAside frees a place, and leaves what was there where findFolder still sees it.
func setAside(place store.Workspace) error {
	err := os.Rename(string(place), string(place)+"-"+rand.Text())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// claim records a working tree as the owner of a folder. earlier is what the folder said before, if anything.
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
