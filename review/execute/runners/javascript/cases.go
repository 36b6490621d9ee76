package javascript

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
)

// nameSeparator separates the titles of a test and its enclosing suites.
const nameSeparator = " > "

// numbered appends #2, #3 and so on to tests of one file that have the same name.
func numbered(cases []execute.Case) []execute.Case {
	seen := map[string]int{}
	for i, next := range cases {
		if seen[next.Name]++; seen[next.Name] > 1 {
			cases[i].Name = fmt.Sprintf("%s #%d", next.Name, seen[next.Name])
		}
	}
	return cases
}

// computedTitle is the Declared name of every test whose title does not appear literally in its file. Such tests come
// and go with the data that generates them, which must not look like a disabled test.
const computedTitle = "(a computed title)"

// declare sets each case's Place and Declared name, by searching for its title in the file's text.
func declare(file, text string, cases []execute.Case) []execute.Case {
	for i, next := range cases {
		at := -1
		for _, quote := range []string{`'`, `"`, "`"} {
			at = max(at, strings.Index(text, quote+next.Declared+quote))
		}
		cases[i].Place.Path = file
		switch {
		case at < 0:
			cases[i].Declared = computedTitle
		case next.Place.Line == 0:
			cases[i].Place.Line = 1 + strings.Count(text[:at], "\n")
		}
		cases[i].Place.Line = max(cases[i].Place.Line, 1)
	}
	return cases
}

var placeInOutput = regexp.MustCompile(`([^\s()'"\[]+\.(?:[cm]?[jt]sx?|vue|svelte))(?::(\d+)|: .*\((\d+):\d+\))`)

// placeIn returns the first location in the project that an error's output mentions, or else the start of the test
// file.
func (p *project) placeIn(output, test string) review.Location {
	for _, match := range placeInOutput.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2] + match[3])
		if file := p.inProject(match[1], test); p.in.Has(file) {
			return review.Location{Path: file, Line: max(line, 1)}
		}
	}
	return review.Location{Path: test, Line: 1}
}

// inProject converts a path from a test's output to a path relative to the project's root.
func (p *project) inProject(printed, test string) string {
	if printed = strings.TrimPrefix(printed, "file://"); path.IsAbs(printed) {
		return p.in.Relative(printed)
	}
	return path.Join(p.homeOf(test), printed)
}

// withShortPaths removes the copy's folder from the paths in the output, so that they are relative to the project's
// root.
func withShortPaths(in *execute.Workspace, results execute.Results) execute.Results {
	shorten := strings.NewReplacer("file://"+in.Dir+"/", "", in.Dir+"/", "").Replace
	for i, next := range results.Cases {
		results.Cases[i].Output = shorten(next.Output)
	}
	if results.Broken != nil {
		results.Broken.Output = shorten(results.Broken.Output)
	}
	return results
}
