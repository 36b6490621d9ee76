package review_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func pathsOf(files []review.File) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func TestAReviewIsAnOutageOnlyIfNothingElseIsAmiss(t *testing.T) {
	unreached := part(review.Unfinished(change.Code, outage))
	for name, test := range map[string]struct {
		files              []review.File
		check              review.ChangeCheck
		isOutage, finished bool
	}{
		"all is well":                   {files: []review.File{reviewed("a")}, check: ran("tests"), finished: true},
		"a finding":                     {files: []review.File{reviewed("a", blocker(t, 1, ""))}, check: ran("tests"), finished: true},
		"an outage in a file":           {files: []review.File{reviewed("a"), unreached}, check: ran("tests"), isOutage: true},
		"an outage in a change check":   {files: []review.File{reviewed("a")}, check: review.ChangeCheck{Gap: outage}, isOutage: true},
		"and a finding":                 {files: []review.File{reviewed("a", blocker(t, 1, "")), unreached}, check: ran("tests")},
		"and another gap":               {files: []review.File{unreached, part(review.Unfinished(change.Code, timeout))}, check: ran("tests")},
		"and a file with no check":      {files: []review.File{unreached, {Path: "a"}}, check: ran("tests")},
		"and a change check's gap":      {files: []review.File{unreached}, check: review.ChangeCheck{Gap: timeout}},
		"and a checker that never ends": {files: []review.File{unreached}},
	} {
		report := &review.Report{Files: test.files, ChangeChecks: []review.ChangeCheck{test.check}}
		if report.IsOutage() != test.isOutage || report.Finished() != test.finished {
			t.Errorf("%s: an outage: %t, finished: %t", name, report.IsOutage(), report.Finished())
		}
	}
}

func TestFindingsYieldsEachWhereverItLies(t *testing.T) {
	in := func(category change.Category, message string, ruling review.Ruling) review.Finding {
		return fault{checker: "tests", category: category, message: message, ruling: ruling}.placed(t)
	}
	check := ran("tests", in(change.TestSuite, "in no file", review.Block))
	check.Elsewhere = []review.File{reviewed("theirs", in(change.Code, "in another shard", review.Block))}
	report := &review.Report{
		Files:        []review.File{reviewed("ours", in(change.Code, "in a check", review.Block), in(change.Memory, "in no check", review.Advise))},
		ChangeChecks: []review.ChangeCheck{check},
	}
	want := []string{"ours code: in a check", "ours memory: in no check", "theirs code: in another shard", " test_suite: in no file"}
	// Each loop stops one finding later than the last.
	for count := range len(want) + 1 {
		var got []string
		for found := range report.Findings() {
			if len(got) == count {
				break
			}
			got = append(got, found.Path()+" "+string(found.Category)+": "+found.Message)
		}
		if !slices.Equal(got, want[:count]) {
			t.Errorf("got %q, want %q", got, want[:count])
		}
	}
}

func TestUnchangedFilesFollowTheChangedOnesOnceEachAndInOrder(t *testing.T) {
	report := &review.Report{Files: []review.File{reviewed("z"), reviewed("b")}}
	for i, path := range []string{"m", "a", "x", "m"} {
		report.JoinUnchanged(outside(path, blocker(t, i+1, "Broken.")))
	}
	if got := pathsOf(report.Files); !slices.Equal(got, []string{"z", "b", "a", "m", "x"}) {
		t.Fatalf("the files are %q", got)
	}
	if got := standings(report.Files[3]); len(got) != 2 {
		t.Errorf("the file that came twice has %q", got)
	}
}

func TestWhatAReviewHasCost(t *testing.T) {
	first := review.Usage{Requests: 1, PromptTokens: 500_000, CachedTokens: 7, CompletionTokens: 50_000, Seconds: 0.1}
	both := first.Plus(first)
	report := review.Report{Usage: both, Reviewer: review.Reviewer{Prices: review.Prices{Input: 2, Output: 10}}}
	file := review.File{Checks: []review.Check{{Usage: first}, {Usage: first}}}
	if report.Dollars() != 3 || both.Minus(first) != first || file.Usage() != both {
		t.Errorf("%v dollars; %+v since the first; %+v in the file", report.Dollars(), both.Minus(first), file.Usage())
	}
}
