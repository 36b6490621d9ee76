package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
)

const (
	maxRelatives    = 24
	maxRelatedLines = 40
)

// enrich adds to the plan what needs the code index. The index is current before any request.
func (w *Workspace) enrich(ctx context.Context, plan *Plan, deep func(path string) bool) error {
	var details graph.Detail
	if slices.ContainsFunc(plan.Items, func(item change.Item) bool { return deep != nil && deep(item.Path()) }) {
		details |= graph.Links
	}
	if gate := plan.Policy.Duplicates; (gate == config.ReportCopies || gate == config.BlockCopies) && plan.Scope.Base != "" {
		details |= graph.Shapes
	}
	if details == 0 {
		return nil
	}
	index, err := w.reviewedIndex(ctx, plan, details)
	if err != nil {
		return err
	}
	if details&graph.Links != 0 {
		relatives := graph.Build(index).Relatives()
		plan.Deep, plan.Related = deep, func(diff *change.Diff) []auto.Related {
			return related(index, relatives.Of(diff.Entry.Path(), diff.Touched()))
		}
	}
	if details&graph.Shapes != 0 {
		copies, err := duplicates.Search{Index: index, Threshold: duplicates.DefaultThreshold, Branch: plan.Branch()}.Report(ctx)
		plan.Remarks = newCopies(copies, plan.Policy.Duplicates == config.BlockCopies)
		return err
	}
	return nil
}

// related gives a function's code, and of a coupled file the first line of each symbol.
func related(index *graph.Index, relatives []graph.Relative) (all []auto.Related) {
	texts := map[string][]string{}
	for i, relative := range relatives {
		if i >= maxRelatives && relative.Relation != graph.Coupled {
			continue
		}
		if texts[relative.Path] == nil {
			text, _ := index.Source.Text(relative.Path)
			texts[relative.Path] = strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
		}
		lines := texts[relative.Path]
		next := auto.Related{Context: review.Context{Relation: string(relative.Relation), Path: relative.Path, Name: relative.FullName(), Line: relative.Line}}
		if relative.Relation == graph.Coupled {
			for _, symbol := range index.File(relative.Path).Symbols {
				next.Lines = append(next.Lines, lines[min(symbol.Line, len(lines))-1])
			}
		} else {
			next.Lines = lines[min(relative.Line, len(lines))-1 : min(relative.EndLine, len(lines))]
		}
		if len(next.Lines) > maxRelatedLines {
			next.Lines = append(next.Lines[:maxRelatedLines:maxRelatedLines], "...")
		}
		all = append(all, next)
	}
	return all
}

func newCopies(report *duplicates.Report, blocking bool) map[string][]auto.Remark {
	remarks, severity := map[string][]auto.Remark{}, review.Minor
	if blocking {
		severity = review.Major
	}
	for _, group := range report.Groups {
		if at := slices.IndexFunc(group.Copies, func(c duplicates.Copy) bool { return c.New }); at >= 0 {
			added, original := group.Representative, group.Copies[at]
			message := fmt.Sprintf("`%s` is a copy of `%s` in %s. Call that, or share their common part.", added.FullName(), original.FullName(), original.Path)
			remarks[added.Path] = append(remarks[added.Path], auto.Remark{
				Claim: review.Claim{Line: added.StartLine, EndLine: added.EndLine, Severity: severity, Confidence: 100, Message: message}, Blocking: blocking,
			})
		}
	}
	return remarks
}
