package project

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/duplicates"
	"github.com/orangu/orangu/review/check/rules/callers"
	"github.com/orangu/orangu/review/check/rules/lockfile"
	"github.com/orangu/orangu/review/check/rules/secrets"
	"github.com/orangu/orangu/review/check/rules/syntax"
	"github.com/orangu/orangu/review/check/rules/text"
	"github.com/orangu/orangu/review/policy"
)

// checkers lists those that run beside the reviewer.
func (p *Project) checkers(policy.Policy) ([]check.Checker, error) {
	builtIn := []check.Checker{
		callers.Checker,
		duplicates.Checker,
		secrets.Checker,
		text.Checker,
		lockfile.Checker,
		syntax.Checker,
	}
	return slices.Concat(builtIn, p.options.Checkers), nil
}

// Rules lists the rules that a review against the default branch would know.
func (p *Project) Rules(ctx context.Context) ([]check.Rule, error) {
	standing, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	checkers, err := p.checkers(standing)
	if err != nil {
		return nil, err
	}
	var rules []check.Rule
	for _, checker := range checkers {
		rules = append(rules, checker.Rules...)
	}
	return rules, nil
}
