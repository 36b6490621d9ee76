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
	"github.com/orangu/orangu/review/change"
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

// JUnit writes a test case for each file and category, and one for each cross-file checker. An incomplete check is an
// error, and an unexamined category is skipped.
func JUnit(w io.Writer, report *review.Report) error {
	suite := junitSuite{Name: "orangu", Seconds: report.Seconds}
	for _, file := range report.Files {
		suite.addFile(file)
	}
	for i := range report.ChangeChecks {
		suite.addChangeCheck(report, &report.ChangeChecks[i])
	}
	data, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (s *junitSuite) addFile(file review.File) {
	path := safe.Line(file.Path)
	lines := map[change.Category][]string{}
	var loose []string
	type filed struct {
		category    change.Category
		fingerprint string
	}
	active := map[filed]bool{}
	for category, finding := range file.AllFindings() {
		active[filed{category, finding.Fingerprint}] = finding.Stands()
	}
	for category, finding := range file.AllFindings() {
		// Skip an echo only if its original is active in the same test case. Otherwise the echo's test case could fail
		// with no finding to explain why.
		if active[filed{category, finding.Echoes}] {
			continue
		}
		lines[category] = append(lines[category], junitLine(file.Path, *finding))
		if file.Check(category) == nil && !slices.Contains(file.Unexamined, category) {
			loose = append(loose, junitLine(file.Path, *finding))
		}
	}
	if len(file.Checks) == 0 {
		s.add(junitCase{Class: path, Name: "review", File: path}, file.State(), cmp.Or(file.Skip.Title(), "not reviewed"), loose)
	}
	for _, check := range file.Checks {
		test := junitCase{Class: path, Name: string(check.Category), File: path, Seconds: check.Usage.Seconds}
		// CI systems show a passed test as a tick, so the name must say that the check was limited, as in "security
		// (secrets only)".
		if limit := limitOf(check); limit != "" {
			test.Name += " (" + safe.Line(limit) + ")"
		}
		s.add(test, check.State(), string(check.Reason), slices.Concat(lines[check.Category], loose, []string{check.Detail}))
		loose = nil
	}
	for _, category := range file.Unexamined {
		s.add(junitCase{Class: path, Name: string(category), File: path}, review.Unexamined, notExamined, lines[category])
	}
}

func (s *junitSuite) addChangeCheck(report *review.Report, check *review.ChangeCheck) {
	shown := changeCheckOf(report, check)
	if shown.State == review.Skipped {
		return
	}
	var lines []string
	for found := range report.Findings() {
		if found.Checker == check.Checker {
			lines = append(lines, junitLine(found.Path(), *found.Finding))
		}
	}
	test := junitCase{Class: review.WholeTitle, Name: safe.Line(check.Checker), Seconds: check.Usage.Seconds}
	s.add(test, shown.State, cmp.Or(string(check.Reason), shown.Standing), append(lines, check.Detail))
}

func junitLine(path string, finding review.Finding) string {
	return fmt.Sprintf("%s: %s (%s)%s", Location(path, finding), finding.Message, Weight(finding), flatAttachments(finding))
}

func (s *junitSuite) add(test junitCase, state review.State, reason string, lines []string) {
	var flat []string
	for _, line := range lines {
		flat = append(flat, safe.Flat(line))
	}
	text := strings.TrimSpace(strings.Join(flat, "\n"))
	switch state {
	case review.Passed:
		test.Output = text
	case review.Failed:
		test.Failure = &junitOutcome{Message: "a finding blocks", Text: text}
		s.Failures++
	case review.Skipped, review.Unexamined:
		test.Skipped = &junitOutcome{Message: reason, Text: text}
		s.Skipped++
	default:
		test.Error = &junitOutcome{Message: "incomplete: " + reason, Text: text}
		s.Errors++
	}
	s.Tests++
	s.Cases = append(s.Cases, test)
}
