package related

// This file lists the places that use a name, since a look-up has room for the code of only a few.

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

const maxPlacesBytes = 1 << 10

// places are the lines of one file that use a name.
type places struct {
	path  string
	lines []int
}

// codeUses leaves out the comments and the imports.
func (s *source) codeUses(name string) []int {
	lines := slices.DeleteFunc(s.usesOf(name), func(line int) bool { return notAUse.MatchString(s.lines[line-1]) })
	return slices.Compact(lines)
}

// usesInTemplates also reports whether some template was not read.
func (f *Finder) usesInTemplates(ctx context.Context, name, near string) (found []places, partial bool) {
	read := 0
	for file := range readAhead(ctx, f.project, nearestFirst(f.templates, []string{near})) {
		read++
		partial = partial || file.omitted == parse.Unreadable
		if lines := parse.LinesInTemplate(file.path, file.text, name); len(lines) > 0 {
			found = append(found, places{file.path, lines})
		}
	}
	return found, partial || read < len(f.templates)
}

// listOf gives a line for each file, such as "app/feed.rb: 12, 40", and whether it had to stop short.
func listOf(uses []places, name string) (list check.Related, isCut bool) {
	list.Context = review.Context{Relation: review.Requested, Path: ".", Name: "lines of possible uses of " + name}
	size := 0
	for _, file := range uses {
		var numbers []string
		size += len(file.path)
		for _, line := range file.lines {
			number := strconv.Itoa(line)
			size += len(number) + len(", ")
			if size <= maxPlacesBytes {
				numbers = append(numbers, number)
			}
		}
		if len(numbers) > 0 {
			list.Lines = append(list.Lines, fmt.Sprintf("%s: %s", file.path, strings.Join(numbers, ", ")))
		}
	}
	return list, size > maxPlacesBytes
}

// showAll reports whether each of the uses lies within one of the pieces.
func showAll(pieces []piece, uses []places) bool {
	for _, file := range uses {
		for _, line := range file.lines {
			holds := func(p piece) bool { return p.of.path == file.path && p.first <= line && line <= p.last }
			if !slices.ContainsFunc(pieces, holds) {
				return false
			}
		}
	}
	return true
}
