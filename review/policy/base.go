package policy

import (
	"context"
	"fmt"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

// WithBase adds what the base branch says about the changed files outside orangu.conf:
// its AGENTS.md files, the files that it marks as generated, and its baseline.
func (p Policy) WithBase(ctx context.Context, base *git.Tree, changed []change.Entry) (Policy, error) {
	var paths []string
	for _, entry := range changed {
		paths = append(paths, entry.Path())
		if entry.Status() == change.Renamed {
			paths = append(paths, entry.Old.Path)
		}
	}
	var err error
	if p.Guides, err = base.Guides(paths); err != nil {
		return Policy{}, err
	}
	if p.Generated, err = base.Generated(ctx, paths); err != nil {
		return Policy{}, err
	}
	if p.Baseline, err = readBaseline(base); err != nil {
		return Policy{}, err
	}
	return p, nil
}

// TeamRulesFolder is where a repository keeps structural rules of its own.
const TeamRulesFolder = ".orangu/rules/"

// WithTeamRules adds the files of the base branch's own rules. It does not look at what they say.
func (p Policy) WithTeamRules(base *git.Tree) (Policy, error) {
	files, err := base.Below(TeamRulesFolder)
	if err != nil {
		return Policy{}, err
	}
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "\r\n", "\n")
	}
	p.TeamRules = files
	return p, nil
}

func readBaseline(base *git.Tree) (review.Waivers, error) {
	name, found := base.Named(review.BaselineName)["."]
	if !found {
		return review.Waivers{}, nil
	}
	text, err := base.Text(name)
	if err != nil {
		return nil, err
	}
	baseline, err := review.ParseBaseline(text)
	if err != nil {
		return nil, fmt.Errorf("%s on the base branch: %w", name, err)
	}
	return baseline.Waivers(), nil
}
