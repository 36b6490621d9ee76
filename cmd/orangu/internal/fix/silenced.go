package fix

import (
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/tests"
)

// refuseSilenced returns an error if the new review may have passed only because an analyser no longer sees a fault
// that it blocked on: the analyser could not run this time, or the file has gained a comment that suppresses it. An
// ordinary review does not block on such a comment, since the author may have a reason. An agent that was told to fix
// the fault may not suppress it.
func refuseSilenced(last, report *review.Report) error {
	if report.State() != review.Passed {
		return nil
	}
	before, after := suppressionsIn(last), suppressionsIn(report)
	for fault := range last.Findings() {
		if !fault.Blocks() {
			continue
		}
		if check := report.ChangeCheck(fault.Checker); check != nil && check.Outcome == review.NotAvailable {
			return fmt.Errorf("%s could not run this time, so nothing shows that the fault in %s is fixed. %s",
				fault.Checker, fault.Path(), remedyFor(report, fault.Checker))
		}
		at := suppressed{fault.Checker, fault.Path()}
		if after[at] != "" && after[at] != before[at] {
			return fmt.Errorf("%s has gained a comment that turns %s off, which may only hide the fault; "+
				"undo that and fix it in place, or review again if the comment is right", fault.Path(), fault.Checker)
		}
	}
	return nil
}

// remedyFor returns the report's explanation of why a checker could not run.
func remedyFor(report *review.Report, checker string) string {
	for _, missing := range report.Unavailable {
		if missing.Checker == checker {
			return missing.Detail
		}
	}
	return ""
}

// refuseEditedTests returns an error if the new review may have passed only because a failing test was weakened or
// deleted.
func refuseEditedTests(last, report *review.Report, edited []string) error {
	if report.State() != review.Passed {
		return nil
	}
	for fault := range last.Findings() {
		if fault.Blocks() && fault.Rule == tests.FailingRule && slices.Contains(edited, fault.Path()) {
			return fmt.Errorf("%s contains a test that failed, and has been edited, which may only hide the fault; "+
				"undo that and fix the code, or review again if the test was wrong", fault.Path())
		}
	}
	return nil
}

// suppressed identifies a checker, and a file in which the change suppresses it with a comment.
type suppressed struct{ checker, path string }

// suppressionsIn returns the messages of the findings about suppression comments. Each checker and file has one
// finding, whose message lists any further lines, so the message changes when a comment is added.
func suppressionsIn(report *review.Report) map[suppressed]string {
	advice := map[suppressed]string{}
	for found := range report.Findings() {
		if found.Rule == found.Checker+"/suppression" {
			advice[suppressed{found.Checker, found.Path()}] = found.Message
		}
	}
	return advice
}
