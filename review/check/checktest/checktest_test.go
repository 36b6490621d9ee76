package checktest_test

import (
	"context"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
)

func TestTheHarnessFailsWheneverTheResultIsNotAsWanted(t *testing.T) {
	const added = "-- after/a.md --\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"
	onLine12 := check.Finished(check.Claim{Line: 12, Rule: "last", Message: "It ends here."})
	for name, test := range map[string]struct {
		result  check.Result
		archive string
		holds   bool
	}{
		"the whole line":      {onLine12, added + "-- want --\na.md:12 documentation major last: It ends here.", true},
		"its start":           {onLine12, added + "-- want --\n\na.md:12\n", true},
		"nothing, as wanted":  {check.Finished(), added + "-- want --", true},
		"a gap, as wanted":    {check.Result{}, added + "-- want --\na.md documentation incomplete checker_error", true},
		"another line":        {onLine12, added + "-- want --\na.md:1", false},
		"an unwanted finding": {onLine12, added + "-- want --", false},
		"a missing finding":   {check.Finished(), added + "-- want --\na.md:12", false},
		"no coverage":         {check.Result{}, added + "-- want --", false},
		"no want":             {check.Finished(), added, false},
		"no change":           {check.Finished(), "-- a.md --\n1\n-- want --", false},
	} {
		t.Run(name, func(t *testing.T) {
			answer := func(context.Context, *check.File) (check.Result, error) { return test.result, nil }
			err := checktest.Verify(t.Context(), check.Checker{Name: "fixed", File: answer}, txtar.Parse([]byte(test.archive)))
			if (err == nil) != test.holds {
				t.Errorf("got %v", err)
			}
		})
	}
}
