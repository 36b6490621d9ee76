package execute

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Visit receives one file. The content of a link is its target, and a submodule has none.
type Visit = func(file change.Side, content io.Reader) error

// Tree passes each file of a project to visit, one at a time, and stops at the first error. A nil Tree has no files.
type Tree func(ctx context.Context, visit Visit) error

// Version is a project on one side of a change.
type Version struct {
	// Files gives them by path. Each ID is git's name for the content, or is empty.
	Files func(ctx context.Context) (map[string]change.Side, error)
	// Walk passes some of those files to visit, with all of their content, and stops at the first error.
	Walk func(ctx context.Context, files []change.Side, visit Visit) error
}

// Texts is the version whose regular files hold these texts, by path.
func Texts(texts map[string]string) Version {
	list := func(context.Context) (map[string]change.Side, error) {
		files := map[string]change.Side{}
		for path := range texts {
			files[path] = change.Side{Path: path, Kind: change.Regular}
		}
		return files, nil
	}
	walk := func(_ context.Context, files []change.Side, visit Visit) error {
		for _, file := range files {
			if err := visit(file, strings.NewReader(texts[file.Path])); err != nil {
				return err
			}
		}
		return nil
	}
	return Version{Files: list, Walk: walk}
}

// With gives the version with some paths as they are in another, which may lack them.
func (v Version) With(other Version, isTaken func(path string) bool) Version {
	list := func(ctx context.Context) (map[string]change.Side, error) {
		own, err := v.Files(ctx)
		if err != nil {
			return nil, err
		}
		others, err := other.Files(ctx)
		if err != nil {
			return nil, err
		}
		files := maps.Clone(own)
		maps.DeleteFunc(files, func(path string, _ change.Side) bool { return isTaken(path) })
		for path, file := range others {
			if isTaken(path) {
				files[path] = file
			}
		}
		return files, nil
	}
	walk := func(ctx context.Context, files []change.Side, visit Visit) error {
		kept := slices.DeleteFunc(slices.Clone(files), func(file change.Side) bool { return isTaken(file.Path) })
		taken := slices.DeleteFunc(slices.Clone(files), func(file change.Side) bool { return !isTaken(file.Path) })
		if err := v.Walk(ctx, kept, visit); err != nil {
			return err
		}
		return other.Walk(ctx, taken, visit)
	}
	return Version{Files: list, Walk: walk}
}

// Digest changes whenever any file of the version does.
func (v Version) Digest(ctx context.Context) (string, error) {
	if v.Files == nil {
		return "", errors.New("this change comes with no copy of its project")
	}
	files, err := v.Files(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	var unnamed []change.Side
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(sum, "%s\x00%d %s\n", path, files[path].Kind, files[path].ID)
		if files[path].ID == "" {
			unnamed = append(unnamed, files[path])
		}
	}
	err = v.Walk(ctx, unnamed, func(_ change.Side, content io.Reader) error {
		size, err := io.Copy(sum, content)
		fmt.Fprintf(sum, "\x00%d\n", size)
		return err
	})
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// WithTexts gives the version with these files added or replaced. One that is replaced stays executable if it was.
func (v Version) WithTexts(texts map[string]string) Version {
	laid := v.With(Texts(texts), func(path string) bool {
		_, isTaken := texts[path]
		return isTaken
	})
	laid.Files = func(ctx context.Context) (map[string]change.Side, error) {
		own, err := v.Files(ctx)
		files := map[string]change.Side{}
		maps.Copy(files, own)
		for path := range texts {
			files[path] = change.Side{Path: path, Kind: change.Regular}
			if own[path].Kind == change.Executable {
				files[path] = change.Side{Path: path, Kind: change.Executable}
			}
		}
		return files, err
	}
	return laid
}
