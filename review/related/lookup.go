package related

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

const (
	maxLookUpFiles  = 64
	maxLookUpPieces = 6
	maxFileBytes    = 3 << 10
)

var (
	errNoProject = errors.New("the project's files are not available")
	errNoName    = errors.New("that is no name, or too short a one to search for")
	errUnsure    = errors.New("not every file could be searched")
)

// lastName finds Open in Store.Open().
var lastName = regexp.MustCompile(`([\pL\pN_]+)[^\pL\pN_]*$`)

// LookUp gives the definitions or the uses of a name, those nearest to a file first, and whether there may be more.
// Uses are matched by name. If it cannot show them all, or some lie in templates, it first lists their lines.
// Of a name such as Store.Open, it takes the last part. It finds nothing, with no error, only if it has read every file.
func (f *Finder) LookUp(ctx context.Context, query review.Query, near string) (_ []check.Related, more bool, _ error) {
	if f == nil {
		return nil, false, errNoProject
	}
	if query.Kind == review.QueryFile {
		return f.partOf(query.Name)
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
	var uses []places
	for _, file := range parsed {
		own := answersIn(sources[file], query.Kind, name)
		pieces, more = append(pieces, own...), more || len(own) == maxUsesInFile
		if query.Kind == review.QueryUses && len(own) > 0 {
			uses = append(uses, places{file, sources[file].codeUses(name)})
		}
	}
	if query.Kind == review.QueryUses {
		inTemplates, partial := f.usesInTemplates(ctx, name, near)
		uses = append(uses, inTemplates...)
		more = more || partial
	}
	if len(pieces) == 0 && len(uses) == 0 && more {
		return nil, false, errUnsure
	}
	shown := pieces[:min(len(pieces), maxLookUpPieces)]
	var all []check.Related
	// The list comes first, because a reader with little room drops the last pieces.
	if !showAll(shown, uses) {
		list, isCut := listOf(uses, name)
		all = append(all, list)
		more = more || isCut
	}
	for _, next := range shown {
		all = append(all, f.related(next))
	}
	return all, more || len(pieces) > len(shown), nil
}

// withLine splits PATH:LINE.
var withLine = regexp.MustCompile(`^(.+):([1-9]\d{0,8})$`)

// partOf gives some lines of a file, if it is among those that a model may be shown.
// They are its first, unless the name is PATH:LINE.
func (f *Finder) partOf(name string) (_ []check.Related, more bool, _ error) {
	file, first := name, 1
	if match := withLine.FindStringSubmatch(name); match != nil {
		file = match[1]
		first, _ = strconv.Atoi(match[2]) // the pattern allows only a small number
	}
	if !slices.Contains(f.paths, file) && !slices.Contains(f.templates, file) {
		return nil, false, nil
	}
	text, omitted := f.project.Text(file)
	if omitted != "" {
		return nil, false, errUnsure
	}
	lines, _ := f.masker.Lines(file, strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
	first = min(first, len(lines))
	lines = lines[first-1:]
	count, size := 0, 0
	for count < len(lines) && size+len(lines[count]) < maxFileBytes {
		size += len(lines[count]) + 1
		count++
	}
	part := check.Related{Context: review.Context{Relation: review.Requested, Path: file, Name: path.Base(file), Line: first}, Lines: lines[:count]}
	return []check.Related{part}, count < len(lines), nil
}

func answersIn(file *source, kind review.QueryKind, name string) (pieces []piece) {
	if file == nil {
		return nil
	}
	if kind == review.QueryDefinition {
		return definitionsOf(name, file, review.Definition)
	}
	for _, line := range file.codeUses(name) {
		pieces = withUse(pieces, file, name, line, review.Caller)
	}
	return pieces
}
