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

// Rule is a checker's rule, with its effect under the project's policy.
type Rule struct {
	check.Rule
	Checker string `json:"checker"`
	// Analyser is set if the checker is a compiler or a linter, and the rule one of its codes.
	Analyser bool `json:"analyser,omitempty"`
	// Effect applies wherever no [path] section turns the rule off.
	Effect Effect `json:"effect"`
}

// GoesBy reports whether name is the rule's ID, its group or its checker.
// The name "analysers" matches the rules of every analyser.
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
	basePolicy, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	return p.rulesUnder(ctx, basePolicy)
}

// DraftRules is like Rules, but takes a team's rules from the working tree, so that they can be tried
// before they are merged. No review reads them from there.
func (p *Project) DraftRules(ctx context.Context) ([]Rule, error) {
	basePolicy, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	basePolicy.TeamRules = map[string]string{}
	folder := filepath.ToSlash(filepath.Clean(policy.TeamRulesFolder))
	err = fs.WalkDir(os.DirFS(p.root), folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		basePolicy.TeamRules[name], err = textfile.Read(filepath.Join(p.root, name), change.MaxFileBytes)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && len(basePolicy.TeamRules) == 0 {
		return nil, errors.New("the working tree has no " + policy.TeamRulesFolder)
	}
	if err != nil {
		return nil, err
	}
	return p.rulesUnder(ctx, basePolicy)
}

func (p *Project) rulesUnder(ctx context.Context, basePolicy policy.Policy) ([]Rule, error) {
	checkers, err := p.checkers(ctx, basePolicy, nil)
	if err != nil {
		return nil, err
	}
	basePolicy = run.ByChecker(basePolicy, checkers)
	var rules []Rule
	for _, checker := range checkers {
		for _, rule := range checker.Rules {
			rules = append(rules, Rule{
				Rule: rule, Checker: checker.Name, Analyser: checker.Group == analysers.Group, Effect: effectOf(rule, checker, basePolicy),
			})
		}
	}
	return rules, nil
}

func effectOf(rule check.Rule, checker check.Checker, basePolicy policy.Policy) Effect {
	if !basePolicy.Runs(checker.Name, checker.OptIn) || basePolicy.DisablesEverywhere(rule.ID) {
		return Off
	}
	_, ruling := basePolicy.Judge(checker.Name, rule.At(1, 1).Stated())
	if ruling == review.Block {
		return Blocks
	}
	return Advises
}
