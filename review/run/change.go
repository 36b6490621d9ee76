package run

// This file runs the checkers of the change, and sorts what they say by the file that it is about.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
)

// changeAnswer is what one checker said about the change.
type changeAnswer struct {
	checker check.Checker
	result  check.Result
	// claims are by the changed file itself, since a path can stand for both a removal and an addition.
	claims map[change.Entry][]check.Claim
	// outside holds the other claims by their path, which is "" for those in no file.
	outside map[string][]check.Claim
	// coverage is by path, with "" for what holds for every file.
	coverage map[string][]check.Coverage
}

// about gives the part of the result that is about one changed file.
func (c changeAnswer) about(entry change.Entry) check.Result {
	return check.Result{Claims: c.claims[entry], Coverage: slices.Concat(c.coverage[""], c.coverage[entry.Path()])}
}

// askAboutChange runs the checkers all at once, and gives their answers in the same order.
func (r *run) askAboutChange(ctx context.Context, checkers []check.Checker) []changeAnswer {
	answers := make([]changeAnswer, len(checkers))
	var running sync.WaitGroup
	for i, checker := range checkers {
		running.Go(func() {
			r.emit(CheckerStarted{Checker: checker.Name, Title: checker.Title})
			whole := r.job.Change
			whole.Intent, whole.Review = r.intent, changeReview{ctx: ctx, run: r, checker: checker}
			result := guarded(ctx, checker.Name, func() (check.Result, error) { return checker.Change(ctx, &whole) })
			answers[i] = r.sortByFile(checker, r.changeWithEvidence(ctx, checker, r.record(checker.Name, result)))
			r.emit(CheckerEnded{Checker: checker.Name})
		})
	}
	running.Wait()
	return answers
}

func (r *run) sortByFile(checker check.Checker, result check.Result) changeAnswer {
	sorted := changeAnswer{
		checker: checker, result: result, claims: map[change.Entry][]check.Claim{},
		outside: map[string][]check.Claim{}, coverage: map[string][]check.Coverage{},
	}
	for _, claim := range result.Claims {
		if entry, changed := r.entries[claim.Path]; changed {
			sorted.claims[entry] = append(sorted.claims[entry], claim)
		} else {
			sorted.outside[claim.Path] = append(sorted.outside[claim.Path], claim)
		}
	}
	for _, coverage := range result.Coverage {
		sorted.coverage[coverage.Path] = append(sorted.coverage[coverage.Path], coverage)
	}
	return sorted
}

// entriesByPath gives, where one file is removed and another takes its path, the one that is there afterwards.
func entriesByPath(items []change.Item) map[string]change.Entry {
	entries := map[string]change.Entry{}
	for _, item := range items {
		if !entries[item.Path()].New.Exists() {
			entries[item.Path()] = item.Entry
		}
	}
	return entries
}

// partsOf gives what the checkers of the change say about one changed file, which has this reason to be skipped or none.
func (r *run) partsOf(entry change.Entry, skip change.Skip, all []changeAnswer) []review.File {
	// A file that only lacks the chosen categories can still hold a claim under one of them.
	if skip.ByChoice() && skip != change.SkipCategory {
		return nil
	}
	// Earlier releases filed all that is found in a skipped file under one category, and their waivers must hold.
	layout := r.openLayout()
	layout.idCategory = fallbackCategory
	if skip == "" {
		layout = r.layoutOf(r.planned[entry])
	}
	var answers []answer
	for _, c := range all {
		own := answer{checker: c.checker, asked: layout.selected, Result: c.about(entry)}
		if skip == "" {
			own.abilities = r.abilitiesOf(c.checker, entry, nil)
		}
		if len(own.Claims)+len(own.abilities) > 0 {
			answers = append(answers, own)
		}
	}
	if skip == change.SkipRename || skip == change.SkipMode {
		return r.concludeAsIs(entry, layout, answers)
	}
	// Most files have no claim, and are not read for this.
	needsLines := func(a answer) bool { return len(a.Claims) > 0 || slices.ContainsFunc(a.Coverage, countsEdits) }
	of := subject{diff: &change.Diff{Entry: entry}, masker: r.masker}
	if slices.ContainsFunc(answers, needsLines) {
		of = r.newSubject(r.diffOrNone(entry))
	}
	return r.conclude(of, layout, answers)
}

// concludeAsIs is for a file whose content is unchanged, and which so has no diff. Only a checker that names a line
// gets the file's text, since the id of a finding on a whole file depends on that text, and waivers hold such ids.
func (r *run) concludeAsIs(entry change.Entry, layout layout, answers []answer) (parts []review.File) {
	namesLine := func(claim check.Claim) bool { return claim.Line > 0 }
	for _, next := range answers {
		diff := &change.Diff{}
		if slices.ContainsFunc(next.Claims, namesLine) {
			_, content, _ := r.job.Change.Source.Load(entry) // what cannot be read has no lines
			diff = change.AsIs(entry.New, content)
		}
		diff.Entry = entry
		parts = append(parts, r.conclude(r.newSubject(diff), layout, []answer{next})...)
	}
	return parts
}

func countsEdits(coverage check.Coverage) bool { return len(coverage.Edits) > 0 }

// diffOrNone gives a diff with no lines for a file that has none to review. Each claim is then on the whole file.
func (r *run) diffOrNone(entry change.Entry) *change.Diff {
	if diff, _, _ := r.job.Change.Diffs.Of(entry); diff != nil {
		return diff
	}
	return &change.Diff{Entry: entry}
}

// changeReview is the [check.Review] of one checker. It lasts only as long as that call, and so holds its context.
type changeReview struct {
	ctx     context.Context
	run     *run
	checker check.Checker
}

func (c changeReview) Selected() []change.Item { return slices.Clone(c.run.selected) }

func (c changeReview) ForModel(item change.Item, intent change.Intent) (*check.File, error) {
	r := c.run
	diff, _, err := r.job.Change.Diffs.Of(item.Entry)
	if diff == nil || item.Skip != "" {
		return nil, cmp.Or(err, errors.New("it is skipped"))
	}
	of, input := r.newSubject(diff), r.input(diff)
	of.related = r.related.To(item.Path(), false)
	input.Categories, input.Intent = item.Categories, intent
	input.Number, input.Lane = r.offset+1, r.firstLane
	return new(of.forModel(input)), nil
}

func (c changeReview) Relatives(path string) (paths []string) {
	for _, piece := range c.run.related.To(path, true) {
		paths = append(paths, piece.Path)
	}
	return paths
}

func (c changeReview) Once(key string, work func() (check.Result, error)) check.Result {
	key = hash("change", c.checker.Name, strconv.Itoa(c.checker.Version), key)
	if known, found := recallResult(c.run.driver.Cache, key); found {
		return known
	}
	result := guarded(c.ctx, c.checker.Name, work)
	isPartial := func(coverage check.Coverage) bool { return !coverage.Whole && !coverage.NotApplicable }
	if isFinal(result.Coverage) && !slices.ContainsFunc(result.Coverage, isPartial) {
		remember(c.run.driver.Cache, key, result)
	}
	return result
}

func (c changeReview) Recall(key string) ([]byte, bool) {
	if c.run.driver.Cache == nil {
		return nil, false
	}
	return c.run.driver.Cache.Get(c.keyOfPart(key))
}

func (c changeReview) Remember(key string, value []byte) {
	if c.run.driver.Cache != nil {
		c.run.driver.Cache.Put(c.keyOfPart(key), value)
	}
}

func (c changeReview) keyOfPart(key string) string {
	return hash("part", c.checker.Name, strconv.Itoa(c.checker.Version), key)
}

func (c changeReview) Working(activity string) {
	c.run.emit(CheckerWorking{Checker: c.checker.Name, Activity: activity})
}

// absent stands in for a checker that policy requires, and that this review does not have.
// Policy that names any but these two has been refused already.
func absent(name string) check.Checker {
	remedies := map[string]string{
		review.WholeChecker:  "Name a larger model with --endpoint or --model.",
		policy.ImportedRules: "Pass a linter's results with --sarif FILE.",
	}
	result := check.NotAvailable(remedies[name])
	return check.Checker{Name: name, Change: func(context.Context, *check.Change) (check.Result, error) { return result, nil }}
}

func noIndex(context.Context, graph.Detail) (*graph.Index, error) {
	return nil, errors.New("this change comes with no index of its project")
}
