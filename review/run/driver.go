package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/related"
)

// Driver runs checkers over a change. Only Reviewer is required.
type Driver struct {
	Reviewer check.Reviewer
	// Checkers run beside the reviewer, unless policy turns them off.
	Checkers []check.Checker
	Cache    Cache
	// Keys are the run's own. They are masked wherever they stand, like the secrets that the code holds.
	Keys []string
	// Measured gives what `orangu eval` has found out about a reviewer, or nil.
	Measured func(review.Reviewer) *review.Measurement
	// Observe receives each event, one at a time.
	Observe func(Event)
}

// Review reviews the job. Whatever goes wrong once it has begun, the end of ctx included,
// shows as incomplete checks in the report. The error is for a review that cannot begin.
func (d Driver) Review(ctx context.Context, job Job) (*review.Report, error) {
	return d.review(ctx, job, turn{})
}

func (d Driver) review(ctx context.Context, job Job, at turn) (*review.Report, error) {
	started := time.Now()
	items := job.Items()
	wanted := make([][]change.Category, len(items))
	for i, item := range items {
		wanted[i] = item.Categories
	}
	r, err := d.begin(ctx, job, wanted)
	if err != nil {
		return nil, err
	}
	r.turn = at
	report := r.reviewFiles(ctx, r.checksWhole())
	r.summarise(ctx, report)
	report.StartedAt = started.UTC().Truncate(time.Second)
	report.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return report, nil
}

// maxIntentBytes is far more than any prompt shows of a text, so a secret that is cut in two there is never sent.
const maxIntentBytes = 64 << 10

// run is the state that the files of one review share.
type run struct {
	driver Driver
	job    Job
	items  []change.Item
	turn
	// intent is the change's, with its secrets masked.
	intent change.Intent
	// wanted holds, for each item, the categories to review. In a rerun they are fewer than the item's.
	wanted [][]change.Category
	// changed holds each path of the whole change, and planned all the categories that policy gives each entry.
	changed map[string]bool
	planned map[change.Entry][]change.Category
	rules   change.Rules
	waivers review.Waivers
	// moves is read from the whole change, and only if a waiver may need it.
	moves  func() map[string]string
	masker secrets.Masker
	// others are the checkers that take part beside the reviewer.
	others []check.Checker
	// changeResults holds what each checker of the whole change has said, by its name.
	changeResults map[string]changeResult
	// whole waits for the reviewer's own check of the whole change.
	whole     func() wholeCheck
	related   *related.Finder
	reviewer  review.Reviewer
	observing sync.Mutex
}

// begin does all that comes before the first file.
func (d Driver) begin(ctx context.Context, job Job, wanted [][]change.Category) (*run, error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	if err := job.Policy.Validate(Known(d.Checkers)); err != nil {
		return nil, err
	}
	if job.Change.Index == nil {
		job.Change.Index = noIndex
	}
	r := &run{driver: d, job: job, items: job.Items(), wanted: wanted}
	r.changed, r.planned = map[string]bool{}, map[change.Entry][]change.Category{}
	for _, item := range job.Change.Items {
		r.changed[item.Path()], r.planned[item.Entry] = true, item.Categories
	}
	r.rules, r.waivers = job.Policy.Rules(), job.waivers()
	r.moves = sync.OnceValue(func() map[string]string { return r.findMoves(ctx) })
	r.masker = secrets.Masker{}.With(d.Keys...)
	r.intent = job.Change.Intent.Map(func(text string) string { return r.masker.Text(safe.Clip(text, maxIntentBytes)) })
	for _, checker := range d.Checkers {
		if job.Policy.Runs(checker.Name, checker.OptIn) {
			r.others = append(r.others, checker)
		}
	}
	r.reviewer = r.describeReviewer()
	if len(r.items) == 0 {
		return r, nil
	}
	if err := r.findRelated(ctx); err != nil {
		return nil, err
	}
	r.runChangeCheckers(ctx)
	return r, nil
}

func (d Driver) validate() error {
	if d.Reviewer.File == nil || d.Reviewer.Describe == nil {
		return errors.New("a review needs a reviewer that reads each file and describes itself")
	}
	// Findings, policy and the cache all tell checkers apart by their names.
	taken := map[string]bool{review.Person: true, review.WholeChecker: true}
	for _, checker := range append([]check.Checker{d.Reviewer.Checker}, d.Checkers...) {
		if err := checker.Validate(); err != nil {
			return err
		}
		if taken[checker.Name] {
			return fmt.Errorf("the name %s is taken by another checker", checker.Name)
		}
		taken[checker.Name] = true
	}
	return nil
}

// reviewerPolicy judges the reviewer's own claims. A confidence that it brings along is for no other checker.
func (r *run) reviewerPolicy() policy.Policy {
	own := r.job.Policy
	if own.Confidence == nil && r.driver.Reviewer.Confidence > 0 {
		own.Confidence = &r.driver.Reviewer.Confidence
	}
	return own
}

// describeReviewer prefers a measurement that the user has made to any that the reviewer brings along.
func (r *run) describeReviewer() review.Reviewer {
	reviewer := r.driver.Reviewer.Describe()
	reviewer.Blocks = r.reviewerPolicy().Threshold()
	// The figures that it brings along say nothing of a review in which other claims block.
	calibrated := review.Threshold{Severity: review.Major, Confidence: r.driver.Reviewer.Confidence}
	if calibrated.Confidence > 0 && reviewer.Blocks != calibrated {
		reviewer.Measured = nil
	}
	if r.driver.Measured == nil {
		return reviewer
	}
	if measured := r.driver.Measured(reviewer); measured != nil {
		reviewer.Measured = measured
	}
	return reviewer
}

// reviewFiles works in parallel, and keeps the files in their order. A lane holds one file at a time,
// which bounds memory and keeps that file's prefix in the server's cache.
func (r *run) reviewFiles(ctx context.Context, withWhole bool) *review.Report {
	files := make([]review.File, len(r.items))
	waiting := make(chan int, len(files))
	for index := range files {
		files[index] = review.NewFile(r.narrowed(index))
		waiting <- index
	}
	close(waiting)
	r.emit(Planned{Files: slices.Clone(files)})

	r.whole = sync.OnceValue(func() wholeCheck {
		if !withWhole {
			return wholeCheck{}
		}
		return r.checkWhole(ctx)
	})
	var lanes sync.WaitGroup
	// A file takes in the findings of the whole-change check, so that starts at once, beside the first files.
	lanes.Go(func() { r.whole() })
	for lane := range max(r.driver.Reviewer.Lanes, 1) {
		lanes.Go(func() {
			for index := range waiting {
				files[index] = r.reviewFile(ctx, index, lane)
				r.emit(FileEnded{Index: index, File: files[index]})
			}
		})
	}
	lanes.Wait()
	return r.report(files)
}

// narrowed gives an item with only the categories that are wanted.
func (r *run) narrowed(index int) change.Item {
	item := r.items[index]
	item.Categories = r.wanted[index]
	return item
}

func (r *run) report(files []review.File) *review.Report {
	report := &review.Report{Scope: r.job.Change.Scope, Reviewer: r.describeReviewer(), Files: files}
	report.Checkers = r.checkers()
	for _, file := range files {
		report.Usage = report.Usage.Plus(file.Usage())
	}
	if whole := r.whole(); whole.result != nil {
		for i, item := range r.items {
			// A file that could not be read has not taken in its findings.
			if len(whole.claims[item.Entry]) > 0 && files[i].Digest == "" {
				whole.result.Missed(changedMeanwhile, item.Path())
			}
		}
		report.WholeChange, report.Overall.Summary = whole.result, whole.walkthrough
		report.Usage = report.Usage.Plus(whole.result.Usage)
	}
	return report
}

// checkers lists those that take part, the reviewer first.
func (r *run) checkers() []review.Checker {
	var named []review.Checker
	for _, checker := range append([]check.Checker{r.driver.Reviewer.Checker}, r.others...) {
		named = append(named, review.Checker{Name: checker.Name, Version: checker.Version})
	}
	return named
}

func (r *run) emit(event Event) {
	if r.driver.Observe == nil {
		return
	}
	r.observing.Lock()
	defer r.observing.Unlock()
	r.driver.Observe(event)
}
