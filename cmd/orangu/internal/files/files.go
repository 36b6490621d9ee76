// Package files reads and edits a workspace on behalf of a model, and refuses any path outside it.
//
// A [Tree] checks each path that the model gives. [Tree.Locate] accepts what may be read, [Tree.Changeable] what may
// also be written, and [Tree.Entry] what may be moved or deleted. Each resolves symbolic links first, so that the check
// applies to the real file. The access itself goes through an [os.Root], in [Tree.With], which stays inside the
// workspace even if a link is swapped in after the check. [Tree.Read] and [Tree.Replace] do both steps.
package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// MaxBytes bounds a file that is read or written.
const MaxBytes = 10 << 20

// controlNames are the files and folders that configure git, orangu or its agent. Only a person may edit them.
var controlNames = []string{
	".git", ".gitattributes", ".gitmodules", ".orangu", ".agents", "orangu.conf", "orangu.baseline.json",
}

var errControl = errors.New("only a person may change git's and orangu's own files, or a folder that holds them")

// Tree is a workspace's files.
type Tree struct {
	// Dir is the workspace, with links resolved.
	Dir string
	// Private are absolute paths that may be neither read nor changed, and Guarded those that may only be read.
	Private, Guarded []string
}

// resolved follows the symbolic links in the part of a path that exists, including a link whose target does not exist
// yet.
func resolved(path string, hops int) string {
	// This limit ends a cycle of links.
	const maxHops = 40
	actual, err := filepath.EvalSymlinks(path)
	if err == nil {
		return actual
	}
	if path == filepath.Dir(path) || hops > maxHops {
		return path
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

// within reports whether path is dir or lies below it. It ignores letter case, as some file systems do.
func within(path, dir string) bool {
	return strings.HasPrefix(strings.ToLower(path)+"/", strings.ToLower(strings.TrimSuffix(dir, "/"))+"/")
}

// Locate returns a name as a path relative to the top of the tree, with its links resolved. It returns an error if the
// path may not be read.
func (t Tree) Locate(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(t.Dir, name)
	}
	actual := resolved(filepath.Clean(name), 0)
	local, err := filepath.Rel(t.Dir, actual)
	if err != nil || !filepath.IsLocal(local) {
		return "", errors.New("the path leads outside the workspace")
	}
	// git's folder may contain a token, and orangu's contains keys.
	inPrivate := slices.ContainsFunc(t.Private, func(dir string) bool { return within(actual, resolved(dir, 0)) })
	if inPrivate || hasPart(local, ".git") {
		return "", errors.New("the path is private to git or orangu")
	}
	return local, nil
}

// hasPart reports whether a folder or the file in the path has one of these lower-case names, in any letter case.
func hasPart(path string, names ...string) bool {
	parts := strings.Split(strings.ToLower(path), "/")
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(names, part) })
}

// protects reports whether only a person may change a path. name is the path as the model gave it, and local is the
// resolved path.
func (t Tree) protects(name, local string) bool {
	if local == "." || hasPart(local, controlNames...) || hasPart(strings.TrimPrefix(name, t.Dir), controlNames...) {
		return true
	}
	actual := filepath.Join(t.Dir, local)
	for _, guarded := range slices.Concat(t.Private, t.Guarded) {
		// The parents of a guarded path are protected too, since moving a parent folder or link moves the guarded file.
		target := resolved(guarded, 0)
		if within(actual, target) || within(target, actual) || within(guarded, actual) {
			return true
		}
	}
	return false
}

// Changeable is Locate for a path that is to be changed, together with everything below it.
func (t Tree) Changeable(name string) (string, error) {
	local, err := t.Locate(name)
	if err != nil {
		return "", err
	}
	if t.protects(name, local) {
		return "", errControl
	}
	// A path that does not exist yet has nothing below it, so the walk's own errors do not count.
	err = filepath.WalkDir(filepath.Join(t.Dir, local), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && hasPart(entry.Name(), controlNames...) {
			return errControl
		}
		return nil
	})
	return local, err
}

// Entry is Changeable for moving or deleting, where a link means itself and not its target.
func (t Tree) Entry(name string) (string, error) {
	dir, err := t.Locate(filepath.Dir(filepath.Clean(name)))
	if err != nil {
		return t.Changeable(name)
	}
	local := filepath.Join(dir, filepath.Base(name))
	info, err := os.Lstat(filepath.Join(t.Dir, local))
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return t.Changeable(name)
	}
	if t.protects(name, local) {
		return "", errControl
	}
	return local, nil
}

// With runs work on the tree's root, which confines it to the workspace even if a link is swapped in meanwhile.
func (t Tree) With(work func(root *os.Root) error) error {
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return work(root)
}

// Read returns a regular file's bytes.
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

// Replace writes a file atomically, and keeps its mode and its owner. It returns ErrChanged unless the file's content
// is still was or, if was is nil, the file does not exist.
func (t Tree) Replace(name string, was *string, content string) error {
	local, err := t.Changeable(name)
	if err != nil {
		return err
	}
	if !t.hasContent(local, was) {
		return ErrChanged
	}
	return t.With(func(root *os.Root) error { return writeAtomically(root, local, content) })
}

// Write is new content for a file. The file's present content must be Was or, if Was is nil, the file must not exist.
type Write struct {
	Name    string
	Was     *string
	Content string
}

// ReplaceAll makes all of the writes or none. If one fails, the files that were already written are put back.
func (t Tree) ReplaceAll(writes []Write) error {
	for i, write := range writes {
		if err := t.Replace(write.Name, write.Was, write.Content); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", write.Name, err), t.undo(writes[:i]))
		}
	}
	return nil
}

// undo restores the files of some writes. It continues after a failure, and its error names each file that was not
// restored.
func (t Tree) undo(writes []Write) (failures error) {
	for _, write := range writes {
		var err error
		if write.Was != nil {
			err = t.Replace(write.Name, &write.Content, *write.Was)
		} else {
			err = t.remove(write.Name)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("the edit to %s could not be undone: %w", write.Name, err))
		}
	}
	return failures
}

func (t Tree) remove(name string) error {
	local, err := t.Changeable(name)
	if err != nil {
		return err
	}
	return t.With(func(root *os.Root) error { return root.Remove(local) })
}

// hasContent reports whether a file has this content or, for nil, does not exist.
func (t Tree) hasContent(local string, content *string) bool {
	now, err := t.Read(local)
	if content == nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && now == *content
}

// writeAtomically writes a temporary file beside the path and renames it, so that no reader sees partial content.
func writeAtomically(root *os.Root, local, content string) error {
	if err := root.MkdirAll(filepath.Dir(local), 0o777); err != nil {
		return err
	}
	scratch := filepath.Join(filepath.Dir(local), ".orangu-"+rand.Text())
	file, err := root.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	var modeErr error
	if info, err := root.Stat(local); err == nil {
		modeErr = copyOwnerAndMode(file, info)
	}
	_, writeErr := file.WriteString(content)
	err = errors.Join(modeErr, writeErr, file.Sync(), file.Close())
	if err == nil {
		err = root.Rename(scratch, local)
	}
	if err != nil {
		_ = root.Remove(scratch) // the first error is the one to report
	}
	return err
}

// copyOwnerAndMode gives a new file the owner and the mode of the file that it replaces. It sets the owner first, since
// changing the owner clears the set-user-ID bit.
func copyOwnerAndMode(file *os.File, former fs.FileInfo) error {
	now, err := file.Stat()
	if err != nil {
		return err
	}
	had, has := former.Sys().(*syscall.Stat_t), now.Sys().(*syscall.Stat_t)
	if had.Uid != has.Uid || had.Gid != has.Gid {
		// A user may own a file whose group they are not in, and so cannot set. Losing only the group is not an error.
		if err := file.Chown(int(had.Uid), int(had.Gid)); err != nil && had.Uid != has.Uid {
			return fmt.Errorf("the file belongs to another user, and would no longer: %w", err)
		}
	}
	return file.Chmod(former.Mode())
}
