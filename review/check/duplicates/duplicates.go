// Package duplicates is the checker that finds functions which a change copies from elsewhere in the project. Package
// graph/duplicates does the comparison. [Branch] describes the change to it, and [Checker] turns the new copies into
// claims.
package duplicates

import (
	"context"
	"fmt"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Checker makes a claim on each new copy. It runs where policy sets duplicates to report or block.
var Checker = check.Checker{Name: "duplicates", Version: 4, Change: findCopies, Judges: judges, OptIn: true}

func judges(entry change.Entry, _ []string) []check.Ability {
	if !entry.New.Exists() || parse.LanguageIn(entry.Path()) == nil {
		return nil
	}
	return []check.Ability{{Category: change.Code, Severity: review.Minor, Only: "copied code"}}
}

func findCopies(ctx context.Context, fullChange *check.Change) (check.Result, error) {
	// Where files are reviewed in full there is no base, and so no copy is new.
	if fullChange.Scope.Base == "" {
		return check.NotApplicable(), nil
	}
	index, err := fullChange.Index(ctx, graph.Shapes)
	if err != nil {
		return check.Result{}, err
	}
	search := duplicates.Search{Index: index, Threshold: duplicates.DefaultThreshold, Branch: Branch(fullChange)}
	report, err := search.Report(ctx)
	if err != nil {
		return check.Result{}, err
	}
	var claims []check.Claim
	for _, group := range report.Groups {
		at := slices.IndexFunc(group.Copies, func(other duplicates.Copy) bool { return other.New })
		if at >= 0 {
			claims = append(claims, claimOn(group.Representative, group.Copies[at].Function))
		}
	}
	return check.Finished(claims...), nil
}

func claimOn(added, original duplicates.Function) check.Claim {
	return check.Claim{
		Path: added.Path, Line: added.StartLine, EndLine: added.EndLine, Severity: review.Minor,
		Message: fmt.Sprintf("`%s` is a copy of `%s` in %s. Call that, or share their common part.",
			added.FullName(), original.FullName(), original.Path),
		Related: []review.Location{{Path: original.Path, Line: original.StartLine, EndLine: original.EndLine, Message: "the original"}},
	}
}

// Branch describes a change for the search for duplicates: the lines that it touches, and the code as it was.
func Branch(fullChange *check.Change) *duplicates.Branch {
	branch := &duplicates.Branch{Base: fullChange.Scope.BaseRef, Touched: map[string][]int{}}
	for _, item := range fullChange.Items {
		path := item.Path()
		if parse.LanguageIn(path) == nil || item.Skip != "" {
			continue
		}
		before, _, isRead := fullChange.Diffs.Texts(item.Entry)
		if !isRead {
			continue // the index lists the file as left out
		}
		branch.Touched[path] = nil
		if diff, _, _ := fullChange.Diffs.Of(item.Entry); diff != nil {
			branch.Touched[path] = diff.Touched()
		}
		if item.Old.Exists() {
			former := parse.ReadFile(path, before)
			branch.Before = append(branch.Before, &graph.File{Entry: graph.Entry{Path: path}, File: former})
		}
	}
	return branch
}
