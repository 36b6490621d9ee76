package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// maxRelatives bounds the callers and callees that are offered for one file.
	maxRelatives    = 24
	maxRelatedLines = 40
)

// relatedCode finds what a deep review shows beside a file. The zero value finds nothing.
type relatedCode struct {
	index     *graph.Index
	relatives func(path string, touched []int) []graph.Relative
}

func noIndex(context.Context, graph.Detail) (*graph.Index, error) {
	return nil, errors.New("this change comes with no index of its project")
}

// prepareRelated brings the index up to date before any request, if some file is to be reviewed deeply.
func (r *run) prepareRelated(ctx context.Context) error {
	isDeep := func(item change.Item) bool { return r.job.depthOf(item.Path()) == Deep }
	if !slices.ContainsFunc(r.items, isDeep) {
		return nil
	}
	index, err := r.job.Change.Index(ctx, graph.Links)
	if _, interrupted := check.Interruption(ctx); interrupted {
		return nil // no file will be read, and each of them says why
	}
	if err != nil {
		return err
	}
	r.related = relatedCode{index: index, relatives: graph.Build(index).Relatives().Of}
	return nil
}

// to gives the code of the change's callers and callees, and an outline of the files that are coupled to it.
func (c relatedCode) to(diff *change.Diff, masker secrets.Masker) []check.Related {
	if c.index == nil {
		return nil
	}
	var all []check.Related
	texts := map[string][]string{}
	for i, relative := range c.relatives(diff.Entry.Path(), diff.Touched()) {
		if i >= maxRelatives && relative.Relation != graph.Coupled {
			continue
		}
		if texts[relative.Path] == nil {
			text, _ := c.index.Source.Text(relative.Path) // a file that has gone meanwhile shows as empty
			text, _ = masker.File(relative.Path, text)
			texts[relative.Path] = strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
		}
		place := review.Context{
			Relation: string(relative.Relation), Path: relative.Path, Name: relative.FullName(), Line: relative.Line,
		}
		all = append(all, check.Related{Context: place, Lines: c.excerpt(relative, texts[relative.Path])})
	}
	return all
}

// excerpt gives a function's code or, of a coupled file, the first line of each symbol.
func (c relatedCode) excerpt(relative graph.Relative, lines []string) []string {
	var shown []string
	if relative.Relation == graph.Coupled {
		for _, symbol := range c.index.File(relative.Path).Symbols {
			shown = append(shown, lines[min(symbol.Line, len(lines))-1])
		}
	} else {
		shown = lines[min(relative.Line, len(lines))-1 : min(relative.EndLine, len(lines))]
	}
	if len(shown) > maxRelatedLines {
		return slices.Concat(shown[:maxRelatedLines], []string{"..."})
	}
	return shown
}
