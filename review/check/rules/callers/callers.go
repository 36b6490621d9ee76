// Package callers is the checker that finds definitions which a change removes or renames, but other files still use.
//
// It works in two steps. The first compares each changed file with its version before the change, and reads nothing
// else (lost.go). The second runs only if a definition is gone: it asks the project's index for the few files that
// could use the definition, and reads them to find each use (uses.go). Package imports resolves each import to a file.
//
// A finding blocks only where the language's rules leave one meaning for the name: a top-level name of a Go package
// (golang.go) or a Python module (python.go), or an export of an ES module (script.go). Calls that the graph resolves
// in Java, Rust and C, and calls of Go methods, are minor findings (calls.go). Nothing is reported if a file that
// cannot be read or parsed might still define the name. A removed file that git now ignores is probably generated, so
// its findings are minor too (ignored.go).
package callers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// A message names at most this many definitions, and this many uses of each.
const (
	maxNamedDefinitions = 5
	maxNamedUses        = 3
)

var brokenCaller = check.Rule{
	ID: "broken-caller", Category: change.Code, Severity: review.Major,
	Message: "A definition is removed or renamed, but other files still use it. Update them, or keep the definition.",
}

// Checker reports a removed definition, at the line where it was, if other files still use it.
var Checker = check.Checker{Name: "callers", Version: 3, Change: findBroken, Judges: judges, Rules: []check.Rule{brokenCaller}}

// judges declares no ability for the languages whose findings are always minor, since those checks could not fail.
func judges(entry change.Entry, _ []string) []check.Ability {
	if !entry.Old.Exists() || !slices.Contains([]string{"go", "python", familyOf(".js")}, familyOf(entry.Old.Path)) {
		return nil
	}
	return []check.Ability{brokenCaller.Ability("broken callers")}
}

// use is a place that needs a lost definition.
type use struct {
	of   definition
	path string
	line int
	// likely marks a use that is not certain.
	likely bool
}

func (u use) isOfModuleItself() bool { return u.of.name == moduleItself }

func findBroken(ctx context.Context, reviewed *check.Change) (check.Result, error) {
	mayLose := func(item change.Item) bool {
		return item.Old.Exists() && item.Skip == "" && languageOf(item.Path()) != nil
	}
	if !slices.ContainsFunc(reviewed.Items, mayLose) {
		return check.NotApplicable(), nil
	}
	losses, err := findLosses(ctx, reviewed)
	if err != nil || len(losses) == 0 {
		return check.Finished(), err
	}
	head, err := openProject(ctx, reviewed, losses)
	if err != nil {
		return check.Result{}, err
	}
	uses, err := certainUses(ctx, head, losses)
	if err != nil {
		return check.Result{}, err
	}
	calls := likelyCalls(head, losses)

	var claims []check.Claim
	ignores := ignore.New(head.setting)
	for _, lost := range losses {
		own := claimsOn(lost, reviewed.Diffs, slices.Concat(uses[lost], calls[lost]))
		if len(own) > 0 && !lost.item.New.Exists() && ignores.Match(lost.before.path) {
			excuseAsGenerated(own)
		}
		claims = append(claims, own...)
	}
	// A review limited to some paths does not see edits to the other files, which may have fixed every use.
	if len(reviewed.Scope.Paths) > 0 {
		for i := range claims {
			claims[i].Severity = review.Minor
			claims[i].Message += " This does not block, since only some paths were reviewed."
		}
	}
	return check.Finished(claims...), nil
}

// claimsOn returns the claims for one file's lost definitions. Definitions that map to the same line share a claim,
// because two findings on one line could not be dismissed separately.
func claimsOn(lost *loss, diffs *change.Diffs, uses []use) []check.Claim {
	if len(uses) == 0 {
		return nil
	}
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(a.of.line-b.of.line, cmp.Compare(a.of.name, b.of.name), cmp.Compare(a.path, b.path), a.line-b.line)
	})
	place := lost.places(diffs)
	byLine := map[int][]use{}
	for _, found := range slices.Compact(uses) {
		line := place[found.of.line]
		byLine[line] = append(byLine[line], found)
	}
	var claims []check.Claim
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		claim := brokenCaller.At(line, line)
		claim.Path, claim.Message = lost.item.Path(), describe(byLine[line])
		claim.Key, claim.Related = keyOf(byLine[line]), locationsOf(byLine[line])
		if !slices.ContainsFunc(byLine[line], func(found use) bool { return !found.likely }) {
			claim.Severity = review.Minor
		}
		claims = append(claims, claim)
	}
	return claims
}

// keyOf builds a claim's key from the uses, without their line numbers. A dismissal then survives an edit that moves a
// use, but not the addition of another use.
func keyOf(uses []use) string {
	var key strings.Builder
	for _, found := range uses {
		fmt.Fprintf(&key, "%q in %q\n", found.of.fullName(), found.path)
	}
	return key.String()
}

func locationsOf(uses []use) []review.Location {
	locations := make([]review.Location, len(uses))
	for i, found := range uses {
		locations[i] = review.Location{Path: found.path, Line: found.line, Message: "uses `" + found.of.fullName() + "`"}
		if found.isOfModuleItself() {
			locations[i].Message = "imports the module"
		}
	}
	return locations
}

// describe writes the message of a claim. The uses must be sorted by definition.
func describe(uses []use) string {
	var sentences []string
	for len(uses) > 0 {
		first := uses[0]
		var places []string
		for len(uses) > 0 && uses[0].of == first.of {
			places = append(places, fmt.Sprintf("%s:%d", uses[0].path, uses[0].line))
			uses = uses[1:]
		}
		verb := "is still used"
		if first.likely {
			verb = "seems to be still used"
		}
		subject := "`" + first.of.fullName() + "`"
		if first.isOfModuleItself() {
			subject = "The module"
		}
		sentences = append(sentences, fmt.Sprintf("%s was removed from here, but %s in %s.",
			subject, verb, firstFew(places, maxNamedUses, ", ", " and %d more")))
	}
	return firstFew(sentences, maxNamedDefinitions, " ", " So are %d more.") + " Update the uses, or keep the definition."
}

func firstFew(items []string, most int, separator, rest string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return strings.Join(items[:most], separator) + fmt.Sprintf(rest, len(items)-most)
}
