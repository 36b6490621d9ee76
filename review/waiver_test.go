package review_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// objection is a claim with its origin.
type objection struct {
	review.Claim
	review.Origin
}

func major(line, endLine int) objection {
	return objection{review.Claim{Line: line, EndLine: endLine, Severity: review.Major, Message: "Wrong."}, byModel}
}

func (o objection) in(t tester, file source) review.Finding {
	t.Helper()
	return file.placer(t).Place(o.Claim, o.Origin, review.Block)
}

// isWaivedIn looks for a waiver in both of the ways that the driver does. Its definitions come from formerPath.
func (o objection) isWaivedIn(t tester, file source, waivers review.Waivers, formerPath string) bool {
	t.Helper()
	finding := o.in(t, file)
	byCode := file.placer(t).Waiver(finding, o.Origin, waivers, func([]string) string { return formerPath })
	return byCode != nil || waivers.Naming(finding) != nil
}

func TestAWaiverCoversWhatOverlapsItsLinesAndIsNoMoreSevere(t *testing.T) {
	file := source{path: "a.go", after: "func long() {\n" + strings.Repeat("\tstep()\n", 10) + "}\n"}
	severities := []review.Severity{review.Critical, review.Major, review.Minor, review.Info}
	draw := func(t *rapid.T) objection {
		line := rapid.IntRange(1, 12).Draw(t, "line")
		drawn := major(line, rapid.IntRange(line, 12).Draw(t, "end"))
		drawn.Severity = rapid.SampledFrom(severities).Draw(t, "severity")
		drawn.Category = rapid.SampledFrom([]change.Category{change.Code, change.Code, change.Security}).Draw(t, "category")
		drawn.Rule = rapid.SampledFrom([]string{"", "", "go/unchecked"}).Draw(t, "rule")
		return drawn
	}
	rapid.Check(t, func(t *rapid.T) {
		waived, later := draw(t), draw(t)
		overlaps := later.Line <= waived.EndLine && waived.Line <= later.EndLine
		isMoreSevere := slices.Index(severities, later.Severity) < slices.Index(severities, waived.Severity)
		want := overlaps && !isMoreSevere && later.Origin == waived.Origin
		if got := later.isWaivedIn(t, file, waiversOf(waived.in(t, file)), ""); got != want {
			t.Errorf("a waiver of %+v covers %+v: %t", waived, later, got)
		}
	})
}

func TestWhereAWaiverHolds(t *testing.T) {
	waivers := waiversOf(major(3, 3).in(t, source{path: "a.go", after: purge}))
	for name, test := range map[string]struct {
		file       source
		finding    objection
		formerPath string
		want       bool
	}{
		"its function has moved down": {file: source{path: "a.go", before: purge, after: other + purge}, finding: major(5, 6), want: true},
		"its file is renamed":         {file: source{path: "b.go", oldPath: "a.go", before: purge, after: purge + other}, finding: major(3, 3), want: true},
		"it has moved to another":     {file: source{path: "b.go", after: purge}, finding: major(3, 3), formerPath: "a.go", want: true},
		"it is copied to another":     {file: source{path: "b.go", after: purge}, finding: major(3, 3)},
		"another had it already":      {file: source{path: "b.go", before: purge, after: purge + other}, finding: major(3, 3), formerPath: "a.go"},
		"its function is edited":      {file: source{path: "a.go", after: strings.Replace(purge, "check", "skip", 1)}, finding: major(3, 3)},
		"a finding runs on past it":   {file: source{path: "a.go", after: purge + other}, finding: major(3, 7)},
		"a finding is on the file":    {file: source{path: "a.go", after: purge}, finding: major(0, 0)},
	} {
		if got := test.finding.isWaivedIn(t, test.file, waivers, test.formerPath); got != test.want {
			t.Errorf("%s: covered: %t", name, got)
		}
	}
}

func TestAWaiverOfManyLinesCoversOnlyItsOwnFinding(t *testing.T) {
	file := source{path: "a.go", after: "func long() {\n" + strings.Repeat("\tstep()\n", 40) + "}\n"}
	waivers := waiversOf(major(2, 30).in(t, file))
	if !major(2, 30).isWaivedIn(t, file, waivers, "") || major(5, 5).isWaivedIn(t, file, waivers, "") {
		t.Error("it does not cover its own finding, or it covers another")
	}
	if major(2, 30).isWaivedIn(t, file, waiversOf(major(5, 5).in(t, file)), "") {
		t.Error("a waiver of one line covers a finding on many")
	}
}

func TestAWaiverOfOneKeyCoversNoOther(t *testing.T) {
	file := source{path: "a.go", after: purge}
	for _, line := range []int{0, 3} {
		first, second := major(line, line), major(line, line)
		first.Key, second.Key = "TestFirst", "TestSecond"
		waivers := waiversOf(first.in(t, file))
		if !first.isWaivedIn(t, file, waivers, "") || second.isWaivedIn(t, file, waivers, "") {
			t.Errorf("on line %d, it does not cover its own key, or it covers another", line)
		}
	}
}

func TestAWaiverFromBeforeKeysCoversTheFindingThatItWasGivenFor(t *testing.T) {
	file := source{path: "a.go", after: purge}
	onLine, onFile := major(3, 3), major(0, 0)
	// Such a waiver has the id of the finding without its key or, for a file-level finding, the lasting part.
	formerIDs := map[objection]string{onLine: onLine.in(t, file).ID(), onFile: review.ID(onFile.in(t, file).Lasting())}
	for finding, id := range formerIDs {
		finding.Key = "TestFirst"
		for message, want := range map[string]bool{finding.Message: true, "": true, "Another fault.": false} {
			waivers := review.Waivers{id: {By: "ada", Message: message}}
			if got := finding.isWaivedIn(t, file, waivers, ""); got != want {
				t.Errorf("on line %d, a waiver for %q covers it: %t", finding.Line, message, got)
			}
		}
	}
}

func TestAWaiverOfTheFirstRelease(t *testing.T) {
	id := review.ID(major(3, 3).in(t, source{path: "a.go", after: purge}).Lasting())
	edited := strings.Replace(purge, "check", "skip", 1)
	for name, test := range map[string]struct {
		by, before, after string
		want              bool
	}{
		"a dismissal follows its line":                 {"ada", purge, edited, true},
		"a baseline holds in an unchanged function":    {review.BaselineName, purge, purge + other, true},
		"a baseline holds for lines that are new":      {review.BaselineName, other, purge, true},
		"a baseline ends with an edit to its function": {review.BaselineName, purge, edited, false},
		"neither covers another line":                  {"ada", purge, strings.Replace(purge, "fault()", "worse()", 1), false},
	} {
		file := source{path: "a.go", before: test.before, after: test.after}
		if got := major(3, 3).isWaivedIn(t, file, review.Waivers{id: {By: test.by}}, ""); got != test.want {
			t.Errorf("%s: covered: %t", name, got)
		}
	}
}

func TestWhichFindingsCanBeWaived(t *testing.T) {
	file := source{path: "a.go", after: purge}
	remark := major(3, 3)
	remark.Checker = review.Person
	firstRelease := major(3, 3).in(t, file)
	firstRelease.Fingerprint = firstRelease.Lasting()
	if !major(3, 3).in(t, file).Waivable() || remark.in(t, file).Waivable() || firstRelease.Waivable() {
		t.Error("only a finding whose id is bound to its code can be waived")
	}
}

func TestWaivedDismissesOnlyWhatIsNamedAndLeavesItsReceiverAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		report, _ := drawReport(t)
		if len(report.ChangeChecks) > 0 {
			said, _ := drawPart(t, "theirs", report.ChangeChecks[0].Checker)
			report.ChangeChecks[0].Elsewhere = []review.File{review.File{Path: "theirs"}.Join(said)}
		}
		waivers := review.Waivers{}
		for found := range report.Findings() {
			if rapid.IntRange(0, 3).Draw(t, "waived") > 0 {
				waivers[found.ID()] = ada
			}
		}
		want := review.Passed
		if !report.Finished() {
			want = review.Incomplete
		}
		for found := range report.Findings() {
			if _, isWaived := waivers[found.ID()]; found.Blocks() && !isWaived {
				want = review.Failed
			}
		}
		before := encoded(t, report)

		waived := report.Waived(waivers)
		wantState(t, "the review", reread(t, waived).State(), want)
		all := slices.Collect(waived.Findings())
		for _, found := range all {
			if _, isWaived := waivers[found.ID()]; isWaived == found.Stands() {
				t.Errorf("%+v is named: %t", *found.Finding, isWaived)
			}
		}
		if len(all) != len(slices.Collect(report.Findings())) {
			t.Error("a finding has left the record")
		}
		for _, file := range waived.FilesIn(review.Passed) {
			if file.Skip != "" {
				t.Errorf("the skipped %s has passed", file.Path)
			}
		}
		if after := encoded(t, report); after != before {
			t.Errorf("the receiver was\n%s\nand is\n%s", before, after)
		}
	})
}
