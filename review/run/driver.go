package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/related"
)

// Driver runs checkers over a change. Only Reviewer is required.
type Driver struct {
	Reviewer check.Reviewer
	// Checkers run beside the reviewer, unless policy turns them off.
	Checkers []check.Checker
	// Reproducer, when set, tests the claims of the model's "ask" and cross-file checkers.
	Reproducer *check.Reproducer
	Cache      Cache
	// Keys are orangu's own credentials, such as API keys.
	// They are masked wherever they appear, like secrets in the code.
	Keys []string
	// Measured returns what `orangu eval` has found out about a reviewer, or nil.
	Measured func(review.Reviewer) *review.Measurement
	// Version is the orangu version to record in the report.
	Version string
	// Observe receives each event, one at a time.
	Observe func(Event)
}

// Review reviews the job. It returns an error only if the review cannot begin.
// Any later failure, including the cancellation of ctx, appears as incomplete checks in the report.
func (d Driver) Review(ctx context.Context, job Job) (*review.Report, error) {
	return d.review(ctx, job, turn{})
}

func (d Driver) review(ctx context.Context, job Job, at turn) (*review.Report, error) {
	started := time.Now()
	r, err := d.begin(ctx, job)
	if err != nil {
		return nil, err
	}
	r.turn = at
	report := r.review(ctx, r.changeCheckers())
	r.summarise(ctx, report)
	report.StartedAt = started.UTC().Truncate(time.Second)
	report.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return report, nil
}

// maxIntentBytes limits each text of the intent before masking. The cut could split a secret so that it is not masked,
// but prompts show far less text than this, so such a fragment is never sent.
const maxIntentBytes = 64 << 10

// run is the state that the files and the checkers of one review share.
type run struct {
	driver Driver
	job    Job
	turn
	// selected are all files of the change, with the user's exclusions applied. items are the subset in this shard.
	selected, items []change.Item
	// wanted lists, for each item, the categories to ask the reviewer about.
	// A rerun omits those that are already complete.
	wanted [][]change.Category
	// planned maps each changed file to its item as policy planned it. entries maps each path to its changed file.
	planned map[change.Entry]change.Item
	entries map[string]change.Entry
	// files lists the project's files. It is loaded when a claim outside the change first needs it.
	files map[string]change.Side

	// intent is the change's intent, with secrets masked.
	intent  change.Intent
	rules   change.Rules
	waivers review.Waivers
	// moves returns the result of [run.findMoves].
	// That reads the entire change, so it runs only if a waiver may need it.
	moves  func() map[string]string
	masker secrets.Masker
	// withoutSecrets is the set of entries whose files were scanned and contain no secrets.
	withoutSecrets sync.Map
	related        *related.Finder

	reviewer review.Reviewer
	// notes go into the report.
	notes []string
	// others are the checkers that run besides the reviewer. required names the checkers that policy requires.
	others   []check.Checker
	required []string

	// filesEnded is closed once the per-file checkers have finished with every file.
	filesEnded chan struct{}

	// mu guards the fields below, and serialises calls to the observer.
	mu    sync.Mutex
	spent review.Usage
	// panics records panics in Judges functions, by checker name.
	panics      map[string]error
	unavailable map[review.Unavailability]bool
	// reproduced lists, by path, the blocking findings that a test has reproduced.
	reproduced map[string][]review.Finding
}

// begin validates the job and prepares the run, up to the point where checkers can start.
func (d Driver) begin(ctx context.Context, job Job) (*run, error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	if err := job.Policy.Validate(Known(d.Checkers)); err != nil {
		return nil, err
	}
	job.Policy = ByChecker(job.Policy, d.Checkers)
	if d.Reviewer.Judges == nil {
		d.Reviewer.Judges = check.Everything
	}
	if job.Change.Index == nil {
		job.Change.Index = noIndex
	}
	job.Change.Diffs = change.NewDiffs(job.Change.Source)
	r := &run{
		driver: d, job: job, selected: job.selected(), items: job.Items(),
		planned: map[change.Entry]change.Item{}, entries: entriesByPath(job.Change.Items),
		rules: job.Policy.Rules(), waivers: job.waivers(), masker: secrets.Masker{}.With(d.Keys...),
		required: job.Policy.Required(), unavailable: map[review.Unavailability]bool{}, panics: map[string]error{},
		reproduced: map[string][]review.Finding{},
	}
	for _, item := range job.Change.Items {
		r.planned[item.Entry] = item
	}
	for _, item := range r.items {
		r.wanted = append(r.wanted, item.Categories)
	}
	r.moves = sync.OnceValue(func() map[string]string { return r.findMoves(ctx) })
	r.intent = job.Change.Intent.Map(func(text string) string { return r.masker.Text(safe.Clip(text, maxIntentBytes)) })
	r.others, r.reviewer = r.chooseCheckers(), r.describeReviewer()
	r.holdBackSmallModel()
	if err := r.refuseNothingToExamine(); err != nil {
		return nil, err
	}
	var err error
	r.related, err = r.findRelated(ctx)
	return r, err
}

// chooseCheckers returns the checkers to run besides the reviewer: those that policy enables and that
// apply to this change.
func (r *run) chooseCheckers() []check.Checker {
	var chosen []check.Checker
	for _, checker := range r.driver.Checkers {
		if r.job.Policy.Runs(checker.Name, checker.OptIn) {
			chosen = append(chosen, checker)
		}
	}
	for _, name := range r.required {
		if !slices.ContainsFunc(chosen, func(checker check.Checker) bool { return checker.Name == name }) {
			chosen = append(chosen, absent(name))
		}
	}
	return slices.DeleteFunc(chosen, func(checker check.Checker) bool {
		return checker.Applies != nil && !slices.ContainsFunc(r.selected, checker.Applies)
	})
}

// changeCheckers returns the cross-file checkers that this job runs. An empty change needs none.
func (r *run) changeCheckers() []check.Checker {
	return slices.DeleteFunc(slices.Clone(r.others), func(checker check.Checker) bool {
		return checker.Change == nil || !r.job.runs(checker.Name) || len(r.selected) == 0
	})
}

func (d Driver) validate() error {
	if d.Reviewer.File == nil || d.Reviewer.Describe == nil {
		return errors.New("a review needs a reviewer that reads each file and describes itself")
	}
	// Findings, policy and the cache all tell checkers apart by their names.
	taken := map[string]bool{review.Person: true}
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

// describeReviewer describes the reviewer for the report.
// The user's own measurement is preferred to the reviewer's built-in one, unless the user's is outdated.
func (r *run) describeReviewer() review.Reviewer {
	reviewer := r.driver.Reviewer.Describe()
	reviewer.Blocks = r.policyFor(r.driver.Reviewer.Name).Threshold()
	// The built-in measurement was made at the calibrated threshold, and is not valid for any other threshold.
	calibrated := review.Threshold{Severity: review.Major, Confidence: r.driver.Reviewer.Confidence}
	if calibrated.Confidence > 0 && reviewer.Blocks != calibrated {
		reviewer.Measured = nil
	}
	if r.driver.Measured == nil {
		return reviewer
	}
	if measured := r.driver.Measured(reviewer); measured != nil && (!measured.Outdated || reviewer.Measured == nil) {
		reviewer.Measured = measured
	}
	return reviewer
}

// review runs the per-file checkers and the given cross-file checkers concurrently, and builds the report.
func (r *run) review(ctx context.Context, ofChange []check.Checker) *review.Report {
	files := make([]review.File, len(r.items))
	for index, item := range r.items {
		files[index] = r.pending(item)
	}
	r.emit(Planned{Files: slices.Clone(files)})

	ended := r.reviewFiles(ctx, files)
	answers := r.askAboutChange(ctx, ofChange)
	for index := range ended {
		files[index] = r.endFile(r.items[index].Entry, files[index], answers)
		// Send a copy, because a front end may still be drawing the file when MarkEchoes modifies it.
		r.emit(FileEnded{Index: index, File: files[index].Clone()})
	}
	refusePassOfNothing(files)
	return r.report(ctx, files, answers)
}

// reviewFiles fills in files in the background, and sends the index of each file that is done.
// Each lane works on one file at a time, which bounds memory and keeps that file's prompt prefix in the server's cache.
func (r *run) reviewFiles(ctx context.Context, files []review.File) <-chan int {
	waiting, ended := make(chan int, len(files)), make(chan int, len(files))
	for index := range files {
		waiting <- index
	}
	close(waiting)
	r.filesEnded = make(chan struct{})
	var lanes sync.WaitGroup
	for lane := range max(r.driver.Reviewer.Lanes, 1) {
		lanes.Go(func() {
			for index := range waiting {
				files[index] = r.reviewFile(ctx, index, lane)
				ended <- index
			}
		})
	}
	go func() {
		lanes.Wait()
		close(r.filesEnded)
		close(ended)
	}()
	return ended
}

// endFile adds the cross-file checkers' results to a file's own review, and finalises the file.
func (r *run) endFile(entry change.Entry, file review.File, answers []changeAnswer) review.File {
	file = r.finish(file, r.partsOf(entry, file.Skip, answers)...)
	isUnexamined := len(file.Checks) == 0 && file.Skip == ""
	switch {
	case isUnexamined && file.Status == change.Deleted:
		file.Skip = change.SkipDeleted
	case isUnexamined && len(r.job.Change.Scope.Categories) > 0:
		file.Skip = change.SkipCategory
	}
	r.enforceMinimum(&file)
	return file
}

// refusePassOfNothing keeps a review with no checks at all from passing. In such a review, the files that were skipped
// because no checker examined the chosen categories become incomplete. [run.refuseNothingToExamine] cannot catch this
// case, because a missing tool is discovered only when its checker runs.
func refusePassOfNothing(files []review.File) {
	if slices.ContainsFunc(files, func(file review.File) bool { return len(file.Checks) > 0 }) {
		return
	}
	for i, file := range files {
		if file.Skip == change.SkipCategory && len(file.Unexamined) > 0 {
			files[i].Skip = ""
		}
	}
}

func (r *run) report(ctx context.Context, files []review.File, answers []changeAnswer) *review.Report {
	report := &review.Report{
		Scope: r.scope(), Reviewer: r.describeReviewer(), Checkers: r.checkers(), Files: files,
		Version: r.driver.Version, Usage: r.spent, Overall: review.Overall{Notes: slices.Clone(r.notes)},
	}
	for _, answer := range answers {
		r.endChangeCheck(ctx, report, answer)
	}
	for _, name := range slices.Sorted(maps.Keys(r.panics)) {
		if report.ChangeCheck(name) == nil {
			report.ChangeChecks = append(report.ChangeChecks, review.ChangeCheck{Checker: name})
		}
		report.ChangeCheck(name).Missed(failure(ctx, name, r.panics[name]))
	}
	report.MarkEchoes()
	report.Unavailable = slices.SortedFunc(maps.Keys(r.unavailable), func(a, b review.Unavailability) int {
		return cmp.Or(cmp.Compare(a.Checker, b.Checker), cmp.Compare(a.Detail, b.Detail))
	})
	wantsDeep := func(item change.Item) bool { return len(item.Categories) > 0 && r.job.depthOf(item.Path()) == Deep }
	if !r.driver.Reviewer.Deepens && slices.ContainsFunc(r.items, wantsDeep) {
		report.Overall.Notes = append(report.Overall.Notes, "This model has no deep review, so --deep changed nothing.")
	}
	return report
}

// scope returns the report's scope.
// For a shard, it records which shard runs each cross-file checker, so that a merge can tell if one is missing.
func (r *run) scope() review.Scope {
	scope := r.job.Change.Scope
	if scope.Shard == nil || len(r.selected) == 0 {
		return scope
	}
	scope.Shard = new(*scope.Shard)
	scope.Shard.Checkers = map[string]int{}
	for _, checker := range r.others {
		// Only some models have a cross-file checker, and this shard may not know which model is in use.
		isCertain := checker.Name != review.WholeChecker || r.reviewer.Known() || r.job.runs(checker.Name)
		if checker.Change != nil && isCertain {
			scope.Shard.Checkers[checker.Name] = scope.Shard.Owner(checker.Name)
		}
	}
	return scope
}

// checkers lists the checkers in this review, the reviewer first.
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
	r.mu.Lock()
	defer r.mu.Unlock()
	r.driver.Observe(event)
}
