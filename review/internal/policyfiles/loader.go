// Package policyfiles loads a repository's policy from the files of a commit.
package policyfiles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/warn"
	"github.com/orangu/orangu/review/policy"
)

// Loader loads policy for one user.
type Loader struct {
	// User is the policy in the user's own file.
	User policy.Policy
	// File, when set, is the repository's file that the user has named in place of its orangu.conf.
	File string
	// Root is the top of the working tree.
	Root string
	Warn warn.Func
}

// Read lays the orangu.conf of a base over the user's policy, and adds the base's own rules.
func (l Loader) Read(base *git.Tree, baseName string) (policy.Policy, error) {
	baseName = cmp.Or(baseName, "HEAD")
	name := base.Named(config.FileName)["."]
	if base.Has(l.File) {
		name = l.File
	}
	var text string
	if name != "" {
		var err error
		if text, err = base.Text(name); err != nil {
			return policy.Policy{}, err
		}
	}
	// Whoever edits policy on a branch expects it to apply, and should hear that it does not yet.
	local := cmp.Or(l.File, name, config.FileName)
	edited, err := textfile.Read(filepath.Join(l.Root, local), config.MaxBytes)
	if err == nil && !slices.Equal(strings.Fields(edited), strings.Fields(text)) {
		l.Warn.Say(fmt.Sprintf("%s here differs from the one on %s, whose policy applies", local, baseName))
	}
	file, err := config.Parse(name+" on "+baseName, text, config.FromRepository)
	if err != nil {
		return policy.Policy{}, err
	}
	for _, warning := range file.Warnings {
		l.Warn.Say(warning)
	}
	if calibration, found := base.Named(policy.CalibrationName)["."]; found {
		if file.Policy.Calibration, err = base.Text(calibration); err != nil {
			return policy.Policy{}, err
		}
	}
	return l.User.Under(file.Policy).WithTeamRules(base)
}
