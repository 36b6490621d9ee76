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
	// Files returns the version's files by path. Each ID is the content's git object ID, or is empty if git has not
	// stored it.
	Files func(ctx context.Context) (map[string]change.Side, error)
	// Walk passes the given files to visit with their full content, and stops at the first error.
	Walk func(ctx context.Context, files []change.Side, visit Visit) error
}

// Texts returns a version made of regular files with these contents, keyed by path.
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

// With returns a version that takes the paths for which isTaken is true from other, and the rest from v. A taken path
// that other lacks is absent from the result.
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

// Digest returns a hash that changes whenever any file of the version does.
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

// WithTexts returns the version with these files added or replaced. A replaced file keeps its executable bit.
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
