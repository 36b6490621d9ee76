package review_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func TestRemovingAFindingSetsAsideThatOneAndClosesNoGap(t *testing.T) {
	first, second := blocker(t, 1, "First."), blocker(t, 2, "Second.")
	inNoFile := fault{checker: "tests", category: change.Code}.placed(t)
	report := &review.Report{
		Files:        []review.File{reviewed("a", first, second).Join(part(review.Unfinished(change.Code, timeout)))},
		ChangeChecks: []review.ChangeCheck{ran("tests", inNoFile)},
	}
	for _, step := range []struct {
		name, path, finding string
		removed             bool
		want                review.State
	}{
		{"no finding", "a", "", false, review.Failed},
		{"one of another file", "b", first.Fingerprint, false, review.Failed},
		{"one by its fingerprint", "a", first.Fingerprint, true, review.Failed},
		{"that one again", "a", first.Fingerprint, false, review.Failed},
		{"one by its id", "a", second.ID(), true, review.Failed},
		{"one that lies in no file", "", inNoFile.ID(), true, review.Incomplete},
	} {
		if removed := report.Remove(step.path, step.finding, ada); removed != step.removed {
			t.Errorf("%s was removed: %t", step.name, removed)
		}
		wantState(t, "after removing "+step.name+", the review", report.State(), step.want)
	}
	for found := range reread(t, report).Findings() {
		if found.Dismissed == nil || *found.Dismissed != ada {
			t.Errorf("%q does not say who removed it and why", found.Message)
		}
	}
}

func TestApprovingAFilePassesItAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		report, _ := drawReport(t)
		advice := fault{checker: "lint", category: change.Memory, ruling: review.Advise}.placed(t)
		extra := rapid.SampledFrom([]review.File{
			{}, {Findings: []review.Finding{blocker(t, 1, "In no check.")}}, reviewed("", advice), part(review.Check{Category: change.Code}),
		}).Draw(t, "extra").Clone()
		extra.Path = "extra"
		report.Files = append(report.Files, extra)
		before, chosen := report.Clone(), rapid.IntRange(0, len(report.Files)-1).Draw(t, "file")

		if report.Approve("absent", ada) || !report.Approve(report.Files[chosen].Path, ada) {
			t.Fatal("it does not say whether the report has the file")
		}
		for i, file := range reread(t, report).Files {
			want := before.Files[i].State()
			if i == chosen && want != review.Skipped {
				want = review.Passed
			}
			wantState(t, file.Path, file.State(), want)
		}
	})
}

func TestAnApprovalStaysOnRecord(t *testing.T) {
	for _, skip := range []change.Skip{"", change.SkipLockFile} {
		unread := review.File{Path: "a", Skip: skip}.Join(part(review.Unfinished(change.Security, timeout)))
		finding := blocker(t, 1, "Wrong.")
		report := &review.Report{Files: []review.File{unread, reviewed("b", finding)}}
		report.Approve("a", ada)
		report.Remove("b", finding.ID(), ada)

		file := reread(t, report.Waived(nil)).Files[0]
		want := review.Approval{Waiver: ada, Was: review.Timeout}
		if len(file.Checks) != 1 || file.Checks[0].Approved == nil || *file.Checks[0].Approved != want {
			t.Errorf("with the reason %q to skip it, the file is %+v", skip, file)
		}
	}
}

func TestAChangeCheckNeedsAnApprovalOfEachFileThatItMissed(t *testing.T) {
	missed := review.ChangeCheck{Checker: "tests", Gap: timeout, Unanswered: []string{"a", "b"}}
	report := &review.Report{Files: []review.File{reviewed("a"), reviewed("b"), reviewed("c")}, ChangeChecks: []review.ChangeCheck{missed}}
	earlier := report.Clone()
	for _, path := range []string{"c", "a", "a"} {
		report.Approve(path, ada)
		wantState(t, "with "+path+" approved, the review", report.State(), review.Incomplete)
	}
	report.Approve("b", ada)
	report = reread(t, report)
	wantState(t, "with both approved, the review", report.State(), review.Passed)
	if got := report.ChangeChecks[0].Approved; got == nil || *got != (review.Approval{Waiver: ada, Was: review.Timeout}) {
		t.Errorf("the approval is %+v", got)
	}
	if got := earlier.ChangeChecks[0].Unanswered; !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("a clone now lacks answers for %q", got)
	}
}

func TestNoApprovalOfAFileClearsWhatLiesInNone(t *testing.T) {
	for want, check := range map[review.State]review.ChangeCheck{
		review.Failed:     ran("tests", fault{checker: "tests", category: change.Code}.placed(t)),
		review.Incomplete: {Checker: "tests", Gap: timeout},
	} {
		report := &review.Report{Files: []review.File{reviewed("a")}, ChangeChecks: []review.ChangeCheck{check}}
		report.Approve("a", ada)
		report.Approve("", ada)
		wantState(t, "the review", report.State(), want)
	}
}

func TestARejectionFailsAFileAndItsRemovalPassesNothingNew(t *testing.T) {
	for name, file := range map[string]review.File{
		"a file that passed":    reviewed("a"),
		"an incomplete file":    part(review.Unfinished(change.Code, timeout)),
		"a file with no check":  {},
		"a skipped file":        {Skip: change.SkipLockFile},
		"an unchanged file":     {Status: change.Unchanged, Skip: change.SkipUnchanged},
		"one under no category": part(answered(change.Documentation, review.Ask)),
	} {
		file.Path = "a"
		report := &review.Report{Files: []review.File{file.Clone()}}
		if report.Reject("absent", "ada", change.Code, "") || !report.Reject("a", "ada", change.Code, "Too slow.") {
			t.Fatal("it does not say whether the report has the file")
		}
		report = reread(t, report)
		wantState(t, name+", once rejected,", report.State(), review.Failed)
		rejection := slices.Collect(report.Findings())[0]
		if rejection.By != "ada" || rejection.Message != "Too slow." || rejection.Waivable() || rejection.FromModel() {
			t.Errorf("%s has the rejection %+v", name, *rejection.Finding)
		}
		report.Remove("a", rejection.Fingerprint, ada)
		wantState(t, name+", with its rejection removed,", report.Files[0].State(), file.State())
	}
}

func TestAPersonsMarkIsTheFilesOneCheck(t *testing.T) {
	comment := fault{checker: review.Person, line: 1, ruling: review.Advise}.placed(t)
	wantState(t, "a file with only a comment", review.Marked(false, []review.Finding{comment}).State(), review.Incomplete)
	wantState(t, "an approved file", review.Marked(true, []review.Finding{comment}).State(), review.Passed)
}
