package related

import (
	"context"
	"errors"
	"regexp"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

const (
	maxLookUpFiles  = 64
	maxLookUpPieces = 6
)

var (
	errNoProject = errors.New("the project's files are not at hand")
	errNoName    = errors.New("that is no name, or too short a one to search for")
	errUnsure    = errors.New("not every file could be searched")
)

// lastName finds Open in Store.Open().
var lastName = regexp.MustCompile(`([\pL\pN_]+)[^\pL\pN_]*$`)

// LookUp gives the definitions or the uses of a name, those nearest to a file first, and whether there may be more.
// Of a name such as Store.Open, it takes the last part. It finds nothing, with no error, only if it has read every file.
func (f *Finder) LookUp(ctx context.Context, query review.Query, near string) (_ []check.Related, more bool, _ error) {
	if f == nil {
		return nil, false, errNoProject
	}
	match := lastName.FindStringSubmatch(query.Name)
	if match == nil || len(match[1]) < shortestName {
		return nil, false, errNoName
	}
	name := match[1]
	found, err := scanFor(ctx, f.project, nearestFirst(f.paths, []string{near}), []string{name})
	if err != nil {
		return nil, false, err
	}
	holders := found.holders[name]
	parsed := holders[:min(len(holders), maxLookUpFiles)]
	index, err := f.indexOf(ctx, parsed)
	if err != nil {
		return nil, false, err
	}
	sources := sourcesOf(index, name)
	more = found.partial || len(sources) < len(holders)
	var pieces []piece
	for _, file := range parsed {
		own := answersIn(sources[file], query.Kind, name)
		pieces, more = append(pieces, own...), more || len(own) == maxUsesInFile
	}
	if len(pieces) == 0 && more {
		return nil, false, errUnsure
	}
	var all []check.Related
	for _, next := range pieces[:min(len(pieces), maxLookUpPieces)] {
		all = append(all, f.related(next))
	}
	return all, more || len(pieces) > len(all), nil
}

func answersIn(file *source, kind review.QueryKind, name string) (pieces []piece) {
	if file == nil {
		return nil
	}
	if kind == review.QueryDefinition {
		return definitionsOf(name, file, review.Definition)
	}
	for _, line := range file.usesOf(name) {
		if !notAUse.MatchString(file.lines[line-1]) {
			pieces = withUse(pieces, file, name, line, review.Caller)
		}
	}
	return pieces
}
