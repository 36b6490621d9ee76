package project

import (
	"cmp"
	"context"
	"errors"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/policyfiles"
	"github.com/orangu/orangu/review/policy"
)

// Policy returns the policy for a review against the default branch: orangu.conf and the team's rules.
func (p *Project) Policy(ctx context.Context) (policy.Policy, error) {
	if errors.Is(p.repoErr, git.ErrRefused) {
		return policy.Policy{}, p.repoErr
	}
	if p.repoErr != nil {
		return p.settings.File.Policy, nil
	}
	base, _ := p.repo.Base(ctx, "") // without a base branch, HEAD's policy applies
	reader, err := p.repo.NewReader(ctx)
	if err != nil {
		return policy.Policy{}, err
	}
	defer reader.Close()
	tree, err := p.repo.Tree(ctx, reader, cmp.Or(base.Commit, p.repo.Commit(ctx, "HEAD")))
	if err != nil {
		return policy.Policy{}, err
	}
	return p.policyLoader().Read(policyfiles.Base{Tree: tree, Name: base.Name})
}

// loadPolicy reads policy only from the base, so that a change cannot weaken the rules that it is judged by.
func (p *Plan) loadPolicy(ctx context.Context, changed []change.Entry) (policyfiles.Loaded, error) {
	base, err := p.project.repo.Tree(ctx, p.reader, p.scope.Policy)
	if err != nil {
		return policyfiles.Loaded{}, err
	}
	return p.project.policyLoader().Load(ctx, policyfiles.Change{
		Base: policyfiles.Base{Tree: base, Name: p.scope.BaseRef}, Entries: changed,
		Merged: func(ctx context.Context) (*git.Tree, error) { return p.snapshot.Merged(ctx, p.scope) },
	})
}

func (p *Project) policyLoader() policyfiles.Loader {
	return policyfiles.Loader{
		User: p.settings.File.Policy, File: p.policyFile, Checkers: p.checkers, Root: p.root, Warn: p.options.Warn,
	}
}
