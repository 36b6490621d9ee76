package cargo

// This file parses the text that Rust's test binaries print. Their JSON output needs a nightly toolchain, and a binary
// with a custom harness may refuse any option.

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/rust"
)

var (
	// start matches the line with which Cargo announces a test program. The group captures the program's path, and is
	// empty for doc tests.
	start = regexp.MustCompile(`(?m)^(?:     Running .*\((/.+)\)|   Doc-tests \S+)$`)
	// failedProgram matches the line that Cargo prints after a test program fails.
	failedProgram = regexp.MustCompile(`(?m)^error: (?:doc)?test failed`)

	counted = regexp.MustCompile(`(?m)^running \d+ tests?$`)
	// ended matches a test's result line. It allows for output from the test's child processes, before the line or
	// before its result. Only a doc test, or a test that a custom harness generates, has spaces in its name.
	ended    = regexp.MustCompile(`(?m)(?:^test (.+?)|test (\S+))(?: - (?:should panic|compile fail|compile))? \.\.\. (ok\b|FAILED|ignored)?`)
	failures = regexp.MustCompile(`(?m)^failures:$`)
	captured = regexp.MustCompile(`(?m)^---- (.+) stdout ----$`)
	summary  = regexp.MustCompile(`(?m)^test result: `)
)

func resultsOf(build rust.Build, printed execute.Printed, in source) (results execute.Results) {
	if !build.Succeeded {
		results.Broken = &execute.Breakage{Output: build.Errors(), Missing: build.Missing()}
		if at := slices.IndexFunc(build.Diagnostics, func(next rust.Diagnostic) bool { return next.IsError }); at >= 0 {
			results.Broken.Place = build.Diagnostics[at].Place
		}
		return results
	}
	for executable, output := range sections(start, build.After) {
		var root string
		for _, artifact := range build.Artifacts {
			if executable != "" && artifact.Executable == executable {
				root = artifact.Source
			}
		}
		cases, isBroken := casesOf(output, root, in)
		results.Cases = append(results.Cases, cases...)
		if isBroken && results.Broken == nil {
			results.Broken = &execute.Breakage{Output: output, Place: review.Location{Path: root}}
		}
	}
	if printed.Status != 0 && results.Broken == nil && !slices.ContainsFunc(results.Cases, hasFailed) {
		results.Broken = &execute.Breakage{Output: build.After}
	}
	return results
}

func hasFailed(next execute.Case) bool { return next.State == execute.Failed }

// sections yields the first capture group of each match of heading, with the text up to the next match.
func sections(heading *regexp.Regexp, text string) iter.Seq2[string, string] {
	return func(yield func(name, body string) bool) {
		all := heading.FindAllStringSubmatchIndex(text, -1)
		for i, at := range all {
			end := len(text)
			if i+1 < len(all) {
				end = all[i+1][0]
			}
			if !yield(text[max(at[2], 0):max(at[3], 0)], text[at[1]:end]) {
				return
			}
		}
	}
}

// casesOf parses the output of one test program. root is the program's main source file, or "" for doc tests.
func casesOf(output, root string, in source) (cases []execute.Case, isBroken bool) {
	hasProgramFailed := failedProgram.MatchString(output)
	if !counted.MatchString(output) {
		if root == "" {
			return nil, hasProgramFailed
		}
		// A program with a custom harness lists no tests, so treat the program as one test.
		program := execute.Case{Name: in.shortened(root), Declared: "main", State: execute.Passed, Place: review.Location{Path: root}}
		if hasProgramFailed {
			program.State, program.Output = execute.Failed, output
		}
		return []execute.Case{program}, false
	}
	isFinished := true
	// Doc tests are run in several groups.
	for _, group := range counted.Split(output, -1)[1:] {
		isFinished = summary.MatchString(group)
		cases = append(cases, casesOfGroup(group, isFinished)...)
	}
	if root == "" {
		placeDocTests(cases, in)
	} else {
		for i := range cases {
			cases[i].Declared, cases[i].Place = in.declaration(root, cases[i].Name)
			cases[i].Name = in.shortened(root) + " " + cases[i].Name
		}
	}
	return cases, !isFinished || hasProgramFailed && !slices.ContainsFunc(cases, hasFailed)
}

func casesOfGroup(group string, isFinished bool) (cases []execute.Case) {
	// The results come first, then what each failed test has printed, and then those tests' names.
	parts := failures.Split(group, -1)
	names, outputs := "", map[string]string{}
	if len(parts) > 2 {
		names = parts[len(parts)-1]
		maps.Insert(outputs, sections(captured, strings.Join(parts[1:len(parts)-1], "failures:")))
	}
	for _, match := range ended.FindAllStringSubmatch(parts[0], -1) {
		next, result := execute.Case{Name: cmp.Or(match[1], match[2]), State: execute.Passed}, match[3]
		switch {
		case result == "FAILED" || strings.Contains(names, "\n    "+next.Name+"\n"):
			next.State, next.Output = execute.Failed, outputs[next.Name]
		case result == "ignored":
			next.State = execute.Skipped
		case result == "" && !isFinished:
			continue
		}
		cases = append(cases, next)
	}
	return cases
}

var docTest = regexp.MustCompile(`^(\S+) - (.*?) ?\(line (\d+)\)$`)

// docTestsDeclaration is the Declared name shared by all of a package's doc tests. A doc test has no name in the
// source, so deleting one cannot be told from disabling it. With a shared name, they are reported as stopped only
// if none in the file still runs.
const docTestsDeclaration = "doc tests"

// placeDocTests sets the place of each doc test, and names it by its position among its item's examples. Rust's own
// name includes the line number, which changes with any edit above it.
func placeDocTests(cases []execute.Case, in source) {
	for i := range cases {
		cases[i].Declared = docTestsDeclaration
		if match := docTest.FindStringSubmatch(cases[i].Name); match != nil {
			line, _ := strconv.Atoi(match[3]) // only digits match, so this fails only on overflow
			cases[i].Name = strings.TrimSpace(path.Clean(match[1]) + " " + match[2])
			if file := rust.Resolve(in.workspace, in.folder, match[1]); file != "" {
				cases[i].Place = review.Location{Path: file, Line: line}
			}
		}
	}
	slices.SortStableFunc(cases, func(a, b execute.Case) int { return cmp.Compare(a.Place.Line, b.Place.Line) })
	counts := map[string]int{}
	for i, next := range cases {
		counts[next.Name]++
		cases[i].Name = fmt.Sprintf("%s (example %d)", next.Name, counts[next.Name])
	}
}
