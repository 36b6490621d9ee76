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

// findRelated searches the project for code related to the change, before any request to the model.
// It returns nil if the reviewer does not read related code.
func (r *run) findRelated(ctx context.Context) (*related.Finder, error) {
	if !r.driver.Reviewer.ReadsRelated || r.job.Change.Code == nil || !slices.ContainsFunc(r.job.Change.Items, r.wantsRelated) {
		return nil, nil
	}
	changed := func(yield func(*change.Diff) bool) {
		// Include the files of other shards, so that a file's related code does not depend on how the
		// review is sharded.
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
		return nil, nil // each file will report the interruption as its gap
	}
	return finder, err
}

// wantsRelated reports whether to find related code for an item.
// A file that is reviewed in full gets it only in a deep review, because every line of such a file counts as changed.
func (r *run) wantsRelated(item change.Item) bool {
	depth := r.job.depthOf(item.Path())
	return len(item.Categories) > 0 && (depth == Deep || depth == Normal && !item.Whole)
}

// lookUpNear returns the function that answers a model's queries while it reviews the file at path.
func (r *run) lookUpNear(path string) check.LookUp {
	return func(ctx context.Context, query review.Query) ([]check.Related, bool, error) {
		if query.Kind == review.QueryPaths {
			return r.pathsContaining(ctx, query.Name)
		}
		found, more, err := r.related.LookUp(ctx, query, path)
		if query.Kind == review.QueryFile && len(found) == 0 && err == nil {
			err = r.checkAbsent(ctx, query.Name)
		}
		return found, more, err
	}
}

// checkAbsent returns an error unless the named file is really missing. Otherwise a model that asks for a file which
// exists but cannot be shown, such as a manifest, would conclude that the project lacks it.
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

var errNoProject = errors.New("the project's files are not available")

// pathsContaining lists the project's paths that contain text. It includes files of any kind, since a migration or a
// template need not be code. If there are too many, it keeps the last in sorted order, because numbered or dated files
// have the newest last.
func (r *run) pathsContaining(ctx context.Context, text string) (_ []check.Related, more bool, _ error) {
	const maxPaths = 40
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
	listed := check.Related{Context: review.Context{Relation: review.Requested, Path: ".", Name: "paths"}, Lines: paths[max(len(paths)-maxPaths, 0):]}
	return []check.Related{listed}, len(paths) > maxPaths, nil
}
