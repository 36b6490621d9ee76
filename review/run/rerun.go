package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Errors from [Driver.Rerun], which can complete a report only for the same change and the same reviewer.
var (
	ErrOtherChange   = errors.New("that report is of another change; start a new review of this one")
	ErrOtherReviewer = errors.New("that report is by another model, threshold or set of checkers; start a new review")
)

var changedMeanwhile = review.Gap{
	Reason: review.NotReviewed,
	Detail: "The file has changed since it was reviewed. Start a new review.",
}

// A fate is what a rerun does with one file of the earlier report.
type fate int

const (
	// fillGaps keeps the file's complete checks, and takes the others from the rerun.
	fillGaps fate = iota
	// leaveAlone keeps the earlier result, for a file that a person excluded in either review.
	// Excluding a file only in the rerun does not close its gaps.
	leaveAlone
	// replace takes the rerun's result, for a file that no model has seen and whose content or skip reason has changed.
	replace
	// reopen makes the file's checks incomplete, because its text has changed since it was reviewed.
	reopen
)

// Rerun repeats only the incomplete checks of an earlier report.
// It returns a new report that keeps all earlier findings and decisions, and does not modify the earlier report.
func (d Driver) Rerun(ctx context.Context, job Job, earlier *review.Report) (*review.Report, error) {
	started := time.Now()
	if err := refuseOtherChange(job, earlier); err != nil {
		return nil, err
	}
	r, err := d.begin(ctx, job)
	if err != nil {
		return nil, err
	}
	if !r.judgesAs(earlier) {
		return nil, ErrOtherReviewer
	}
	fates, isUnchanged := r.planRerun(ctx, earlier)
	// A finished cross-file checker runs again only if a file has changed, or if it contributes to the
	// files' own checks.
	isDone := func(checker check.Checker) bool {
		old := earlier.ChangeCheck(checker.Name)
		return isUnchanged && checker.Judges == nil && old != nil && old.Finished()
	}
	again := r.review(ctx, slices.DeleteFunc(r.changeCheckers(), isDone))

	report, known := earlier.Clone(), knownFindings{}
	for found := range earlier.Findings() {
		known[found.Fingerprint] = *found.Finding
	}
	for i, fresh := range again.Files[:len(r.items)] {
		report.Files[i] = fates[i].apply(report.Files[i], fresh, known)
	}
	for _, fresh := range again.Files[len(r.items):] {
		report.JoinUnchanged(known.onlyNew(fresh).Join())
	}
	r.foldChangeChecks(report, again, known)
	report.MarkEchoes()
	if !report.Reviewer.Known() {
		report.Reviewer, report.Checkers = again.Reviewer, again.Checkers
		isKnown := func(note string) bool { return slices.Contains(report.Overall.Notes, note) }
		report.Overall.Notes = append(report.Overall.Notes, slices.DeleteFunc(r.notes, isKnown)...)
	}
	report.NoteUnavailable(again.Unavailable...)
	report.Version, report.Usage = again.Version, report.Usage.Plus(again.Usage)
	report.Seconds += time.Since(started).Round(time.Millisecond).Seconds()
	return report, nil
}

func refuseOtherChange(job Job, report *review.Report) error {
	if report == nil {
		return errors.New("there is no earlier report")
	}
	scope := job.Change.Scope
	isOutside := func(file review.File) bool { return file.Status == change.Unchanged }
	changed := slices.DeleteFunc(slices.Clone(report.Files), isOutside)
	samePath := func(file review.File, item change.Item) bool { return file.Path == item.Path() }
	if !slices.EqualFunc(changed, job.Items(), samePath) || report.Scope.Base != scope.Base || report.Scope.Mode != scope.Mode ||
		!slices.Equal(report.Scope.Categories, scope.Categories) {
		return ErrOtherChange
	}
	return nil
}

// judgesAs reports whether this run has the same model, threshold and checkers as the earlier report.
func (r *run) judgesAs(earlier *review.Report) bool {
	// Compare the models only if both are known.
	// An unreachable model cannot report its identity, or whether it has a cross-file checker.
	if r.reviewer.Known() && earlier.Reviewer.Known() && r.reviewer.Key() != earlier.Reviewer.Key() {
		return false
	}
	if len(earlier.Checkers) == 0 {
		return true // the earlier review was never started
	}
	// The reviewer is listed first. If it answered in the earlier review, a different kind of reviewer
	// cannot fill its gaps.
	if earlier.Reviewer.Known() && earlier.Checkers[0].Name != r.driver.Reviewer.Name {
		return false
	}
	return slices.Equal(review.WithoutModel(earlier.Checkers), review.WithoutModel(r.checkers()))
}

// planRerun decides each file's fate, and which categories the reviewer is asked about.
// It also reports whether every file is unchanged since the earlier review.
func (r *run) planRerun(ctx context.Context, earlier *review.Report) (fates []fate, isUnchanged bool) {
	isUnchanged = true
	for i, item := range r.items {
		file := earlier.Files[i]
		// Ignore cancellation, or an interrupted rerun could keep a pass for a file that has since changed.
		now := r.read(context.WithoutCancel(ctx), i)
		wasSkipped := file.Skip != "" && len(file.Unexamined) == 0
		sameText := now.digest() == file.Digest
		own := fillGaps
		switch {
		case file.Skip == change.SkipByPerson || item.Skip == change.SkipByPerson:
			own = leaveAlone
		case wasSkipped && (!sameText || now.skip != file.Skip || now.gap.Reason != ""):
			own = replace
		case !sameText && file.Digest != "":
			own = reopen
		case now.skip != "" && file.State() == review.Incomplete:
			own = replace // the file could not be read before, and turns out to need no review
		}
		fates = append(fates, own)
		isUnchanged = isUnchanged && (own == leaveAlone || own == fillGaps && sameText)

		isKept := func(category change.Category) bool {
			old := file.Check(category)
			return own == leaveAlone || own == reopen || own == fillGaps && old != nil && old.Whole()
		}
		r.wanted[i] = slices.DeleteFunc(slices.Clone(item.Categories), isKept)
	}
	return fates, isUnchanged
}

// apply combines a file's earlier review with its fresh one, according to the fate.
func (f fate) apply(file, fresh review.File, known knownFindings) review.File {
	switch f {
	case leaveAlone:
		return file
	case replace:
		return replaced(file, fresh)
	case reopen:
		return reopened(file)
	default:
		return filled(file, fresh, known)
	}
}

// replaced keeps nothing of the earlier review but a person's rejection.
func replaced(file, fresh review.File) review.File {
	for _, finding := range file.AllFindings() {
		if finding.Checker == review.Person && finding.Blocks() {
			fresh.Reject(finding.By, finding.Category, finding.Message)
		}
	}
	return fresh
}

// reopened makes each complete check incomplete, since it examined code that has changed. The findings are kept.
func reopened(file review.File) review.File {
	if len(file.Checks) == 0 {
		file.Checks = []review.Check{review.Unfinished(fallbackCategory, changedMeanwhile)}
	}
	for i := range file.Checks {
		if file.Checks[i].Whole() {
			file.Checks[i].Gap = changedMeanwhile
		}
	}
	return file.Join()
}

// filled replaces the file's incomplete checks with the fresh ones. Complete checks only gain any new findings.
func filled(file, fresh review.File, known knownFindings) review.File {
	news := known.onlyNew(fresh)
	var checks []review.Check
	for _, old := range file.Checks {
		again := fresh.Check(old.Category)
		switch {
		case old.Whole():
			checks = append(checks, old)
		case again != nil:
			ended := *again
			ended.Findings = old.Findings
			checks = append(checks, ended)
		case len(old.Findings) > 0:
			checks = append(checks, old)
		default:
			// The check is dropped: a model that could not be reached at first has turned out not to judge this category.
		}
	}
	file.Checks, file.Unexamined, file.Deep = checks, fresh.Unexamined, file.Deep || fresh.Deep
	news.Checks = slices.DeleteFunc(news.Checks, func(check review.Check) bool { return file.Check(check.Category) != nil })
	return file.Join(news)
}

// knownFindings are the earlier report's findings, by fingerprint.
type knownFindings map[string]review.Finding

// contains reports whether the earlier report already has this finding, so that the earlier copy, with any dismissal,
// is kept. An earlier advisory finding does not count as a match for a fresh one that blocks.
func (k knownFindings) contains(fresh review.Finding) bool {
	old, found := k[fresh.Fingerprint]
	return found && (old.Blocks() || old.Dismissed != nil || !fresh.Blocks())
}

// onlyNew returns the file with only the findings that the earlier report lacks.
// They are moved out of the checks into File.Findings, from where Join puts them back.
func (k knownFindings) onlyNew(fresh review.File) review.File {
	news := fresh.Clone()
	news.Findings = nil
	for i := range news.Checks {
		news.Checks[i].Findings = nil
	}
	for category, finding := range fresh.AllFindings() {
		if !k.contains(*finding) {
			loose := *finding
			loose.Category = category
			news.Findings = append(news.Findings, loose)
		}
	}
	return news
}

// foldChangeChecks replaces the earlier cross-file checks with those that ran again, keeping the earlier findings.
func (r *run) foldChangeChecks(report, again *review.Report, known knownFindings) {
	// Keep a walkthrough unless there is a new one, since it describes the change.
	// Replace a closing summary, since it described a review with gaps.
	if !report.HasWalkthrough() || again.HasWalkthrough() {
		report.Overall.Summary = again.Overall.Summary
	}
	// If the earlier review never reached its model, it may list a checker that this model turns out not to have.
	// Drop that checker's check.
	if !report.Reviewer.Known() {
		report.ChangeChecks = slices.DeleteFunc(report.ChangeChecks, func(old review.ChangeCheck) bool {
			isIt := func(checker check.Checker) bool { return checker.Name == old.Checker }
			return len(old.Findings) == 0 && !slices.ContainsFunc(r.others, isIt)
		})
	}
	for _, fresh := range again.ChangeChecks {
		old := report.ChangeCheck(fresh.Checker)
		if old == nil {
			report.ChangeChecks = append(report.ChangeChecks, fresh)
			continue
		}
		// Keep a tool's earlier result if the tool is unavailable this time.
		if len(old.Tools) > 0 && old.Finished() && fresh.Finished() && fresh.Outcome == review.NotAvailable {
			continue
		}
		hasNotFailed := func(file review.File) bool { return file.State() != review.Failed }
		fresh.Findings = slices.Concat(old.Findings, slices.DeleteFunc(fresh.Findings, known.contains))
		fresh.Elsewhere = slices.Concat(slices.DeleteFunc(old.Elsewhere, hasNotFailed), fresh.Elsewhere)
		*old = fresh
	}
}
