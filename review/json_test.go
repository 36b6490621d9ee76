package review_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func TestAReportIsTheSameWhenItIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		report, want := drawReport(t)
		again := reread(t, report)
		wantState(t, "the review", report.State(), want)
		wantState(t, "the review that is read back", again.State(), want)
		if encoded(t, again) != encoded(t, report) || again.Finished() != report.Finished() || again.IsOutage() != report.IsOutage() {
			t.Errorf("it was\n%s\nand is\n%s", encoded(t, report), encoded(t, again))
		}
	})
}

var storedState = regexp.MustCompile(`"state":"(\w+)"`)

// A change check that has finished and found nothing has only its state to say how it ended.
func isCleanEnding(state review.State) bool {
	return state == review.Passed || state == review.Skipped || state == review.Unexamined
}

func TestNoStateCanBeForged(t *testing.T) {
	states := []review.State{"", review.Pending, review.Passed, review.Failed, review.Incomplete, review.Skipped, review.Unexamined}
	rapid.Check(t, func(t *rapid.T) {
		report, _ := drawReport(t)
		text := encoded(t, report)
		at := rapid.SampledFrom(storedState.FindAllStringSubmatchIndex(text, -1)).Draw(t, "place")
		was := review.State(text[at[2]:at[3]])
		isChangeCheck := strings.HasPrefix(text[at[1]:], `,"checker"`)
		for _, state := range states {
			if state == was || isChangeCheck && isCleanEnding(was) && isCleanEnding(state) {
				continue
			}
			if forged := text[:at[2]] + string(state) + text[at[3]:]; json.Unmarshal([]byte(forged), &review.Report{}) == nil {
				t.Errorf("%s became %q, and that was accepted: %s", was, state, forged)
			}
		}
	})
}

func TestAStoredStateDecidesNothing(t *testing.T) {
	inNoFile := fault{checker: "tests", category: change.Code}.placed(t)
	for name, report := range map[string]*review.Report{
		"a gap in a file":            {Files: []review.File{part(review.Unfinished(change.Code, timeout))}},
		"a finding in a file":        {Files: []review.File{reviewed("a", blocker(t, 1, "Wrong."))}},
		"a file with no check":       {Files: []review.File{{Path: "a"}}},
		"a check that never ended":   {Files: []review.File{part(review.Check{Category: change.Code})}},
		"a gap in a change check":    {ChangeChecks: []review.ChangeCheck{{Checker: "tests", Outcome: review.Ran, Gap: timeout}}},
		"an unfinished change check": {ChangeChecks: []review.ChangeCheck{{Checker: "tests"}}},
		"a finding in no file":       {ChangeChecks: []review.ChangeCheck{ran("tests", inNoFile)}},
	} {
		forged := storedState.ReplaceAllString(encoded(t, report), `"state":"passed"`)
		if json.Unmarshal([]byte(forged), &review.Report{}) == nil {
			t.Errorf("with %s, accepted %s", name, forged)
		}
	}
}

func TestTheModelsChangeCheckCountsUnderItsFormerName(t *testing.T) {
	const (
		start      = `{"schema_version":1,"files":[],`
		incomplete = `{"state":"incomplete","checker":"whole-change","reason":"timeout"}`
		passed     = `{"state":"passed","checker":"whole-change"}`
	)
	for name, test := range map[string]struct {
		rest    string
		refused bool
	}{
		"as an earlier release wrote it": {rest: `"state":"incomplete","whole_change":{"state":"incomplete","reason":"timeout"}}`},
		"under both names":               {rest: `"state":"incomplete","whole_change":` + incomplete + `,"change_checks":[` + incomplete + `]}`},
		"under the former name alone":    {rest: `"state":"incomplete","whole_change":` + incomplete + `}`},
		"ignored by the verdict":         {rest: `"state":"passed","whole_change":` + incomplete + `}`, refused: true},
		"with two states":                {rest: `"state":"passed","whole_change":` + incomplete + `,"change_checks":[` + passed + `]}`, refused: true},
	} {
		var report review.Report
		err := json.Unmarshal([]byte(start+test.rest), &report)
		if (err != nil) != test.refused {
			t.Errorf("%s: %v", name, err)
		} else if err == nil && (len(report.ChangeChecks) != 1 || report.ChangeCheck(review.WholeChecker).Reason != review.Timeout) {
			t.Errorf("%s: got %+v", name, report.ChangeChecks)
		}
	}
}

func TestWhatIsNoReportOfThisVersionIsRefused(t *testing.T) {
	for _, text := range []string{
		`{}`, `[]`, `{"schema_version":2,"state":"passed"}`, `{"schema_version":1}`,
		`{"schema_version":1,"state":"passed","files":[1]}`,
		`{"schema_version":1,"state":"passed","files":[{"state":"passed","checks":[1]}]}`,
		`{"schema_version":1,"state":"passed","files":[{"state":"passed","checks":[{"state":"passed","findings":[1]}]}]}`,
	} {
		if json.Unmarshal([]byte(text), &review.Report{}) == nil {
			t.Errorf("accepted %s", text)
		}
	}
}
