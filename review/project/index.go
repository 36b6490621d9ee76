package project

import (
	"context"
	"maps"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/trust"
)

// Index updates and returns the index of the files on disk. It needs no repository.
// It contains only the files that [Project.Shareable] lists, so that nothing else reaches a server.
func (p *Project) Index(ctx context.Context, details graph.Detail) (*graph.Index, error) {
	return p.updateIndex(ctx, graph.Folder{Root: p.root, Paths: p.Shareable}, "index", details)
}

// Shareable lists, in order, the files on disk that may be sent to a model without asking the user. It
// omits files that git or policy ignores, files with a git clean filter (which keeps their real content
// out of commits), and credential folders.
func (p *Project) Shareable(ctx context.Context) ([]string, error) {
	basePolicy, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	paths, err := p.Files(ctx)
	if err != nil {
		return nil, err
	}
	var cleaned map[string]bool
	if p.repoErr == nil {
		if cleaned, err = p.repo.Cleaned(ctx, paths); err != nil {
			return nil, err
		}
	}
	rules := basePolicy.Rules()
	return slices.DeleteFunc(paths, func(path string) bool {
		side := change.Side{Path: path, Kind: change.Regular}
		isIgnored := len(rules.Paths) > 0 && rules.SkipOf(side) == change.SkipIgnored
		return isIgnored || cleaned[path] || trust.HoldsKeys(path)
	}), nil
}

func (p *Project) updateIndex(ctx context.Context, of graph.Source, name string, details graph.Detail) (*graph.Index, error) {
	options := graph.Options{Source: of, Dir: p.DataPath(name), Details: details, Progress: p.options.Indexing}
	index, err := graph.Update(ctx, options)
	if err != nil {
		return nil, err
	}
	p.WarnOn(index.Unsaved, "the code index was not kept")
	return index, nil
}

// index indexes the project as the plan's review sees it, which may differ from the files on disk.
// Files that policy skips are omitted.
func (p *Plan) index(ctx context.Context, details graph.Detail) (*graph.Index, error) {
	files, err := p.headFiles(ctx, graph.Indexed)
	if err != nil {
		return nil, err
	}
	return p.project.updateIndex(ctx, gitFiles{files, p.snapshot}, "review-index", details)
}

// headFiles gives the wanted files that policy does not leave out.
func (p *Plan) headFiles(ctx context.Context, wanted func(path string) bool) (map[string]change.Side, error) {
	files, err := p.snapshot.Head(ctx)
	rules := p.loaded.Policy.Rules()
	maps.DeleteFunc(files, func(path string, side change.Side) bool {
		return !wanted(path) || rules.SkipOf(side) != ""
	})
	return files, err
}

// code returns the files that a model may be shown beside the change.
func (p *Plan) code(ctx context.Context, leaveOut func(path string) bool) (graph.Source, error) {
	files, err := p.headFiles(ctx, func(path string) bool { return graph.Indexed(path) || parse.IsTemplate(path) })
	maps.DeleteFunc(files, func(path string, _ change.Side) bool {
		// Omit files outside a sparse checkout, since git might have to download them one at a time.
		return leaveOut(path) || trust.HoldsKeys(path) || p.snapshot.IsOutsideSparseCheckout(path)
	})
	return gitFiles{files, p.snapshot}, err
}

// paths lists every file, even if policy leaves it out. In a review of the working tree, untracked files are among them.
func (p *Plan) paths(ctx context.Context) ([]string, error) {
	files, err := p.snapshot.Head(ctx)
	if err != nil {
		return nil, err
	}
	paths := slices.Collect(maps.Keys(files))
	if p.scope.Mode != review.ModeStaged {
		paths = append(paths, p.scope.Untracked...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// gitFiles is a [graph.Source] whose files come from git.
type gitFiles struct {
	files    map[string]change.Side
	snapshot *git.Snapshot
}

func (g gitFiles) List(context.Context) ([]graph.Entry, error) {
	var entries []graph.Entry
	for path, side := range g.files {
		entries = append(entries, graph.Entry{Path: path, Stamp: side.ID})
	}
	return entries, nil
}

func (g gitFiles) Text(path string) (string, parse.Omission) {
	side := g.files[path]
	if side.Kind == change.Symlink {
		return "", parse.Link
	}
	content, err := g.snapshot.Read(side)
	switch {
	case err != nil:
		return "", parse.Unreadable
	case content.Oversize:
		return "", parse.TooLarge
	}
	return change.Decode(content.Data), ""
}
