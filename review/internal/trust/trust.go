// Package trust keeps a change from supplying what its review would trust: settings, cached answers, a model or a report.
//
// A [Boundary] distinguishes the paths that the repository could supply from the user's own.
// settings.go uses it to find the user's folder and orangu.conf outside the repository's control.
package trust

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
)

// Boundary separates the files that a repository controls from the rest of the machine.
type Boundary struct {
	// Repo is nil outside a repository, where every path is the user's own.
	Repo *git.Repo
	// Dir is the folder that relative paths start from.
	Dir string
}

func (b Boundary) abs(path string) string { return config.Settings{Dir: b.Dir}.Abs(path) }

// repositoryName returns a configuration file's name in the tree if the repository may have supplied it, or else "".
func (b Boundary) repositoryName(ctx context.Context, path string) string {
	for _, name := range b.namesInTree(path) {
		if strings.HasPrefix(name, ".git/") {
			continue
		}
		if strings.EqualFold(name, config.FileName) || !b.Repo.IsUntracked(ctx, name) {
			return name
		}
	}
	return ""
}

// namesInTree returns the names that a path has in the working tree, as typed and with its links resolved.
func (b Boundary) namesInTree(path string) []string {
	if b.Repo == nil {
		return nil
	}
	absolute := b.abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute) // what does not exist yet has only its typed name
	var names []string
	for _, candidate := range []string{absolute, resolved} {
		if name, err := b.Repo.Relative(candidate); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// RefuseTracked returns an error if the repository could supply the file at path, or redirect the path
// through a symlink.
func (b Boundary) RefuseTracked(ctx context.Context, path string) error {
	for _, name := range b.namesInTree(path) {
		tracked, err := b.Repo.Tracked(ctx, name)
		if err != nil {
			return err
		}
		if len(tracked) > 0 || b.isBelowTrackedLink(ctx, name) {
			return fmt.Errorf("the repository tracks %s, so a change could supply its own results there; "+
				"choose a path that git does not track", path)
		}
	}
	return nil
}

// isBelowTrackedLink reports whether a folder above name is itself an entry of the index, as a link or a submodule is.
func (b Boundary) isBelowTrackedLink(ctx context.Context, name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		tracked, _ := b.Repo.Tracked(ctx, dir) // the same git command has just succeeded in RefuseTracked
		if len(tracked) == 1 && tracked[0] == dir {
			return true
		}
	}
	return false
}
