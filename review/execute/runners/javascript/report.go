package javascript

// This file reads Jest's JSON report, which Vitest writes too.

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

type report struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []assertion
	}
}

type assertion struct {
	AncestorTitles, FailureMessages []string
	Title, Status                   string
	Location                        struct{ Line int }
}

// reportName is a file in the scratch folder.
const reportName = "report.json"

// takeReport decodes the report and deletes the file, so that a later batch that writes no report cannot pick up this
// one.
func takeReport(in *execute.Workspace, into any) bool {
	content, err := in.ReadScratch(reportName)
	return errors.Join(err, os.RemoveAll(filepath.Join(in.Scratch, reportName))) == nil && json.Unmarshal(content, into) == nil
}

// outcomeOf reads the report of a run that has ended.
func outcomeOf(in *execute.Workspace, tests batch, printed execute.Printed) execute.Outcome {
	var written report
	if !takeReport(in, &written) {
		return tests.allBroken(execute.Breakage{Output: cmp.Or(outputOf(printed), printed.Failure().Error())})
	}
	outcome, hasFailure := execute.Outcome{}, false
	for _, file := range written.TestResults {
		var cases []execute.Case
		for _, next := range file.AssertionResults {
			cases = append(cases, next.asCase())
		}
		unit := execute.Unit(in.Relative(file.Name))
		results := outcome[unit]
		results.Cases = merged(results.Cases, numbered(cases))
		hasFailure = hasFailure || file.Status == "failed"
		if file.Status == "failed" && !slices.ContainsFunc(cases, execute.Case.HasFailed) {
			results.Broken = &execute.Breakage{Output: cmp.Or(readable(file.Message), readable(string(printed.Stderr)))}
		}
		outcome[unit] = results
	}
	// An error outside any test, such as a promise that is rejected late, is in no report.
	if printed.Status != 0 {
		output := outputOf(printed)
		blamed := tests.blamedIn(output)
		if len(blamed) == 0 && !hasFailure {
			blamed = tests.files
		}
		for _, file := range blamed {
			outcome[execute.Unit(file)] = execute.Results{Cases: outcome[execute.Unit(file)].Cases, Broken: &execute.Breakage{Output: output}}
		}
	}
	return outcome
}

var origin = regexp.MustCompile(`This error originated in "([^"]+)" test file`)

// blamedIn returns the test files that Vitest's output names as the origin of an error.
func (b batch) blamedIn(output string) (files []string) {
	for _, match := range origin.FindAllStringSubmatch(output, -1) {
		for _, file := range b.files {
			if strings.HasSuffix("/"+file, "/"+match[1]) {
				files = append(files, file)
			}
		}
	}
	return files
}

func (a assertion) asCase() execute.Case {
	titles := slices.DeleteFunc(slices.Clone(a.AncestorTitles), func(title string) bool { return title == "" })
	found := execute.Case{Name: strings.Join(append(titles, a.Title), nameSeparator), Declared: a.Title, State: execute.Skipped}
	found.Place.Line = a.Location.Line
	switch a.Status {
	case "passed":
		found.State = execute.Passed
	case "failed":
		found.State, found.Output = execute.Failed, readable(strings.Join(a.FailureMessages, "\n"))
	}
	return found
}

// merged combines the results of a file that ran under several Jest or Vitest projects. A test fails if it failed in
// any of them.
func merged(known, others []execute.Case) []execute.Case {
	if len(known) == 0 {
		return others
	}
	for _, next := range others {
		switch at := slices.IndexFunc(known, func(old execute.Case) bool { return old.Name == next.Name }); {
		case at < 0:
			known = append(known, next)
		case next.State == execute.Failed, known[at].State == execute.Skipped:
			known[at] = next
		}
	}
	return known
}
