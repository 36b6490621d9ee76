package explore

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review/git"
)

const attributesName = ".gitattributes"

// markedGenerated gives the indexed files that the working tree's .gitattributes files mark as generated.
func markedGenerated(ctx context.Context, root string, index *graph.Index) (map[string]bool, error) {
	var paths []string
	folders := map[string]bool{}
	for _, file := range index.Files {
		paths = append(paths, file.Path)
		for folder := path.Dir(file.Path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	attributes := map[string]string{}
	for folder := range folders {
		name := path.Join(folder, attributesName)
		// Few folders have one, and this is much quicker than trying to read it.
		if _, err := os.Lstat(filepath.Join(root, name)); err == nil {
			attributes[name], _ = index.Source.Text(name) // one that cannot be read marks nothing
		}
	}
	return git.Generated(ctx, attributes, paths)
}
