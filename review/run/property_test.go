package run_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/run"
)

const changedLines = 3

// place is one check: a file under a category.
type place struct {
	path     string
	category change.Category
}

// script is what one checker will say, with the test's own account of what follows from that.
type script struct {
	results map[string]check.Result
	fails   bool
	// short and blocked hold the checks that it leaves unanswered, and those that it fails.
	short, blocked map[place]bool
}

func rarely(t *rapid.T, label string) bool { return rapid.IntRange(0, 19).Draw(t, label) == 19 }

func drawScript(t *rapid.T, places []place) script {
	s := script{results: map[string]check.Result{}, short: map[place]bool{}, blocked: map[place]bool{}}
	s.fails = rarely(t, "fails")
	for _, at := range places {
		coverage := check.Coverage{Path: at.path, Category: at.category}
		for line := range changedLines {
			if rarely(t, "skips a line") {
				s.short[at] = true
			} else {
				coverage.Edits = append(coverage.Edits, change.Span{From: line, To: line + 1})
			}
		}
		if rarely(t, "has a gap") {
			coverage.Gap = review.Gap{Reason: rapid.SampledFrom(review.Reasons()).Draw(t, "reason")}
			s.short[at] = true
		}
		s.short[at] = s.short[at] || s.fails
		result := s.results[at.path]
		result.Coverage = append(result.Coverage, coverage)
		if rarely(t, "claims") {
			severity := rapid.SampledFrom([]review.Severity{"", review.Critical, review.Minor}).Draw(t, "severity")
			line := rapid.IntRange(-1, changedLines+1).Draw(t, "line")
			claim := check.Claim{Path: at.path, Category: at.category, Line: line, Severity: severity}
			result.Claims = append(result.Claims, claim)
			s.blocked[at] = severity != review.Minor
		}
		s.results[at.path] = result
	}
	return s
}

func (s script) err() error {
	if s.fails {
		return errors.New("it broke")
	}
	return nil
}

func (s script) ofOneFile(name string) check.Checker {
	return check.Checker{
		Name:     name,
		Settings: func(*check.File) string { return "" },
		File: func(_ context.Context, file *check.File) (check.Result, error) {
			result := s.results[file.Diff.Entry.Path()]
			unasked := func(claim check.Claim) bool { return !slices.Contains(file.Categories, claim.Category) }
			result.Claims = slices.DeleteFunc(slices.Clone(result.Claims), unasked)
			return result, s.err()
		},
	}
}

func (s script) ofTheChange(name string) check.Checker {
	var all check.Result
	for _, result := range s.results {
		all.Claims = append(all.Claims, result.Claims...)
		all.Coverage = append(all.Coverage, result.Coverage...)
	}
	return changeChecker(name, all, s.err())
}

func stateUnder(scripts []script, at place) review.State {
	switch {
	case slices.ContainsFunc(scripts, func(s script) bool { return s.blocked[at] }):
		return review.Failed
	case slices.ContainsFunc(scripts, func(s script) bool { return s.short[at] }):
		return review.Incomplete
	default:
		return review.Passed
	}
}

// No checker's coverage makes up for another's, be the answers fresh, cached, rerun or read back from JSON.
func TestACheckPassesOnlyIfEveryCheckerCoversEveryLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		project := checktest.Project{After: map[string]string{}}
		var places []place
		for i := range rapid.IntRange(1, 3).Draw(t, "files") {
			path := fmt.Sprintf("f%d.go", i)
			project.After[path] = strings.Repeat("x\n", changedLines)
			places = append(places, place{path, change.Code}, place{path, change.Security})
		}
		scripts := []script{drawScript(t, places)}
		driver := run.Driver{Reviewer: checktest.Approver(), Cache: &memoryCache{}}
		driver.Reviewer.Checker = scripts[0].ofOneFile("model")
		driver.Reviewer.Lanes = rapid.IntRange(0, 3).Draw(t, "lanes")
		for i := range rapid.IntRange(0, 3).Draw(t, "other checkers") {
			s := drawScript(t, places)
			checker := s.ofOneFile(fmt.Sprint("checker ", i))
			if rapid.Bool().Draw(t, "of the whole change") {
				checker = s.ofTheChange(checker.Name)
			}
			scripts = append(scripts, s)
			driver.Checkers = append(driver.Checkers, checker)
		}

		fresh, freshErr := driver.Review(t.Context(), jobOf(project))
		cached, cachedErr := driver.Review(t.Context(), jobOf(project))
		rerun, rerunErr := driver.Rerun(t.Context(), jobOf(project), fresh)
		data, writeErr := json.Marshal(fresh)
		var reread review.Report
		if err := errors.Join(freshErr, cachedErr, rerunErr, writeErr, json.Unmarshal(data, &reread)); err != nil {
			t.Fatal(err)
		}
		for how, report := range map[string]*review.Report{"fresh": fresh, "cached": cached, "rerun": rerun, "reread": &reread} {
			seen := 0
			for file, got := range report.Checks() {
				seen++
				if want := stateUnder(scripts, place{file.Path, got.Category}); got.State() != want {
					t.Fatalf("%s: %s %s is %s, want %s", how, file.Path, got.Category, got.State(), want)
				}
			}
			if seen != len(places) {
				t.Fatalf("%s: %d checks, want %d", how, seen, len(places))
			}
		}
	})
}
