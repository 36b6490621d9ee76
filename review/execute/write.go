package execute

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/orangu/orangu/review/change"
)

const (
	fileMode       fs.FileMode = 0o644
	executableMode fs.FileMode = 0o755
	folderMode     fs.FileMode = 0o755
)

// writer fills a folder that starts with no links. It makes the links last and overwrites nothing, so no write can go through
// a link, whatever the order of the tree and however the file system folds letter case.
type writer struct {
	dir string
	// folders is the set of folders created so far, by their paths in the tree.
	folders map[string]bool
	links   []link
}

func (w *writer) write(ctx context.Context, tree Tree) error {
	if tree == nil {
		return nil
	}
	err := tree(ctx, func(file change.Side, content io.Reader) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return aboutFile(file.Path, w.add(file, content))
	})
	if err != nil {
		return err
	}
	for _, link := range w.links {
		if !link.staysInside(w.folders) {
			continue
		}
		if err := os.Symlink(link.target, w.onDisk(link.path)); err != nil {
			return aboutFile(link.path, err)
		}
	}
	return nil
}

// aboutFile adds a file's name to an error. It returns nil for a nil error.
func aboutFile(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%q clashes with another path of the project; rename one of them", name)
	default:
		return fmt.Errorf("%q: %w", name, err)
	}
}

func (w *writer) onDisk(name string) string { return filepath.Join(w.dir, name) }

func (w *writer) add(file change.Side, content io.Reader) error {
	// Fail instead of skipping the file, or a tool could approve a project that it has not seen in full.
	if !isSafePath(file.Path) {
		return errors.New("git would not check out this path; remove it from the commit")
	}
	if err := w.addFolder(path.Dir(file.Path)); err != nil {
		return err
	}
	switch file.Kind {
	case change.Submodule:
		return w.addFolder(file.Path)
	case change.Symlink:
		return w.addLink(file.Path, content)
	default:
		return w.addFile(file.Path, modeOf(file.Kind), content)
	}
}

func modeOf(kind change.Kind) fs.FileMode {
	if kind == change.Executable {
		return executableMode
	}
	return fileMode
}

func (w *writer) addFolder(name string) error {
	if w.folders[name] {
		return nil
	}
	if err := os.MkdirAll(w.onDisk(name), folderMode); err != nil {
		return err
	}
	for ; !w.folders[name]; name = path.Dir(name) {
		w.folders[name] = true
	}
	return nil
}

func (w *writer) addFile(name string, mode fs.FileMode, content io.Reader) error {
	file, err := os.OpenFile(w.onDisk(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (w *writer) addLink(name string, content io.Reader) error {
	target, err := io.ReadAll(io.LimitReader(content, maxTargetBytes+1))
	if err != nil {
		return err
	}
	w.links = append(w.links, link{path: name, target: string(target)})
	return nil
}

// isSafePath reports whether a path stays inside the folder and has no .git component. If the tree could create a .git
// folder, a tool that ran git there would obey the tree's configuration and hooks.
func isSafePath(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(visible(part), ".git") {
			return false
		}
	}
	return true
}

// visible removes zero-width characters, which macOS's HFS+ ignores in a file name.
func visible(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
}
