package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/review"
)

// notes returns what a reader must know besides the findings: unfinished checks, files left out, and the other files
// that the model was shown.
func notes(report *review.Report) []string {
	var all []string
	for _, cause := range Causes(report) {
		all = append(all, cause.String())
	}
	if untracked := report.Scope.Untracked; len(untracked) > 0 {
		all = append(all, "Untracked, so not reviewed: "+document.SomeOf(untracked))
	}
	for _, file := range report.Files {
		if shown := contextOf(file); file.Deep && len(shown) > 0 {
			all = append(all, "The deep review of "+file.Path+" also saw "+document.SomeOf(shown))
		}
	}
	return append(all, report.Overall.Notes...)
}

// contextOf names, once each, the other files that the model was shown with this one.
func contextOf(file review.File) []string {
	var names []string
	for _, check := range file.Checks {
		for _, piece := range check.Context {
			name := fmt.Sprintf("%s (%s)", piece.Path, strings.ReplaceAll(string(piece.Relation), "_", " "))
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Cause is one gap (a reason why a check is incomplete) and the number of checks that have it.
type Cause struct {
	review.Gap
	Checks int
}

// String says how many checks are unfinished, why, and what to do.
func (c Cause) String() string {
	return fmt.Sprintf("%s unfinished (%s). %s", english.Plural(c.Checks, "check", ""), c.Reason, c.Detail)
}

// Causes names each distinct gap once, in the order of first appearance.
func Causes(reports ...*review.Report) []Cause {
	var causes []Cause
	position := map[review.Gap]int{}
	count := func(gap review.Gap) {
		if gap.Reason == "" {
			return
		}
		if _, seen := position[gap]; !seen {
			position[gap] = len(causes)
			causes = append(causes, Cause{Gap: gap})
		}
		causes[position[gap]].Checks++
	}
	for _, report := range reports {
		for _, check := range report.Checks() {
			count(check.Gap)
		}
		for _, check := range report.ChangeChecks {
			count(check.Gap)
		}
	}
	return causes
}

// gaps lists a file's unfinished categories by reason, such as "Code, Memory: timeout". A reason that applies to every
// check is listed without categories.
func gaps(file review.File) string {
	if len(file.Checks) == 0 && file.State() == review.Incomplete && len(file.Unexamined) > 0 {
		return "no checker that is turned on can examine it"
	}
	var reasons []review.Reason
	titles := map[review.Reason][]string{}
	for _, check := range file.Checks {
		if check.Reason == "" {
			continue
		}
		if titles[check.Reason] == nil {
			reasons = append(reasons, check.Reason)
		}
		titles[check.Reason] = append(titles[check.Reason], check.Category.Title())
	}
	parts := make([]string, len(reasons))
	for i, reason := range reasons {
		parts[i] = string(reason)
		if len(titles[reason]) < len(file.Checks) {
			parts[i] = strings.Join(titles[reason], ", ") + ": " + parts[i]
		}
	}
	return strings.Join(parts, "; ")
}
