package run_test

// These tests make up a change, some checkers and a policy, and work out by themselves what the verdict must be.
// Every way to a verdict then has to give that one: fresh, cached, rerun, in shards and read back from JSON.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
	"github.com/orangu/orangu/schemas"
)

const changedLines = 3

var someLines = strings.Repeat("x\n", changedLines)

// kind is what a changed file turns out to be.
type kind string

const (
	source     kind = "source"
	lockFile   kind = "lock file"
	empty      kind = "empty"
	unreadable kind = "unreadable"
)

var contents = map[kind]string{source: someLines, lockFile: someLines, empty: "", unreadable: "caf\xe9\n"}

// unchangedFile is in every project, and missingFile in none.
const (
	unchangedFile = "old.go"
	missingFile   = "gone.go"
)

// world is one review.
type world struct {
	files   map[string]kind
	scripts []script
	// required names the checkers that must be available.
	required []string
}

// ending is how a checker ends.
type ending string

const (
	answers     ending = "answers"
	errs        ending = "returns an error"
	panics      ending = "panics"
	staysSilent ending = "stays silent"
	isMissing   ending = "is not available"
)

// place is one check: a file under a category.
type place struct {
	path     string
	category change.Category
}

// script is what one checker will say. The first of a world is its reviewer.
type script struct {
	name     string
	ofChange bool
	judges   []change.Category
	ending   ending
	claims   []check.Claim
	// short holds the coverage of the checks that it leaves unanswered.
	short map[place]check.Coverage
}

func rarely(t *rapid.T, label string) bool { return rapid.IntRange(0, 11).Draw(t, label) == 11 }

func drawWorld(t *rapid.T) world {
	w := world{files: map[string]kind{}}
	for i := range rapid.IntRange(1, 3).Draw(t, "files") {
		own := rapid.SampledFrom([]kind{source, source, source, lockFile, empty}).Draw(t, "kind")
		if rarely(t, "unreadable") {
			own = unreadable
		}
		path := fmt.Sprintf("d%d/a.go", i)
		if own == lockFile {
			path = fmt.Sprintf("d%d/go.sum", i)
		}
		w.files[path] = own
	}
	for i := range rapid.IntRange(1, 4).Draw(t, "checkers") {
		s := w.drawScript(t, fmt.Sprint("checker", i), i > 0 && rapid.Bool().Draw(t, "of the change"))
		if i > 0 && rarely(t, "required") {
			w.required = append(w.required, s.name)
		}
		w.scripts = append(w.scripts, s)
	}
	return w
}

func (w world) paths() []string { return slices.Sorted(maps.Keys(w.files)) }

func (w world) drawScript(t *rapid.T, name string, ofChange bool) script {
	s := script{name: name, ofChange: ofChange, ending: answers, short: map[place]check.Coverage{}}
	for _, category := range twoCategories.Categories {
		if rapid.IntRange(0, 2).Draw(t, "judges") < 2 {
			s.judges = append(s.judges, category)
		}
	}
	if rarely(t, "ends badly") {
		s.ending = rapid.SampledFrom([]ending{errs, panics, staysSilent, isMissing}).Draw(t, "ending")
	}
	claimable := w.paths()
	if ofChange {
		claimable = append(claimable, unchangedFile, missingFile, "")
	}
	for _, path := range claimable {
		for _, category := range twoCategories.Categories {
			if w.files[path] != "" && rarely(t, "falls short") && rapid.Bool().Draw(t, "really") {
				s.short[place{path, category}] = drawShortCoverage(t)
			}
			if rarely(t, "claims") {
				s.claims = append(s.claims, check.Claim{
					Path: path, Category: category, Line: rapid.IntRange(-1, changedLines+1).Draw(t, "line"),
					Severity: rapid.SampledFrom([]review.Severity{review.Minor, review.Minor, "", review.Critical}).Draw(t, "severity"),
				})
			}
		}
	}
	return s
}

func drawShortCoverage(t *rapid.T) check.Coverage {
	if rapid.Bool().Draw(t, "skips a line") {
		return check.Coverage{Edits: []change.Span{{From: 1, To: changedLines}}}
	}
	return check.Coverage{Whole: true, Gap: review.Gap{Reason: rapid.SampledFrom(review.Reasons()).Draw(t, "reason")}}
}

// answer gives the script's result for some files and categories.
func (s script) answer(paths []string, categories []change.Category) (check.Result, error) {
	switch s.ending {
	case panics:
		panic("it broke")
	case staysSilent:
		return check.Result{}, nil
	case isMissing:
		return check.NotAvailable("Install it."), nil
	}
	var result check.Result
	for _, claim := range s.claims {
		if s.ofChange || slices.Contains(paths, claim.Path) && slices.Contains(categories, claim.Category) {
			result.Claims = append(result.Claims, claim)
		}
	}
	for _, path := range paths {
		for _, category := range categories {
			coverage, isShort := s.short[place{path, category}]
			coverage.Path, coverage.Category, coverage.Whole = path, category, coverage.Whole || !isShort
			result.Coverage = append(result.Coverage, coverage)
		}
	}
	if s.ending == errs {
		return result, errors.New("it broke")
	}
	return result, nil
}

func (s script) checker(paths []string) check.Checker {
	checker := check.Checker{Name: s.name}
	checker.Judges = func(change.Entry, []string) (abilities []check.Ability) {
		for _, category := range s.judges {
			abilities = append(abilities, check.Ability{Category: category})
		}
		return abilities
	}
	if s.ofChange {
		checker.Change = func(_ context.Context, whole *check.Change) (check.Result, error) {
			return whole.Review.Once("", func() (check.Result, error) { return s.answer(paths, twoCategories.Categories) }), nil
		}
		return checker
	}
	checker.AlsoReads, checker.Settings = []change.Skip{change.SkipLockFile}, func(*check.File) string { return "" }
	checker.File = func(_ context.Context, file *check.File) (check.Result, error) {
		return s.answer([]string{file.Diff.Entry.Path()}, file.Categories)
	}
	return checker
}

func (w world) driver(cache run.Cache) run.Driver {
	driver := run.Driver{Reviewer: checktest.Approver(), Cache: cache}
	driver.Reviewer.Checker, driver.Reviewer.Lanes = w.scripts[0].checker(nil), 2
	for _, s := range w.scripts[1:] {
		driver.Checkers = append(driver.Checkers, s.checker(w.paths()))
	}
	return driver
}

func (w world) job() run.Job {
	project := checktest.Project{
		Before: map[string]string{unchangedFile: someLines}, After: map[string]string{unchangedFile: someLines},
	}
	for path, own := range w.files {
		project.After[path] = contents[own]
	}
	job := jobOf(project)
	job.Policy.Checkers = map[string]policy.Mode{}
	for _, name := range w.required {
		job.Policy.Checkers[name] = policy.Require
	}
	return job
}

// asked gives the categories about which a checker hears for a file. The model hears only of those that it judges.
func (w world) asked(index int, path string) []change.Category {
	switch s := w.scripts[index]; {
	case s.ofChange:
		return twoCategories.Categories
	case w.files[path] == source && index == 0:
		return s.judges
	case w.files[path] == source:
		return twoCategories.Categories
	case w.files[path] == lockFile && index > 0:
		return []change.Category{change.Security}
	default:
		return nil
	}
}

// blocks reports whether some checker makes a claim that must fail the review.
func (w world) blocks() bool {
	for index, s := range w.scripts {
		for _, claim := range s.claims {
			isMade := (s.ending == answers || s.ending == errs) && slices.Contains(w.asked(index, claim.Path), claim.Category)
			if isMade && claim.Severity != review.Minor {
				return true
			}
		}
	}
	return false
}

// fallsShort reports whether a checker fails at something that it has to do.
func (w world) fallsShort(index int) bool {
	s := w.scripts[index]
	isBroken := s.ending != answers && (s.ending != isMissing || slices.Contains(w.required, s.name))
	for path, own := range w.files {
		asked := w.asked(index, path)
		judgesAny := slices.ContainsFunc(asked, func(category change.Category) bool { return slices.Contains(s.judges, category) })
		for _, category := range asked {
			coverage, isShort := s.short[place{path, category}]
			// A gap always counts. Silence does where the checker judges, and for one of files that judges nothing.
			mustCover := slices.Contains(s.judges, category) && (own != lockFile || !s.ofChange) || !s.ofChange && !judgesAny
			if isBroken || s.ending == answers && isShort && (coverage.Gap.Reason != "" || mustCover) {
				return true
			}
		}
	}
	return false
}

// judgesOf names the checkers that could fail a source file under a category.
func (w world) judgesOf(category change.Category) (names []string) {
	for _, s := range w.scripts {
		if slices.Contains(s.judges, category) && s.ending != isMissing {
			names = append(names, s.name)
		}
	}
	return names
}

func (w world) verdict() review.State {
	if w.blocks() {
		return review.Failed
	}
	for index := range w.scripts {
		if w.fallsShort(index) {
			return review.Incomplete
		}
	}
	isJudged := len(w.judgesOf(change.Code))+len(w.judgesOf(change.Security)) > 0
	for _, own := range w.files {
		if own == unreadable || own == source && !isJudged {
			return review.Incomplete
		}
	}
	return review.Passed
}

// wantHonest holds a report to the world's verdict, and each check that has passed to the checkers that could have failed it.
func (w world) wantHonest(t *rapid.T, how string, report *review.Report) {
	t.Helper()
	if got := report.State(); got != w.verdict() {
		t.Fatalf("%s: %s, want %s, with %q in %+v", how, got, w.verdict(), checktest.Lines(report), w)
	}
	for _, file := range report.Files {
		if w.files[file.Path] != source {
			continue
		}
		for _, category := range twoCategories.Categories {
			got := file.Check(category)
			if (got == nil) != slices.Contains(file.Unexamined, category) {
				t.Fatalf("%s: %s must have %s checked or unexamined: %+v", how, file.Path, category, file)
			}
			want := w.judgesOf(category)
			if got != nil && got.State() == review.Passed && !slices.Equal(slices.Sorted(slices.Values(got.ExaminedBy)), want) {
				t.Fatalf("%s: %s %s has passed by %q, want %q", how, file.Path, category, got.ExaminedBy, want)
			}
		}
	}
}

func must[T any](value T, err error) func(*rapid.T) T {
	return func(t *rapid.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func readBack(t *rapid.T, report *review.Report) *review.Report {
	t.Helper()
	data := must(json.Marshal(report))(t)
	var read review.Report
	if err := errors.Join(schemas.Validate(schemas.Report, data), json.Unmarshal(data, &read)); err != nil {
		t.Fatalf("%v: %s", err, data)
	}
	return &read
}

func TestEveryWayToAVerdictGivesTheRightOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		driver := w.driver(&memoryCache{})
		fresh := must(driver.Review(t.Context(), w.job()))(t)
		w.wantHonest(t, "fresh", fresh)
		w.wantHonest(t, "read back", readBack(t, fresh))
		w.wantHonest(t, "cached", must(driver.Review(t.Context(), w.job()))(t))
		w.wantHonest(t, "rerun", must(driver.Rerun(t.Context(), w.job(), fresh))(t))
		w.wantHonest(t, "started late", must(driver.Rerun(t.Context(), w.job(), w.job().Unreviewed()))(t))
		w.wantHonest(t, "one of several", must(driver.ReviewEach(t.Context(), []run.Job{w.job(), w.job()}))(t)[1])
		if w.job().Unreviewed().State() != review.Incomplete {
			t.Fatal("a review that was never started has a verdict")
		}
	})
}

func TestShardsGiveTheVerdictOfOneReviewAndNoneCanBeLeftOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, count := drawWorld(t), rapid.IntRange(1, 3).Draw(t, "shards")
		var shards []*review.Report
		for index := range count {
			job := must(w.job().Shard(index+1, count))(t)
			job.Change.Scope.Mode = review.ModeBranch
			shards = append(shards, readBack(t, must(w.driver(nil).Review(t.Context(), job))(t)))
		}
		w.wantHonest(t, "merged", readBack(t, must(review.Merge(shards))(t)))

		lost := rapid.IntRange(0, count-1).Draw(t, "lost")
		merged, err := review.Merge(slices.Delete(shards, lost, lost+1))
		if err == nil && (merged.State() == review.Passed || merged.IsOutage()) {
			t.Fatalf("without shard %d the review is %s", lost+1, merged.State())
		}
	})
}

// healed is the world after whatever was broken has been fixed.
func (w world) healed() world {
	w.scripts = slices.Clone(w.scripts)
	for i, s := range w.scripts {
		w.scripts[i].short = nil
		if s.ending != isMissing {
			w.scripts[i].ending = answers
		}
	}
	return w
}

func TestARetryEndsAsAReviewWithNoFaultWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, cache := drawWorld(t), &memoryCache{}
		earlier := must(w.driver(cache).Review(t.Context(), w.job()))(t)
		healed := w.healed()
		healed.wantHonest(t, "rerun", must(healed.driver(cache).Rerun(t.Context(), w.job(), earlier))(t))
		healed.wantHonest(t, "reviewed again", must(healed.driver(cache).Review(t.Context(), w.job()))(t))
	})
}

func TestARerunPassesNoTextThatNobodyHasSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		earlier := must(w.driver(nil).Review(t.Context(), w.job()))(t)
		path := rapid.SampledFrom(w.paths()).Draw(t, "edited")
		if w.files[path] == lockFile {
			return
		}
		later := w.healed()
		later.files = maps.Clone(w.files)
		later.files[path] = rapid.SampledFrom([]kind{source, empty, unreadable}).Draw(t, "into")
		report := must(later.driver(nil).Rerun(t.Context(), later.job(), earlier))(t)
		wasSeenOtherwise := w.files[path] == source && later.files[path] != source
		if report.State() == review.Passed && (later.verdict() != review.Passed || wasSeenOtherwise) {
			t.Fatalf("%s went from %s to %s, and the rerun has passed", path, w.files[path], later.files[path])
		}
	})
}
