package structure

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// TeamGroup starts the ID of each rule of a team.
const TeamGroup = "team/"

// Team is a team's own rules, as files.
type Team struct {
	// Folder is where they lie. It ends with a slash.
	Folder string
	// Files holds each text by its path, which starts with Folder.
	Files map[string]string
}

// read compiles the rules and runs their examples at once, so that a broken one is refused
// whichever files a change holds.
func (t Team) read(ctx context.Context) (*set, error) {
	var rules []*rule
	for _, file := range slices.Sorted(maps.Keys(t.Files)) {
		if isBystander(file) {
			continue
		}
		// To pass over a misnamed rule would be to pass code that it objects to.
		name, isRule := strings.CutSuffix(strings.TrimPrefix(file, t.Folder), extension)
		if !isRule {
			return nil, fmt.Errorf("%s:1: a rule's name ends in %s, and only .md and hidden files may lie beside it", file, extension)
		}
		read, err := readRule(TeamGroup+name, file, t.Files[file])
		if err != nil {
			return nil, err
		}
		rules = append(rules, read)
	}
	own := newSet(rules)
	for _, r := range rules {
		if err := own.verify(ctx, r); err != nil {
			return nil, err
		}
	}
	return own, nil
}

// isBystander reports whether a file is plainly not meant as a rule, as a README.md or a .gitkeep is not.
func isBystander(file string) bool {
	name := strings.ToLower(path.Base(file))
	isHidden := strings.HasPrefix(name, ".") && !strings.HasSuffix(name, extension)
	return isHidden || strings.HasSuffix(name, ".md")
}
