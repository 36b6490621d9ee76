package run

// This file decides which checks a file has.

import (
	"fmt"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
)

// fallbackCategory is the category under which rules check a file that would otherwise have no check: a skipped file,
// or a document whose Documentation category no checker can judge.
const fallbackCategory = change.Security

// layout says under which categories one file is reviewed.
type layout struct {
	// planned are the categories that policy assigns to the file. Each claim's id includes one of them.
	planned []change.Category
	// selected are the categories that this review checks: usually the planned ones that remain after --category.
	// For a skipped file it is [fallbackCategory], even if that is not planned.
	selected []change.Category
	// idCategory, when set, is hashed into each id instead of the claim's own category.
	idCategory change.Category
}

// skippedLayout returns the layout for a skipped file that some rules still read.
func (r *run) skippedLayout(entry change.Entry) layout {
	only := []change.Category{fallbackCategory}
	// If the file is skipped only because of --category, its findings must get the same ids as in a full review.
	if planned := r.planned[entry].Categories; len(planned) > 0 {
		return layout{planned: planned, selected: only}
	}
	return layout{planned: only, selected: only}
}

// wantsFallback reports whether both policy and the user allow [fallbackCategory].
func (r *run) wantsFallback() bool {
	allows := func(chosen []change.Category) bool {
		return len(chosen) == 0 || slices.Contains(chosen, fallbackCategory)
	}
	return allows(r.job.Policy.Categories) && allows(r.job.Change.Scope.Categories)
}

// layoutOf returns a changed file's layout. The item must be as policy planned it, before the user's exclusions.
func (r *run) layoutOf(item change.Item) layout {
	return layout{planned: item.Categories, selected: r.job.asReviewed(item).Categories}
}

// openLayout returns a layout with every category, for claims that policy has no plan for: those in an
// unchanged file, or in no file.
func (r *run) openLayout() layout {
	all := change.Item{Categories: change.Categories()}
	return layout{planned: all.Categories, selected: all.Only(r.job.Change.Scope.Categories).Categories}
}

// policyFor returns the policy that judges a checker's claims.
// The reviewer's calibrated confidence threshold applies to the reviewer only.
func (r *run) policyFor(checker string) policy.Policy {
	own, reviewer := r.job.Policy, r.driver.Reviewer
	if checker == reviewer.Name && own.Confidence == nil && reviewer.Confidence > 0 {
		own.Confidence = &reviewer.Confidence
	}
	return own
}

// declared returns the abilities that a checker declares for a file.
// If its Judges function panics, the panic is recorded and makes the review incomplete.
func (r *run) declared(checker check.Checker, entry change.Entry, lines []string) []check.Ability {
	if checker.Judges == nil {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.panics[checker.Name] = panicked(cause)
		}
	}()
	return checker.Judges(entry, lines)
}

// abilitiesOf returns the declared abilities that could fail a check.
// It omits those that policy disables or treats as advisory.
func (r *run) abilitiesOf(checker check.Checker, entry change.Entry, lines []string) []check.Ability {
	rules := r.policyFor(checker.Name)
	if rules.NeedsReproduction(checker.Name) && !r.canReproduce(checker.Name, entry.Path()) {
		return nil
	}
	cannotBlock := func(ability check.Ability) bool {
		_, ruling := rules.Judge(checker.Name, ability.Gravest())
		// No test can show that a document is wrong.
		isUntestable := rules.NeedsReproduction(checker.Name) && ability.Category == change.Documentation
		return ruling != review.Block || isUntestable || rules.Disables(ability.Rule, entry.Path())
	}
	return slices.DeleteFunc(slices.Clone(r.declared(checker, entry, lines)), cannotBlock)
}

func judges(abilities []check.Ability, category change.Category) bool {
	return slices.ContainsFunc(abilities, func(ability check.Ability) bool { return ability.Category == category })
}

// judged returns the categories for which there is at least one ability.
func judged(categories []change.Category, abilities []check.Ability) []change.Category {
	return slices.DeleteFunc(slices.Clone(categories), func(category change.Category) bool { return !judges(abilities, category) })
}

// limitsOf lists the narrow kinds of fault, such as "secrets", that the abilities find under a category.
// It returns nil if any ability covers the category in general.
func limitsOf(abilities []check.Ability, category change.Category) (only []string) {
	for _, ability := range abilities {
		switch {
		case ability.Category != category || slices.Contains(only, ability.Only):
		case ability.Only == "":
			return nil
		default:
			only = append(only, ability.Only)
		}
	}
	return only
}

// expected returns the categories that an item is likely to have checks under, before it is read.
func (r *run) expected(item change.Item) []change.Category {
	if len(item.Categories) == 0 {
		return nil
	}
	abilities := r.abilitiesOf(r.driver.Reviewer.Checker, item.Entry, nil)
	for _, checker := range r.others {
		if len(judged(item.Categories, abilities)) == len(item.Categories) {
			break
		}
		abilities = append(abilities, r.abilitiesOf(checker, item.Entry, nil)...)
	}
	return judged(item.Categories, abilities)
}

// pending is an item's review before it has begun.
func (r *run) pending(item change.Item) review.File {
	if len(item.Categories) > 0 {
		item.Categories = orFallback(r.expected(item))
	}
	return review.NewFile(item)
}

func orFallback(categories []change.Category) []change.Category {
	if len(categories) == 0 {
		return []change.Category{fallbackCategory}
	}
	return categories
}

// examinable returns the categories under which a file can have checks. If no checker examined any of the file's own
// categories, it adds [fallbackCategory], so that rules such as the search for secrets still give the file a check.
// It adds nothing if the user has chosen the categories.
func (r *run) examinable(of layout, answers []answer) []change.Category {
	examines := func(a answer) bool { return len(judged(of.selected, a.abilities)) > 0 && !didNotRun(a.Coverage) }
	if len(r.job.Change.Scope.Categories) > 0 || slices.ContainsFunc(answers, examines) {
		return of.selected
	}
	withFallback := append(slices.Clone(of.selected), fallbackCategory)
	slices.SortFunc(withFallback, change.Category.Compare)
	return slices.Compact(withFallback)
}

// ownOrFirst returns a claim's own category if it is among these, and else the first of them.
func ownOrFirst(categories []change.Category, own change.Category) change.Category {
	return categories[max(slices.Index(categories, own), 0)]
}

// refuseNothingToExamine returns an error if the user chose categories that no checker can judge in any changed file.
// Otherwise the review would pass without examining anything.
func (r *run) refuseNothingToExamine() error {
	chosen := r.job.Change.Scope.Categories
	isSelected := func(item change.Item) bool { return len(item.Categories) > 0 }
	isExamined := func(item change.Item) bool { return len(r.expected(item)) > 0 }
	if len(chosen) == 0 || !slices.ContainsFunc(r.selected, isSelected) || slices.ContainsFunc(r.selected, isExamined) {
		return nil
	}
	return fmt.Errorf("neither this model nor a rule can examine these files under %v, so nothing would be reviewed; "+
		"name a larger model with --endpoint or --model", chosen)
}
