package tool

import (
	"os"
	"path/filepath"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/review/change"
)

// IsForgotten is for a file that the project lacks. It reports whether the working tree has one there that a person
// has written and not added to git. Code that needs it breaks once it is pushed, as no build will write it again.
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
