package git

import (
	"context"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Merged returns the tree that would result from merging the snapshot's head into the scope's base branch. If both
// sides edited a file, the head's version is used.
func (s *Snapshot) Merged(ctx context.Context, scope review.Scope) (*Tree, error) {
	head, err := s.Head(ctx)
	if err != nil {
		return nil, err
	}
	fork := scope.Base
	// scope.Base is the merge base only in branch mode. Otherwise it must be computed.
	if scope.Mode != review.ModeBranch {
		fork = s.repo.optional(ctx, "merge-base", scope.Policy, scope.Head)
	}
	if fork == "" || fork == scope.Policy {
		return &Tree{files: head, read: s.Read}, nil
	}
	forked, err := s.repo.Files(ctx, fork)
	if err != nil {
		return nil, err
	}
	merged, err := s.repo.Files(ctx, scope.Policy)
	if err != nil {
		return nil, err
	}
	layOver(merged, forked, head)
	return &Tree{files: merged, read: s.Read}, nil
}

// layOver applies to files the changes that lead from before to after.
func layOver(files, before, after map[string]change.Side) {
	for name := range before {
		if !after[name].Exists() {
			delete(files, name)
		}
	}
	for name, file := range after {
		if file != before[name] {
			files[name] = file
		}
	}
}
