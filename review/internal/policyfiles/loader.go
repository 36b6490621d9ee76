// Package policyfiles loads a repository's policy from the files of a tree.
//
// The same code (reading.go) reads any tree, and leaves out each part of the policy that has a mistake. A review uses
// it twice. [Loader.Load] reads the base, whose policy judges the change. The checker of a [Proposal] reads the tree as
// it would be after the merge, and reports any mistake there (checker.go). As a result, a change that passes cannot
// keep the next review from starting, and a change that fixes a broken policy can still be reviewed.
package policyfiles

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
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
	// Checkers lists a review's checkers under the given policy, including the proposal's checker.
	Checkers func(context.Context, policy.Policy, *Proposal) ([]check.Checker, error)
	// Root is the top of the working tree.
	Root string
	Warn warn.Func
}

// Base is the tree whose policy applies.
type Base struct {
	Tree *git.Tree
	// Name is the branch's name, for messages. It is empty for HEAD.
	Name string
}

func (b Base) name() string { return cmp.Or(b.Name, "HEAD") }

// Read returns the part of the policy that does not depend on the change: orangu.conf on top of the user's file, plus
// the texts of the calibration and the team's rules. It fails if a file cannot be read.
func (l Loader) Read(base Base) (policy.Policy, error) {
	r := l.newReading(base.Tree, " on "+base.name())
	r.readSettings()
	l.warnOf(r, base)
	r.policy.Calibration = r.calibration
	return r.policy, cmp.Or(r.failure, r.mistakes.stopping(anyReview))
}

// Change is the change for which policy is loaded.
type Change struct {
	Base    Base
	Entries []change.Entry
	// Merged returns the base's tree as it would be with the change merged.
	Merged func(context.Context) (*git.Tree, error)
}

// paths lists the changed paths, including both names of a renamed file.
func (c Change) paths() []string {
	var paths []string
	for _, entry := range c.Entries {
		paths = append(paths, entry.Path())
		if entry.Status() == change.Renamed {
			paths = append(paths, entry.Old.Path)
		}
	}
	return paths
}

// Loaded is the policy and the checkers for one change.
type Loaded struct {
	Policy policy.Policy
	// Checkers is valid only if CheckersErr is nil. A person's review uses no checkers, so it can ignore the error.
	Checkers    []check.Checker
	CheckersErr error
}

// Load returns the policy of a change's base. A mistake in that policy is an error, unless the change tries to fix one.
// In that case the broken parts are left out. The change's own versions are never used instead, since a change could
// then set the rules that it is judged by.
func (l Loader) Load(ctx context.Context, of Change) (Loaded, error) {
	proposal := &Proposal{loader: l, change: of}
	r := l.newReading(of.Base.Tree, " on "+of.Base.name())
	r.readAll(ctx, of.paths(), proposal)
	l.warnOf(r, of.Base)
	if r.failure != nil {
		return Loaded{}, r.failure
	}
	proposal.calibration = r.calibration

	var err error
	if proposal.isFix, err = proposal.addresses(ctx, r.mistakes); err != nil {
		return Loaded{}, err
	}
	if proposal.isFix {
		for _, each := range r.mistakes {
			l.Warn.Say(fmt.Sprintf("this change is reviewed without a broken part of the policy, which it has to fix: %v", each.err))
		}
		return Loaded{Policy: r.policy, Checkers: r.checkers}, nil
	}
	if err := r.mistakes.stopping(anyReview); err != nil {
		return Loaded{}, err
	}
	// Only the repair pass reads a calibration, and it refuses a broken one itself.
	r.policy.Calibration = r.calibration
	return Loaded{Policy: r.policy, Checkers: r.checkers, CheckersErr: r.mistakes.stopping(checkers)}, nil
}

// warnOf warns about settings that have no effect: local edits to orangu.conf, and ignored keys in the base's file.
func (l Loader) warnOf(r *reading, base Base) {
	// Whoever edits policy on a branch expects it to apply, and should hear that it does not yet.
	local := cmp.Or(l.File, r.conf.name, config.FileName)
	edited, err := textfile.Read(filepath.Join(l.Root, local), config.MaxBytes)
	if err == nil && !slices.Equal(strings.Fields(edited), strings.Fields(r.conf.text)) {
		l.Warn.Say(fmt.Sprintf("%s here differs from the one on %s, whose policy applies", local, base.name()))
	}
	for _, warning := range r.conf.Warnings {
		l.Warn.Say(warning)
	}
}
