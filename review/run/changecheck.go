package run

// This file ends the check that each checker of the change has of its own.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// endChangeCheck adds one checker's own check to the report, and its findings outside the change.
func (r *run) endChangeCheck(ctx context.Context, report *review.Report, c changeAnswer) {
	ended := r.coverageOfChange(c)
	ended.Detail = r.masker.Text(ended.Detail)
	ended.Usage, ended.Saved, ended.Cached = costOf(c.result.Coverage)
	ended.Groups, ended.Tools = c.result.Groups, c.result.Tools
	ended.Advisory = ended.Outcome == review.Ran && !r.couldFail(c.checker)

	unplaced := c.outside[""]
	for _, path := range slices.Sorted(maps.Keys(c.outside)) {
		if path == "" {
			continue
		}
		if !r.joinUnchanged(ctx, report, answer{checker: c.checker, Result: check.Finished(c.outside[path]...)}, path) {
			unplaced = append(unplaced, inNoFile(c.outside[path])...)
		}
	}
	nowhere := answer{checker: c.checker, Result: check.Finished(unplaced...)}
	parts := r.conclude(r.newSubject(&change.Diff{}), r.openLayout(), []answer{nowhere})
	ended.Findings = r.finish(review.File{}, review.File{Findings: parts[0].Findings}).Findings
	ended.Elsewhere = r.elsewhere(c)

	report.ChangeChecks = append(report.ChangeChecks, ended)
	for _, point := range c.result.Walkthrough {
		report.Overall.Summary = append(report.Overall.Summary, r.masker.Text(point))
	}
}

// couldFail reports whether policy lets any claim block that a checker of the change can make about these files.
func (r *run) couldFail(checker check.Checker) bool {
	if checker.Judges == nil {
		_, ruling := r.job.Policy.Judge(checker.Name, check.Claim{Severity: review.Critical}.Stated())
		canBeTested := func(item change.Item) bool { return r.canReproduce(checker.Name, item.Path()) }
		return ruling == review.Block && (!r.job.Policy.NeedsReproduction(checker.Name) || slices.ContainsFunc(r.selected, canBeTested))
	}
	return slices.ContainsFunc(r.selected, func(item change.Item) bool { return len(r.abilitiesOf(checker, item.Entry, nil)) > 0 })
}

// coverageOfChange begins a checker's own check. It must have answered for every file that is not skipped.
func (r *run) coverageOfChange(c changeAnswer) review.ChangeCheck {
	ended := review.ChangeCheck{Checker: c.checker.Name, Title: c.checker.Title, Outcome: outcomeOf(c.result.Coverage)}
	unanswered, about := map[string]bool{}, map[string]bool{}
	for _, item := range r.selected {
		own := c.about(item.Entry)
		if item.Skip.ByChoice() || didNotRun(own.Coverage) {
			continue
		}
		about[item.Path()] = true
		if gap := r.gapIn(c.checker, item, own); gap.Reason != "" {
			ended.Missed(gap)
			unanswered[item.Path()] = true
		}
	}
	// A gap counts even if it is about no file, or about one that is left out.
	for _, coverage := range c.result.Coverage {
		if coverage.Gap != (review.Gap{}) {
			ended.Missed(coverage.Gap)
		}
	}
	ended.Files, ended.Unanswered = len(about), slices.Sorted(maps.Keys(unanswered))
	return ended
}

// gapIn gives what a checker of the change has left unanswered in one file, if anything.
// It has to cover the categories that it judges there, or all of the file's if it does not say.
func (r *run) gapIn(checker check.Checker, item change.Item, result check.Result) review.Gap {
	if gap := firstGap(result.Coverage); gap.Reason != "" {
		return gap
	}
	owed := item.Categories
	if checker.Judges != nil {
		owed = judged(owed, r.declared(checker, item.Entry, nil))
	}
	for _, category := range owed {
		coverage, edits := coverageOf(result, category), 1
		if didNotRun(coverage) {
			continue
		}
		if slices.ContainsFunc(coverage, countsEdits) {
			edits = r.diffOrNone(item.Entry).Edits()
		}
		if tally := tallyOf(category, edits, coverage); !tally.Whole() {
			return tally.End().Gap
		}
	}
	return review.Gap{}
}

func outcomeOf(all []check.Coverage) review.Outcome {
	isUnavailable := func(coverage check.Coverage) bool { return coverage.Unavailable != "" }
	switch {
	case !didNotRun(all):
		return review.Ran
	case slices.ContainsFunc(all, isUnavailable):
		return review.NotAvailable
	default:
		return review.NotApplicable
	}
}

// joinUnchanged places an answer's claims in a file outside the change. It reports whether the project has that file.
func (r *run) joinUnchanged(ctx context.Context, report *review.Report, a answer, path string) bool {
	// An interrupt must not move a finding, and so change its id.
	side, exists := r.projectFiles(context.WithoutCancel(ctx))[path]
	if !exists {
		return false
	}
	if r.rules.SkipOf(side) == change.SkipIgnored {
		return true
	}
	diff := r.unchanged(side)
	file := review.File{Path: path, Status: change.Unchanged, Skip: change.SkipUnchanged, Digest: change.DigestOf(diff.Lines)}
	file = r.finish(file, r.conclude(r.newSubject(diff), r.openLayout(), []answer{a})...)
	if len(file.Checks)+len(file.Findings) > 0 {
		report.JoinUnchanged(file)
	}
	return true
}

// unchanged reads a file outside the change. What cannot be read has no lines, and each claim is then on the whole file.
func (r *run) unchanged(side change.Side) *change.Diff {
	_, content, _ := r.job.Change.Source.Load(change.Entry{New: side})
	return change.AsIs(side, content)
}

// projectFiles gives none if they cannot be listed. Claims outside the change then lie in no file, and count all the same.
func (r *run) projectFiles(ctx context.Context) map[string]change.Side {
	if r.files == nil && r.job.Change.Files != nil {
		r.files, _ = r.job.Change.Files(ctx)
	}
	return r.files
}

// inNoFile keeps the place that claims have named in their words.
func inNoFile(claims []check.Claim) []check.Claim {
	claims = slices.Clone(claims)
	for i, claim := range claims {
		claims[i].Path, claims[i].Message = "", withPlace(claim.Path, claim.Line, claim.Message)
	}
	return claims
}

func withPlace(path string, line int, message string) string {
	if line > 0 {
		path += ", line " + strconv.Itoa(line)
	}
	return fmt.Sprintf("In %s: %s", path, message)
}

// elsewhere gives what a checker says about the files of other shards.
func (r *run) elsewhere(c changeAnswer) (files []review.File) {
	shard := r.job.Change.Scope.Shard
	if shard == nil {
		return nil
	}
	for i, item := range r.selected {
		hasAnything := len(c.claims[item.Entry])+len(r.abilitiesOf(c.checker, item.Entry, nil)) > 0
		if shard.Plan[i].Shard == shard.Index || !hasAnything {
			continue
		}
		if item.Skip == "" {
			_, item.Skip, _ = r.job.Change.Diffs.Of(item.Entry) // its own shard reports a file that cannot be read
		}
		file := review.NewFile(change.Item{Entry: item.Entry, Skip: item.Skip})
		file = r.finish(file, r.partsOf(item.Entry, item.Skip, []changeAnswer{c})...)
		if len(file.Checks)+len(file.Findings) > 0 {
			files = append(files, file)
		}
	}
	return files
}
