package check

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Ability is a kind of fault that a checker can find in a file. A report has a check only where some checker
// has an ability that policy lets block, so an ability must never promise more than the checker does.
type Ability struct {
	Category change.Category
	// Rule is the one that would find it, for a checker that has several.
	Rule string
	// Severity and Confidence are the highest that its claims can have, as in a [Claim].
	Severity   review.Severity
	Confidence *int
	// Only is set if this is too narrow to stand for its category. It names the kind of fault, such as "secrets".
	// A check that has only such abilities behind it is shown by those words, and not by a tick.
	Only string
}

// Gravest is the weightiest claim that the ability allows for.
func (a Ability) Gravest() review.Claim {
	return Claim{Severity: a.Severity, Confidence: a.Confidence}.Stated()
}

// Ability is that of a checker which applies the rule to a file. Only is as in [Ability], and may be empty.
func (r Rule) Ability(only string) Ability {
	return Ability{Category: r.Category, Rule: r.ID, Severity: r.Severity, Only: only}
}

// Everything is the Judges of a checker that can find faults of every kind in any file, as a large model can.
func Everything(change.Entry, []string) []Ability {
	var abilities []Ability
	for _, category := range change.Categories() {
		abilities = append(abilities, Ability{Category: category, Severity: review.Critical})
	}
	return abilities
}
