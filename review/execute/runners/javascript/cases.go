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

// nameSeparator stands between a test's title and those of the suites around it.
const nameSeparator = " > "

// numbered tells apart the tests of one file that have the same name.
func numbered(cases []execute.Case) []execute.Case {
	seen := map[string]int{}
	for i, next := range cases {
		if seen[next.Name]++; seen[next.Name] > 1 {
			cases[i].Name = fmt.Sprintf("%s #%d", next.Name, seen[next.Name])
		}
	}
	return cases
}

// computedTitle is the declaration of every test whose title does not stand in its file. Such tests come and go with
// the data from which they are made, and that must not look as if they had stopped running.
const computedTitle = "(a computed title)"

// declare places the cases of a file, by its text.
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

// placeIn gives the first line of the project that an error names, or else the start of the test file.
func (p *project) placeIn(output, test string) review.Location {
	for _, match := range placeInOutput.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2] + match[3])
		if file := p.inProject(match[1], test); p.in.Has(file) {
			return review.Location{Path: file, Line: max(line, 1)}
		}
	}
	return review.Location{Path: test, Line: 1}
}

// inProject gives a path that a test's run has printed as one from the top of the project.
func (p *project) inProject(printed, test string) string {
	if printed = strings.TrimPrefix(printed, "file://"); path.IsAbs(printed) {
		return p.in.Relative(printed)
	}
	return path.Join(p.homeOf(test), printed)
}

// withShortPaths names the copy's files from the top of the project, as the reader knows them.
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
