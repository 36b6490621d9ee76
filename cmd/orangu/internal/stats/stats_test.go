package stats_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/stats"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/git"
)

func noonOf(t *testing.T, date string) time.Time {
	t.Helper()
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		t.Fatal(err)
	}
	return day.Add(12 * time.Hour)
}

func commitsOn(t *testing.T, dates ...string) (commits []git.Authored) {
	t.Helper()
	for _, date := range dates {
		commits = append(commits, git.Authored{Author: "Test", Time: noonOf(t, date).Unix()})
	}
	return commits
}

func TestAuthorsComeByCommitsAndThenByName(t *testing.T) {
	commits := []git.Authored{
		{Author: "b", Added: 1}, {Author: "c", Added: 2, Removed: 1},
		{Author: "a"}, {Author: "c", Added: 3, Removed: 4},
	}
	want := []stats.Author{
		{Name: "c", Commits: 2, Added: 5, Removed: 5}, {Name: "a", Commits: 1}, {Name: "b", Commits: 1, Added: 1},
	}
	if got := stats.Compute(commits, nil, time.Time{}); got.Commits != 4 || !slices.Equal(got.Authors, want) {
		t.Errorf("got %+v, want %+v", got.Period, want)
	}
}

func TestYearsAndMonthsComeNewestFirstInUTC(t *testing.T) {
	commits := commitsOn(t, "2025-01-05", "2026-02-01", "2025-12-30", "2025-12-31")
	// In Tokyo, this is already the new year.
	tokyo := time.FixedZone("Tokyo", 9*60*60)
	run := activity.Record{Time: time.Date(2026, 1, 1, 3, 0, 0, 0, tokyo), Usage: review.Usage{PromptTokens: 7}}
	var got []string
	for _, year := range stats.Compute(commits, []activity.Record{run}, noonOf(t, "2026-03-01")).Years {
		got = append(got, fmt.Sprint(year.Year, year.Commits, year.Tokens))
		for _, month := range year.Months {
			got = append(got, fmt.Sprint(month.Month, month.Commits, month.Tokens))
		}
	}
	want := []string{"2026 1 0", "February 1 0", "2025 3 7", "December 2 7", "January 1 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStreakLastsThroughTheDayAfterIt(t *testing.T) {
	commits := commitsOn(t, "2026-01-30", "2026-01-31", "2026-02-01", "2026-02-09", "2026-02-10", "2026-02-10")
	for today, want := range map[string]int{"2026-02-10": 2, "2026-02-11": 2, "2026-02-12": 0} {
		got := stats.Compute(commits, nil, noonOf(t, today))
		if got.CurrentStreak != want || got.LongestStreak != 3 || got.DaysActive != 5 {
			t.Errorf("on %s: streak %d, longest %d, %d days",
				today, got.CurrentStreak, got.LongestStreak, got.DaysActive)
		}
	}
}

func TestRunsAndTurnsAddUp(t *testing.T) {
	now := noonOf(t, "2026-01-01")
	got := stats.Compute(nil, []activity.Record{
		// The requests of a review overlap, so only the time that was waited counts.
		{Time: now, Seconds: 2, Usage: review.Usage{Seconds: 8}, State: review.Failed, Checks: 6, CachedChecks: 1},
		{Time: now, State: review.Failed, Checks: 6},
		{Time: now, Seconds: 9, Usage: review.Usage{Seconds: 3}, ToolSeconds: 4, Session: "one"},
		{Time: now, Session: "one"},
	}, now)
	if want := (stats.Usage{Sessions: 3, Turns: 4, ModelSeconds: 5, ToolSeconds: 4}); got.Usage != want {
		t.Errorf("got %+v, want %+v", got.Usage, want)
	}
	outcomes := map[review.State]int{review.Failed: 2}
	if !maps.Equal(got.Reviews.Outcomes, outcomes) || got.Reviews.Checks != 12 || got.Reviews.CachedChecks != 1 {
		t.Errorf("the reviews are %+v", got.Reviews)
	}
}

func TestDaysAreShadedByQuartersOfTheBusiest(t *testing.T) {
	first := noonOf(t, "2026-01-01")
	var runs []activity.Record
	for day, tokens := range []int{25, 26, 75, 100} {
		runs = append(runs, activity.Record{Time: first.AddDate(0, 0, day), Usage: review.Usage{PromptTokens: tokens}})
	}
	end := first.AddDate(0, 0, 6)
	got := stats.Compute(commitsOn(t, "2026-01-06"), runs, end).Levels(first, end)
	if want := []int{1, 2, 3, 4, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestParseSince(t *testing.T) {
	now := noonOf(t, "2026-03-31")
	for text, want := range map[string]string{
		"2025": "2025-01-01", "2025-06": "2025-06-01", "2025-06-07": "2025-06-07",
		"10d": "2026-03-21", "2W": "2026-03-17", "1m": "2026-02-28", "1y": "2025-03-31",
	} {
		if got, err := stats.ParseSince(text, now); err != nil || got.Format(time.DateTime) != want+" 00:00:00" {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "yesterday", "2025-13", "-3d", "30"} {
		if _, err := stats.ParseSince(text, now); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
