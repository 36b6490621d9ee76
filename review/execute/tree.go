package execute

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// Tree passes each file of a project to visit, one at a time, and stops at the first error.
// The content of a link is its target, and a submodule has none. A nil Tree has no files.
type Tree func(ctx context.Context, visit func(file change.Side, content io.Reader) error) error

// Texts is the tree of regular files that hold these texts, by path.
func Texts(texts map[string]string) Tree {
	return func(_ context.Context, visit func(change.Side, io.Reader) error) error {
		for _, path := range slices.Sorted(maps.Keys(texts)) {
			if err := visit(change.Side{Path: path, Kind: change.Regular}, strings.NewReader(texts[path])); err != nil {
				return err
			}
		}
		return nil
	}
}
