package ask

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
)

func TestWhatABrokenReplyTriedToReport(t *testing.T) {
	const looping = `{"line":4,"message":"again","severity":"minor","confidence":70},`
	for reply, want := range map[string][]unread{
		`{"findings":[{"line":2,"message":"a { and \"line\": 9","severity":"high","confidence":0.5},{"line":7,"mess`: {
			{line: 2, severity: review.Major, confidence: 50}, {line: 7},
		},
		`{'findings': [{'line': '3', 'severity': 'Critical', 'confidence': 'sure', 'preexisting': True}]}`: {
			{line: 3, severity: review.Critical, confidence: 80, preexisting: true},
		},
		"**Line:** 5\n**Severity:** low\n**Confidence:** 60%": {{line: 5, severity: review.Info, confidence: 60}},
		`{"findings":[` + looping + looping + looping:         {{line: 4, severity: review.Minor, confidence: 70}},
		`<think>Fine?</think>{"findings":[{"li`:               {{}},
		`{"findings":[],"verdict":"rejected"}`:                {{}},
		`{"short_analysis":"Hm.","has_mistake":true,"fin`:     {{}},
		`{"issues":[{"title":"x"}]}`:                          {{}},

		"There is an SQL injection on line 12.":      {{line: 12, severity: review.Major}},
		"No bugs, but the file is never closed.":     {{}},
		"It does not check for overflow.":            {{}},
		"Looks good, although `total` may be wrong.": {{}},
		"FAIL": {{}},
		"Der Zähler wird nach dem letzten Durchlauf der Schleife noch einmal erhöht.": {{}},
	} {
		if got := unreadIn(reply); !slices.Equal(got, want) {
			t.Errorf("%s\n got %+v\nwant %+v", reply, got, want)
		}
	}
}

func TestABrokenReplyThatReportsNothing(t *testing.T) {
	for _, reply := range []string{
		"", "{", "{}", "Hm.", "Sure, here is my review:", `{"findings":[`, `{"findings":[],"verdict":"pa`, `{"findings":"none"}`,
		`{"findings":null,"verdict":"ok"}`, `{"issues":[],"verdict":"pass","confidence":95,"message":"No issues found."}`,
		`{"findings":[],"verdict":"pass"} {"findings":[],"verdict":"pass"}`,
		`{"short_analysis":"Line 3 could overflow, but the bound is che`,
		`{"walkthrough":["Fixes a critical bug on line 3.","Adds the missing test."],"findings":[],"verd`,
		"<think>Line 2 may be a bug. Severity: high? Let me", "Is line 2 wrong? No.</think>All good.",
		"No issues found.", "I didn't find any bugs or security vulnerabilities in this change.", "Nothing wrong here. Verdict: pass",
		"The change renames a variable and updates both of its callers to match. It looks correct.",
	} {
		if got := unreadIn(reply); len(got) > 0 {
			t.Errorf("%s\nshows %+v", reply, got)
		}
	}
}
