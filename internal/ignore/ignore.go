// Package ignore tells which files a project's .gitignore files exclude. A user's personal ignore rules are not
// applied, since a review must have the same result on every machine.
package ignore

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Rules are those of one project. They are not safe for concurrent use.
type Rules struct {
	read func(file string) string
	// byFolder contains the patterns of each .gitignore that has been read.
	byFolder map[string][]gitignore.Pattern
}

// New returns a project's rules. read returns the text of the file at a path, or "" if there is none.
func New(read func(file string) string) Rules {
	return Rules{read: read, byFolder: map[string][]gitignore.Pattern{}}
}

// Match reports whether git ignores a file. As in git, a "!" pattern cannot re-include a file inside an ignored folder.
func (r Rules) Match(file string) bool {
	names := strings.Split(file, "/")
	var patterns []gitignore.Pattern
	for depth := range names {
		patterns = append(patterns, r.patternsIn(names[:depth])...)
		isFolder := depth < len(names)-1
		if gitignore.NewMatcher(patterns).Match(names[:depth+1], isFolder) {
			return true
		}
	}
	return false
}

// Lines returns the patterns of one folder's .gitignore as they are written.
func (r Rules) Lines(folder string) (lines []string) {
	for line := range strings.Lines(r.read(path.Join(folder, ".gitignore"))) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r Rules) patternsIn(folder []string) []gitignore.Pattern {
	name := path.Join(folder...)
	patterns, isRead := r.byFolder[name]
	if isRead {
		return patterns
	}
	for _, line := range r.Lines(name) {
		patterns = append(patterns, gitignore.ParsePattern(line, folder))
	}
	r.byFolder[name] = patterns
	return patterns
}
