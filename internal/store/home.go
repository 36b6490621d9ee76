// Package store keeps what orangu writes between runs, all of it under data/
// in the user's folder.
//
// [Home] is that folder. It contains what all working trees share: the [Cache] of answers and the stored keys. A
// [Workspace] is the folder for one working tree, and contains its prompt history. Other packages keep their own files
// at the paths that [Home.Data] and [Workspace.Path] return, using [WritePrivate] or [AppendLine]. Only a [Transcript]
// is written elsewhere, to a folder that the user names.
//
// Several runs may use one home at once, and any of them may be killed. So a file is replaced atomically or appended to
// in one write, and readers skip damaged data. Each format has a version, in its content or its name.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Stored data quotes private code, so only its owner may read it.
const (
	dirMode  = 0o700
	fileMode = 0o600
)

// Home is the user's orangu folder, as an absolute path.
type Home string

// Path names a file that the user keeps in the folder.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// Data names a file that orangu keeps.
func (h Home) Data(parts ...string) string {
	return filepath.Join(h.Path("data"), filepath.Join(parts...))
}

// Workspace is the folder of what is kept for one working tree.
type Workspace string

// Workspace returns the folder for the working tree at root.
func (h Home) Workspace(root string) Workspace {
	sum := sha256.Sum256([]byte(root))
	return Workspace(h.Data("workspaces", hex.EncodeToString(sum[:8])))
}

// Path names a file in the workspace's folder.
func (w Workspace) Path(name string) string { return filepath.Join(string(w), name) }

// WritePrivate replaces a file in one step, making its folder if need be.
func WritePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, fileMode)
}

// Locked runs work while holding a lock for path, so that concurrent runs can each read and replace the file without
// losing updates.
func Locked(path string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}
