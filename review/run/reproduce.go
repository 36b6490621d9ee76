package run

// This file tries to reproduce a model's serious claims with tests, before they become findings.

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// minConfidenceToTest is the lowest confidence at which a non-blocking claim is still tested.
const minConfidenceToTest = 30

// canReproduce reports whether a checker's claims about a file can be tested.
func (r *run) canReproduce(checker, path string) bool {
	isAsked := checker == review.Ask || checker == review.WholeChecker
	return isAsked && r.driver.Reproducer != nil && r.driver.Reproducer.Serves(path)
}

// withEvidence tests a model's claims about a file, the most severe first.
// It returns the model's result with the evidence and the cost of those tests added.
func (r *run) withEvidence(ctx context.Context, of subject, layout layout, input check.File, a answer) check.Result {
	result := check.Result{Claims: slices.Clone(a.Claims), Coverage: slices.Clone(a.Coverage)}
	if len(a.Claims) == 0 || r.driver.Reproducer == nil || !review.IsModel(a.checker.Name) {
		return result
	}
	drafts := slices.DeleteFunc(r.findings(of, layout, []answer{a}), func(d *draft) bool { return !r.isWorthTesting(d) })
	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Or(a.judged.Severity.Compare(b.judged.Severity), cmp.Compare(b.judged.Confidence, a.judged.Confidence))
	})
	for _, d := range drafts {
		claim := &result.Claims[d.index]
		d.finding.Category = d.category
		switch {
		case !r.canReproduce(a.checker.Name, of.path()):
			if d.ruling == review.Block {
				claim.Evidence = &review.Evidence{State: review.Untested, Detail: "No test runner supports this kind of file."}
			}
		case !r.repeatsReproduced(of.path(), d.finding):
			trial := r.try(ctx, of, input, d)
			*claim = withTrial(*claim, trial)
			r.noteIfReproduced(of.path(), d, *claim)
			result.Coverage = append(result.Coverage, r.coverageOfTrial(a.checker.Name, d.category, trial))
		}
	}
	return result
}

// isWorthTesting reports whether a claim blocks, or would block with full confidence and the next higher severity.
func (r *run) isWorthTesting(d *draft) bool {
	if !d.finding.Stands() || d.claim.Preexisting {
		return false
	}
	if d.ruling == review.Block {
		return true
	}
	firmer := review.Claim{Severity: d.judged.Severity.Graver(), Confidence: 100}
	_, ruling := r.job.Policy.Judge(d.origin.Checker, firmer)
	_, asStated := r.job.Policy.Judge(d.origin.Checker, d.judged)
	isAboutBehaviour := d.category != change.Documentation && d.category != change.TestSuite
	return asStated == review.Block || ruling == review.Block && isAboutBehaviour && d.judged.Confidence >= minConfidenceToTest
}

func (r *run) try(ctx context.Context, of subject, input check.File, d *draft) (trial check.Trial) {
	reproducer := r.driver.Reproducer
	defer func() {
		if cause := recover(); cause != nil {
			trial = check.Trial{Evidence: review.Evidence{State: review.Untested}, Gap: failure(ctx, reproducer.Name, panicked(cause))}
		}
	}()
	r.emit(CheckerStarted{Checker: reproducer.Name})
	defer r.emit(CheckerEnded{Checker: reproducer.Name})
	entireChange := r.job.Change
	entireChange.Review = changeReview{ctx: ctx, run: r, checker: check.Checker{Name: reproducer.Name, Version: reproducer.Version}}
	claim := d.claim
	claim.Line, claim.Message = d.finding.Line, d.judged.Message
	input, mask := r.learningSecrets(ctx, of.masker, input)
	return reproducer.Try(ctx, &check.Suspicion{Claim: claim, File: &input, Blocks: d.ruling == review.Block, Whole: &entireChange, Mask: mask})
}

// learningSecrets returns input with its LookUp wrapped, and a masking function that knows the secrets of every file
// shown to the model, including through look-ups. A test may print a secret's value alone, without the name that would
// identify it as a secret.
func (r *run) learningSecrets(ctx context.Context, masker secrets.Masker, input check.File) (_ check.File, maskText func(string) string) {
	isLearned := map[string]bool{}
	learn := func(pieces []check.Related) {
		for _, piece := range pieces {
			if isLearned[piece.Path] {
				continue
			}
			isLearned[piece.Path] = true
			if diff, _ := r.diffAt(ctx, piece.Path); diff != nil {
				_, masker = mask(diff, masker)
			}
		}
	}
	learn(input.Related)
	lookUp := input.LookUp
	input.LookUp = func(ctx context.Context, query review.Query) ([]check.Related, bool, error) {
		found, more, err := lookUp(ctx, query)
		learn(found)
		return found, more, err
	}
	return input, func(text string) string { return masker.Text(text) } //nolint:gocritic // masker.Text would bind the masker as it is now, and look-ups replace it
}

func withTrial(claim check.Claim, trial check.Trial) check.Claim {
	claim.Evidence, claim.Withdrawn = &trial.Evidence, trial.Withdrawn
	if trial.Evidence.IsReproduced() {
		claim.Fix, claim.Replacement, claim.Severity = trial.Fix, "", cmp.Or(trial.Severity, claim.Severity)
	}
	return claim
}

// coverageOfTrial returns a coverage entry that covers no lines, and carries the trial's cost and gap.
// The gap matters because an interrupted trial might have made its claim block.
func (r *run) coverageOfTrial(checker string, category change.Category, trial check.Trial) check.Coverage {
	coverage := check.Coverage{Category: category, Usage: trial.Usage, Cached: trial.Cached, Gap: trial.Gap}
	r.record(r.driver.Reproducer.Name, check.Result{Coverage: []check.Coverage{coverage, {Unavailable: trial.Unavailable}}})
	if trial.Unavailable != "" && r.job.Policy.NeedsReproduction(checker) {
		const detail = "Only reproduced findings block, and this one could not be tested. "
		coverage.Gap = review.Gap{Reason: review.Unavailable, Detail: detail + trial.Unavailable}
	}
	return coverage
}

// noteIfReproduced remembers a claim that is reproduced and blocks, so that its echoes are not tested again.
func (r *run) noteIfReproduced(path string, d *draft, tested check.Claim) {
	_, ruling := r.job.Policy.JudgeTested(d.origin.Checker, tested.Stated(), tested.Evidence)
	if tested.Evidence.IsReproduced() && ruling == review.Block && !failsOnBase(tested) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reproduced[path] = append(r.reproduced[path], d.finding)
	}
}

func (r *run) repeatsReproduced(path string, finding review.Finding) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.reproduced[path], finding.Repeats)
}

func failsOnBase(claim check.Claim) bool {
	return claim.Evidence.IsReproduced() && claim.Evidence.OnBase == review.BaseFailsAlike
}

// changeWithEvidence is [run.withEvidence] for the model's cross-file check.
// It waits for the per-file reviews to end, so that timing does not decide which of two echoes is tested.
func (r *run) changeWithEvidence(ctx context.Context, checker check.Checker, result check.Result) check.Result {
	if len(result.Claims) == 0 || r.driver.Reproducer == nil || !review.IsModel(checker.Name) {
		return result
	}
	<-r.filesEnded
	byPath := map[string][]check.Claim{}
	for _, claim := range result.Claims {
		byPath[claim.Path] = append(byPath[claim.Path], claim)
	}
	result.Claims = nil
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		diff, layout := r.diffAt(ctx, path)
		if diff == nil || len(layout.planned) == 0 {
			result.Claims = append(result.Claims, byPath[path]...)
			continue
		}
		of, input := r.newSubject(diff), r.input(diff)
		of.related = r.related.To(path, false)
		input.Number, input.Lane = r.offset+1, r.firstLane
		tested := r.withEvidence(ctx, of, layout, of.forModel(input), answer{checker: checker, Result: check.Result{Claims: byPath[path]}})
		result.Claims = append(result.Claims, tested.Claims...)
		for _, coverage := range tested.Coverage {
			coverage.Path = path
			result.Coverage = append(result.Coverage, coverage)
		}
	}
	return result
}

// diffAt returns the diff and layout of any file in the project, changed or not.
// The diff is nil if the file has no lines to review.
func (r *run) diffAt(ctx context.Context, path string) (*change.Diff, layout) {
	if entry, isChanged := r.entries[path]; isChanged {
		diff, _, _ := r.job.Change.Diffs.Of(entry)
		return diff, r.layoutOf(r.planned[entry])
	}
	side, exists := r.projectFiles(ctx)[path]
	if !exists || r.rules.SkipOf(side) != "" {
		return nil, layout{}
	}
	return r.unchanged(side), r.openLayout()
}
