// Package junit reads the JUnit XML that most test runners can write.
package junit

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/orangu/orangu/review/execute"
)

// Test is one testcase element. Runners differ in which attributes they write, so any but Name may be empty.
type Test struct {
	// Suites are the names of the testsuite elements around it, outermost first.
	Suites            []string
	Class, Name, File string
	Line              int
	State             execute.CaseState
	// Output is the failure message plus what the test printed. It is empty unless the test failed.
	Output string
}

// element is a testsuites, testsuite or testcase element.
type element struct {
	XMLName xml.Name
	Name    string `xml:"name,attr"`
	Class   string `xml:"classname,attr"`
	File    string `xml:"file,attr"`
	Line    string `xml:"line,attr"`

	Suites   []element `xml:"testsuite"`
	Cases    []element `xml:"testcase"`
	Failures []problem `xml:"failure"`
	Errors   []problem `xml:"error"`
	Skips    []problem `xml:"skipped"`
	Stdout   string    `xml:"system-out"`
	Stderr   string    `xml:"system-err"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Read returns a report's tests.
func Read(report []byte) ([]Test, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.Map(withoutControls, report)))
	decoder.CharsetReader = charset.NewReaderLabel
	var root element
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("its JUnit report is not valid XML: %w", err)
	}
	switch root.XMLName.Local {
	case "testsuites":
		root.Name = ""
	case "testsuite":
	default:
		return nil, fmt.Errorf("its report is not JUnit, since it starts with <%s>", root.XMLName.Local)
	}
	return root.tests(nil, ""), nil
}

// withoutControls drops the characters that XML forbids. Some runners copy a test's coloured output into the report as it is.
func withoutControls(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
		return -1
	}
	return r
}

func (e element) tests(suites []string, file string) (tests []Test) {
	if e.Name != "" {
		suites = slices.Concat(suites, []string{e.Name})
	}
	file = cmp.Or(e.File, file)
	for _, next := range e.Cases {
		line, _ := strconv.Atoi(next.Line) // 0 if the attribute is missing or not a number
		test := Test{Suites: suites, Class: next.Class, Name: next.Name, File: cmp.Or(next.File, file), Line: max(line, 0)}
		test.State, test.Output = next.result()
		tests = append(tests, test)
	}
	for _, next := range e.Suites {
		tests = append(tests, next.tests(suites, file)...)
	}
	return tests
}

func (e element) result() (execute.CaseState, string) {
	problems := slices.Concat(e.Failures, e.Errors)
	switch {
	// node:test writes both a failure and a skip for a failing test that is marked "todo".
	case len(e.Skips) > 0 && len(e.Errors) == 0:
		return execute.Skipped, ""
	case len(problems) == 0:
		return execute.Passed, ""
	}
	var parts []string
	for _, next := range problems {
		parts = append(parts, cmp.Or(strings.TrimSpace(next.Text), next.Message))
	}
	parts = append(parts, strings.TrimSpace(e.Stdout), strings.TrimSpace(e.Stderr))
	return execute.Failed, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
