package review_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func TestTheStatesOfAChangeCheck(t *testing.T) {
	finding := func(checker string, ruling review.Ruling) review.Finding {
		return fault{checker: checker, category: change.Code, ruling: ruling}.placed(t)
	}
	own, advice := finding("tests", review.Block), finding("tests", review.Advise)
	dismissed := own
	dismissed.Dismissed = &ada
	for name, test := range map[string]struct {
		check         review.ChangeCheck
		files         []review.File
		want, verdict review.State
	}{
		"it never ended":       {want: review.Incomplete, verdict: review.Incomplete},
		"it ran":               {check: ran(""), want: review.Passed, verdict: review.Passed},
		"it is not available":  {check: review.ChangeCheck{Outcome: review.NotAvailable}, want: review.Unexamined, verdict: review.Passed},
		"it is not applicable": {check: review.ChangeCheck{Outcome: review.NotApplicable}, want: review.Skipped, verdict: review.Passed},
		"it never ended, and has a detail without a reason": {
			check: review.ChangeCheck{Gap: review.Gap{Detail: "Why."}}, want: review.Incomplete, verdict: review.Incomplete,
		},
		"it is not available, and has a gap": {
			check: review.ChangeCheck{Outcome: review.NotAvailable, Gap: timeout}, want: review.Incomplete, verdict: review.Incomplete,
		},
		"it has a gap, and every file is skipped": {
			check: review.ChangeCheck{Outcome: review.Ran, Gap: timeout}, files: []review.File{{Skip: change.SkipLockFile}},
			want: review.Incomplete, verdict: review.Incomplete,
		},
		"it has a gap and a finding": {
			check: review.ChangeCheck{Gap: timeout, Findings: []review.Finding{own}}, want: review.Failed, verdict: review.Failed,
		},
		"its finding lies in no file":    {check: ran("", own), want: review.Failed, verdict: review.Failed},
		"its finding only advises":       {check: ran("", advice), want: review.Passed, verdict: review.Passed},
		"its finding is dismissed":       {check: ran("", dismissed), want: review.Passed, verdict: review.Passed},
		"its finding is in a file":       {check: ran(""), files: []review.File{reviewed("a", own)}, want: review.Failed, verdict: review.Failed},
		"it is in an unchanged file":     {check: ran(""), files: []review.File{outside("a", own)}, want: review.Failed, verdict: review.Failed},
		"it is in another shard's file":  {check: review.ChangeCheck{Outcome: review.Ran, Elsewhere: []review.File{reviewed("a", own)}}, want: review.Failed, verdict: review.Failed},
		"another checker has a finding ": {check: ran(""), files: []review.File{reviewed("a", finding("lint", review.Block))}, want: review.Passed, verdict: review.Failed},
	} {
		test.check.Checker = "tests"
		made := &review.Report{Files: test.files, ChangeChecks: []review.ChangeCheck{test.check}}
		t.Run(name, func(t *testing.T) {
			for way, report := range map[string]*review.Report{"as it was made": made, "read back": reread(t, made)} {
				check := report.ChangeCheck("tests")
				wantState(t, "the check, "+way, report.StateOf(check), test.want)
				wantState(t, "the review, "+way, report.State(), test.verdict)
				if check.Finished() != test.check.Finished() {
					t.Errorf("%s, finished is %t", way, check.Finished())
				}
			}
		})
	}
}

func TestAChangeCheckGathersWhatItMissed(t *testing.T) {
	check := ran("tests")
	check.Missed(outage, "a")
	check.Missed(timeout, "b")
	check.Missed(outage, "c")
	if check.Gap != timeout || !slices.Equal(check.Unanswered, []string{"a", "b", "c"}) {
		t.Errorf("got %+v", check)
	}
}
