// Package stats sums up a repository's commits and orangu's own log, by UTC days of author time.
package stats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

const secondsADay = 24 * 60 * 60

// Statistics is the JSON form of schemas/statistics.schema.json.
type Statistics struct {
	SchemaVersion int `json:"schema_version"`
	// AllWorkspaces is set if the log of every workspace counts, and no commit.
	AllWorkspaces bool `json:"all_workspaces"`
	Shallow       bool `json:"shallow"`
	// UnreadRecords counts those of the log that are damaged or from a newer orangu.
	UnreadRecords int `json:"unread_records"`
	Period
	DaysActive    int     `json:"days_active"`
	CurrentStreak int     `json:"current_streak"`
	LongestStreak int     `json:"longest_streak"`
	Usage         Usage   `json:"usage"`
	Reviews       Reviews `json:"reviews"`
	Years         []Year  `json:"years"`

	// Today is the start of the day that the figures were made on.
	Today   time.Time `json:"-"`
	days    map[int64]int
	busiest int
}

// Period is what happened in a span of time.
type Period struct {
	Commits int      `json:"commits"`
	Tokens  int      `json:"tokens"`
	Authors []Author `json:"authors"`
}

// Author is one person's commits.
type Author struct {
	Name    string `json:"name"`
	Commits int    `json:"commits"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// Year has its active months, newest first.
type Year struct {
	Year int `json:"year"`
	Period
	Months []Month `json:"months"`
}

// Month is one month of a year.
type Month struct {
	Month time.Month `json:"month"`
	Period
}

// Usage is what was asked of models. A run of a command is a session of one turn.
type Usage struct {
	Sessions     int     `json:"sessions"`
	Turns        int     `json:"turns"`
	ModelSeconds float64 `json:"model_seconds"`
	ToolSeconds  float64 `json:"tool_seconds"`
}

// Reviews is what the log knows of reviews.
type Reviews struct {
	Outcomes     map[review.State]int    `json:"outcomes"`
	Findings     map[change.Category]int `json:"findings"`
	Reasons      map[review.Reason]int   `json:"incomplete_reasons"`
	Checks       int                     `json:"checks"`
	CachedChecks int                     `json:"cached_checks"`
	Saved        review.Usage            `json:"saved"`
}

// tally builds a Period.
type tally struct {
	commits, tokens int
	authors         map[string]Author
}

func (t *tally) addCommit(commit git.Authored) {
	known := t.authors[commit.Author]
	t.commits, t.authors[commit.Author] = t.commits+1, Author{commit.Author, known.Commits + 1, known.Added + commit.Added, known.Removed + commit.Removed}
}

func (t *tally) period() Period {
	authors := slices.SortedFunc(maps.Values(t.authors), func(a, b Author) int { return cmp.Or(b.Commits-a.Commits, cmp.Compare(a.Name, b.Name)) })
	return Period{t.commits, t.tokens, append([]Author{}, authors...)}
}

// Compute sums up commits and activities as of now.
func Compute(commits []git.Authored, activities []store.Activity, now time.Time) *Statistics {
	s := &Statistics{SchemaVersion: 1, Today: now.UTC().Truncate(secondsADay * time.Second), days: map[int64]int{}, Years: []Year{}}
	s.Reviews = Reviews{Outcomes: map[review.State]int{}, Findings: map[change.Category]int{}, Reasons: map[review.Reason]int{}}
	// Keyed by year and month, where 0 stands for all of them.
	tallies := map[[2]int]*tally{{}: {authors: map[string]Author{}}}
	count := func(at time.Time, tokens int, add func(*tally)) {
		s.days[at.Unix()/secondsADay] += tokens
		for _, key := range [][2]int{{}, {at.UTC().Year()}, {at.UTC().Year(), int(at.UTC().Month())}} {
			if tallies[key] == nil {
				tallies[key] = &tally{authors: map[string]Author{}}
			}
			add(tallies[key])
		}
	}
	for _, commit := range commits {
		count(time.Unix(commit.Time, 0), 0, func(t *tally) { t.addCommit(commit) })
	}
	sessions := map[string]bool{}
	for _, activity := range activities {
		tokens := activity.Usage.PromptTokens + activity.Usage.CompletionTokens
		count(activity.Time, tokens, func(t *tally) { t.tokens += tokens })
		if activity.Session == "" || !sessions[activity.Session] {
			s.Usage.Sessions, sessions[activity.Session] = s.Usage.Sessions+1, true
		}
		s.addActivity(activity)
	}
	s.Period = tallies[[2]int{}].period()
	for _, key := range slices.SortedFunc(maps.Keys(tallies), func(a, b [2]int) int { return cmp.Or(b[0]-a[0], (b[1]+12)%13-(a[1]+12)%13) }) {
		if key[1] != 0 {
			year := &s.Years[len(s.Years)-1]
			year.Months = append(year.Months, Month{time.Month(key[1]), tallies[key].period()})
		} else if key[0] != 0 {
			s.Years = append(s.Years, Year{Year: key[0], Period: tallies[key].period()})
		}
	}
	s.countDays()
	return s
}

func (s *Statistics) addActivity(activity store.Activity) {
	s.Usage.Turns++
	// Requests overlap, so their times would add up to more than was waited.
	s.Usage.ModelSeconds += min(activity.Usage.Seconds, activity.Seconds)
	s.Usage.ToolSeconds += activity.ToolSeconds
	reviews := &s.Reviews
	if activity.State != "" {
		reviews.Outcomes[activity.State]++
	}
	reviews.Checks, reviews.CachedChecks, reviews.Saved = reviews.Checks+activity.Checks, reviews.CachedChecks+activity.CachedChecks, reviews.Saved.Plus(activity.Saved)
	for category, count := range activity.Findings {
		reviews.Findings[category] += count
	}
	for reason, count := range activity.Reasons {
		reviews.Reasons[reason] += count
	}
}

// A streak that reached yesterday is not yet broken.
func (s *Statistics) countDays() {
	today, run := s.Today.Unix()/secondsADay, 0
	for _, day := range slices.Sorted(maps.Keys(s.days)) {
		if _, continues := s.days[day-1]; !continues {
			run = 0
		}
		run++
		if day == today || day == today-1 {
			s.CurrentStreak = run
		}
		s.LongestStreak, s.busiest = max(s.LongestStreak, run), max(s.busiest, s.days[day])
	}
	s.DaysActive = len(s.days)
}

// Levels shades each day from first up to end: 0 if idle, and else 1 to 4 by
// quarters of the busiest day's tokens. A day with only commits is 1.
func (s *Statistics) Levels(first, end time.Time) (levels []int) {
	for day := first.Unix() / secondsADay; day < end.Unix()/secondsADay; day++ {
		level := 0
		if tokens, active := s.days[day]; active {
			level = min(max((4*tokens+s.busiest-1)/max(s.busiest, 1), 1), 4)
		}
		levels = append(levels, level)
	}
	return levels
}
