package project

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers"
	"github.com/orangu/orangu/review/check/duplicates"
	"github.com/orangu/orangu/review/check/rules/callers"
	"github.com/orangu/orangu/review/check/rules/infrastructure"
	"github.com/orangu/orangu/review/check/rules/lockfile"
	"github.com/orangu/orangu/review/check/rules/secrets"
	"github.com/orangu/orangu/review/check/rules/structure"
	"github.com/orangu/orangu/review/check/rules/syntax"
	"github.com/orangu/orangu/review/check/rules/text"
	"github.com/orangu/orangu/review/check/tests"
	"github.com/orangu/orangu/review/internal/policyfiles"
	"github.com/orangu/orangu/review/policy"
)

// checkers lists the checkers that run besides the reviewer. The proposal is nil unless a change is being reviewed.
func (p *Project) checkers(ctx context.Context, basePolicy policy.Policy, proposal *policyfiles.Proposal) ([]check.Checker, error) {
	structural, err := structure.New(ctx, structure.Team{Folder: policy.TeamRulesFolder, Files: basePolicy.TeamRules})
	if err != nil {
		return nil, err
	}
	builtIn := []check.Checker{
		secrets.Checker,
		secrets.History,
		text.Checker,
		lockfile.Checker,
		syntax.Checker,
		structural,
		infrastructure.Checker,
		callers.Checker,
		proposal.Checker(),
		duplicates.Checker,
		tests.Checker(nil),
	}
	return slices.Concat(builtIn, analysers.Checkers(p.machine()), p.options.Checkers), nil
}
