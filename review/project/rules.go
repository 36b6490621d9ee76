package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

// Rule is a checker's rule, with what policy makes of it.
type Rule struct {
	check.Rule
	Checker string `json:"checker"`
	// Analyser is set if the checker is a compiler or a linter, and the rule one of its codes.
	Analyser bool `json:"analyser,omitempty"`
	// Effect holds wherever no [path] section turns the rule off.
	Effect Effect `json:"effect"`
}

// GoesBy reports whether a name is the rule's own, its group's or its checker's. "analysers" names those of every analyser.
func (r Rule) GoesBy(name string) bool {
	name = strings.ToLower(name)
	id := strings.ToLower(r.ID)
	return id == name || strings.HasPrefix(id, name+"/") || r.Checker == name || r.Analyser && name == analysers.Group
}

// Effect is what a rule's finding does to a review.
type Effect string

// The effects of a rule.
const (
	Blocks  Effect = "blocks"
	Advises Effect = "advises"
	Off     Effect = "off"
)

// Rules lists the rules that a review against the default branch would know.
func (p *Project) Rules(ctx context.Context) ([]Rule, error) {
	standing, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	return p.rulesUnder(ctx, standing)
}

// DraftRules is like Rules, but takes a team's rules from the working tree, so that they can be tried
// before they are merged. No review reads them from there.
func (p *Project) DraftRules(ctx context.Context) ([]Rule, error) {
	standing, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	standing.TeamRules = map[string]string{}
	folder := filepath.ToSlash(filepath.Clean(policy.TeamRulesFolder))
	err = fs.WalkDir(os.DirFS(p.root), folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		standing.TeamRules[name], err = textfile.Read(filepath.Join(p.root, name), change.MaxFileBytes)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && len(standing.TeamRules) == 0 {
		return nil, errors.New("the working tree has no " + policy.TeamRulesFolder)
	}
	if err != nil {
		return nil, err
	}
	return p.rulesUnder(ctx, standing)
}

func (p *Project) rulesUnder(ctx context.Context, standing policy.Policy) ([]Rule, error) {
	checkers, err := p.checkers(ctx, standing, nil)
	if err != nil {
		return nil, err
	}
	standing = run.ByChecker(standing, checkers)
	var rules []Rule
	for _, checker := range checkers {
		for _, rule := range checker.Rules {
			rules = append(rules, Rule{
				Rule: rule, Checker: checker.Name, Analyser: checker.Group == analysers.Group, Effect: effectOf(rule, checker, standing),
			})
		}
	}
	return rules, nil
}

func effectOf(rule check.Rule, checker check.Checker, standing policy.Policy) Effect {
	if !standing.Runs(checker.Name, checker.OptIn) || standing.DisablesEverywhere(rule.ID) {
		return Off
	}
	_, ruling := standing.Judge(checker.Name, rule.At(1, 1).Stated())
	if ruling == review.Block {
		return Blocks
	}
	return Advises
}
