// Package policyfiles loads a repository's policy from the files of a tree.
//
// One piece of code reads a tree, and leaves out each part that has a mistake (reading.go). It is used twice in a
// review. [Loader.Load] reads the base, whose policy judges the change. The checker of a [Proposal] reads the tree
// as it would be after the merge, and objects to any mistake there (checker.go). So no change that passes
// can keep the next review from beginning, and a change that fixes such a mistake can still be reviewed.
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
	// Checkers lists those of a review under a policy, with the proposal's among them.
	Checkers func(context.Context, policy.Policy, *Proposal) ([]check.Checker, error)
	// Root is the top of the working tree.
	Root string
	Warn warn.Func
}

// Base is the tree whose policy applies.
type Base struct {
	Tree *git.Tree
	// Name is its branch's, for messages. It is empty for HEAD.
	Name string
}

func (b Base) name() string { return cmp.Or(b.Name, "HEAD") }

// Read gives the part of the policy that holds for any change: orangu.conf laid over the user's file,
// with the texts of the calibration and of the team's rules. It refuses a file that cannot be read.
func (l Loader) Read(base Base) (policy.Policy, error) {
	r := l.newReading(base.Tree, " on "+base.name())
	r.readSettings()
	l.warnOf(r, base)
	r.policy.Calibration = r.calibration
	return r.policy, cmp.Or(r.failure, r.mistakes.stopping(anyReview))
}

// Change is what policy is loaded for.
type Change struct {
	Base    Base
	Entries []change.Entry
	// Merged gives the base's tree as it would be with the change merged.
	Merged func(context.Context) (*git.Tree, error)
}

// paths has both names of a renamed file.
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

// Loaded is what judges a change.
type Loaded struct {
	Policy policy.Policy
	// Checkers can be used only if CheckersErr is nil. A person's review needs none, and goes on either way.
	Checkers    []check.Checker
	CheckersErr error
}

// Load gives the policy of a change's base. A mistake in it is an error, unless the change sets out to fix one.
// The parts with mistakes are then left out. The change's own never take their place, since it would pick its own judge.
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

// warnOf passes on what the base's orangu.conf says in vain.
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
