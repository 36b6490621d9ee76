package export

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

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
	File    string        `xml:"file,attr"`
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

// JUnit writes a case for each file and category. An incomplete check is an error.
func JUnit(w io.Writer, report *review.Report) error {
	suite := junitSuite{Name: "orangu", Seconds: report.Seconds}
	for _, file := range report.Files {
		path := safe.Line(file.Path)
		if len(file.Checks) == 0 {
			suite.add(junitCase{Class: path, Name: "review", File: path}, file.State(), cmp.Or(file.Skip.Title(), "not reviewed"), "")
		}
		for _, check := range file.Checks {
			var lines []string
			for _, finding := range check.Findings {
				lines = append(lines, safe.Flat(fmt.Sprintf("%s: %s (%s)", Location(file.Path, finding), finding.Message, Weight(finding))))
			}
			if check.Detail != "" {
				lines = append(lines, safe.Flat(check.Detail))
			}
			suite.add(junitCase{Class: path, Name: string(check.Category), File: path, Seconds: check.Usage.Seconds},
				check.State(), string(check.Reason), strings.Join(lines, "\n"))
		}
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func (s *junitSuite) add(test junitCase, state review.State, reason, text string) {
	switch state {
	case review.Passed:
		test.Output = text
	case review.Failed:
		test.Failure, s.Failures = &junitOutcome{"a finding blocks", text}, s.Failures+1
	case review.Skipped:
		test.Skipped, s.Skipped = &junitOutcome{Message: reason}, s.Skipped+1
	default:
		test.Error, s.Errors = &junitOutcome{"incomplete: " + reason, text}, s.Errors+1
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, test)
}
