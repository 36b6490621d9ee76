package check_test

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
)

// unfinished objects to added lines that their author has marked as not ready.
var unfinished = check.Checker{
	Name:    "unfinished",
	Version: 1,
	File: func(_ context.Context, file *check.File) (check.Result, error) {
		var claims []check.Claim
		for _, row := range file.Diff.Rows {
			if row.Op == change.Add && strings.Contains(row.Text, "DO NOT MERGE") {
				claims = append(claims, check.Claim{
					Line: row.New, Category: change.Code, Severity: review.Major,
					Message: "This line is marked as not ready.",
				})
			}
		}
		return check.Finished(claims...), nil
	},
}

// A checker of one file, and a test of it. In a package of its own, the archive would
// lie in testdata, and the test would be checktest.Run(t, unfinished, "testdata/*.txtar").
func Example() {
	archive := txtar.Parse([]byte(`Only what the change adds counts.
-- before/pay.go --
package pay // DO NOT MERGE
-- after/pay.go --
package pay // DO NOT MERGE

const fee = 0 // DO NOT MERGE
-- want --
pay.go:3 code major: This line is marked as not ready.
`))
	fmt.Println(checktest.Verify(context.Background(), unfinished, archive))
	// Output: <nil>
}
