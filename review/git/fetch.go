package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// IsCommitID reports whether text is a commit's full name.
func IsCommitID(text string) bool { return commitID.MatchString(text) }

// Range is a change as a pipeline describes it.
type Range struct {
	Head string
	// Target is the branch on origin that the change is meant for, and Start a
	// commit that it comes after. One of them is enough.
	Target, Start string
	// NeedsTarget is set if Start is a commit of the change itself, and so cannot stand in for Target.
	NeedsTarget bool
	// Upstream, when set, is the address that has Target, in place of origin.
	Upstream string
	// Token, when set, is offered to Site if origin refuses the checkout's own credentials.
	Site, Token string
}

// FetchHead makes sure that the range's head is here.
func (r *Repo) FetchHead(ctx context.Context, wanted Range) error {
	return r.fetchCommit(ctx, wanted, wanted.Head)
}

func (r *Repo) fetchCommit(ctx context.Context, wanted Range, id string) error {
	if !IsCommitID(id) {
		return fmt.Errorf("the pipeline gives %q as a commit, which is not one", id)
	}
	if r.Commit(ctx, id) != "" {
		return nil
	}
	return r.fetch(ctx, wanted, firstDepth, id)
}

const firstDepth = "--depth=64"

// FetchBase brings in the base and the history down to the merge base. It
// leaves the working tree and the local branches alone.
func (r *Repo) FetchBase(ctx context.Context, wanted Range) (Ref, error) {
	var targetErr error
	if wanted.Target != "" {
		tracking := "refs/remotes/origin/" + wanted.Target
		if wanted.Upstream != "" {
			tracking = "refs/orangu/target"
		}
		targetErr = r.fetch(ctx, wanted, firstDepth, "+refs/heads/"+wanted.Target+":"+tracking)
		if base := (Ref{"origin/" + wanted.Target, r.Commit(ctx, tracking)}); base.Commit != "" {
			if err := r.Deepen(ctx, wanted, base); err != nil {
				return base, err
			}
			// A target that holds the head already would make the change look empty.
			if mergeBase, _ := r.MergeBase(ctx, base, wanted.Head); mergeBase != wanted.Head || wanted.Start == "" {
				return base, nil
			}
		} else if wanted.NeedsTarget {
			return base, fmt.Errorf("the branch %s cannot be fetched, so name a base with --base REF: %w", wanted.Target, cmp.Or(targetErr, ErrNoBase))
		}
	}
	if wanted.Start == "" {
		return Ref{}, cmp.Or(targetErr, ErrNoBase)
	}
	if err := r.fetchCommit(ctx, wanted, wanted.Start); err != nil {
		return Ref{}, fmt.Errorf("the base cannot be fetched, so name one with --base REF: %w", errors.Join(targetErr, err))
	}
	base := Ref{wanted.Start[:8], wanted.Start}
	return base, r.Deepen(ctx, wanted, base)
}

// Deepen fetches until no cut in a shallow history lies between base and head.
func (r *Repo) Deepen(ctx context.Context, wanted Range, base Ref) error {
	for _, depth := range []string{"--deepen=64", "--deepen=1024", "--unshallow"} {
		// To rev-list, a commit at the cut has no parents.
		if !r.Shallow(ctx) || r.optional(ctx, "rev-list", "--max-parents=0", base.Commit+"..."+wanted.Head, "--") == "" {
			return nil
		}
		if err := r.fetch(ctx, wanted, depth, base.Commit, wanted.Head); err != nil {
			return fmt.Errorf("the shallow checkout cannot be deepened, so check out the full history: %w", err)
		}
	}
	return nil
}

// DeepenFor finds a base that is named from HEAD, such as HEAD~1, beyond a shallow checkout's cut.
func (r *Repo) DeepenFor(ctx context.Context, wanted Range, name string) (Ref, error) {
	if err := r.fetch(ctx, wanted, "--deepen=1024", wanted.Head); err != nil {
		return Ref{}, err
	}
	return r.Base(ctx, name)
}

func (r *Repo) fetch(ctx context.Context, wanted Range, depth string, refs ...string) error {
	args := []string{"-c", "core.hooksPath=" + os.DevNull, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}
	if r.Shallow(ctx) {
		args = append(args, depth)
	}
	call := invocation{args: slices.Concat(args, []string{"--", cmp.Or(wanted.Upstream, "origin")}, refs)}
	_, err := r.invoke(ctx, call)
	if err != nil && wanted.Upstream != "" && !strings.HasPrefix(refs[0], "+") {
		wanted.Upstream = "" // the fork has its own commits
		return r.fetch(ctx, wanted, depth, refs...)
	}
	if err != nil && wanted.Token != "" && wanted.Site != "" {
		// Through the environment, since any process can read another's arguments.
		credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + wanted.Token))
		key := "http." + wanted.Site + "/.extraheader"
		call.env = []string{
			"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=" + key, "GIT_CONFIG_VALUE_0=",
			"GIT_CONFIG_KEY_1=" + key, "GIT_CONFIG_VALUE_1=Authorization: Basic " + credentials,
		}
		if _, again := r.invoke(ctx, call); again == nil {
			return nil
		}
	}
	return err
}
