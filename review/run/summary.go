package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	maxResultsBytes = 3 << 10
	maxMessageBytes = 200
)

// summarise adds the reviewer's closing summary, or a note on why it failed. It cannot change the verdict.
// A review that has a walkthrough from the model's cross-file check gets no summary.
func (r *run) summarise(ctx context.Context, report *review.Report) {
	reviewer := r.driver.Reviewer
	if reviewer.Summarise == nil || r.hasWalkthrough(report) {
		return
	}
	results := listResults(report)
	instructions := []string{r.masker.Text(r.rules.Guides["."]), r.masker.Text(r.rules.Instructions)}
	instructions = slices.DeleteFunc(instructions, func(text string) bool { return text == "" })
	key := hash("summary", reviewer.Name, r.reviewer.Endpoint, r.reviewer.Key(), results, hash(instructions...))
	if points, found := recall[[]string](r.driver.Cache, key); found {
		report.Overall.Summary = points
		return
	}
	// With no fresh answer there is nothing new to say, and no request is made.
	if !hasFreshAnswer(report, reviewer.Name) || ctx.Err() != nil {
		return
	}
	r.emit(Summarising{})
	summary, err := reviewer.Summarise(ctx, instructions, results)
	report.Usage = report.Usage.Plus(summary.Usage)
	if err != nil {
		note := fmt.Sprintf("The closing summary failed, which does not change the verdict: %v.", err)
		report.Overall.Notes = append(report.Overall.Notes, note)
		return
	}
	report.Overall.Summary = summary.Points
	if len(summary.Points) > 0 {
		remember(r.driver.Cache, key, summary.Points)
	}
}

func (r *run) hasWalkthrough(report *review.Report) bool {
	switch {
	case len(report.Overall.Summary) > 0:
		return true
	case report.ChangeCheck(review.WholeChecker) != nil:
		return report.HasWalkthrough()
	}
	// In a sharded review, another shard may write the walkthrough.
	isIt := func(checker check.Checker) bool { return checker.Name == review.WholeChecker }
	isChange := func(item change.Item) bool { return len(item.Categories) > 0 && !item.Whole }
	return slices.ContainsFunc(r.others, isIt) && slices.ContainsFunc(r.selected, isChange)
}

func hasFreshAnswer(report *review.Report, reviewer string) bool {
	for _, check := range report.Checks() {
		if check.Whole() && !check.Cached && slices.Contains(check.ExaminedBy, reviewer) {
			return true
		}
	}
	return false
}

// listResults lists the review's results as text for the model. Failed files come first, in case the list is truncated.
func listResults(report *review.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "The review's result: %s\n", report.State())
	for _, state := range []review.State{review.Failed, review.Incomplete, review.Passed} {
		for _, file := range report.FilesIn(state) {
			if text.Len() > maxResultsBytes {
				break
			}
			fmt.Fprintf(&text, "%s (%s): %s\n", safe.Visible(file.Path), file.Status, state)
			for _, finding := range file.AllFindings() {
				message := safe.Clip(safe.Flat(finding.Message), maxMessageBytes)
				fmt.Fprintf(&text, "- %s: %s\n", finding.Severity, message)
			}
		}
	}
	return safe.Clip(text.String(), maxResultsBytes)
}
