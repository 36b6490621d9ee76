package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/github"
	"github.com/orangu/orangu/forge/gitlab"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

// PlanPipeline plans the pipeline's change from commits alone, and fetches
// what the checkout lacks. A base or All in the selection overrides the event.
func (w *Workspace) PlanPipeline(ctx context.Context, pipeline ci.Pipeline, selection git.Selection) (*Plan, error) {
	if w.repoErr != nil {
		return nil, w.repoErr
	}
	wanted := git.Range{Head: cmp.Or(pipeline.Head, w.repo.Commit(ctx, "HEAD")), Target: pipeline.Target, Start: pipeline.Start}
	wanted.NeedsTarget, wanted.Upstream = pipeline.Request == 0, pipeline.Upstream
	if selection.All && wanted.Target == "" && wanted.Start == "" && !pipeline.Whole {
		wanted.Target = pipeline.DefaultBranch
	}
	if pipeline.Platform == forge.GitHub {
		wanted.Site, wanted.Token = strings.TrimSuffix(pipeline.Web, "/"+pipeline.Project), pipeline.Token
	}
	if err := w.repo.FetchHead(ctx, wanted); err != nil {
		return nil, err
	}
	var (
		base git.Ref
		err  error
	)
	switch {
	case selection.Base != "":
		base, err = w.namedBase(ctx, wanted, selection.Base)
	case wanted.Target != "" || wanted.Start != "":
		if base, err = w.repo.FetchBase(ctx, wanted); err == nil && pipeline.Request > 0 && base.Commit == wanted.Start && base.Name != "origin/"+wanted.Target {
			w.options.Warn("the target branch could not be used, so policy comes from the request's base commit " + base.Name)
		}
	case selection.All || pipeline.Whole:
		selection.All = true
	case pipeline.Platform != "":
		err = fmt.Errorf("the %q event does not say what changed; pass --base REF, or --all", pipeline.Event)
	default:
		err = errors.New("this is neither GitHub Actions nor GitLab CI; pass --base REF, or --all")
	}
	if err != nil {
		return nil, err
	}
	selection.Head, selection.Base, selection.AllowBehind = wanted.Head, base.Commit, true
	plan, err := w.Plan(ctx, selection)
	if err == nil {
		plan.Scope.BaseRef, plan.Scope.Request = cmp.Or(base.Name, plan.Scope.BaseRef), pipeline.Request
	}
	return plan, err
}

// namedBase tries the name as a branch of origin before it takes a tag's word for it.
func (w *Workspace) namedBase(ctx context.Context, wanted git.Range, name string) (git.Ref, error) {
	local, localErr := w.repo.Base(ctx, name)
	wanted.Target, wanted.Start, wanted.Upstream = strings.TrimPrefix(name, "origin/"), "", ""
	switch {
	case git.IsCommitID(name):
		wanted.Target, wanted.Start = "", name
		return w.repo.FetchBase(ctx, wanted)
	case localErr != nil && strings.HasPrefix(name, "HEAD"):
		return w.repo.DeepenFor(ctx, wanted, name)
	case localErr != nil || w.repo.Commit(ctx, "refs/tags/"+name) != "":
		if base, err := w.repo.FetchBase(ctx, wanted); err == nil || localErr != nil {
			return base, err
		}
	}
	return local, w.repo.Deepen(ctx, wanted, local)
}

// Shard narrows the plan to one of count parts of about equal cost.
func (p *Plan) Shard(index, count int) {
	// A check costs about as much as this many bytes of prompt, and no prompt is endless.
	const checkBytes, mostBytes = 800, 256 << 10
	costs, instructions := make([]int, len(p.Items)), sha256.New()
	fmt.Fprint(instructions, p.Policy.Duplicates)
	for i, item := range p.Items {
		fmt.Fprintf(instructions, "%q", p.Rules.InstructionsFor(item.Path()))
		if len(item.Categories) > 0 {
			before, after, _ := p.Source.Load(item.Entry) // the review reports a file that cannot be read
			costs[i] = min(max(len(before.Data), len(after.Data)), mostBytes) + checkBytes*len(item.Categories)
		}
	}
	p.Scope.Shard, p.Items = review.Split(p.Items, costs, index, count)
	p.Scope.Shard.Instructions = fmt.Sprintf("%x", instructions.Sum(nil)[:8])
}

// Anchor marks the findings on whose lines a forge will take a comment.
func (w *Workspace) Anchor(ctx context.Context, items []change.Item, report *review.Report) {
	for i, item := range items {
		var findings []*review.Finding
		for _, check := range report.Files[i].Checks {
			for j := range check.Findings {
				findings = append(findings, &check.Findings[j])
			}
		}
		w.warnOn(w.repo.Anchor(ctx, item.Entry, findings), "the findings in "+item.Path()+" go to the summary only")
	}
}

// RefuseTracked keeps a change from supplying a file that orangu would trust or write through.
func (w *Workspace) RefuseTracked(ctx context.Context, path string) error {
	for _, name := range w.inTree(path) {
		tracked, err := w.repo.Tracked(ctx, name)
		if err != nil {
			return err
		}
		if len(tracked) > 0 || w.belowTrackedLink(ctx, name) {
			return fmt.Errorf("the repository tracks %s, so a change could supply its own results there; choose a path that git does not track", path)
		}
	}
	return nil
}

// Address finds the forge that the repository lives on.
func (w *Workspace) Address(ctx context.Context) (forge.Address, error) {
	if w.repoErr != nil {
		return forge.Address{}, w.repoErr
	}
	return ci.Locate(w.repo.Setting(ctx, "remote.origin.url"), w.Config.Platform)
}

// Forge connects to the project that the repository lives on.
func (w *Workspace) Forge(ctx context.Context) (forge.Address, forge.Forge, error) {
	address, err := w.Address(ctx)
	if err != nil {
		return address, nil, err
	}
	project, err := OpenForge(address)
	return address, project, err
}

// OpenForge connects to a project, or says which token is missing.
func OpenForge(address forge.Address) (forge.Forge, error) {
	switch {
	case address.Platform == forge.GitHub && address.Token != "":
		return github.New(address)
	case address.Platform == forge.GitHub:
		return nil, errors.New("there is no token for GitHub; set GITHUB_TOKEN (GH_HOST and GH_ENTERPRISE_TOKEN for a server of your own), or run `gh auth login`")
	case address.Token == "":
		return nil, errors.New("there is no token for GitLab; set GITLAB_TOKEN, and GITLAB_HOST for a server of your own (CI_JOB_TOKEN cannot post comments)")
	}
	return gitlab.New(address)
}
