package structure

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// TeamGroup is the prefix of the ID of every team rule.
const TeamGroup = "team/"

// Team is a team's own rules, as files.
type Team struct {
	// Folder is the folder that contains the rule files. It ends with a slash.
	Folder string
	// Files maps each file's path, which starts with Folder, to its text.
	Files map[string]string
}

// read compiles the rules and runs their examples immediately, so that a broken rule is refused whichever files the
// change touches.
func (t Team) read(ctx context.Context) (*set, error) {
	var rules []*rule
	for _, file := range slices.Sorted(maps.Keys(t.Files)) {
		if isBystander(file) {
			continue
		}
		// Skipping a misnamed rule file would silently pass code that the rule forbids.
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

// isBystander reports whether a file is clearly not meant as a rule, such as a README.md or a .gitkeep.
func isBystander(file string) bool {
	name := strings.ToLower(path.Base(file))
	isHidden := strings.HasPrefix(name, ".") && !strings.HasSuffix(name, extension)
	return isHidden || strings.HasSuffix(name, ".md")
}
