package export

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a case for each file and category, and one for the whole change. An incomplete check is an error.
func JUnit(w io.Writer, report *review.Report) error {
	suite := junitSuite{Name: "orangu", Seconds: report.Seconds}
	for _, file := range report.Files {
		path := safe.Line(file.Path)
		if len(file.Checks) == 0 {
			test := junitCase{Class: path, Name: "review", File: path}
			suite.add(test, file.State(), cmp.Or(file.Skip.Title(), "not reviewed"), "")
		}
		for _, check := range file.Checks {
			test := junitCase{Class: path, Name: string(check.Category), File: path, Seconds: check.Usage.Seconds}
			suite.add(test, check.State(), string(check.Reason), junitText(file.Path, check))
		}
	}
	if whole := report.WholeChange; whole != nil {
		test := junitCase{Class: wholeTitle, Name: review.WholeChecker, Seconds: whole.Usage.Seconds}
		suite.add(test, report.WholeState(), string(whole.Reason), junitWholeText(report))
	}
	data, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

// junitText has a line for each of a check's findings, and one for its gap.
func junitText(path string, check review.Check) string {
	var lines []string
	for _, finding := range check.Findings {
		line := fmt.Sprintf("%s: %s (%s)", Location(path, finding), finding.Message, Weight(finding))
		lines = append(lines, safe.Flat(line))
	}
	if check.Detail != "" {
		lines = append(lines, safe.Flat(check.Detail))
	}
	return strings.Join(lines, "\n")
}

func junitWholeText(report *review.Report) string {
	var lines []string
	isOthers := func(finding review.Finding) bool { return finding.Checker != review.WholeChecker }
	for file, check := range report.Checks() {
		if own := slices.DeleteFunc(slices.Clone(check.Findings), isOthers); len(own) > 0 {
			lines = append(lines, junitText(file.Path, review.Check{Findings: own}))
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, safe.Flat(report.WholeChange.Detail)), "\n"))
}

func (s *junitSuite) add(test junitCase, state review.State, reason, text string) {
	switch state {
	case review.Passed:
		test.Output = text
	case review.Failed:
		test.Failure = &junitOutcome{Message: "a finding blocks", Text: text}
		s.Failures++
	case review.Skipped:
		test.Skipped = &junitOutcome{Message: reason}
		s.Skipped++
	default:
		test.Error = &junitOutcome{Message: "incomplete: " + reason, Text: text}
		s.Errors++
	}
	s.Tests++
	s.Cases = append(s.Cases, test)
}
