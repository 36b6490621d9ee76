package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// A rerun adds to a report only what the same review would have found.
var (
	ErrOtherChange   = errors.New("that report is of another change; review this one afresh")
	ErrOtherReviewer = errors.New("that report is by another model, threshold or set of checkers; review the change afresh")
)

var changedMeanwhile = review.Gap{
	Reason: review.NotReviewed,
	Detail: "The file has changed since it was reviewed. Review the change afresh.",
}

// Rerun asks again only about the checks of an earlier report that lack a whole answer. It gives a new report,
// in which all that was found or decided before still stands, and leaves the earlier one as it is.
func (d Driver) Rerun(ctx context.Context, job Job, earlier *review.Report) (*review.Report, error) {
	started := time.Now()
	wanted, err := openCategories(job, earlier)
	if err != nil {
		return nil, err
	}
	r, err := d.begin(ctx, job, wanted)
	if err != nil {
		return nil, err
	}
	if !r.judgesAs(earlier) {
		return nil, ErrOtherReviewer
	}
	// The whole-change check has not seen a file that could not be read at the time.
	wasUnread := func(file review.File) bool { return file.Digest == "" && len(file.Open()) > 0 }
	hasWhole := earlier.WholeChange != nil && earlier.WholeChange.Finished() && !slices.ContainsFunc(earlier.Files, wasUnread)
	again := r.reviewFiles(ctx, r.checksWhole() && !hasWhole)

	report := earlier.Clone()
	for i, fresh := range again.Files {
		r.fold(ctx, i, &report.Files[i], fresh)
	}
	// A closing summary was about a review with gaps, and gives way. A walkthrough is about the change.
	if !hasWhole {
		report.Overall, report.WholeChange = again.Overall, cmp.Or(again.WholeChange, report.WholeChange)
	}
	if !report.Reviewer.Known() {
		report.Reviewer, report.Checkers = again.Reviewer, again.Checkers
	}
	report.Usage = report.Usage.Plus(again.Usage)
	report.Seconds += time.Since(started).Round(time.Millisecond).Seconds()
	return report, nil
}

// openCategories lists, for each of the job's files, the categories that the report has no whole answer for.
func openCategories(job Job, report *review.Report) ([][]change.Category, error) {
	items := job.Items()
	scope := job.Change.Scope
	if report == nil {
		return nil, errors.New("there is no earlier report")
	}
	if len(items) != len(report.Files) || report.Scope.Base != scope.Base || report.Scope.Mode != scope.Mode ||
		!slices.Equal(report.Scope.Categories, scope.Categories) {
		return nil, ErrOtherChange
	}
	open := make([][]change.Category, len(items))
	for i, file := range report.Files {
		planned := items[i].Categories
		switch {
		case file.Path != items[i].Path():
			return nil, ErrOtherChange
		case file.Skip == change.SkipByPerson:
		case file.Skip != "":
			// It may have been skipped for content that it no longer has.
			open[i] = planned
		default:
			isUnplanned := func(category change.Category) bool { return !slices.Contains(planned, category) }
			open[i] = slices.DeleteFunc(file.Open(), isUnplanned)
		}
	}
	return open, nil
}

// judgesAs reports whether this run reviews in the way that a report was made.
func (r *run) judgesAs(earlier *review.Report) bool {
	// A model that is out of reach, now or the first time, cannot say who it is.
	if r.reviewer.Known() && earlier.Reviewer.Known() && r.reviewer.Key() != earlier.Reviewer.Key() {
		return false
	}
	// The first checker is the reviewer. A report that lists none was never started.
	return len(earlier.Checkers) == 0 || slices.Equal(earlier.Checkers[1:], r.checkers()[1:])
}

// fold takes a file's fresh review into its earlier one.
func (r *run) fold(ctx context.Context, index int, file *review.File, fresh review.File) {
	switch {
	case file.Skip == change.SkipByPerson || fresh.Skip == change.SkipByPerson:
		// To leave a file out now closes none of its gaps.
	case file.Skip != "":
		// No model has seen it, so all that can be worth keeping is a person's word on the same text.
		if len(file.Open()) > 0 || file.Digest != fresh.Digest {
			*file = fresh
		}
	case r.hasChanged(ctx, index, *file, fresh):
		reopen(file)
	case fresh.Skip != "":
		// A file that could not be read before has turned out to need no review.
		if file.State() == review.Incomplete {
			*file = fresh
		}
	default:
		fillGaps(file, fresh)
	}
}

// hasChanged reports whether a file's text is no longer the one that the earlier report is about.
func (r *run) hasChanged(ctx context.Context, index int, earlier, fresh review.File) bool {
	if earlier.Digest == "" {
		return false
	}
	if fresh.Digest != "" {
		return fresh.Digest != earlier.Digest
	}
	// The rerun had no cause to read the file, or was interrupted before it.
	diff, _, _ := r.read(context.WithoutCancel(ctx), index)
	return diff == nil || change.DigestOf(diff.Lines) != earlier.Digest
}

// reopen gives each whole check a gap, since it saw code that is no longer there. Its findings stay.
func reopen(file *review.File) {
	for i := range file.Checks {
		if file.Checks[i].Whole() {
			file.Checks[i].Gap = changedMeanwhile
		}
	}
}

// fillGaps takes fresh checks in place of those that were incomplete. The others only gain new findings.
func fillGaps(file *review.File, fresh review.File) {
	for _, check := range fresh.Checks {
		at := slices.IndexFunc(file.Checks, func(old review.Check) bool { return old.Category == check.Category })
		if at < 0 {
			file.Checks = append(file.Checks, check)
			continue
		}
		old := &file.Checks[at]
		findings := withEarlier(check.Findings, old.Findings)
		if !old.Whole() {
			*old = check
		}
		old.Findings = findings
	}
	if fresh.Digest != "" {
		file.Digest = fresh.Digest
	}
	file.MarkEchoes()
}

// withEarlier keeps each earlier finding, with whatever a person has decided about it.
// One that only advised gives way to a fresh one in the same place that blocks.
func withEarlier(fresh, earlier []review.Finding) []review.Finding {
	all := slices.Clone(earlier)
	for _, finding := range fresh {
		at := slices.IndexFunc(all, func(old review.Finding) bool { return old.Fingerprint == finding.Fingerprint })
		switch {
		case at < 0:
			all = append(all, finding)
		case finding.Blocks() && !all[at].Blocks() && all[at].Dismissed == nil:
			all[at] = finding
		}
	}
	return all
}
