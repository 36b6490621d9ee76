package tool

import (
	"os"
	"path/filepath"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/review/change"
)

// IsForgotten reports whether a file that is not in git exists in the working tree, and is neither ignored nor generated, so
// that someone forgot to add it. Code that needs the file breaks once it is pushed, since no build will recreate it.
func IsForgotten(checkout, file string, ignored ignore.Rules) bool {
	if checkout == "" || !filepath.IsLocal(file) || ignored.Match(file) {
		return false
	}
	name := filepath.Join(checkout, file)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
		return false
	}
	content, err := os.ReadFile(name)
	return err == nil && !parse.IsGenerated(string(content))
}
