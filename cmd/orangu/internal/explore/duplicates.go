// Package explore answers questions about a project's code that need no review: which functions are copies
// of each other, and where the code for some purpose is. It joins a project's index with the packages under graph.
package explore

import (
	"context"
	"path"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/review/change"
	checker "github.com/orangu/orangu/review/check/duplicates"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// DuplicatesOptions say what is compared.
type DuplicatesOptions struct {
	Threshold float64
	// All compares the whole project with itself, even on a branch.
	All bool
	// WithoutTests leaves out tests and their fixtures.
	WithoutTests bool
	// Base names what the branch is compared with, in place of the default branch.
	Base string
	// Gate refuses to fall back on the whole project, where no copy would count as new.
	Gate bool
}

// Duplicates prepares to compare a branch's changes with the project or, if there are none, the project with itself.
func Duplicates(ctx context.Context, p *project.Project, options DuplicatesOptions) (duplicates.Search, error) {
	branch, editsAttributes, err := branchToCompare(ctx, p, options)
	if err != nil {
		return duplicates.Search{}, err
	}
	index, err := p.Index(ctx, graph.Shapes)
	if err != nil {
		return duplicates.Search{}, err
	}
	search := duplicates.Search{Index: index, Threshold: options.Threshold, Branch: branch, WithoutTests: options.WithoutTests}
	// Otherwise a branch could pass the gate by marking its own copy as generated.
	if !editsAttributes {
		search.MarkedGenerated, err = markedGenerated(ctx, p.Root(), index)
		p.WarnOn(err, "files that .gitattributes marks as generated are compared too")
	}
	return search, nil
}

// branchToCompare gives nil where the whole project is meant.
func branchToCompare(ctx context.Context, p *project.Project, options DuplicatesOptions) (_ *duplicates.Branch, editsAttributes bool, _ error) {
	required := options.Gate || options.Base != ""
	if options.All && !required {
		return nil, false, nil
	}
	plan, err := p.Plan(ctx, git.Selection{Base: options.Base, Untracked: true, AllowBehind: true})
	if err != nil {
		if required {
			return nil, false, err
		}
		return nil, false, nil // with no repository or no base, there is no branch
	}
	defer plan.Close()
	whole := plan.Change()
	onBase := whole.Scope.BaseRef == whole.Scope.Branch || whole.Scope.BaseRef == "origin/"+whole.Scope.Branch
	if !required && (onBase || len(whole.Items) == 0) {
		return nil, false, nil
	}
	isAttributes := func(item change.Item) bool { return path.Base(item.Path()) == attributesName }
	return checker.Branch(&whole), slices.ContainsFunc(whole.Items, isAttributes), nil
}
