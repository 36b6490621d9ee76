package fix

import (
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/tests"
)

// refuseSilenced refuses a pass in which an analyser has lost sight of a fault that it blocked on: it could not run
// this time, or the fault's file has gained a comment that turns it off. A review only advises on such a comment,
// since an author may mean it. An agent that was told to fix the fault has no such leave.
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

// remedyFor gives what a report says that a checker lacks.
func remedyFor(report *review.Report, checker string) string {
	for _, missing := range report.Unavailable {
		if missing.Checker == checker {
			return missing.Detail
		}
	}
	return ""
}

// refuseEditedTests refuses a pass that may come from weakening or deleting a test that failed.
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

// suppressed is a file in which a change has turned a tool off.
type suppressed struct{ checker, path string }

// suppressionsIn gives the advice on such comments. There is one for each tool and file, and it names any further lines.
func suppressionsIn(report *review.Report) map[suppressed]string {
	advice := map[suppressed]string{}
	for found := range report.Findings() {
		if found.Rule == found.Checker+"/suppression" {
			advice[suppressed{found.Checker, found.Path()}] = found.Message
		}
	}
	return advice
}
