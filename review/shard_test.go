package review_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func TestOnlyEveryShardOnceCanPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		costs, count := rapid.SliceOfN(rapid.IntRange(1, 50), 0, 12).Draw(t, "costs"), rapid.IntRange(1, 4).Draw(t, "count")
		var entries []change.Entry
		for i := range costs {
			entries = append(entries, change.Entry{New: change.Side{Path: fmt.Sprintf("%02d.md", i), Kind: change.Regular}})
		}
		given, foreign := rapid.SliceOfN(rapid.IntRange(1, count), 1, 5).Draw(t, "given"), rapid.IntRange(1, 12).Draw(t, "foreign")
		var reports []*review.Report
		for i, index := range given {
			shard, items := review.Split(change.Rules{}.Plan(entries), costs, index, count)
			report := &review.Report{Scope: review.Scope{Head: fmt.Sprint(i == foreign), Shard: shard}}
			for _, item := range items {
				file, tally := review.NewFile(item), review.NewTally(item.Categories[0], 1)
				tally.Answered(change.Span{To: 1})
				file.Checks[0] = tally.End()
				report.Files = append(report.Files, file)
			}
			reports = append(reports, report)
		}
		merged, err := review.Merge(reports)
		complete := len(given) == count && len(slices.Compact(slices.Sorted(slices.Values(given)))) == count && foreign >= len(given)
		if passed := err == nil && merged.State() == review.Passed; passed != complete || err == nil && len(merged.Files) != len(costs) {
			t.Fatalf("passed: %v, %v", passed, err)
		}
	})
}
