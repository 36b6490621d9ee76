package policyfiles

import (
	"context"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/structure"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/policy"
)

var brokenPolicy = check.Rule{
	ID: "broken-policy", Category: change.Code, Severity: review.Major,
	Message: "Once this is merged, no review can begin, not even that of the change which mends it.",
}

// Checker reads the policy that a change proposes. That never judges the change, but it must be readable.
var Checker = check.Checker{Name: "policy", Version: 1, File: checkDraft, Rules: []check.Rule{brokenPolicy}}

func checkDraft(ctx context.Context, file *check.File) (check.Result, error) {
	side := file.Diff.Entry.New
	// The text of a link is no policy, and its target is checked only under its own name.
	if !side.Exists() || side.Kind == change.Symlink {
		return check.Finished(), nil
	}
	text := func() string { return strings.Join(file.Diff.Lines, "\n") + "\n" }
	var err error
	switch {
	case strings.EqualFold(side.Path, config.FileName):
		_, err = config.Parse(side.Path, text(), config.FromRepository)
	case strings.HasPrefix(side.Path, strings.TrimSuffix(policy.TeamRulesFolder, "/")+"/"):
		team := structure.Team{Folder: policy.TeamRulesFolder, Files: map[string]string{side.Path: text()}}
		_, err = structure.New(ctx, team)
	}
	if err == nil || ctx.Err() != nil {
		return check.Finished(), ctx.Err()
	}
	claim := brokenPolicy.At(0, 0)
	claim.Message = err.Error() + ". " + claim.Message
	return check.Finished(claim), nil
}
