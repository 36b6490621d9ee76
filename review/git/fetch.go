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

// IsCommitID reports whether text is a full SHA-1 or SHA-256 commit hash.
func IsCommitID(text string) bool { return commitID.MatchString(text) }

// Range is a change as a pipeline describes it.
type Range struct {
	Head string
	// Target is the branch on origin that the change will be merged into. Start is a commit that precedes the change.
	// Only one of the two is required.
	Target, Start string
	// NeedsTarget is set if Start is a commit of the change itself, and so cannot stand in for Target.
	NeedsTarget bool
	// Upstream, when set, is the URL of the repository that has Target, and is used instead of origin.
	Upstream string
	// Token, when set, is offered to Site if origin refuses the checkout's own credentials.
	Site, Token string
}

// FetchHead fetches the range's head commit, unless the repository already has it.
func (r *Repo) FetchHead(ctx context.Context, wanted Range) error {
	return r.fetchCommit(ctx, wanted, wanted.Head)
}

// FetchHeadFrom is FetchHead for a commit that origin publishes under a ref, such as a pull request's head. It creates
// no local ref.
func (r *Repo) FetchHeadFrom(ctx context.Context, wanted Range, ref string) error {
	if IsCommitID(wanted.Head) && r.Commit(ctx, wanted.Head) == "" {
		_ = r.fetch(ctx, wanted, firstDepth, ref) // on failure, FetchHead tries the commit's ID and reports the error
	}
	return r.FetchHead(ctx, wanted)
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

// firstDepth is enough to reach the merge base of most changes. Deepen fetches more for the rest.
const firstDepth = "--depth=64"

// FetchBase brings in the base and the history down to the merge base. It
// leaves the working tree and the local branches alone.
func (r *Repo) FetchBase(ctx context.Context, wanted Range) (Ref, error) {
	if wanted.Target == "" {
		return r.fetchStart(ctx, wanted, nil)
	}
	// If the fetch fails, use the checkout's existing copy of the target branch.
	target, fetchErr := r.fetchTarget(ctx, wanted)
	if target.Commit == "" && wanted.NeedsTarget {
		return target, fmt.Errorf("the branch %s cannot be fetched, so name a base with --base REF: %w",
			wanted.Target, cmp.Or(fetchErr, ErrNoBase))
	}
	if target.Commit == "" {
		return r.fetchStart(ctx, wanted, fetchErr)
	}
	if err := r.Deepen(ctx, wanted, target); err != nil {
		return target, err
	}
	// A target that already contains the head would make the change look empty.
	mergeBase, _ := r.MergeBase(ctx, target, wanted.Head) // Select reports a missing merge base
	if mergeBase == wanted.Head && wanted.Start != "" {
		return r.fetchStart(ctx, wanted, fetchErr)
	}
	return target, nil
}

// fetchTarget fetches the target branch. Even on an error, it returns the branch's commit if the checkout already has
// one.
func (r *Repo) fetchTarget(ctx context.Context, wanted Range) (Ref, error) {
	tracking := "refs/remotes/origin/" + wanted.Target
	if wanted.Upstream != "" {
		tracking = "refs/orangu/target"
	}
	err := r.fetch(ctx, wanted, firstDepth, "+refs/heads/"+wanted.Target+":"+tracking)
	return Ref{Name: "origin/" + wanted.Target, Commit: r.Commit(ctx, tracking)}, err
}

// fetchStart takes the range's start as the base. targetErr is why the target could not be fetched, if it was tried.
func (r *Repo) fetchStart(ctx context.Context, wanted Range, targetErr error) (Ref, error) {
	if wanted.Start == "" {
		return Ref{}, cmp.Or(targetErr, ErrNoBase)
	}
	if err := r.fetchCommit(ctx, wanted, wanted.Start); err != nil {
		return Ref{}, fmt.Errorf("the base cannot be fetched, so name one with --base REF: %w",
			errors.Join(targetErr, err))
	}
	base := Ref{Name: wanted.Start[:8], Commit: wanted.Start}
	return base, r.Deepen(ctx, wanted, base)
}

// Deepen fetches more of a shallow clone's history until base and head are connected.
func (r *Repo) Deepen(ctx context.Context, wanted Range, base Ref) error {
	for _, depth := range []string{"--deepen=64", "--deepen=1024", "--unshallow"} {
		if !r.cutBetween(ctx, base.Commit, wanted.Head) {
			return nil
		}
		if err := r.fetch(ctx, wanted, depth, base.Commit, wanted.Head); err != nil {
			return fmt.Errorf("the shallow checkout cannot be deepened, so check out the full history: %w", err)
		}
	}
	return nil
}

// cutBetween reports whether a shallow clone's history is cut off before the two commits meet.
func (r *Repo) cutBetween(ctx context.Context, base, head string) bool {
	// rev-list treats a commit at the shallow boundary as having no parents.
	return r.Shallow(ctx) && r.optional(ctx, "rev-list", "--max-parents=0", base+"..."+head, "--") != ""
}

// DeepenFor fetches more history to find a base such as HEAD~1 that lies beyond a shallow clone's boundary.
func (r *Repo) DeepenFor(ctx context.Context, wanted Range, name string) (Ref, error) {
	if err := r.fetch(ctx, wanted, "--deepen=1024", wanted.Head); err != nil {
		return Ref{}, err
	}
	return r.Base(ctx, name)
}

// fetch brings in commits or refspecs. The depth applies only to a shallow clone, so that a full one stays full.
func (r *Repo) fetch(ctx context.Context, wanted Range, depth string, refs ...string) error {
	args := []string{
		"-c", "core.hooksPath=" + os.DevNull,
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
	}
	if r.Shallow(ctx) {
		args = append(args, depth)
	}
	call := invocation{args: slices.Concat(args, []string{"--", cmp.Or(wanted.Upstream, "origin")}, refs)}
	_, err := r.invoke(ctx, call)
	if err == nil {
		return nil
	}
	// Retry on origin, since a commit may exist only in the fork. Never take a branch from the fork, or its author
	// could choose the base.
	isBranch := strings.HasPrefix(refs[0], "+")
	if wanted.Upstream != "" && !isBranch {
		wanted.Upstream = ""
		return r.fetch(ctx, wanted, depth, refs...)
	}
	if wanted.Token == "" || wanted.Site == "" {
		return err
	}
	call.env = wanted.credentials()
	if _, tokenErr := r.invoke(ctx, call); tokenErr != nil {
		return err
	}
	return nil
}

// credentials offers the token to the site through the environment, since any process can read another's arguments.
func (wanted Range) credentials() []string {
	encoded := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + wanted.Token))
	key := "http." + wanted.Site + "/.extraheader"
	return []string{
		"GIT_CONFIG_COUNT=2",
		// An empty value clears the headers that the checkout has set.
		"GIT_CONFIG_KEY_0=" + key, "GIT_CONFIG_VALUE_0=",
		"GIT_CONFIG_KEY_1=" + key, "GIT_CONFIG_VALUE_1=Authorization: Basic " + encoded,
	}
}
