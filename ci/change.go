package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review/git"
)

// selectChange finds the pipeline's change from commits alone, and fetches what the checkout lacks.
// A base or All in the options overrides the event.
func (s *Step) selectChange(ctx context.Context, options ReviewOptions) (git.Selection, error) {
	repo, err := s.project.Repo()
	if err != nil {
		return git.Selection{}, err
	}
	pipeline := s.pipeline
	wanted := pipeline.commits(options.All)
	if wanted.Head == "" {
		wanted.Head = repo.Commit(ctx, "HEAD")
	}
	if err := repo.FetchHead(ctx, wanted); err != nil {
		return git.Selection{}, err
	}
	selection := git.Selection{Head: wanted.Head, All: options.All, AllowBehind: true, Request: pipeline.Request}
	var base git.Ref
	eventHasBase := wanted.Target != "" || wanted.Start != ""
	if options.Base != "" {
		if base, err = fetchNamedBase(ctx, repo, wanted, options.Base); err != nil {
			return git.Selection{}, err
		}
		// One workflow serves requests and pushes alike, and on a push to the named branch that holds the head.
		mergeBase, _ := repo.MergeBase(ctx, base, wanted.Head) // the review reports a missing one
		if mergeBase != wanted.Head || options.All || !eventHasBase && !pipeline.Whole {
			selection.Base, selection.BaseName, selection.MustDiffer = base.Commit, base.Name, true
			return selection, nil
		}
		s.project.Warn(base.Name + " already contains the head, so the event decides what is reviewed")
	}
	switch {
	case eventHasBase:
		base, err = s.fetchEventsBase(ctx, repo, wanted)
		selection.Base, selection.BaseName = base.Commit, base.Name
		selection.Direct = wanted.Target == "" && pipeline.Request == 0
	case options.All || pipeline.Whole:
		selection.All = true
	case pipeline.Platform != "":
		err = fmt.Errorf("the %q event does not say what changed; pass --base REF, or --all", pipeline.Event)
	default:
		err = errors.New("this is not a job of GitHub, GitLab or Gitea; pass --base REF, or --all")
	}
	return selection, err
}

// commits gives what the event says about the change.
func (p Pipeline) commits(all bool) git.Range {
	wanted := git.Range{
		Head: p.Head, Target: p.Target, Start: p.Start, Upstream: p.Upstream,
		// What a push comes after is the author's own commit, which must not supply the policy.
		NeedsTarget: p.Request == 0,
	}
	// Files that are read whole still take their policy from somewhere.
	if all && p.Start == "" && !p.Whole {
		wanted.Target = cmp.Or(p.Target, p.DefaultBranch)
	}
	if p.Platform == forge.GitHub || p.Platform == forge.Gitea {
		wanted.Site, wanted.Token = strings.TrimSuffix(p.Web, "/"+p.Project), p.Token
	}
	return wanted
}

func (s *Step) fetchEventsBase(ctx context.Context, repo *git.Repo, wanted git.Range) (git.Ref, error) {
	base, err := repo.FetchBase(ctx, wanted)
	if err != nil {
		return git.Ref{}, err
	}
	if s.pipeline.Request > 0 && base.Commit == wanted.Start && base.Name != "origin/"+wanted.Target {
		s.project.Warn("the target branch could not be used, so policy comes from the pull request's base commit " + base.Name)
	}
	return base, nil
}

// fetchNamedBase tries the name as a branch of origin before it takes a tag's word for it,
// since anyone who can push may make a tag under any name.
func fetchNamedBase(ctx context.Context, repo *git.Repo, wanted git.Range, name string) (git.Ref, error) {
	wanted.Target, wanted.Start, wanted.Upstream = strings.TrimPrefix(name, "origin/"), "", ""
	if git.IsCommitID(name) {
		wanted.Target, wanted.Start = "", name
		return repo.FetchBase(ctx, wanted)
	}
	local, err := repo.Base(ctx, name)
	if err != nil && strings.HasPrefix(name, "HEAD") {
		return repo.DeepenFor(ctx, wanted, name)
	}
	if err != nil {
		return repo.FetchBase(ctx, wanted)
	}
	if repo.Commit(ctx, "refs/tags/"+name) != "" {
		if branch, err := repo.FetchBase(ctx, wanted); err == nil {
			return branch, nil
		}
	}
	return local, repo.Deepen(ctx, wanted, local)
}
