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
	baseline, err := readBaseline(base)
	if err != nil {
		return Policy{}, err
	}
	p.Baseline, p.Rejected = baseline.Waivers(), rejectedIn(baseline)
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

func readBaseline(base *git.Tree) (review.Baseline, error) {
	name, found := base.Named(review.BaselineName)["."]
	if !found {
		return review.Baseline{}, nil
	}
	text, err := base.Text(name)
	if err != nil {
		return review.Baseline{}, err
	}
	baseline, err := review.ParseBaseline(text)
	if err != nil {
		return review.Baseline{}, fmt.Errorf("%s on the base branch: %w", name, err)
	}
	return baseline, nil
}

// rejectedIn leaves out the findings of rules, which no model has made or would repeat.
func rejectedIn(baseline review.Baseline) map[string][]review.BaselineEntry {
	rejected := map[string][]review.BaselineEntry{}
	for _, entry := range baseline.Findings {
		if entry.Reason != "" && entry.Rule == "" {
			rejected[entry.Path] = append(rejected[entry.Path], entry)
		}
	}
	return rejected
}
