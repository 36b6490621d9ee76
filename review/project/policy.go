package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/policy"
)

// Policy is what orangu.conf and a team's rules would say about a review against the default branch.
func (p *Project) Policy(ctx context.Context) (policy.Policy, error) {
	if errors.Is(p.repoErr, git.ErrRefused) {
		return policy.Policy{}, p.repoErr
	}
	if p.repoErr != nil {
		return p.settings.File.Policy, nil
	}
	base, _ := p.repo.Base(ctx, "") // with none, HEAD's policy applies
	reader, err := p.repo.NewReader(ctx)
	if err != nil {
		return policy.Policy{}, err
	}
	defer reader.Close()
	tree, err := p.repo.Tree(ctx, reader, cmp.Or(base.Commit, p.repo.Commit(ctx, "HEAD")))
	if err != nil {
		return policy.Policy{}, err
	}
	return p.policyOn(tree, base.Name)
}

// policyOn lays the orangu.conf of a base over the user's policy, and adds the base's own rules.
func (p *Project) policyOn(base *git.Tree, baseName string) (policy.Policy, error) {
	baseName = cmp.Or(baseName, "HEAD")
	name := base.Named(config.FileName)["."]
	if base.Has(p.policyFile) {
		name = p.policyFile
	}
	var text string
	if name != "" {
		var err error
		if text, err = base.Text(name); err != nil {
			return policy.Policy{}, err
		}
	}
	// Whoever edits policy on a branch expects it to apply, and should hear that it does not yet.
	local := cmp.Or(p.policyFile, name, config.FileName)
	edited, err := textfile.Read(filepath.Join(p.root, local), config.MaxBytes)
	if err == nil && !slices.Equal(strings.Fields(edited), strings.Fields(text)) {
		p.Warn(fmt.Sprintf("%s here differs from the one on %s, whose policy applies", local, baseName))
	}
	file, err := p.parse(name+" on "+baseName, text, config.FromRepository)
	if err != nil {
		return policy.Policy{}, err
	}
	if calibration, found := base.Named(policy.CalibrationName)["."]; found {
		if file.Policy.Calibration, err = base.Text(calibration); err != nil {
			return policy.Policy{}, err
		}
	}
	return p.settings.File.Policy.Under(file.Policy).WithTeamRules(base)
}
