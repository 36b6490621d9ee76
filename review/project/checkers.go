package project

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/duplicates"
	"github.com/orangu/orangu/review/policy"
)

// checkers lists those that run beside the reviewer.
func (p *Project) checkers(policy.Policy) ([]check.Checker, error) {
	builtIn := []check.Checker{
		duplicates.Checker,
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
