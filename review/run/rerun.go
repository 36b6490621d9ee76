package run

import (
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
	ErrOtherReviewer = errors.New("that report is by another model, prompt or policy; review the change afresh")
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
	// A model that is out of reach, now or the first time, cannot say who it is.
	bothKnown := r.reviewer.Weights != "" && earlier.Reviewer.Weights != ""
	if bothKnown && r.reviewer.Key() != earlier.Reviewer.Key() {
		return nil, ErrOtherReviewer
	}
	again := r.reviewFiles(ctx)

	report := earlier.Clone()
	for i, fresh := range again.Files {
		if file := &report.Files[i]; r.hasChanged(ctx, i, *file, fresh) {
			reopen(file)
		} else {
			fillGaps(file, fresh)
		}
	}
	if report.Reviewer.Weights == "" {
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
	if len(items) != len(report.Files) || report.Scope.Base != scope.Base || report.Scope.Mode != scope.Mode {
		return nil, ErrOtherChange
	}
	open := make([][]change.Category, len(items))
	for i, file := range report.Files {
		if file.Path != items[i].Path() {
			return nil, ErrOtherChange
		}
		isUnplanned := func(category change.Category) bool { return !slices.Contains(items[i].Categories, category) }
		open[i] = slices.DeleteFunc(file.Open(), isUnplanned)
	}
	return open, nil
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

// fillGaps takes fresh checks in place of those that were incomplete.
func fillGaps(file *review.File, fresh review.File) {
	// Only rules read a skipped file, and they have just done so again.
	if file.Skip != "" {
		if len(file.Open()) > 0 && fresh.Skip == file.Skip {
			*file = fresh
		}
		return
	}
	// A file that could not be read before may turn out to need no review. One that a person
	// leaves out only now has gaps all the same.
	if fresh.Skip != "" {
		if fresh.Skip != change.SkipByPerson && file.State() == review.Incomplete {
			*file = fresh
		}
		return
	}
	for _, check := range fresh.Checks {
		at := slices.IndexFunc(file.Checks, func(old review.Check) bool { return old.Category == check.Category })
		check.Findings = withEarlier(check.Findings, file.Checks[at].Findings)
		file.Checks[at] = check
		file.Digest = fresh.Digest
	}
	file.MarkEchoes()
}

// withEarlier keeps each earlier finding as it was, with whatever a person has decided about it.
func withEarlier(fresh, earlier []review.Finding) []review.Finding {
	isKnown := func(finding review.Finding) bool {
		return slices.ContainsFunc(earlier, func(old review.Finding) bool { return old.Fingerprint == finding.Fingerprint })
	}
	return append(slices.DeleteFunc(slices.Clone(fresh), isKnown), earlier...)
}
