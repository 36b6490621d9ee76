package project

import (
	"cmp"
	"context"
	"errors"

	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/policyfiles"
	"github.com/orangu/orangu/review/policy"
)

// Policy is what orangu.conf and a team's rules would say about a review against the default branch.
func (p *Project) Policy(ctx context.Context) (policy.Policy, error) {
	if errors.Is(p.repoErr, git.ErrRefused) {
		return policy.Policy{}, p.repoErr
	}
	if p.repoErr != nil {
		return p.settings.File.Policy, nil
	}
	base, _ := p.repo.Base(ctx, "") // with none, HEAD's policy applies
	reader, err := p.repo.NewReader(ctx)
	if err != nil {
		return policy.Policy{}, err
	}
	defer reader.Close()
	tree, err := p.repo.Tree(ctx, reader, cmp.Or(base.Commit, p.repo.Commit(ctx, "HEAD")))
	if err != nil {
		return policy.Policy{}, err
	}
	return p.policyLoader().Read(tree, base.Name)
}

func (p *Project) policyLoader() policyfiles.Loader {
	return policyfiles.Loader{User: p.settings.File.Policy, File: p.policyFile, Root: p.root, Warn: p.options.Warn}
}
