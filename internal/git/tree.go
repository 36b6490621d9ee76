package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Tree is the files of one commit, by path.
type Tree struct {
	commit string
	files  map[string]change.Side
	repo   *Repo
	reader *Reader
}

// Tree lists a commit's files. With no commit, the tree is empty.
func (r *Repo) Tree(ctx context.Context, reader *Reader, commit string) (*Tree, error) {
	tree := &Tree{commit: commit, files: map[string]change.Side{}, repo: r, reader: reader}
	if commit == "" {
		return tree, nil
	}
	records, err := r.fields(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	for _, record := range records {
		head, name, _ := strings.Cut(record, "\t")
		if parts := strings.Fields(head); len(parts) == 3 {
			tree.files[name] = side(name, parts[0], parts[2])
		}
	}
	return tree, err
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
		if other, ok := found[dir]; !ok || path.Base(file) == name || path.Base(other) != name && file < other {
			found[dir] = file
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

// Guides reads each AGENTS.md that bears on the paths, by its folder.
func (t *Tree) Guides(paths []string) (map[string]string, error) {
	unread, guides := t.Named("AGENTS.md"), map[string]string{}
	for _, dir := range paths {
		for len(unread) > 0 && dir != "." {
			dir = path.Dir(dir)
			if file, ok := unread[dir]; ok {
				text, err := t.Text(file)
				if err != nil {
					return nil, err
				}
				guides[dir] = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
				delete(unread, dir)
			}
		}
	}
	return guides, nil
}

// Generated gives the paths that the tree's .gitattributes files mark as
// generated. A scratch index keeps the working tree's own out of it.
func (t *Tree) Generated(ctx context.Context, paths []string) (map[string]bool, error) {
	var listing strings.Builder
	for _, name := range slices.Sorted(maps.Values(t.Named(".gitattributes"))) {
		if file := t.files[name]; file.Kind != change.Symlink && file.Kind != change.Submodule {
			fmt.Fprintf(&listing, "100644 %s\t%s\x00", file.ID, name)
		}
	}
	generated := map[string]bool{}
	if listing.Len() == 0 || len(paths) == 0 {
		return generated, nil
	}
	scratch, err := os.MkdirTemp("", "orangu-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	onScratch := func(input string, args ...string) ([]byte, error) {
		return t.repo.invoke(ctx, invocation{
			args:  append([]string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull}, args...),
			env:   []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"), "GIT_ATTR_NOSYSTEM=1"},
			stdin: strings.NewReader(input),
		})
	}
	if _, err := onScratch(listing.String(), "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	out, err := onScratch(strings.Join(paths, "\x00")+"\x00", "check-attr", "--cached", "-z", "--stdin", "linguist-generated", "gitlab-generated")
	for record := range slices.Chunk(splitFields(out), 3) {
		if value := record[len(record)-1]; value == "set" || value == "true" {
			generated[record[0]] = true
		}
	}
	return generated, err
}
