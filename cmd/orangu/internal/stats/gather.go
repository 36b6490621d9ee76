package stats

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// OfProject covers one project: its commits, if it is a repository, and its part of the activity log.
// Only activity from since onwards counts. The zero time includes everything.
func OfProject(ctx context.Context, p *project.Project, since time.Time) (*Statistics, error) {
	records, unread, err := p.Activity()
	if err != nil {
		return nil, err
	}
	var (
		commits []git.Authored
		shallow bool
	)
	repo, noRepo := p.Repo()
	if errors.Is(noRepo, git.ErrRefused) {
		return nil, noRepo
	}
	if noRepo == nil {
		commits, shallow, err = History(ctx, repo, p.DataPath("history-v2"))
		if err != nil {
			return nil, err
		}
	}
	figures := computeSince(since, commits, records)
	figures.Shallow, figures.UnreadRecords = shallow, unread
	return figures, nil
}

// OfAll covers the activity log of every project, and no commits.
func OfAll(log activity.Log, since time.Time) (*Statistics, error) {
	records, unread, err := log.Read()
	if err != nil {
		return nil, err
	}
	figures := computeSince(since, nil, records)
	figures.AllWorkspaces, figures.UnreadRecords = true, unread
	return figures, nil
}

func computeSince(since time.Time, commits []git.Authored, records []activity.Record) *Statistics {
	commits = slices.DeleteFunc(commits, func(commit git.Authored) bool { return commit.Time < since.Unix() })
	records = slices.DeleteFunc(records, func(record activity.Record) bool { return record.Time.Before(since) })
	figures := Compute(commits, records, time.Now())
	if !since.IsZero() {
		figures.Since = since.Format(time.DateOnly)
	}
	return figures
}

var span = regexp.MustCompile(`^([0-9]{1,4})([dwmy])$`)

// ParseSince reads a year, a month or a day, or a number of days, weeks, months or years before now. It returns the
// start of a day.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	for _, layout := range []string{time.DateOnly, "2006-01", "2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	parts := span.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errors.New("give a date such as 2026-03-01, 2026-03 or 2026, or a span such as 30d, 12w, 6m or 2y")
	}
	count, _ := strconv.Atoi(parts[1]) // four digits at most
	today := startOfDay(now)
	switch parts[2] {
	case "d":
		return today.AddDate(0, 0, -count), nil
	case "w":
		return today.AddDate(0, 0, -7*count), nil
	case "m":
		return monthsBefore(today, count), nil
	default:
		return monthsBefore(today, 12*count), nil
	}
}

// monthsBefore returns the same day of an earlier month, or that month's last day if it is too short: one month before
// 31 March is the end of February.
func monthsBefore(day time.Time, months int) time.Time {
	earlier := day.AddDate(0, -months, 0)
	if earlier.Day() != day.Day() {
		return earlier.AddDate(0, 0, -earlier.Day())
	}
	return earlier
}
