package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// changeResult is the result of a checker of the whole change, sorted by the file that each part is about.
type changeResult struct {
	// claims are by the changed file itself, since a path can stand for both a removal and an addition.
	claims map[change.Entry][]check.Claim
	// coverage is by path, with "" for what holds for every file.
	coverage map[string][]check.Coverage
}

func (c changeResult) about(entry change.Entry) check.Result {
	return check.Result{Claims: c.claims[entry], Coverage: slices.Concat(c.coverage[""], c.coverage[entry.Path()])}
}

// runChangeCheckers runs each checker whose scope is the whole change.
func (r *run) runChangeCheckers(ctx context.Context) {
	r.changeResults = map[string]changeResult{}
	for _, checker := range r.others {
		if checker.Change != nil {
			r.changeResults[checker.Name] = askAboutChange(ctx, checker, r.job.Change)
		}
	}
}

func noIndex(context.Context, graph.Detail) (*graph.Index, error) {
	return nil, errors.New("this change comes with no index of its project")
}

func askAboutChange(ctx context.Context, checker check.Checker, whole check.Change) changeResult {
	result, err := guarded(func() (check.Result, error) { return checker.Change(ctx, &whole) })
	sorted := changeResult{claims: map[change.Entry][]check.Claim{}, coverage: map[string][]check.Coverage{}}
	entries := entriesByPath(whole.Items)
	for _, claim := range result.Claims {
		entry, changed := entries[claim.Path]
		if changed {
			sorted.claims[entry] = append(sorted.claims[entry], claim)
		} else if err == nil {
			// The report has no place for the claim, and to drop it might pass a defect.
			err = fmt.Errorf("it made a claim on %q, which is not a file of the change", claim.Path)
		}
	}
	if err != nil {
		result.Coverage = append(result.Coverage, failure(ctx, checker, err))
	}
	for _, coverage := range result.Coverage {
		sorted.coverage[coverage.Path] = append(sorted.coverage[coverage.Path], coverage)
	}
	return sorted
}

// entriesByPath gives, where one file is removed and another takes its path, the one that is there afterwards.
func entriesByPath(items []change.Item) map[string]change.Entry {
	entries := map[string]change.Entry{}
	for _, item := range items {
		if !entries[item.Path()].New.Exists() {
			entries[item.Path()] = item.Entry
		}
	}
	return entries
}
