// Package stats sums up a repository's commits and orangu's own log, by UTC days of author time.
//
// [OfProject] and [OfAll] gather the commits and the log, and [History] reads only commits that are not cached.
// [Compute] is pure, and turns them into [Statistics], which outline.go lays out as text or as pages.
package stats

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

const secondsADay = 24 * 60 * 60

// Statistics is the JSON form of schemas/statistics.schema.json.
type Statistics struct {
	SchemaVersion int `json:"schema_version"`
	// AllWorkspaces is set if the figures cover every workspace's log, and no commits.
	AllWorkspaces bool `json:"all_workspaces"`
	Shallow       bool `json:"shallow"`
	// Since is the first day that counts, or empty for all time.
	Since string `json:"since,omitempty"`
	// UnreadRecords counts the log's records that are damaged or from a newer orangu.
	UnreadRecords int `json:"unread_records"`
	Period
	DaysActive    int     `json:"days_active"`
	CurrentStreak int     `json:"current_streak"`
	LongestStreak int     `json:"longest_streak"`
	Usage         Usage   `json:"usage"`
	Reviews       Reviews `json:"reviews"`
	Years         []Year  `json:"years"`

	// Today is the start of the day that the figures were made on.
	Today time.Time `json:"-"`
	// days maps each active day, counted from 1970, to its activity. busiest is the most tokens used on one day.
	days    map[int64]activeDay
	busiest int
}

type activeDay struct{ commits, tokens int }

func startOfDay(moment time.Time) time.Time { return moment.UTC().Truncate(secondsADay * time.Second) }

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
	// CoAuthored counts other people's commits that name this person in a trailer. Their lines count only for the main
	// author.
	CoAuthored int `json:"co_authored"`
	Added      int `json:"added"`
	Removed    int `json:"removed"`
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
	// Fates counts fixed and dismissed findings. It is keyed by rule, or by checker and model.
	Fates map[string]activity.Fates `json:"fates"`
}

// tally builds a Period.
type tally struct {
	commits, tokens int
	authors         map[string]Author
}

func newTally() *tally { return &tally{authors: map[string]Author{}} }

func (t *tally) addCommit(commit git.Authored) {
	t.commits++
	author := t.authors[commit.Author]
	author.Name = commit.Author
	author.Commits++
	author.Added += commit.Added
	author.Removed += commit.Removed
	t.authors[commit.Author] = author
	for _, name := range commit.CoAuthors {
		helper := t.authors[name]
		helper.Name = name
		helper.CoAuthored++
		t.authors[name] = helper
	}
}

func (t *tally) period() Period {
	// Not nil, which would be null in the JSON.
	authors := slices.AppendSeq([]Author{}, maps.Values(t.authors))
	slices.SortFunc(authors, func(a, b Author) int {
		return cmp.Or(b.Commits+b.CoAuthored-a.Commits-a.CoAuthored, cmp.Compare(a.Name, b.Name))
	})
	return Period{Commits: t.commits, Tokens: t.tokens, Authors: authors}
}

// timeline has a tally for all time, and one for each active year and month.
type timeline struct {
	total  *tally
	years  map[int]*tally
	months map[int]map[time.Month]*tally
}

// at returns the three tallies that a moment counts in.
func (l timeline) at(moment time.Time) [3]*tally {
	year, month, _ := moment.UTC().Date()
	if l.years[year] == nil {
		l.years[year] = newTally()
		l.months[year] = map[time.Month]*tally{}
	}
	if l.months[year][month] == nil {
		l.months[year][month] = newTally()
	}
	return [3]*tally{l.total, l.years[year], l.months[year][month]}
}

func (l timeline) newestFirst() []Year {
	years := []Year{}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(l.years))) {
		year := Year{Year: number, Period: l.years[number].period()}
		months := l.months[number]
		for _, month := range slices.Backward(slices.Sorted(maps.Keys(months))) {
			year.Months = append(year.Months, Month{Month: month, Period: months[month].period()})
		}
		years = append(years, year)
	}
	return years
}

// Compute sums up commits and activities as of now.
func Compute(commits []git.Authored, records []activity.Record, now time.Time) *Statistics {
	s := &Statistics{SchemaVersion: 1, Today: startOfDay(now), days: map[int64]activeDay{}}
	s.Reviews = Reviews{
		Outcomes: map[review.State]int{}, Findings: map[change.Category]int{}, Reasons: map[review.Reason]int{},
		Fates: map[string]activity.Fates{},
	}
	periods := timeline{total: newTally(), years: map[int]*tally{}, months: map[int]map[time.Month]*tally{}}
	for _, commit := range commits {
		moment := time.Unix(commit.Time, 0)
		s.addToDay(moment, activeDay{commits: 1})
		for _, period := range periods.at(moment) {
			period.addCommit(commit)
		}
	}
	sessions := map[string]bool{}
	for _, record := range records {
		for source, fates := range record.Fates {
			s.Reviews.Fates[source] = s.Reviews.Fates[source].Plus(fates)
		}
		if len(record.Fates) > 0 {
			continue
		}
		tokens := record.Usage.PromptTokens + record.Usage.CompletionTokens
		s.addToDay(record.Time, activeDay{tokens: tokens})
		for _, period := range periods.at(record.Time) {
			period.tokens += tokens
		}
		if record.Session == "" || !sessions[record.Session] {
			s.Usage.Sessions++
			sessions[record.Session] = true
		}
		s.addActivity(record)
	}
	s.Period = periods.total.period()
	s.Years = periods.newestFirst()
	s.countDays()
	return s
}

// addToDay makes a day active, even if it adds nothing.
func (s *Statistics) addToDay(moment time.Time, more activeDay) {
	day := moment.Unix() / secondsADay
	s.days[day] = activeDay{s.days[day].commits + more.commits, s.days[day].tokens + more.tokens}
}

func (s *Statistics) addActivity(record activity.Record) {
	s.Usage.Turns++
	// Requests overlap, so their summed times can exceed the elapsed time.
	s.Usage.ModelSeconds += min(record.Usage.Seconds, record.Seconds)
	s.Usage.ToolSeconds += record.ToolSeconds
	reviews := &s.Reviews
	if record.State != "" {
		reviews.Outcomes[record.State]++
	}
	reviews.Checks += record.Checks
	reviews.CachedChecks += record.CachedChecks
	reviews.Saved = reviews.Saved.Plus(record.Saved)
	for category, count := range record.Findings {
		reviews.Findings[category] += count
	}
	for reason, count := range record.Reasons {
		reviews.Reasons[reason] += count
	}
}

// countDays finds the streaks and the busiest day. A streak that reached yesterday is not yet broken.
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
		s.LongestStreak = max(s.LongestStreak, run)
		s.busiest = max(s.busiest, s.days[day].tokens)
	}
	s.DaysActive = len(s.days)
}

// Levels returns a heatmap shade for each day from first up to end. An idle day is 0. An active day is 1 to 4, by
// quarters of the busiest day's tokens, or by reaching 1, 2, 4 and 8 commits if that is darker.
func (s *Statistics) Levels(first, end time.Time) (levels []int) {
	for day := first.Unix() / secondsADay; day < end.Unix()/secondsADay; day++ {
		level := 0
		if active, ok := s.days[day]; ok {
			quarters := (4*active.tokens + s.busiest - 1) / max(s.busiest, 1) // rounded up
			level = min(max(quarters, bits.Len(uint(active.commits)), 1), 4)
		}
		levels = append(levels, level)
	}
	return levels
}
