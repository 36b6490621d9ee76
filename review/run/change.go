package run

// This file runs the cross-file checkers, and groups their results by file.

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
	// claims is keyed by entry rather than by path, since one path can be both a deleted file and an added file.
	claims map[change.Entry][]check.Claim
	// outside has the claims on unchanged files, by path. Claims that belong to no file are under "".
	outside map[string][]check.Claim
	// coverage is keyed by path. Entries that apply to every file are under "".
	coverage map[string][]check.Coverage
}

// about returns the part of the result that is about one changed file.
func (c changeAnswer) about(entry change.Entry) check.Result {
	return check.Result{Claims: c.claims[entry], Coverage: slices.Concat(c.coverage[""], c.coverage[entry.Path()])}
}

// askAboutChange runs the cross-file checkers concurrently, and returns their answers in the checkers' order.
func (r *run) askAboutChange(ctx context.Context, checkers []check.Checker) []changeAnswer {
	answers := make([]changeAnswer, len(checkers))
	var running sync.WaitGroup
	for i, checker := range checkers {
		running.Go(func() {
			r.emit(CheckerStarted{Checker: checker.Name, Title: checker.Title})
			entireChange := r.job.Change
			entireChange.Intent, entireChange.Review = r.intent, changeReview{ctx: ctx, run: r, checker: checker}
			result := guarded(ctx, checker.Name, func() (check.Result, error) { return checker.Change(ctx, &entireChange) })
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

// entriesByPath maps each path to its entry.
// If the change deletes one file and moves another to the same path, the file that exists after the change wins.
func entriesByPath(items []change.Item) map[string]change.Entry {
	entries := map[string]change.Entry{}
	for _, item := range items {
		if !entries[item.Path()].New.Exists() {
			entries[item.Path()] = item.Entry
		}
	}
	return entries
}

// partsOf returns the cross-file checkers' results for one changed file, as parts for [review.File.Join].
// The skip argument is why the file is skipped, or "".
func (r *run) partsOf(entry change.Entry, skip change.Skip, all []changeAnswer) []review.File {
	// A file that is skipped only because it has none of the chosen categories can still get a claim under one of them.
	if skip.ByChoice() && skip != change.SkipCategory {
		return nil
	}
	// Earlier releases filed every finding in a skipped file under one category.
	// Ids still use that category, so that existing waivers keep matching.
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
	// Most files have no claims, so read the file only when its lines are needed.
	needsLines := func(a answer) bool { return len(a.Claims) > 0 || slices.ContainsFunc(a.Coverage, countsEdits) }
	of := subject{diff: &change.Diff{Entry: entry}, masker: r.masker}
	if slices.ContainsFunc(answers, needsLines) {
		of = r.newSubject(r.diffOrNone(entry))
	}
	return r.conclude(of, layout, answers)
}

// concludeAsIs is [run.conclude] for a file that was only renamed or had its mode changed, and so has no diff. The
// file's text is loaded only for a checker whose claims name a line. A file-level finding's id depends on the text, so
// loading it for the other checkers would change ids that existing waivers store.
func (r *run) concludeAsIs(entry change.Entry, layout layout, answers []answer) (parts []review.File) {
	namesLine := func(claim check.Claim) bool { return claim.Line > 0 }
	for _, next := range answers {
		diff := &change.Diff{}
		if slices.ContainsFunc(next.Claims, namesLine) {
			_, content, _ := r.job.Change.Source.Load(entry) // a file that cannot be read has no lines
			diff = change.AsIs(entry.New, content)
		}
		diff.Entry = entry
		parts = append(parts, r.conclude(r.newSubject(diff), layout, []answer{next})...)
	}
	return parts
}

func countsEdits(coverage check.Coverage) bool { return len(coverage.Edits) > 0 }

// diffOrNone returns the file's diff, or an empty diff if it has no lines to review.
// With an empty diff, every claim becomes a file-level finding.
func (r *run) diffOrNone(entry change.Entry) *change.Diff {
	if diff, _, _ := r.job.Change.Diffs.Of(entry); diff != nil {
		return diff
	}
	return &change.Diff{Entry: entry}
}

// changeReview implements [check.Review] for one checker.
// It lives only for one call to that checker, so it can store the context.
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

// absent returns a placeholder for a checker that policy requires but this review does not have.
// Only the two checkers listed below can be absent: validation has already rejected any other unknown name.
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
