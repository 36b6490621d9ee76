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

// isForeignFolder reports whether a folder contains dependencies or build output, rather than the project's own source.
// It is called only for folders that git does not track, since a project may well track its vendor folder.
func isForeignFolder(folder string) bool {
	folder = path.Clean(folder) + "/"
	return foreignFolder.MatchString(folder) || outputFolder.MatchString(folder)
}

// isForeign reports whether a logged path is in a foreign folder. For a path inside the checkout, only the part below
// the root is considered.
func (f *fileSet) isForeign(logged string) bool {
	relative, _ := f.inside(logged)
	return isForeignFolder(path.Dir(relative))
}
