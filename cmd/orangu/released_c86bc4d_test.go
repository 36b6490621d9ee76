package main

// These tests give the program the files that commit c86bc4d wrote. They share the helpers of released_test.go.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// secondDismissals are the reasons with which the release dismissed each blocking finding of its project.
// They all differ, so a waiver that comes to cover another finding shows.
func secondDismissals() map[string]string {
	return map[string]string{
		"README.md:5 secret":                    "The token is revoked.",
		"ledger.go:4 whole-change":              "Refunds have their own books.",
		"package-lock.json:6 lock-file-host":    "It is our mirror.",
		"invoice.go:5 whole-change":             "The units change next.",
		"rate.go:3 broken-caller":               "The invoice follows.",
		"refund.go:6 ask":                       "A discount, on purpose.",
		"shop/legacy.py:0 broken-caller":        "Nobody runs the summary.",
		"shop/orders.py:2 python/sql-injection": "Only staff call it.",
		"shop/orders.py:5 sarif/lint/E1":        "The name says enough.",
		"shop/orders.py:8 team/no-print":        "It is a script.",
	}
}

func TestSecondReleaseReportsLoseNoField(t *testing.T) {
	p := secondHome(t, nil)
	names := []string{"failed", "passed", "unanswered", "approved", "token-limit", "category", "repair", "merged"}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			path := secondRelease.path(t, "reports/"+name+".json")
			p.tb = t
			wantHolds(t, p.run(0, "export", "auto-review", "--from", path, "--format", "json"), readFile(t, path))
		})
	}
}

func TestSecondReleaseReportsKeepTheirVerdicts(t *testing.T) {
	p := secondHome(t, nil)
	// Every file passed in unanswered and in approved, so the check of the whole change alone decides those two.
	codes := map[string]int{"passed": 0, "approved": 0, "failed": 1, "category": 1, "repair": 1, "unanswered": 3, "token-limit": 3}
	for name, code := range codes {
		p.run(code, "merge", "--no-publish", secondRelease.path(t, "reports/"+name+".json"))
	}
}

func TestASecondReleaseReportShowsEveryKindOfFinding(t *testing.T) {
	p := secondHome(t, nil)
	path := secondRelease.path(t, "reports/failed.json")
	wantText(t, p.run(0, "export", "auto-review", "--from", path, "--format", "markdown"),
		"halving drops the last cent", "the name says nothing", "The amount can overflow.",
		"The rate is still divided by 100.", "No refund is ever written to the ledger.",
		"python/sql-injection", "team/no-print", "is gone from here", "mirror.example.net",
		"The function has no docstring")
}

func TestSecondReleaseShardsStillMerge(t *testing.T) {
	p := secondHome(t, nil)
	first, second := secondRelease.path(t, "reports/shard-1.json"), secondRelease.path(t, "reports/shard-2.json")
	released, err := project.ReadReport(secondRelease.path(t, "reports/merged.json"))
	if err != nil {
		t.Fatal(err)
	}
	p.run(1, "merge", "--no-publish", second, first)
	got, want := findingsOf(p.report()), findingsOf(released)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the merged findings are\n%+v\nwant\n%+v", got, want)
	}
	// The second shard found this in a file of the first.
	if !got["rate.go:0 whole-change"].Blocks() {
		t.Errorf("the finding in the other shard's file does not block: %v", slices.Sorted(maps.Keys(got)))
	}
}

func TestTheLastReportOfTheSecondReleaseIsStillKept(t *testing.T) {
	p := secondHome(t, nil)
	stored := secondRelease.text(t, "home/data/"+workspaceFolder(releasedRoot)+"/auto-review.json")
	wantHolds(t, p.run(0, "export", "auto-review", "--format", "json"), stored)
}

func TestASecondReleaseBaselineExcusesTheSameFindings(t *testing.T) {
	p := secondProject(t, true, gittest.Files{review.BaselineName: secondRelease.text(t, review.BaselineName)})
	p.run(0, "ci", "--no-publish", "--sarif", lintLog(t))
	want := secondDismissals()
	// This entry was exported, and nobody gave it a reason.
	want["package-lock.json:6 lock-file-host"] = "known before this change"
	wantDismissed(t, p.report(), review.BaselineName, want)

	p.push(gittest.Files{"new.go": "package pay // BUG\n"})
	p.run(1, "ci", "--no-publish", "--sarif", lintLog(t))
}

func TestSecondReleaseDismissalsInACloneExcuseTheSameFindings(t *testing.T) {
	p := secondHome(t, nil)
	wantText(t, p.run(0, "dismiss", "--list"), slices.Collect(maps.Values(secondDismissals()))...)
	p.run(0, "auto-review", "--sarif", lintLog(t))
	wantDismissed(t, p.lastReport(), "Test", secondDismissals())

	// This is the id under which the release stored the finding in refund.go.
	p.run(0, "dismiss", "--undo", "748d21f541f4762b")
	p.run(1, "auto-review", "--sarif", lintLog(t))
	rest := secondDismissals()
	delete(rest, "refund.go:6 ask")
	wantDismissed(t, p.lastReport(), "Test", rest)
}

func TestSecondReleaseCommentsAreRecognised(t *testing.T) {
	for name, isGitHub := range map[string]bool{"GitHub": true, "GitLab": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := secondProject(t, isGitHub, nil)
			// On GitHub the release could not resolve threads, so it marked those of dismissed findings as settled.
			p.CannotResolve = isGitHub
			before := secondRelease.installComments(p)
			p.run(0, "ci", "--sarif", lintLog(t))
			p.wantOnlyTheSummaryEdited(before)
			wantDismissed(t, p.report(), forgetest.Maintainer, secondDismissals())

			p.CannotResolve = false
			p.push(gittest.Files{"fee.go": "package pay\n"})
			p.run(0, "ci", "--sarif", lintLog(t))
			threads := p.Own(true)
			isOnFee := func(thread *forgetest.Comment) bool { return thread.Path == "fee.go" }
			if !threads[slices.IndexFunc(threads, isOnFee)].Resolved {
				t.Error("the thread of a finding that was fixed is still open")
			}
		})
	}
}

func TestSecondReleaseTeamRulesFindTheSameFaults(t *testing.T) {
	p := secondProject(t, true, nil)
	p.run(1, "ci", "--no-publish")
	findings := findingsOf(p.report())
	if !findings["shop/orders.py:8 team/no-print"].Blocks() {
		t.Errorf("no-print does not block: %v", slices.Sorted(maps.Keys(findings)))
	}
	wantText(t, findings["shop/orders.py:7 team/no-query-in-loop"].Message,
		"A query runs once for each item. Fetch them all before the loop.", "CWE-1050")
}

func TestSecondReleaseCalibrationsStillJudge(t *testing.T) {
	const teams = "orangu.calibration.json"
	tests := map[string]struct {
		base gittest.Files
		used string
	}{
		"the user's":            {nil, "home/data/calibrations/a030e859e1f99316.json"},
		"the repository's wins": {gittest.Files{teams: secondRelease.text(t, teams)}, teams},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			p := secondHome(t, test.base)
			p.offerScoring()
			p.checkout.Git("switch", "-qc", "slip", "main")
			p.checkout.Commit(gittest.Files{"add.go": slip})
			wantText(t, p.run(1, "auto-review"), "NOT is not used")
			if findings := findingsOf(p.lastReport()); !findings["add.go:4 repair"].Blocks() {
				t.Errorf("the repair pass blocks nothing: %v", findings)
			}
			calibration := parsed[struct{ Figures json.RawMessage }](t, secondRelease.text(t, test.used))
			wantHolds(t, p.lastMeasurement(), string(calibration.Figures))
		})
	}
}

func TestASecondReleaseMeasurementShowsInANewReport(t *testing.T) {
	p := secondHome(t, nil)
	p.run(0, "auto-review", "--sarif", lintLog(t))
	stored := secondRelease.text(t, "home/data/measurements/6896c65894dbe39b05ca17c4f9d8ccac.json")
	wantHolds(t, p.lastMeasurement(), without(t, stored, "version", "model"))
}

func TestASecondReleaseActivityLogGivesTheSameStatistics(t *testing.T) {
	p := secondHome(t, nil)
	// The current streak depends on the day on which the test runs.
	want := without(t, secondRelease.text(t, "statistics.json"), "current_streak")
	wantHolds(t, p.run(0, "statistics", "total", "--json"), want)
}

func TestFindingsThatTheSecondReleaseLeftOpenAreFollowed(t *testing.T) {
	p := secondHome(t, nil)
	p.checkout.Commit(gittest.Files{"fee.go": "package pay\n"})
	p.run(0, "auto-review", "--sarif", lintLog(t))
	// The log holds one fix already. Only the stored open findings can tell that this is a second.
	wantHolds(t, p.run(0, "statistics", "total", "--json"),
		`{"reviews":{"fates":{"scripted (ask)":{"mended":2,"dismissed":1}}}}`)
}

// findingsOf gives a report's findings by "path:line source". The source is the rule, or else the checker.
func findingsOf(report *review.Report) map[string]review.Finding {
	findings := map[string]review.Finding{}
	for found := range report.Findings() {
		findings[fmt.Sprintf("%s:%d %s", found.Path(), found.Line, cmp.Or(found.Rule, found.Checker))] = *found.Finding
	}
	return findings
}

// wantDismissed takes the reason for each finding that must be dismissed, by its key in findingsOf. No other may be.
func wantDismissed(tb testing.TB, report *review.Report, by string, want map[string]string) {
	tb.Helper()
	got := map[string]string{}
	for place, finding := range findingsOf(report) {
		if finding.Dismissed == nil {
			continue
		}
		got[place] = finding.Dismissed.Reason
		if finding.Dismissed.By != by {
			tb.Errorf("%s is dismissed by %q, want %q", place, finding.Dismissed.By, by)
		}
	}
	if !maps.Equal(got, want) {
		tb.Errorf("the dismissed findings are\n%q\nwant\n%q", got, want)
	}
}

// secondProject sets up the second release's project on a forge, with any further files on its base branch.
// It pushes the change, and gives the model the script that the release was run against.
func secondProject(tb testing.TB, isGitHub bool, further gittest.Files) *pipeline {
	tb.Helper()
	base := secondRelease.files(tb, "base/")
	for _, name := range []string{"no-print.txtar", "no-query-in-loop.txtar"} {
		base[".orangu/rules/"+name] = secondRelease.text(tb, "rules/"+name)
	}
	maps.Copy(base, further)
	p := newPipeline(tb, isGitHub, base)
	p.model.Reset(findsCrossFileFaults)
	p.origin.Git("rm", "-q", "shop/legacy.py")
	p.push(secondRelease.files(tb, "change/"))
	return p
}

// secondHome sets up that project on a developer's machine, with a copy of the released ORANGU_HOME.
func secondHome(tb testing.TB, further gittest.Files) *pipeline {
	tb.Helper()
	p := secondProject(tb, false, further)
	p.checkout, p.env = p.origin, nil
	secondRelease.installHome(p)
	return p
}

// findsCrossFileFaults reviews each file by its marks, and finds two faults in the whole change.
// The first is in a file that is unchanged, so the release put it on line 0 of the file that breaks it.
func findsCrossFileFaults(w http.ResponseWriter, call modeltest.Call) {
	if call.Schema != modeltest.WholeChange {
		modeltest.Marks(w, call)
		return
	}
	modeltest.Say(modeltest.Verdict("fail",
		modeltest.With(modeltest.Finding(5, "major", 90, "The rate is still divided by 100."),
			`"path":"invoice.go","category":"code"`),
		modeltest.With(modeltest.Finding(4, "major", 90, "No refund is ever written to the ledger."),
			`"path":"ledger.go","category":"code"`),
	))(w, call)
}

// lintLog writes the project's SARIF log outside the repository, and gives its path.
func lintLog(tb testing.TB) string {
	tb.Helper()
	folder := gittest.At(tb, tb.TempDir())
	folder.Write(secondRelease.files(tb, "linter/"))
	return filepath.Join(folder.Dir, "lint.sarif")
}

// offerScoring makes the pipeline's model the one that the released calibrations were fitted on.
func (p *pipeline) offerScoring() {
	p.model.OfferScoring(inference.Scoring{Model: "scripted", Form: "Q8_0"}, modeltest.Mender{
		Slips: map[string]string{"-=": "+="}, Quibbles: map[string]string{"low": "high"},
		Explanation: "It subtracts where it should add.",
	})
}

// slip is a file that the scoring model would fix on line 4.
const slip = "package pay\n\nfunc add(a, b int) int {\n\ta -= b\n\tb = g(a)\n\treturn low\n}\n"
