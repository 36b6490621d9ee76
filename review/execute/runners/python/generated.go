package python

// This file copies in the untracked files that installing the project generated in the checkout, such as _version.py.
// It copies only files with well-known names, since an ignored module such as local_settings.py may contain secrets.

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

var (
	generatedName = regexp.MustCompile(`^(?:_\w*version\w*|version|\w+_pb2(?:_grpc)?)\.py$|\.so$`)
	// eggMetadata is what importlib.metadata reads of an install by "setup.py develop".
	eggMetadata = []string{"PKG-INFO", "entry_points.txt", "top_level.txt"}
)

// generatedFiles are regular files of a checkout, by their paths from its top.
type generatedFiles struct {
	checkout string
	paths    []string
}

// findGenerated finds the checkout's generated files. It looks in each folder that has a module in it or below it.
func findGenerated(head *execute.Workspace) generatedFiles {
	found := generatedFiles{checkout: head.Checkout}
	root, err := os.OpenRoot(head.Checkout)
	if err != nil {
		return found // a change may come with no checkout
	}
	defer root.Close()
	folders := map[string]bool{".": true}
	for _, file := range head.Paths {
		for folder := path.Dir(file); isModule(file) && !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	var candidates []string
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		entries, _ := fs.ReadDir(root.FS(), folder) // the checkout may be at another commit
		for _, entry := range entries {
			switch name := entry.Name(); {
			case strings.HasSuffix(name, ".egg-info") && entry.IsDir():
				for _, inside := range eggMetadata {
					candidates = append(candidates, path.Join(folder, name, inside))
				}
			case !head.Has(path.Join(folder, name)) && generatedName.MatchString(name):
				candidates = append(candidates, path.Join(folder, name))
			}
		}
	}
	for _, file := range candidates {
		if info, err := root.Lstat(file); err == nil && info.Mode().IsRegular() && !slices.Contains(head.Changed, file) {
			found.paths = append(found.paths, file)
		}
	}
	return found
}

func (g generatedFiles) stamp() string {
	var files []string
	for _, file := range g.paths {
		files = append(files, filepath.Join(g.checkout, file))
	}
	return stampOf(files)
}

// copyTo copies the files into a workspace. Call it before any code has run there.
func (g generatedFiles) copyTo(in *execute.Workspace) error {
	if len(g.paths) == 0 {
		return nil
	}
	from, err := os.OpenRoot(g.checkout)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(in.Dir)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, file := range g.paths {
		// An extension that was compiled from a module, as by mypyc, would be imported in that module's place.
		stem, _, _ := strings.Cut(path.Base(file), ".")
		if in.Has(file) || in.Has(path.Join(path.Dir(file), stem+".py")) {
			continue
		}
		if err := copyFile(from, to, file); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to *os.Root, file string) error {
	source, err := from.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := to.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	target, err := to.Create(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
