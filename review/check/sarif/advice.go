package sarif

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// mostAdvised keeps a project's old errors from burying the review of a change.
const mostAdvised = 20

var (
	identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
	// quotedName matches a name that a linter's message is about: "Undefined name `os`", "undefined: os".
	quotedName = regexp.MustCompile("(?:[`'\"‘]|undefined: )(" + identifier.String() + ")")
)

// advise turns the errors that are on no changed line into advice. It shows those that the change has most likely
// caused, and counts the rest.
func advise(entireChange *check.Change, errs []check.Claim) []check.Claim {
	if len(errs) > mostAdvised {
		errs = likeliestFirst(entireChange, errs)
	}
	var advice []check.Claim
	for _, claim := range errs[:min(len(errs), mostAdvised)] {
		claim.Severity = review.Minor
		if claim.Path == "" {
			claim.Message += " (The linter's error cannot be placed in a file of this repository.)"
		} else {
			claim.Message += " (The linter's error is on no changed line. Check whether this change causes it.)"
		}
		advice = append(advice, claim)
	}
	if more := len(errs) - mostAdvised; more > 0 {
		advice = append(advice, check.Claim{
			Rule: Name + "/more-errors", Key: "more-errors", Category: change.Code, Severity: review.Minor,
			Message: fmt.Sprintf("The linters' logs have %s on no changed line.", english.Plural(more, "more error", "")),
		})
	}
	return advice
}

// likeliestFirst orders errors by how likely the change is to have caused them: first those about a name on a removed
// line, then those in changed files.
func likeliestFirst(entireChange *check.Change, errs []check.Claim) []check.Claim {
	isChanged, isRemoved := map[string]bool{}, removedNames(entireChange)
	for _, item := range entireChange.Items {
		isChanged[item.Path()] = true
	}
	namesRemoved := func(match []string) bool { return isRemoved[match[1]] }
	var aboutRemoved, inChanged, others []check.Claim
	for _, claim := range errs {
		switch {
		case slices.ContainsFunc(quotedName.FindAllStringSubmatch(claim.Message, -1), namesRemoved):
			aboutRemoved = append(aboutRemoved, claim)
		case isChanged[claim.Path]:
			inChanged = append(inChanged, claim)
		default:
			others = append(others, claim)
		}
	}
	return slices.Concat(aboutRemoved, inChanged, others)
}

// removedNames returns the words on the lines that a change removes.
func removedNames(entireChange *check.Change) map[string]bool {
	names := map[string]bool{}
	for _, item := range entireChange.Items {
		if item.Skip != "" {
			continue
		}
		diff, _, _ := entireChange.Diffs.Of(item.Entry) // the driver reports a file that cannot be read
		if diff == nil {
			continue
		}
		for _, row := range diff.Rows {
			if row.Op != change.Remove {
				continue
			}
			for _, name := range identifier.FindAllString(row.Text, -1) {
				names[name] = true
			}
		}
	}
	return names
}
