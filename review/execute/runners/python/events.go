package python

// This file reads the report that the Python modules in the scripts folder write during a test run.

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
)

// event is one line of a report. Its paths are absolute.
type event struct {
	// Kind is "begin" or "end" of a test or, if Name is empty, of loading a unit. It is "broken" for a unit or a folder
	// that fails to load, and "done" when the run has finished.
	Kind       string
	Unit, Name string
	// These come with "begin".
	Declared, File string
	Line           int
	// These come with "end", and Output with "broken" too.
	State  execute.CaseState
	Output string
}

// events collects the events from one run of the interpreter.
type events struct {
	launch
	printed execute.Printed
	isDone  bool
	// cases has an entry for each requested unit. A case that has begun but not ended has an empty State.
	cases     map[execute.Unit][]execute.Case
	isLoading map[execute.Unit]bool
	// unloaded maps each file or folder that failed to load to its error output.
	unloaded map[string]string
}

func readEvents(l launch, units []execute.Unit, report []byte, printed execute.Printed) *events {
	e := &events{
		launch: l, printed: printed,
		cases: map[execute.Unit][]execute.Case{}, isLoading: map[execute.Unit]bool{}, unloaded: map[string]string{},
	}
	for _, unit := range units {
		e.cases[unit] = nil
	}
	for line := range bytes.Lines(report) {
		var next event
		if json.Unmarshal(line, &next) == nil {
			e.add(next)
		}
	}
	return e
}

func (e *events) add(next event) {
	unit := execute.Unit(e.in.Relative(next.Unit + "/"))
	cases, isAsked := e.cases[unit]
	switch {
	case next.Kind == "done":
		e.isDone = true
	case next.Kind == "broken":
		e.unloaded[string(unit)] = next.Output
	case !isAsked:
	case next.Name == "":
		e.isLoading[unit] = next.Kind == "begin"
	case next.Kind == "begin":
		place := review.Location{Path: e.in.Relative(next.File), Line: max(next.Line, 0)}
		if !e.in.Has(place.Path) {
			place = review.Location{Path: string(unit)}
		}
		e.cases[unit] = append(cases, execute.Case{Name: next.Name, Declared: next.Declared, Place: place})
	case slices.Contains([]execute.CaseState{execute.Passed, execute.Failed, execute.Skipped}, next.State):
		for i, begun := range slices.Backward(cases) {
			if begun.Name == next.Name {
				cases[i].State, cases[i].Output = next.State, next.Output
				break
			}
		}
	}
}

func isUnfinished(next execute.Case) bool { return next.State == "" }

// unfinished returns the units that were loading or running when the interpreter died.
func (e *events) unfinished() (units []execute.Unit) {
	for unit, cases := range e.cases {
		if e.isLoading[unit] || slices.ContainsFunc(cases, isUnfinished) {
			units = append(units, unit)
		}
	}
	return units
}

func (e *events) outcome(units []execute.Unit) execute.Outcome {
	outcome := execute.Outcome{}
	for _, unit := range units {
		results := execute.Results{Broken: e.breakageOf(unit)}
		for _, next := range e.cases[unit] {
			if missing := e.missingIn(next.Output); missing == "" && !isUnfinished(next) {
				results.Cases = append(results.Cases, next)
			} else if missing != "" && results.Broken == nil {
				results.Broken = &execute.Breakage{Output: next.Output, Missing: missing}
			}
		}
		if results.Broken != nil || len(results.Cases) > 0 {
			outcome[unit] = results
		}
	}
	return outcome
}

func (e *events) breakageOf(unit execute.Unit) *execute.Breakage {
	cases := e.cases[unit]
	if at := slices.IndexFunc(cases, isUnfinished); at >= 0 {
		return &execute.Breakage{Output: "Python ended in " + cases[at].Name + ".\n" + e.outputTail(), Place: cases[at].Place}
	}
	if output, isUnloaded := e.unloaded[string(unit)]; isUnloaded {
		return e.breakage(output)
	}
	for folder := string(unit); len(cases) == 0 && folder != "."; {
		folder = path.Dir(folder)
		if output, isUnloaded := e.unloaded[folder]; isUnloaded {
			return e.breakage(output)
		}
	}
	if !e.isDone || e.isLoading[unit] {
		return e.breakage(e.outputTail())
	}
	return nil
}

// outputTail returns the end of the interpreter's output, or its exit status if it printed nothing.
func (e *events) outputTail() string {
	const maxBytes = 4 << 10
	tail := func(printed []byte) string { return string(printed[max(len(printed)-maxBytes, 0):]) }
	if words := strings.TrimSpace(tail(e.printed.Stdout) + "\n" + tail(e.printed.Stderr)); words != "" {
		return words
	}
	return "It ended with status " + strconv.Itoa(e.printed.Status) + " and no output."
}

// frame matches a line of a traceback, as Python writes it and as pytest does.
var frame = regexp.MustCompile(`(?m)File "([^"]+)", line (\d+)|^(\S+\.py):(\d+): `)

// breakage returns a Breakage for the output, placed at the innermost traceback frame that is in the project.
func (e *events) breakage(output string) *execute.Breakage {
	broken := &execute.Breakage{Output: output, Missing: e.missingIn(output)}
	for _, match := range frame.FindAllStringSubmatch(output, -1) {
		file := match[1] + match[3]
		if !path.IsAbs(file) {
			file = path.Join(e.project.folder, file)
		}
		line, _ := strconv.Atoi(match[2] + match[4]) // only digits match, so this fails only on overflow
		if file = e.in.Relative(file); e.in.Has(file) {
			broken.Place = review.Location{Path: file, Line: line}
		}
	}
	return broken
}
