package git

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Tree is the files of one commit, by path.
type Tree struct {
	files  map[string]change.Side
	reader *Reader
}

// Tree lists a commit's files. With no commit, the tree is empty.
func (r *Repo) Tree(ctx context.Context, reader *Reader, commit string) (*Tree, error) {
	files, err := r.Files(ctx, commit)
	return &Tree{files: files, reader: reader}, err
}

// Has reports whether the tree holds the path.
func (t *Tree) Has(name string) bool { return t.files[name].Exists() }

// Named gives, for each folder that has a file of this name in any letter
// case, that file's path. The exact spelling wins.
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

// Text reads a file, following one link if it stays in the tree.
func (t *Tree) Text(name string) (string, error) {
	file := t.files[name]
	content, err := t.reader.Read(file)
	if err == nil && file.Kind == change.Symlink {
		target := t.files[path.Join(path.Dir(name), string(content.Data))]
		if !target.Exists() || target.Kind == change.Symlink {
			return "", fmt.Errorf("%s on the base branch links to %q, which is not a file there", name, content.Data)
		}
		content, err = t.reader.Read(target)
	}
	if err == nil && content.Oversize {
		err = change.ErrTooLarge
	}
	if err != nil {
		return "", fmt.Errorf("%s on the base branch: %w", name, err)
	}
	return change.Decode(content.Data), nil
}

// Below reads every file in and below a folder, by its path. The folder's name ends with a slash.
func (t *Tree) Below(folder string) (map[string]string, error) {
	texts := map[string]string{}
	for name := range t.files {
		// What a link or a submodule holds is not in the tree, and would be missed without a word.
		if name+"/" == folder {
			return nil, fmt.Errorf("%s on the base branch must be a folder", name)
		}
		if !strings.HasPrefix(name, folder) {
			continue
		}
		text, err := t.Text(name)
		if err != nil {
			return nil, err
		}
		texts[name] = text
	}
	return texts, nil
}

// Guides reads each AGENTS.md that bears on the paths, by its folder.
func (t *Tree) Guides(paths []string) (map[string]string, error) {
	unread := t.Named("AGENTS.md")
	guides := map[string]string{}
	for _, dir := range paths {
		for len(unread) > 0 && dir != "." {
			dir = path.Dir(dir)
			file, ok := unread[dir]
			if !ok {
				continue
			}
			text, err := t.Text(file)
			if err != nil {
				return nil, err
			}
			guides[dir] = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
			delete(unread, dir)
		}
	}
	return guides, nil
}

// Generated gives the paths that the tree's .gitattributes files mark as
// generated. Git is asked in a scratch repository that holds nothing else, so
// that no attributes of the working tree or the user count.
func (t *Tree) Generated(ctx context.Context, paths []string) (map[string]bool, error) {
	dir, err := os.MkdirTemp("", "orangu-attributes-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	marked, err := t.copyAttributes(dir)
	if err != nil || !marked || len(paths) == 0 {
		return nil, err
	}
	// Inside a hook, these variables would point git at the user's repository.
	env := []string{
		"GIT_DIR=.git", "GIT_COMMON_DIR=.git", "GIT_WORK_TREE=.", "GIT_INDEX_FILE=.git/index", "GIT_ATTR_NOSYSTEM=1",
	}
	scratch := &Repo{Root: dir}
	_, err = scratch.invoke(ctx, invocation{args: []string{"init", "--quiet", "--template="}, env: env})
	if err != nil {
		return nil, err
	}
	args := []string{
		"-c", "core.attributesFile=" + os.DevNull,
		"check-attr", "-z", "--stdin", "linguist-generated", "gitlab-generated",
	}
	attributes, err := scratch.attributes(ctx, invocation{args: args, env: env}, paths)
	generated := map[string]bool{}
	for _, mark := range attributes {
		if mark.value == "set" || mark.value == "true" {
			generated[mark.path] = true
		}
	}
	return generated, err
}

// copyAttributes writes the tree's .gitattributes files into dir, and reports whether any speaks of generated code.
func (t *Tree) copyAttributes(dir string) (marked bool, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false, err
	}
	defer root.Close()
	for folder, name := range t.Named(".gitattributes") {
		text, err := t.Text(name)
		if err != nil {
			return false, err
		}
		if err := root.MkdirAll(folder, 0o700); err != nil {
			return false, err
		}
		if err := root.WriteFile(name, []byte(text), 0o600); err != nil {
			return false, err
		}
		marked = marked || strings.Contains(text, "-generated")
	}
	return marked, nil
}
