package tool

// This file tells the diagnostics that a change causes from those that were there before.

import (
	"context"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// caused gives those of the head's claims that the base does not have.
func (a *analysis) caused(ctx context.Context, head sideResult) ([]check.Claim, error) {
	if len(head.claims) == 0 {
		return nil, nil
	}
	edits := newEdits(a.whole, a.tool)
	targets := a.baseTargets(head, edits)
	if len(targets) == 0 {
		return a.excuse(head.claims, sideResult{}, edits), nil
	}
	base, isCached, err := a.recallBase(ctx, targets)
	if err != nil {
		return nil, err
	}
	caused := edits.without(head, base)
	// Dependencies may have been installed since the base was cached, and have brought old errors to light.
	// So a cached answer can show that a diagnostic is old, but never that it is new.
	if isCached && len(caused) > 0 {
		if base, err = a.runOnBase(ctx, targets); err != nil {
			return nil, err
		}
		caused = edits.without(head, base)
	}
	return a.excuse(caused, base, edits), nil
}

// baseTargets gives the base's files that could hold the head's diagnostics: the same ones, and any from which code may have moved.
func (a *analysis) baseTargets(head sideResult, edits *edits) []string {
	var targets []string
	for _, claim := range head.claims {
		if _, isChanged := edits.byNewPath[claim.Path]; !isChanged {
			targets = append(targets, claim.Path)
		}
	}
	for _, item := range a.whole.Items {
		if old := a.tool.onBase(item.Entry); a.tool.Serves.Has(old) && (a.tool.applies(item) || !item.New.Exists()) {
			targets = append(targets, old.Path)
		}
	}
	// A file that policy or a person leaves out is analysed only if it has something to excuse.
	for _, claim := range head.claims {
		if old := a.tool.onBase(edits.byNewPath[claim.Path]); a.tool.Serves.Has(old) {
			targets = append(targets, old.Path)
		}
	}
	return sortedSet(targets)
}

func (a *analysis) runOnBase(ctx context.Context, targets []string) (sideResult, error) {
	a.whole.Review.Working("comparing with the base")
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
	stored := a.whole.Review.Once(key, func() (check.Result, error) {
		isCached = false
		base, err = a.runOnBase(ctx, targets)
		// What keeps a tool from reading a file may be gone by the next review.
		coverage := check.Coverage{Whole: true, Provisional: len(base.unread) > 0}
		return check.Result{Claims: base.claims, Coverage: []check.Coverage{coverage}}, err
	})
	if isCached {
		base.claims = stored.Claims
	}
	return base, isCached, err
}

// excuse turns into advice the claims that may be no fault of the change: those that [BlocksUnlessHabit] describes,
// and those on the old lines of a file that the tool left out under its former name.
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

// wasLeftOut reports whether a file is renamed, and the tool or its settings have passed over it on the base.
func (a *analysis) wasLeftOut(entry change.Entry, base sideResult) bool {
	old := a.tool.onBase(entry)
	return entry.Status() == change.Renamed && (!a.tool.judges(old) || has(base.foreign, old.Path))
}

// without gives the claims that have no counterpart on the base. Each of the base's stands for one at most,
// so a second copy of an old fault is new. The surest signs of being the same are tried first.
func (e *edits) without(head, base sideResult) []check.Claim {
	news, olds := e.locate(head.claims, e.afterChange), e.locate(base.claims, e.beforeChange)
	pair(news, olds, sameWordsOnSameLine)
	pair(e.locate(head.unfounded, e.afterChange), olds, sameWordsOnSameLine)
	for _, identify := range looserIdentities {
		pair(news, olds, identify)
	}
	var caused []check.Claim
	for _, next := range news {
		// Where the tool could not read the base, nothing shows that the change is to blame for a line that it leaves alone.
		mayBeOld := base.unread[next.oldPath] != "" && !next.isEdited
		if !next.isPaired && !mayBeOld {
			caused = append(caused, next.claim)
		}
	}
	return caused
}

// pair marks each new claim that has the identity of an old one, and that old one. It passes over those that are paired.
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

// located is a claim with its place in terms that hold on both sides.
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

// identity is what two claims share if they are the same. Each way of telling fills only some fields.
type identity struct {
	rule, message, oldPath, code string
	oldLine                      int
}

// identifier is one way of telling. It may not apply to a claim.
type identifier func(located) (id identity, isKnown bool)

func sameWordsOnSameLine(l located) (identity, bool) {
	return identity{rule: l.claim.Rule, message: l.claim.Message, oldPath: l.oldPath, oldLine: l.oldLine}, !l.isEdited
}

var looserIdentities = []identifier{
	// The line has moved, even to another file, or is indented anew. A diff may have kept either of two like lines.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, message: l.claim.Message, code: l.code}, l.code != ""
	},
	// The line is edited, and the fault is still there.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, message: l.claim.Message, oldPath: l.oldPath}, l.oldPath != ""
	},
	// Other words on the same line, as when a type that they name is renamed.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, oldPath: l.oldPath, oldLine: l.oldLine}, !l.isEdited
	},
	// The line is edited, and has moved to another file.
	func(l located) (identity, bool) {
		return identity{rule: l.claim.Rule, message: l.claim.Message}, l.isEdited
	},
}
