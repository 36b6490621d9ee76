package callers

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// ignoreRules are those of the project's .gitignore files after the change. A user's own rules do not count,
// since a review must end the same way on every machine.
type ignoreRules struct {
	head *project
	// byFolder holds the patterns of each .gitignore that has been read.
	byFolder map[string][]gitignore.Pattern
}

func newIgnoreRules(head *project) ignoreRules {
	return ignoreRules{head: head, byFolder: map[string][]gitignore.Pattern{}}
}

// match reports whether git ignores a file. As in git, no pattern brings one back from a folder that is ignored.
func (r ignoreRules) match(file string) bool {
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

func (r ignoreRules) patternsIn(folder []string) []gitignore.Pattern {
	name := path.Join(folder...)
	patterns, isRead := r.byFolder[name]
	if isRead {
		return patterns
	}
	for line := range strings.Lines(r.head.setting(path.Join(name, ".gitignore"))) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, folder))
		}
	}
	r.byFolder[name] = patterns
	return patterns
}

// excuseAsGenerated turns the claims on a removed file that git ignores into advice.
// Nothing in the project shows for certain whether a build writes the file.
func excuseAsGenerated(claims []check.Claim) {
	for i := range claims {
		claims[i].Severity = review.Minor
		claims[i].Message += " Git ignores this file, so nothing is wrong if the build generates it."
	}
}
