package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
)

// Plan is a change that is ready for review, under the base branch's policy.
type Plan struct {
	auto.Job
	Policy config.Policy
	// Base is the tree that the policy comes from.
	Base   *git.Tree
	reader *git.Reader
	// allItems is the whole change, of which Items may be a shard. commit is set if that, and not the index, is reviewed.
	allItems []change.Item
	commit   string
}

// Close releases the repository.
func (p *Plan) Close() error { return p.reader.Close() }

// Unreviewed is the report of a plan that was never started.
func (p *Plan) Unreviewed(version string) *review.Report {
	report := &review.Report{Scope: p.Scope, Version: version}
	for _, item := range p.Items {
		file := review.NewFile(item)
		for i, category := range item.Categories {
			file.Checks[i] = review.Unfinished(category, review.Gap{Reason: review.NotReviewed, Detail: "The review was not started."})
		}
		report.Files = append(report.Files, file)
	}
	return report
}

// Plan finds the selected files and what is to be asked about each.
func (w *Workspace) Plan(ctx context.Context, selection git.Selection) (*Plan, error) {
	if w.repoErr != nil {
		return nil, w.repoErr
	}
	selection.Private = w.homeInTree
	selected, err := w.repo.Select(ctx, selection)
	if err != nil {
		return nil, err
	}
	// An interrupt must cancel checks, not make their files unreadable.
	reader, err := w.repo.NewReader(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	plan := &Plan{Job: auto.Job{Scope: selected.Scope, Source: reader}, reader: reader, commit: selection.Head}
	if err := w.applyPolicy(ctx, plan, selected.Entries); err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	return plan, nil
}

// applyPolicy reads only from the base, so that a change cannot pick its own judge.
func (w *Workspace) applyPolicy(ctx context.Context, plan *Plan, entries []change.Entry) (err error) {
	if plan.Base, err = w.repo.Tree(ctx, plan.reader, plan.Scope.Policy); err != nil {
		return err
	}
	shared, err := w.repositoryPolicy(plan.Base, cmp.Or(plan.Scope.BaseRef, "HEAD"))
	if err != nil {
		return err
	}
	plan.Policy = w.Config.Policy.Under(shared)
	plan.Rules = plan.Policy.Rules()

	var paths []string
	for _, entry := range entries {
		if paths = append(paths, entry.Path()); entry.Status() == change.Renamed {
			paths = append(paths, entry.Old.Path)
		}
	}
	if plan.Rules.Guides, err = plan.Base.Guides(paths); err != nil {
		return err
	}
	if plan.Rules.Generated, err = plan.Base.Generated(ctx, paths); err != nil {
		return err
	}
	plan.Items = plan.Rules.Plan(entries)
	plan.allItems = plan.Items
	plan.Waivers, err = baseline(plan.Base)
	return err
}

// standingPolicy is the policy that a review against the default branch would have.
func (w *Workspace) standingPolicy(ctx context.Context) (config.Policy, error) {
	if w.repo == nil {
		return w.Config.Policy, nil
	}
	base, _ := w.repo.Base(ctx, "") // with none, HEAD's policy applies
	reader, err := w.repo.NewReader(ctx)
	if err != nil {
		return config.Policy{}, err
	}
	defer reader.Close()
	tree, err := w.repo.Tree(ctx, reader, cmp.Or(base.Commit, w.repo.Commit(ctx, "HEAD")))
	if err != nil {
		return config.Policy{}, err
	}
	shared, err := w.repositoryPolicy(tree, cmp.Or(base.Name, "HEAD"))
	return w.Config.Policy.Under(shared), err
}

func baseline(base *git.Tree) (review.Waivers, error) {
	name, ok := base.Named(export.BaselineName)["."]
	if !ok {
		return review.Waivers{}, nil
	}
	text, err := base.Text(name)
	if err != nil {
		return nil, err
	}
	waivers, err := export.ReadBaseline(text)
	if err != nil {
		return nil, fmt.Errorf("%s on the base branch: %w", name, err)
	}
	return waivers, nil
}

func (w *Workspace) repositoryPolicy(base *git.Tree, baseName string) (config.Policy, error) {
	name := base.Named(config.FileName)["."]
	if base.Has(w.policyFile) {
		name = w.policyFile
	}
	local := cmp.Or(w.policyFile, name, config.FileName)
	var text string
	if name != "" {
		var err error
		if text, err = base.Text(name); err != nil {
			return config.Policy{}, err
		}
	}
	if edited, err := readText(filepath.Join(w.Root, local), config.MaxBytes); err == nil && !sameWords(edited, text) {
		w.options.Warn(fmt.Sprintf("%s here differs from the one on %s, whose policy applies", local, baseName))
	}
	file, err := w.parse(fmt.Sprintf("%s on %s", name, baseName), text, config.FromRepository)
	return file.Policy, err
}

func sameWords(a, b string) bool {
	return slices.Equal(strings.Fields(a), strings.Fields(b))
}
