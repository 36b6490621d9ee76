package git

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// ErrBrokenLink reports a link that does not lead straight to a file of its tree.
var ErrBrokenLink = errors.New("the link's target is not a file in this commit")

// Tree is the files of one commit, or of a merge that is yet to be made, by path.
type Tree struct {
	files map[string]change.Side
	read  func(change.Side) (change.Content, error)
}

// Tree lists a commit's files. With no commit, the tree is empty.
func (r *Repo) Tree(ctx context.Context, reader *Reader, commit string) (*Tree, error) {
	files, err := r.Files(ctx, commit)
	return &Tree{files: files, read: reader.Read}, err
}

// Has reports whether the tree contains the path.
func (t *Tree) Has(name string) bool { return t.files[name].Exists() }

// Named finds the files with this name in any letter case, and returns their paths by folder. If a folder has several,
// the exact spelling wins.
func (t *Tree) Named(name string) map[string]string {
	found := map[string]string{}
	for file := range t.files {
		if !strings.EqualFold(path.Base(file), name) {
			continue
		}
		dir := path.Dir(file)
		other, taken := found[dir]
		switch {
		case !taken || path.Base(file) == name:
			found[dir] = file
		case path.Base(other) != name:
			// Between two inexact spellings, the choice must not depend on the map's order.
			found[dir] = min(file, other)
		}
	}
	return found
}

// Side describes a file. Two trees return equal Sides only if they have the same file at that path, or both lack it.
func (t *Tree) Side(name string) change.Side { return t.files[name] }

// Below lists, in order, the files in and below a folder. The folder's name ends with a slash.
func (t *Tree) Below(folder string) []string {
	return t.list(func(file change.Side) bool { return strings.HasPrefix(file.Path, folder) })
}

// Links lists the symbolic links, in order.
func (t *Tree) Links() []string {
	return t.list(func(file change.Side) bool { return file.Kind == change.Symlink })
}

func (t *Tree) list(isWanted func(change.Side) bool) []string {
	var names []string
	for name, file := range t.files {
		if isWanted(file) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Target returns the path that a link points to, relative to the top of the tree. The target need not exist.
func (t *Tree) Target(link string) (string, error) {
	content, err := t.read(t.files[link])
	return path.Join(path.Dir(link), string(content.Data)), err
}

// Text reads a file, following one link if it stays in the tree. An error does not name the file.
func (t *Tree) Text(name string) (string, error) {
	file := t.files[name]
	if file.Kind == change.Symlink {
		target, err := t.Target(name)
		if err != nil {
			return "", err
		}
		if file = t.files[target]; !file.Exists() || file.Kind == change.Symlink {
			return "", fmt.Errorf("%w: %q", ErrBrokenLink, target)
		}
	}
	content, err := t.read(file)
	switch {
	case err != nil:
		return "", err
	case content.Oversize:
		return "", change.ErrTooLarge
	}
	return change.Decode(content.Data), nil
}
