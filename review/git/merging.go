package git

import (
	"context"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// incomingFromBase returns MERGE_HEAD if a merge is in progress and the base branch contains that commit, or else "".
// Such a commit was already reviewed when it entered the base branch. A commit from another branch may never have been.
func (r *Repo) incomingFromBase(ctx context.Context, base Ref) string {
	incoming := r.Commit(ctx, "MERGE_HEAD")
	if incoming == "" || base.Commit == "" {
		return ""
	}
	// People also merge their own copy of the base branch, which may be ahead of origin's.
	local := r.Commit(ctx, "refs/heads/"+strings.TrimPrefix(base.Name, "origin/"))
	if r.Holds(ctx, base.Commit, incoming) || local != "" && r.Holds(ctx, local, incoming) {
		return incoming
	}
	return ""
}

// selectStaged compares the index with HEAD. While the base branch is being merged in, it compares with that branch
// instead, and selects only the files whose staged content differs from both sides of the merge.
func (r *Repo) selectStaged(ctx context.Context, selected *Change, base Ref) error {
	sinceHead, err := r.diff(ctx, "--cached")
	if err != nil {
		return err
	}
	incoming := r.incomingFromBase(ctx, base)
	if incoming == "" {
		selected.Scope.Base, selected.Entries = selected.Scope.Head, sinceHead
		return nil
	}
	sinceIncoming, err := r.diff(ctx, "--cached", incoming)
	if err != nil {
		return err
	}
	selected.Scope.Base = incoming
	isStaged := pathsOf(sinceHead)
	for _, entry := range sinceIncoming {
		if isStaged[entry.Old.Path] || isStaged[entry.New.Path] {
			selected.Entries = append(selected.Entries, entry)
		} else {
			selected.Others = append(selected.Others, entry)
		}
	}
	return nil
}

// pathsOf returns the paths on both sides of the entries.
func pathsOf(entries []change.Entry) map[string]bool {
	paths := map[string]bool{}
	for _, entry := range entries {
		paths[entry.Old.Path] = true
		paths[entry.New.Path] = true
	}
	delete(paths, "")
	return paths
}
