package workspace

import (
	"context"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

// Index brings the index of the files on disk up to date. It needs no repository.
// What policy ignores stays out, so that it never reaches a server.
func (w *Workspace) Index(ctx context.Context, details graph.Detail) (*graph.Index, error) {
	policy, err := w.standingPolicy(ctx)
	if err != nil {
		return nil, err
	}
	rules := policy.Rules()
	return w.index(ctx, graph.Folder{Root: w.Root, Paths: func(ctx context.Context) ([]string, error) {
		paths, err := w.Files(ctx)
		return slices.DeleteFunc(paths, func(path string) bool {
			return len(rules.Paths) > 0 && rules.Plan([]change.Entry{{New: change.Side{Path: path, Kind: change.Regular}}})[0].Skip == change.SkipIgnored
		}), err
	}}, "index", details)
}

func (w *Workspace) index(ctx context.Context, source graph.Source, name string, details graph.Detail) (*graph.Index, error) {
	index, err := graph.Update(ctx, graph.Options{Source: source, Dir: w.Store().Path(name), Details: details, Progress: w.options.Indexing})
	if err == nil {
		w.warnOn(index.Unsaved, "the code index was not kept")
	}
	return index, err
}

// reviewedIndex indexes the project as the plan's review sees it, which need
// not be as it is on disk. What policy leaves out stays out.
func (w *Workspace) reviewedIndex(ctx context.Context, plan *Plan, details graph.Detail) (*graph.Index, error) {
	files, err := w.repo.Files(ctx, plan.commit)
	if err != nil {
		return nil, err
	}
	for _, item := range plan.allItems {
		delete(files, item.Old.Path)
	}
	for _, item := range plan.allItems {
		if item.New.Exists() {
			files[item.New.Path] = item.New
		}
	}
	for path, side := range files {
		if !graph.Indexed(path) || plan.Rules.Plan([]change.Entry{{New: side}})[0].Skip != "" {
			delete(files, path)
		}
	}
	return w.index(ctx, gitSource{files, plan.reader}, "review-index", details)
}

type gitSource struct {
	files  map[string]change.Side
	reader *git.Reader
}

func (s gitSource) List(context.Context) (entries []graph.Entry, _ error) {
	for path, side := range s.files {
		entries = append(entries, graph.Entry{Path: path, Stamp: side.ID})
	}
	return entries, nil
}

func (s gitSource) Text(path string) (string, parse.Omission) {
	content, err := s.reader.Read(s.files[path])
	switch {
	case s.files[path].Kind == change.Symlink:
		return "", parse.Link
	case err != nil:
		return "", parse.Unreadable
	case content.Oversize:
		return "", parse.TooLarge
	}
	return change.Decode(content.Data), ""
}

// Branch describes the plan's change for the search for duplicates.
func (p *Plan) Branch() *duplicates.Branch {
	branch := &duplicates.Branch{Base: p.Scope.BaseRef, Touched: map[string][]int{}}
	for _, item := range p.allItems {
		if !graph.Indexed(item.Path()) || item.Skip != "" {
			continue
		}
		before, after, err := p.Source.Load(item.Entry)
		if err != nil {
			continue // the index lists it as left out
		}
		if branch.Touched[item.Path()] = nil; item.New.Exists() {
			if diff, _, _ := change.Compare(item.Entry, before, after); diff != nil {
				branch.Touched[item.Path()] = diff.Touched()
			}
		}
		if language := parse.LanguageOf(item.Path()); language != nil && item.Old.Exists() {
			branch.Before = append(branch.Before, &graph.File{Entry: graph.Entry{Path: item.Path()}, File: language.Read(change.Decode(before.Data))})
		}
	}
	return branch
}

// DuplicateSearch compares a branch's changes with the project or, if there are
// none to compare, the project with itself. With gate set it insists on a base.
func (w *Workspace) DuplicateSearch(ctx context.Context, selection git.Selection, gate bool) (duplicates.Search, error) {
	var search duplicates.Search
	if insists := gate || selection.Base != ""; insists || !selection.All && w.repoErr == nil {
		selection.Untracked, selection.AllowBehind = true, true
		plan, err := w.Plan(ctx, selection)
		if err != nil && insists {
			return search, err
		}
		if err == nil {
			defer plan.Close()
			onBase := slices.Contains([]string{plan.Scope.Branch, "origin/" + plan.Scope.Branch}, plan.Scope.BaseRef)
			if insists || !onBase && len(plan.Items) > 0 {
				search.Branch = plan.Branch()
			}
		}
	}
	var err error
	search.Index, err = w.Index(ctx, graph.Shapes)
	return search, err
}
