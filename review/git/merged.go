package git

import (
	"context"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Merged gives the tree that merging the snapshot's head into the scope's base branch would leave.
// Where both have edited one file, it has the head's.
func (s *Snapshot) Merged(ctx context.Context, scope review.Scope) (*Tree, error) {
	head, err := s.Head(ctx)
	if err != nil {
		return nil, err
	}
	fork := scope.Base
	// Only a branch is compared with the commit at which it left its base.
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

// layOver makes the changes to files that lead from before to after.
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
