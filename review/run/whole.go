package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// wholeCheck is what the reviewer has made of the change as a whole. With a nil result, it does not apply.
type wholeCheck struct {
	result      *review.WholeChange
	claims      map[change.Entry][]check.Claim
	walkthrough []string
}

// checksWhole reports whether the review has a whole-change check. Files that are read whole are no change.
func (r *run) checksWhole() bool {
	isChange := func(item change.Item) bool { return len(item.Categories) > 0 && !item.Whole }
	applies := r.driver.Reviewer.WholeChange != nil && r.job.Policy.Runs(review.WholeChecker, false)
	return applies && slices.ContainsFunc(r.items, isChange)
}

// checkWhole shows the reviewer the diffs together. A group is asked about by the shard that has its first file.
func (r *run) checkWhole(ctx context.Context) wholeCheck {
	r.emit(Overviewing{})
	own := map[change.Entry]bool{}
	for _, item := range r.items {
		own[item.Entry] = true
	}
	groups := r.groups(ctx, r.driver.Reviewer.WholeChange.Room())
	if len(groups) == 0 {
		return wholeCheck{} // each file is skipped for its content, or is incomplete by itself
	}
	overviews := make([]overview, len(groups))
	var asking errgroup.Group
	asking.SetLimit(max(r.driver.Reviewer.Lanes, 1))
	for i, items := range groups {
		if own[items[0].Entry] {
			asking.Go(func() error {
				overviews[i] = r.askAboutGroup(ctx, items, i+1)
				return nil
			})
		}
	}
	_ = asking.Wait() // none returns an error

	whole := wholeCheck{result: &review.WholeChange{Groups: len(groups)}, claims: map[change.Entry][]check.Claim{}}
	for i, items := range groups {
		if own[items[0].Entry] {
			whole.take(overviews[i], items)
		}
	}
	all := slices.Concat(groups...)
	whole.result.Files = len(slices.Compact(slices.Sorted(slices.Values(pathsOf(all)))))
	whole.result.Cached = whole.result.Usage.Requests == 0 && whole.result.Saved.Requests > 0
	if r.job.Change.Scope.Shard == nil {
		whole.result.Asked = nil
	}
	for _, item := range all {
		if claims := whole.claims[item.Entry]; !own[item.Entry] && len(claims) > 0 {
			r.placeElsewhere(whole.result, item, claims)
		}
	}
	return whole
}

func pathsOf(items []change.Item) []string {
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = item.Path()
	}
	return paths
}

// overview is the answer about one group.
type overview struct {
	check.Overview
	cached bool
}

func (w *wholeCheck) take(answer overview, items []change.Item) {
	for i, item := range items {
		w.claims[item.Entry] = answer.Claims[i]
	}
	w.walkthrough = append(w.walkthrough, answer.Walkthrough...)
	w.result.Asked = append(w.result.Asked, pathsOf(items)...)
	if answer.cached {
		w.result.Saved = w.result.Saved.Plus(answer.Usage)
	} else {
		w.result.Usage = w.result.Usage.Plus(answer.Usage)
	}
	if !answer.Complete || answer.Gap != (review.Gap{}) {
		w.result.Missed(answer.Gap, pathsOf(items)...)
	}
}

// placeElsewhere makes findings of the claims on another shard's file, for the merge to give to that file.
func (r *run) placeElsewhere(whole *review.WholeChange, item change.Item, claims []check.Claim) {
	diff, _, _ := r.compare(item.Entry)
	if diff == nil {
		whole.Missed(changedMeanwhile, item.Path())
		return
	}
	of, file := r.newSubject(diff), review.NewFile(item)
	found := split(review.WholeChecker, check.Finished(claims...), item.Categories)
	for i, category := range item.Categories {
		file.Checks[i] = found[category].tally(of, nil, r.job.Policy).End()
	}
	r.waive(&file, of)
	whole.Elsewhere = append(whole.Elsewhere, file)
}

func (r *run) askAboutGroup(ctx context.Context, items []change.Item, number int) overview {
	group, gap := r.group(ctx, items)
	if gap.Reason != "" {
		return overview{Overview: check.Overview{Gap: gap}}
	}
	group.Number, group.Lane = r.offset+number, r.firstLane+(number-1)%max(r.driver.Reviewer.Lanes, 1)
	reviewer := r.driver.Reviewer
	parts := []string{
		review.WholeChecker, strconv.Itoa(reviewer.Version), reviewer.WholeChange.Settings(),
		fmt.Sprintf("%q %q %t", group.Intent, group.Others, group.Narrowed),
	}
	for _, file := range group.Files {
		parts = append(parts, hashOfInput(file), fmt.Sprint(file.Categories))
	}
	key := hash(parts...)
	if known, found := recall[check.Overview](r.driver.Cache, key); found {
		return overview{known, true}
	}
	fresh := reviewer.WholeChange.Review(ctx, group)
	fresh.Gap.Detail = r.masker.Text(fresh.Gap.Detail)
	if fresh.Complete && fresh.Gap == (review.Gap{}) && !fresh.Provisional {
		remember(r.driver.Cache, key, fresh)
	}
	return overview{Overview: fresh}
}

// wholeAnswers gives what the whole-change check has found in a file. It waits for that check to end.
// Its gap is its own, and leaves the file's checks as they are.
func (r *run) wholeAnswers(entry change.Entry, categories []change.Category) answers {
	return split(review.WholeChecker, check.Finished(r.whole().claims[entry]...), categories)
}
