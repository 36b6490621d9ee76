package sarif

import (
	"path"
	"regexp"
)

var (
	// foreignFolder matches the folders of package managers, of the system's libraries, and of bundlers.
	foreignFolder = regexp.MustCompile(`(?:^|/)(?:node_modules|bower_components|\.yarn|\.pnpm|site-packages|dist-packages|` +
		`\.?venv|\.tox|vendor|third_party|gems|Pods|pkg/mod|\.cargo|\.rustup|\.m2|\.gradle|\.nuget|\.terraform|` +
		`dist|\.next|\.nuxt|\.svelte-kit|coverage)/|^/usr/(?:local/)?(?:include|lib|lib64|go)/`)
	// outputFolder matches where builds write. In an absolute path, the project itself may lie there, as in /build.
	outputFolder = regexp.MustCompile(`^(?:\.\./)*(?:build|out|target|obj|bin)/`)
)

// isForeignFolder reports whether a folder holds code that is not the project's own, or only a copy of it.
// It is asked only about folders that the project does not have, since a project may well track its vendor folder.
func isForeignFolder(folder string) bool {
	folder = path.Clean(folder) + "/"
	return foreignFolder.MatchString(folder) || outputFolder.MatchString(folder)
}

// isForeign takes a log's path. Of one within the checkout, only the part below the top counts.
func (f *fileSet) isForeign(logged string) bool {
	relative, _ := f.inside(logged)
	return isForeignFolder(path.Dir(relative))
}
