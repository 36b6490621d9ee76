// Package explore answers questions about a project's code that need no review: which functions are copies
// of each other, and where the code for some purpose is. It joins a project's index with the packages under graph.
package explore

import (
	"context"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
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
	branch, err := branchToCompare(ctx, p, options)
	if err != nil {
		return duplicates.Search{}, err
	}
	index, err := p.Index(ctx, graph.Shapes)
	return duplicates.Search{Index: index, Threshold: options.Threshold, Branch: branch, WithoutTests: options.WithoutTests}, err
}

// branchToCompare gives nil where the whole project is meant.
func branchToCompare(ctx context.Context, p *project.Project, options DuplicatesOptions) (*duplicates.Branch, error) {
	required := options.Gate || options.Base != ""
	if options.All && !required {
		return nil, nil
	}
	plan, err := p.Plan(ctx, git.Selection{Base: options.Base, Untracked: true, AllowBehind: true})
	if err != nil {
		if required {
			return nil, err
		}
		return nil, nil // with no repository or no base, there is no branch
	}
	defer plan.Close()
	whole := plan.Change()
	onBase := whole.Scope.BaseRef == whole.Scope.Branch || whole.Scope.BaseRef == "origin/"+whole.Scope.Branch
	if !required && (onBase || len(whole.Items) == 0) {
		return nil, nil
	}
	return checker.Branch(&whole), nil
}
