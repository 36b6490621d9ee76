package tool

// This file tells the diagnostics that a change causes from those that were there before.

import (
	"context"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// caused returns the head's claims that the base does not have.
func (a *analysis) caused(ctx context.Context, head sideResult) ([]check.Claim, error) {
	if len(head.claims) == 0 {
		return nil, nil
	}
	edits := newEdits(a.entireChange, a.tool)
	targets := a.baseTargets(head, edits)
	if len(targets) == 0 {
		return a.excuse(head.claims, sideResult{}, edits), nil
	}
	base, isCached, err := a.recallBase(ctx, targets)
	if err != nil {
		return nil, err
	}
	caused := edits.without(head, base)
	// Dependencies installed since the base was cached may reveal old errors. So a cached result can show that a
	// diagnostic is old, but never that it is new.
	if isCached && len(caused) > 0 {
		if base, err = a.runOnBase(ctx, targets); err != nil {
			return nil, err
		}
		caused = edits.without(head, base)
	}
	return a.excuse(caused, base, edits), nil
}

// baseTargets returns the base's files in which the head's diagnostics may already exist: the same files, and any from
// which code may have moved.
func (a *analysis) baseTargets(head sideResult, edits *edits) []string {
	var targets []string
	for _, claim := range head.claims {
		if _, isChanged := edits.byNewPath[claim.Path]; !isChanged {
			targets = append(targets, claim.Path)
		}
	}
	for _, item := range a.entireChange.Items {
		if old := a.tool.onBase(item.Entry); a.tool.Serves.Has(old) && (a.tool.applies(item) || !item.New.Exists()) {
			targets = append(targets, old.Path)
		}
	}
	// A file that policy or a person excluded is analysed on the base only if it has a diagnostic on the head.
	for _, claim := range head.claims {
		if old := a.tool.onBase(edits.byNewPath[claim.Path]); a.tool.Serves.Has(old) {
			targets = append(targets, old.Path)
		}
	}
	return sortedSet(targets)
}

func (a *analysis) runOnBase(ctx context.Context, targets []string) (sideResult, error) {
	a.entireChange.Review.Working("comparing with the base")
	in, remove, err := a.open(ctx, true, targets)
	if err != nil {
		return sideResult{}, err
	}
	defer remove()
	return a.run(ctx, in, a.base, targets)
}

// recallBase is runOnBase through the review's cache.
func (a *analysis) recallBase(ctx context.Context, targets []string) (base sideResult, isCached bool, _ error) {
	key, err := a.baseKey(targets)
	if err != nil {
		return sideResult{}, false, err
	}
	isCached = true
	stored := a.entireChange.Review.Once(key, func() (check.Result, error) {
		isCached = false
		base, err = a.runOnBase(ctx, targets)
		// Do not cache a result with unread files: the cause may be gone by the next review.
		coverage := check.Coverage{Whole: true, Provisional: len(base.unread) > 0}
		return check.Result{Claims: base.claims, Coverage: []check.Coverage{coverage}}, err
	})
	if isCached {
		base.claims = stored.Claims
	}
	return base, isCached, err
}

// excuse downgrades to advice the claims that may not be the change's fault: those that [BlocksUnlessHabit] describes,
// and those on unchanged lines of a renamed file that the tool skipped under its old name.
func (a *analysis) excuse(caused []check.Claim, base sideResult, edits *edits) []check.Claim {
	type remark struct{ rule, message string }
	habits := map[remark]bool{}
	for _, claim := range base.claims {
		habits[remark{claim.Rule, claim.Message}] = true
	}
	for i, claim := range caused {
		isExcused := habits[remark{claim.Rule, claim.Message}] || edits.byNewPath[claim.Path].Whole
		isHabit := isExcused && a.rules[claim.Rule].effect == BlocksUnlessHabit
		if isHabit || a.wasLeftOut(edits.byNewPath[claim.Path], base) && !edits.afterChange(claim.Path, claim.Line).isEdited {
			caused[i].Severity = review.Minor
		}
	}
	return caused
}

// wasLeftOut reports whether a file is renamed, and the tool or its settings skipped it on the base.
func (a *analysis) wasLeftOut(entry change.Entry, base sideResult) bool {
	old := a.tool.onBase(entry)
	return entry.Status() == change.Renamed && (!a.tool.judges(old) || has(base.foreign, old.Path))
}

// without returns the head's claims that have no counterpart on the base. Each claim on the base matches at most one,
// so a second copy of an old fault is new. The strictest way of matching is tried first.
func (e *edits) without(head, base sideResult) []check.Claim {
	news, olds := e.locate(head.claims, e.afterChange), e.locate(base.claims, e.beforeChange)
	pair(news, olds, sameWordsOnSameLine)
	pair(e.locate(head.unfounded, e.afterChange), olds, sameWordsOnSameLine)
	for _, identify := range looserIdentities {
		pair(news, olds, identify)
	}
	var caused []check.Claim
	for _, next := range news {
		// If the tool could not read the file on the base, a claim on an unchanged line may be old.
		mayBeOld := base.unread[next.oldPath] != "" && !next.isEdited
		if !next.isPaired && !mayBeOld {
			caused = append(caused, next.claim)
		}
	}
	return caused
}

// pair matches each unpaired new claim to an unpaired old claim with the same identity, and marks both as paired.
func pair(news, olds []located, identify identifier) {
	waiting := map[identity][]int{}
	for i, old := range olds {
		if id, isKnown := identify(old); isKnown && !old.isPaired {
			waiting[id] = append(waiting[id], i)
		}
	}
	for i, next := range news {
		if id, isKnown := identify(next); isKnown && !next.isPaired && len(waiting[id]) > 0 {
			news[i].isPaired = true
			olds[waiting[id][0]].isPaired = true
			waiting[id] = waiting[id][1:]
		}
	}
}

// located is a claim with a position that can be compared between the base and the head.
type located struct {
	claim check.Claim
	place
	isPaired bool
}

func (e *edits) locate(claims []check.Claim, at func(path string, line int) place) []located {
	all := make([]located, len(claims))
	for i, claim := range claims {
		all[i] = located{claim: claim, place: at(claim.Path, claim.Line)}
	}
	return all
}

// identity is the key by which claims are matched. Each identifier fills only some fields.
type identity struct {
	rule, message, oldPath, code string
	oldLine                      int
}

// An identifier is one way of matching claims. isKnown is false if it does not apply to a claim.
type identifier func(located) (id identity, isKnown bool)

func sameWordsOnSameLine(l located) (identity, bool) {
	return identity{rule: l.claim.Rule, message: l.claim.Message, oldPath: l.oldPath, oldLine: l.oldLine}, !l.isEdited
}

var looserIdentities = []identifier{
	// The line has moved, even to another file, or was re-indented. Or the diff kept the other of two identical lines.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, message: l.claim.Message, code: l.code}, l.code != ""
	},
	// The line is edited, and the fault is still there.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, message: l.claim.Message, oldPath: l.oldPath}, l.oldPath != ""
	},
	// The line is unchanged but the message differs, such as when a type that it names is renamed.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, oldPath: l.oldPath, oldLine: l.oldLine}, !l.isEdited
	},
	// The line is edited, and has moved to another file.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, message: l.claim.Message}, l.isEdited
	},
}
