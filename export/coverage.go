package export

// This file describes how much of a change was examined, so that readers do not mistake unexamined code for code that
// passed.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const notExamined = "not examined"

// cell is the result for one file and one category in the table of files.
type cell struct {
	// state is "" if the category does not apply to the file.
	state review.State
	// words, when set, are shown in place of the state's mark. They may be untrusted.
	words string
}

// cellOf returns a table cell. A passed check shows a tick only if it covered the full category. A limited check shows
// words such as "secrets only" instead.
func cellOf(file review.File, category change.Category) cell {
	check := file.Check(category)
	switch {
	case check == nil && slices.Contains(file.Unexamined, category):
		return cell{review.Unexamined, notExamined}
	case check == nil:
		return cell{}
	case check.State() == review.Passed:
		return cell{review.Passed, limitOf(*check)}
	default:
		return cell{state: check.State()}
	}
}

// limitOf returns a phrase such as "secrets only" for a complete check that looked for only some kinds of fault, and
// otherwise "".
func limitOf(check review.Check) string {
	if len(check.Only) == 0 || !check.Whole() {
		return ""
	}
	return english.WordSeries(check.Only, "and") + " only"
}

// isPartlyExamined reports whether any category of a file is unexamined, or was checked for only some kinds of fault.
func isPartlyExamined(file review.File) bool {
	return len(file.Unexamined) > 0 || slices.ContainsFunc(file.Checks, func(check review.Check) bool { return limitOf(check) != "" })
}

// examinedIn names the checks of a file that is partly examined, such as "Code; Security: secrets only".
func examinedIn(file review.File) string {
	var limits []string
	titles := map[string][]string{}
	for _, check := range file.Checks {
		limit := limitOf(check)
		if titles[limit] == nil {
			limits = append(limits, limit)
		}
		titles[limit] = append(titles[limit], check.Category.Title())
	}
	parts := make([]string, len(limits))
	for i, limit := range limits {
		parts[i] = strings.TrimSuffix(strings.Join(titles[limit], ", ")+": "+limit, ": ")
	}
	return strings.Join(parts, "; ")
}

// Coverage returns the line that follows a verdict: what was not examined, how to have it examined, and how accurate
// the model is. It is "" for a person's review. The result contains untrusted text.
func Coverage(report *review.Report) string {
	parts := NotExamined(report)
	if report.Reviewer.Model != "" && hasModelCheck(report) {
		parts = append(parts, Accuracy(report.Reviewer))
	}
	return strings.Join(parts, " ")
}

func hasModelCheck(report *review.Report) bool {
	for _, check := range report.Checks() {
		if examinedByModel(*check) {
			return true
		}
	}
	return false
}

// examinedByModel reports whether a model took part in a check. A check with no ExaminedBy comes from an earlier
// release, in which a model ran every check.
func examinedByModel(check review.Check) bool {
	isModel := func(checker string) bool { return checker == review.Ask || checker == review.Repair }
	return len(check.ExaminedBy) == 0 || slices.ContainsFunc(check.ExaminedBy, isModel)
}

// NotExamined returns sentences that say what no checker could judge, and what to do about it. It returns none if
// everything was examined.
func NotExamined(report *review.Report) (sentences []string) {
	files := slices.DeleteFunc(slices.Clone(report.Files), func(file review.File) bool {
		return file.Skip != "" && len(file.Unexamined) == 0
	})
	if unexamined := unexaminedIn(files); unexamined != "" {
		sentences = append(sentences, "Not examined: "+unexamined+".")
	}
	sentences = append(sentences, limitsIn(files)...)
	if len(sentences) > 0 && report.Reviewer.Techniques == review.Repair {
		sentences = append(sentences, "To have the rest examined, name a larger model with --endpoint or --model; `orangu models suggest` lists some.")
	}
	return append(sentences, unavailableIn(report)...)
}

// unavailableIn returns one sentence for each reason why checkers could not run, naming the checkers affected.
func unavailableIn(report *review.Report) (sentences []string) {
	var reasons []string
	checkers := map[string][]string{}
	for _, missing := range report.Unavailable {
		if checkers[missing.Detail] == nil {
			reasons = append(reasons, missing.Detail)
		}
		checkers[missing.Detail] = append(checkers[missing.Detail], missing.Checker)
	}
	for _, reason := range reasons {
		sentences = append(sentences, fmt.Sprintf("Not examined by %s: %s", english.WordSeries(checkers[reason], "and"), reason))
	}
	return sentences
}

// unexaminedIn lists the unexamined categories, such as "Code and Memory in 3 of 4 files". Categories with the same
// number of files are grouped, and the largest number comes first.
func unexaminedIn(files []review.File) string {
	titles := map[int][]string{}
	for _, category := range change.Categories() {
		count := 0
		for _, file := range files {
			if slices.Contains(file.Unexamined, category) {
				count++
			}
		}
		titles[count] = append(titles[count], category.Title())
	}
	var parts []string
	for count := len(files); count > 0; count-- {
		if len(titles[count]) > 0 {
			parts = append(parts, english.WordSeries(titles[count], "and")+inFiles(count, len(files)))
		}
	}
	return strings.Join(parts, "; ")
}

// limitsIn returns sentences such as "Security was checked for secrets only in 3 of 4 files." Categories with the same
// limits and counts share a sentence.
func limitsIn(files []review.File) (sentences []string) {
	var phrases []string
	categories := map[string][]change.Category{}
	for _, category := range change.Categories() {
		phrase := limitsUnder(category, files)
		if phrase != "" && categories[phrase] == nil {
			phrases = append(phrases, phrase)
		}
		categories[phrase] = append(categories[phrase], category)
	}
	for _, phrase := range phrases {
		verb := english.PluralWord(len(categories[phrase]), "was", "were")
		sentences = append(sentences, fmt.Sprintf("%s %s checked for %s.", titlesOf(categories[phrase]), verb, phrase))
	}
	return sentences
}

func limitsUnder(category change.Category, files []review.File) string {
	var limits []string
	counts := map[string]int{}
	for _, file := range files {
		check := file.Check(category)
		if check == nil || limitOf(*check) == "" {
			continue
		}
		limit := limitOf(*check)
		if counts[limit] == 0 {
			limits = append(limits, limit)
		}
		counts[limit]++
	}
	for i, limit := range limits {
		limits[i] += inFiles(counts[limit], len(files))
	}
	return strings.Join(limits, ", and for ")
}

// inFiles returns a suffix such as " in 3 of 4 files", or "" if the change has only one file.
func inFiles(count, total int) string {
	switch {
	case total == 1:
		return ""
	case count == total:
		return " in every file"
	default:
		return fmt.Sprintf(" in %d of %d files", count, total)
	}
}

// Accuracy describes a model's measured accuracy for a reader who knows no statistics. The result contains untrusted names.
func Accuracy(reviewer review.Reviewer) string {
	m := reviewer.Measured
	if m == nil {
		return "This model's accuracy is not measured; orangu eval does that."
	}
	var trial strings.Builder
	fmt.Fprintf(&trial, "%s from %s", english.Plural(m.Cases, "change", ""), m.Source)
	if m.Outdated {
		trial.WriteString(", under earlier prompts")
	}
	if len(m.Categories) > 0 {
		trial.WriteString(", asked only about " + titlesOf(m.Categories))
	}
	text := fmt.Sprintf("When tested, this model caught %s of the bugs and wrongly blocked %s of the sound changes",
		percent(m.Recall), percent(m.FalseAlarmRate))
	if m.IncompleteRate > 0 {
		text += fmt.Sprintf(", and did not finish %s of the reviews", percent(m.IncompleteRate))
	}
	text += " (" + trial.String() + ")."
	if m.Recall < 0.5 {
		text += " It misses most bugs."
	}
	return text
}

// percent never rounds a share that is not 0 down to 0%.
func percent(share float64) string {
	if share > 0 && share < 0.01 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func titlesOf(categories []change.Category) string {
	titles := make([]string, len(categories))
	for i, category := range categories {
		titles[i] = category.Title()
	}
	return english.WordSeries(titles, "and")
}

// shownCategories returns the categories that need a column: those that some file has a check for, or lists as unexamined.
func shownCategories(report *review.Report) []change.Category {
	return slices.DeleteFunc(change.Categories(), func(category change.Category) bool {
		return !slices.ContainsFunc(report.Files, func(file review.File) bool { return cellOf(file, category).state != "" })
	})
}
