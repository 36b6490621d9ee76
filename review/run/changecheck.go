package run

// This file builds each cross-file checker's own entry in the report, its [review.ChangeCheck].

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

// endChangeCheck adds one cross-file checker's ChangeCheck to the report, along with its findings
// outside the changed files.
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

// couldFail reports whether a cross-file checker could make any claim about these files that policy would let block.
func (r *run) couldFail(checker check.Checker) bool {
	if checker.Judges == nil {
		_, ruling := r.job.Policy.Judge(checker.Name, check.Claim{Severity: review.Critical}.Stated())
		canBeTested := func(item change.Item) bool { return r.canReproduce(checker.Name, item.Path()) }
		return ruling == review.Block && (!r.job.Policy.NeedsReproduction(checker.Name) || slices.ContainsFunc(r.selected, canBeTested))
	}
	return slices.ContainsFunc(r.selected, func(item change.Item) bool { return len(r.abilitiesOf(checker, item.Entry, nil)) > 0 })
}

// coverageOfChange starts a checker's ChangeCheck from its coverage.
// The checker must have covered every file that policy or a person has not excluded.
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
	// A gap counts even if it names no file, or names an excluded file.
	for _, coverage := range c.result.Coverage {
		if coverage.Gap != (review.Gap{}) {
			ended.Missed(coverage.Gap)
		}
	}
	ended.Files, ended.Unanswered = len(about), slices.Sorted(maps.Keys(unanswered))
	return ended
}

// gapIn returns the gap that a cross-file checker left in one file, if any. The checker must cover the categories that
// its Judges function lists for the file or, without Judges, all of the file's categories.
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
	// Ignore cancellation: without the list of files, the finding would belong to no file, and its id would change.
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

// unchanged reads a file outside the change.
// A file that cannot be read has no lines, so its claims become file-level findings.
func (r *run) unchanged(side change.Side) *change.Diff {
	_, content, _ := r.job.Change.Source.Load(change.Entry{New: side})
	return change.AsIs(side, content)
}

// projectFiles returns the project's files by path, or nil if they cannot be listed.
// In that case, claims outside the change belong to no file, but still count.
func (r *run) projectFiles(ctx context.Context) map[string]change.Side {
	if r.files == nil && r.job.Change.Files != nil {
		r.files, _ = r.job.Change.Files(ctx)
	}
	return r.files
}

// inNoFile detaches claims from their files, and moves each claim's path and line into its message.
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

// elsewhere returns a cross-file checker's results for the files of other shards.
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
			_, item.Skip, _ = r.job.Change.Diffs.Of(item.Entry) // a read error is reported by the file's own shard
		}
		file := review.NewFile(change.Item{Entry: item.Entry, Skip: item.Skip})
		file = r.finish(file, r.partsOf(item.Entry, item.Skip, []changeAnswer{c})...)
		if len(file.Checks)+len(file.Findings) > 0 {
			files = append(files, file)
		}
	}
	return files
}
