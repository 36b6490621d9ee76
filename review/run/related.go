package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/related"
)

// findRelated looks through the project before any request, for a reviewer that reads related code.
func (r *run) findRelated(ctx context.Context) (*related.Finder, error) {
	if !r.driver.Reviewer.ReadsRelated || r.job.Change.Code == nil || !slices.ContainsFunc(r.job.Change.Items, r.wantsRelated) {
		return nil, nil
	}
	changed := func(yield func(*change.Diff) bool) {
		// A shard takes the others' files too, so that a file has the same related code in any shard.
		for _, item := range r.job.Change.Items {
			if !r.wantsRelated(item) || ctx.Err() != nil {
				continue
			}
			if diff, _, _ := r.job.Change.Diffs.Of(item.Entry); diff != nil && !yield(diff) {
				return
			}
		}
	}
	isIgnored := func(path string) bool { return r.job.depthOf(path) == Ignore }
	var finder *related.Finder
	code, err := r.job.Change.Code(ctx, isIgnored)
	if err == nil {
		finder, err = related.Open(ctx, code, changed, r.masker)
	}
	if _, interrupted := check.Interruption(ctx); interrupted {
		return nil, nil // no file will be read, and each of them says why
	}
	return finder, err
}

// wantsRelated leaves out a file that is read whole, unless the review is deep: all of it would count as changed.
func (r *run) wantsRelated(item change.Item) bool {
	depth := r.job.depthOf(item.Path())
	return len(item.Categories) > 0 && (depth == Deep || depth == Normal && !item.Whole)
}

// lookUpNear answers a model's questions about one file's project.
func (r *run) lookUpNear(path string) check.LookUp {
	return func(ctx context.Context, query review.Query) ([]check.Related, bool, error) {
		if query.Kind == review.QueryPaths {
			return r.pathsHolding(ctx, query.Name)
		}
		found, more, err := r.related.LookUp(ctx, query, path)
		if query.Kind == review.QueryFile && len(found) == 0 && err == nil {
			err = r.checkAbsent(ctx, query.Name)
		}
		return found, more, err
	}
}

// checkAbsent keeps a model from being told that the project lacks a file which only cannot be shown, such as a manifest.
func (r *run) checkAbsent(ctx context.Context, name string) error {
	if r.job.Change.Paths == nil {
		return errNoProject
	}
	paths, err := r.job.Change.Paths(ctx)
	if slices.ContainsFunc(paths, func(path string) bool { return name == path || strings.HasPrefix(name, path+":") }) {
		return errors.New("only source files can be shown")
	}
	return err
}

var errNoProject = errors.New("the project's files are not at hand")

// pathsHolding lists files of any kind, since a migration or a template need not be code. It gives the last ones
// in order, because files that are numbered or dated have the newest there.
func (r *run) pathsHolding(ctx context.Context, text string) (_ []check.Related, more bool, _ error) {
	const mostPaths = 40
	if r.job.Change.Paths == nil {
		return nil, false, errNoProject
	}
	paths, err := r.job.Change.Paths(ctx)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		if !strings.Contains(strings.ToLower(path), strings.ToLower(text)) {
			return true
		}
		return r.job.depthOf(path) == Ignore || r.rules.SkipOf(change.Side{Path: path, Kind: change.Regular}) == change.SkipIgnored
	})
	if err != nil || len(paths) == 0 {
		return nil, false, err
	}
	listed := check.Related{Context: review.Context{Relation: review.Requested, Path: ".", Name: "paths"}, Lines: paths[max(len(paths)-mostPaths, 0):]}
	return []check.Related{listed}, len(paths) > mostPaths, nil
}
