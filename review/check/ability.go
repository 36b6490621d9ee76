package check

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Ability is a kind of fault that a checker can find in a file. Abilities decide which checks a report can show as
// passed, so an ability must never promise more than the checker does.
type Ability struct {
	Category change.Category
	// Rule is the ID of the rule that finds this fault, for a checker that has several rules.
	Rule string
	// Severity and Confidence are the highest that its claims can have, as in a [Claim].
	Severity   review.Severity
	Confidence *int
	// Only names the kind of fault, such as "secrets", if the ability is too narrow to represent its entire category.
	// A check backed only by narrow abilities is shown as "secrets only" instead of with a tick.
	Only string
}

// Gravest returns the most severe and most confident claim that the ability can produce.
func (a Ability) Gravest() review.Claim {
	return Claim{Severity: a.Severity, Confidence: a.Confidence}.Stated()
}

// Ability returns the ability of a checker that applies this rule.
// The argument becomes [Ability.Only], and may be empty.
func (r Rule) Ability(only string) Ability {
	return Ability{Category: r.Category, Rule: r.ID, Severity: r.Severity, Only: only}
}

// Everything is a [Checker.Judges] function for a checker that can find any kind of fault in any file,
// such as a large model.
func Everything(change.Entry, []string) []Ability {
	var abilities []Ability
	for _, category := range change.Categories() {
		abilities = append(abilities, Ability{Category: category, Severity: review.Critical})
	}
	return abilities
}
