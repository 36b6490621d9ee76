package python

// This file reads what the modules in scripts report.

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
	// Kind is "begin" or "end" for a test, or with no Name for the loading of a unit. It is "broken" for a unit or
	// a folder that does not load, and "done" once the run has reached its end.
	Kind       string
	Unit, Name string
	// These come with "begin".
	Declared, File string
	Line           int
	// These come with "end", and Output with "broken" too.
	State  execute.CaseState
	Output string
}

// events gathers those of one start of the interpreter.
type events struct {
	launch
	printed execute.Printed
	isDone  bool
	// cases has an entry for each unit that was asked for. One that has begun and not ended has no state.
	cases     map[execute.Unit][]execute.Case
	isLoading map[execute.Unit]bool
	// unloaded holds the output for each file or folder that does not load.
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

// unfinished gives the units in which the interpreter has died.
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
		return &execute.Breakage{Output: "Python ended in " + cases[at].Name + ".\n" + e.lastWords(), Place: cases[at].Place}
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
		return e.breakage(e.lastWords())
	}
	return nil
}

// lastWords gives the end of what the interpreter has printed.
func (e *events) lastWords() string {
	const mostBytes = 4 << 10
	tail := func(printed []byte) string { return string(printed[max(len(printed)-mostBytes, 0):]) }
	if words := strings.TrimSpace(tail(e.printed.Stdout) + "\n" + tail(e.printed.Stderr)); words != "" {
		return words
	}
	return "It ended with status " + strconv.Itoa(e.printed.Status) + " and no output."
}

// frame matches a line of a traceback, as Python writes it and as pytest does.
var frame = regexp.MustCompile(`(?m)File "([^"]+)", line (\d+)|^(\S+\.py):(\d+): `)

// breakage lies at the innermost frame in the project.
func (e *events) breakage(output string) *execute.Breakage {
	broken := &execute.Breakage{Output: output, Missing: e.missingIn(output)}
	for _, match := range frame.FindAllStringSubmatch(output, -1) {
		file := match[1] + match[3]
		if !path.IsAbs(file) {
			file = path.Join(e.project.folder, file)
		}
		line, _ := strconv.Atoi(match[2] + match[4]) // one past any number is no line
		if file = e.in.Relative(file); e.in.Has(file) {
			broken.Place = review.Location{Path: file, Line: line}
		}
	}
	return broken
}
