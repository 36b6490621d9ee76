// Package files reads and edits a workspace on behalf of a model, and so never leaves it.
package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxBytes bounds a file that is read or written.
const MaxBytes = 10 << 20

// These steer git, orangu or its agent, so only a person edits them.
var controlNames = []string{".git", ".gitattributes", ".gitmodules", ".orangu", ".agents", "orangu.conf", "orangu.baseline.json"}

// Tree is a workspace's files.
type Tree struct {
	// Dir is the workspace, with links resolved.
	Dir string
	// Private are absolute paths that may be neither read nor changed, and Guarded those that may only be read.
	Private, Guarded []string
}

// resolved follows the links in as much of the path as exists, and in one that leads nowhere yet.
func resolved(path string, hops int) string {
	if actual, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) || hops > 40 {
		return cmp.Or(actual, path)
	}
	dir := resolved(filepath.Dir(path), hops)
	target, err := os.Readlink(path)
	if err != nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return resolved(target, hops+1)
}

func within(path, dir string) bool {
	return strings.HasPrefix(strings.ToLower(path)+"/", strings.ToLower(strings.TrimSuffix(dir, "/"))+"/")
}

// Locate gives a name as a path from the top of the tree, with its links resolved.
func (t Tree) Locate(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(t.Dir, name)
	}
	actual := resolved(filepath.Clean(name), 0)
	local, err := filepath.Rel(t.Dir, actual)
	if err != nil || !filepath.IsLocal(local) {
		return "", errors.New("the path leads outside the workspace")
	}
	// git's folder may hold a token, and orangu's holds keys.
	if slices.ContainsFunc(t.Private, func(dir string) bool { return within(actual, resolved(dir, 0)) }) || strings.Contains("/"+strings.ToLower(local)+"/", "/.git/") {
		return "", errors.New("the path is private to git or orangu")
	}
	return local, nil
}

func isControl(path string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path), "/"), func(part string) bool { return slices.Contains(controlNames, part) })
}

// Changeable is Locate for a path that is to be changed, with all that is below it.
func (t Tree) Changeable(name string) (string, error) {
	local, err := t.Locate(name)
	if err != nil {
		return "", err
	}
	actual, errControl := filepath.Join(t.Dir, local), errors.New("only a person may change git's and orangu's own files, or a folder that holds them")
	for _, guarded := range slices.Concat(t.Private, t.Guarded) {
		if guarded = resolved(guarded, 0); within(guarded, actual) || within(actual, guarded) {
			return "", errControl
		}
	}
	if local == "." || isControl(local) || isControl(strings.TrimPrefix(name, t.Dir)) {
		return "", errControl
	}
	return local, filepath.WalkDir(actual, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && isControl(entry.Name()) {
			return errControl
		}
		return nil
	})
}

// Entry is Changeable for moving or deleting, where a link means itself and not its target.
func (t Tree) Entry(name string) (string, error) {
	dir, err := t.Locate(filepath.Dir(filepath.Clean(name)))
	local := filepath.Join(dir, filepath.Base(name))
	if info, statErr := os.Lstat(filepath.Join(t.Dir, local)); err == nil && statErr == nil && info.Mode()&fs.ModeSymlink != 0 && !isControl(local) {
		return local, nil
	}
	return t.Changeable(name)
}

// With runs work on the tree's root, which also holds against a link that is swapped in meanwhile.
func (t Tree) With(work func(root *os.Root) error) error {
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return work(root)
}

// Read gives a regular file's bytes.
func (t Tree) Read(name string) (content string, err error) {
	local, err := t.Locate(name)
	if err != nil {
		return "", err
	}
	err = t.With(func(root *os.Root) error {
		info, err := root.Stat(local)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() || info.Size() > MaxBytes {
			return fmt.Errorf("%s is not a regular file of at most %d MiB", local, MaxBytes>>20)
		}
		data, err := root.ReadFile(local)
		content = string(data)
		return err
	})
	return content, err
}

// ErrChanged reports a file that is no longer as it was read.
var ErrChanged = errors.New("the file has changed since it was read")

// Replace writes a file in one step and keeps its mode. It refuses unless the
// file still holds was or, if was is nil, does not exist.
func (t Tree) Replace(name string, was *string, content string) error {
	local, err := t.Changeable(name)
	if err != nil {
		return err
	}
	if now, err := t.Read(local); was == nil && !errors.Is(err, fs.ErrNotExist) || was != nil && (err != nil || now != *was) {
		return ErrChanged
	}
	return t.With(func(root *os.Root) error {
		if err := root.MkdirAll(filepath.Dir(local), 0o777); err != nil {
			return err
		}
		scratch := filepath.Join(filepath.Dir(local), ".orangu-"+rand.Text())
		file, err := root.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		if info, statErr := root.Stat(local); statErr == nil {
			err = file.Chmod(info.Mode())
		}
		_, writeErr := file.WriteString(content)
		if err = errors.Join(err, writeErr, file.Sync(), file.Close()); err == nil {
			err = root.Rename(scratch, local)
		}
		if err != nil {
			_ = root.Remove(scratch)
		}
		return err
	})
}

// WithEndingsOf gives text the line endings that most of a file has.
func WithEndingsOf(file, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if 2*strings.Count(file, "\r\n") > strings.Count(file, "\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
