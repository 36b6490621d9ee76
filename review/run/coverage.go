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

// fallbackCategory is that of the one check which rules give to a file that has no other:
// a skipped file, or a document that no checker can judge as one.
const fallbackCategory = change.Security

// layout says under which categories one file is reviewed.
type layout struct {
	// planned are those that policy gives the file. A claim is filed under one of them, which goes into its id.
	planned []change.Category
	// selected are those of them that this review takes.
	selected []change.Category
	// idCategory, when set, goes into each id in place of the claim's own.
	idCategory change.Category
}

// skippedLayout is for the rules that read a skipped file.
func (r *run) skippedLayout(entry change.Entry) layout {
	only := []change.Category{fallbackCategory}
	// A file that only this review's choice of categories skips keeps the ids that it has in any other review.
	if planned := r.planned[entry].Categories; len(planned) > 0 {
		return layout{planned: planned, selected: only}
	}
	return layout{planned: only, selected: only}
}

// wantsFallback reports whether neither policy nor the user has left that category out.
func (r *run) wantsFallback() bool {
	allows := func(chosen []change.Category) bool {
		return len(chosen) == 0 || slices.Contains(chosen, fallbackCategory)
	}
	return allows(r.job.Policy.Categories) && allows(r.job.Change.Scope.Categories)
}

// layoutOf takes an item as policy has planned it.
func (r *run) layoutOf(item change.Item) layout {
	return layout{planned: item.Categories, selected: r.job.asReviewed(item).Categories}
}

// openLayout is for what policy has not planned: a file outside the change, or no file.
func (r *run) openLayout() layout {
	all := change.Item{Categories: change.Categories()}
	return layout{planned: all.Categories, selected: all.Only(r.job.Change.Scope.Categories).Categories}
}

// policyFor gives the policy that judges a checker's claims.
// A confidence that the reviewer brings along is for no other checker.
func (r *run) policyFor(checker string) policy.Policy {
	own, reviewer := r.job.Policy, r.driver.Reviewer
	if checker == reviewer.Name && own.Confidence == nil && reviewer.Confidence > 0 {
		own.Confidence = &reviewer.Confidence
	}
	return own
}

// declared gives all that a checker says it can find in a file. If it panics instead, the review is incomplete.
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

// abilitiesOf leaves out the abilities that could fail no check, since policy turns them off or lets their claims through.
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

// judged gives those of the categories under which there is an ability.
func judged(categories []change.Category, abilities []check.Ability) []change.Category {
	return slices.DeleteFunc(slices.Clone(categories), func(category change.Category) bool { return !judges(abilities, category) })
}

// limitsOf names the kinds of fault that the abilities find under a category. It is nil if one stands for all of it.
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

// expected gives the categories that an item is likely to have checks under, before it is read.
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

// examinable gives the categories under which the answers about a file may make checks. If none of them
// examines anything under the file's own, rules can still look for secrets and the like.
func (r *run) examinable(of layout, answers []answer) []change.Category {
	examines := func(a answer) bool { return len(judged(of.selected, a.abilities)) > 0 && !didNotRun(a.Coverage) }
	if len(r.job.Change.Scope.Categories) > 0 || slices.ContainsFunc(answers, examines) {
		return of.selected
	}
	withFallback := append(slices.Clone(of.selected), fallbackCategory)
	slices.SortFunc(withFallback, change.Category.Compare)
	return slices.Compact(withFallback)
}

// ownOrFirst gives a claim's own category if it is among these, and else the first of them.
func ownOrFirst(categories []change.Category, own change.Category) change.Category {
	return categories[max(slices.Index(categories, own), 0)]
}

// refuseNothingToExamine keeps a choice of categories from passing a change in which nothing can check them.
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
