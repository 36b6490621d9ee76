package forge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Submit posts a person's report as their review of a pull request, and returns what it posted. It refuses a report
// that is not of the pull request's current head.
func Submit(ctx context.Context, project Forge, request int, report *review.Report) (Review, error) {
	again := fmt.Sprintf("run `orangu review --pr %d`", request)
	if report.Reviewer.Person == "" || report.Scope.Request != request {
		return Review{}, errors.New("the report is not a person's review of that pull request; " + again + " first")
	}
	proposal, err := project.Proposal(ctx, request)
	switch {
	case err != nil:
		return Review{}, err
	case proposal.State != Open:
		return Review{}, fmt.Errorf("it is %s", proposal.State)
	case proposal.Head != report.Scope.Head:
		return Review{}, errors.New("it has a newer commit; " + again + " again, which keeps your comments")
	}
	submitted := reviewOf(report)
	if limit := project.Limits().BodyBytes; len(submitted.Body) > limit {
		return Review{}, fmt.Errorf("the notes and the comments outside the diff come to over %d bytes", limit)
	}
	if submitted.Comments, err = unposted(ctx, project, request, submitted.Comments); err != nil {
		return Review{}, err
	}
	return submitted, project.Submit(ctx, request, submitted)
}

// unposted drops the comments that this account has already posted. A person's comments are kept locally between
// reviews, so submitting again would otherwise duplicate them.
func unposted(ctx context.Context, project Forge, request int, comments []Inline) ([]Inline, error) {
	self, err := project.Self(ctx)
	if err != nil {
		return nil, err
	}
	threads, err := project.Threads(ctx, request)
	type remark struct{ path, body string }
	posted := map[remark]int{}
	for _, thread := range threads {
		for _, comment := range thread.Comments {
			if comment.Author.Name == self.Name {
				posted[remark{thread.Path, strings.TrimSpace(comment.Body)}]++
			}
		}
	}
	var fresh []Inline
	for _, comment := range comments {
		own := remark{comment.File.Path, comment.Body}
		if posted[own] == 0 {
			fresh = append(fresh, comment)
		}
		posted[own] = max(posted[own]-1, 0)
	}
	return fresh, err
}

// reviewOf converts a report to a review. Comments on lines that the forge's diff shows are posted on those lines, and
// the others go in the review's body.
func reviewOf(report *review.Report) Review {
	submitted := Review{Head: report.Scope.Head, Stance: stanceOf(report)}
	var body strings.Builder
	body.WriteString(export.Counts(report) + ".\n\n")
	for _, note := range report.Overall.Notes {
		body.WriteString(safe.MarkdownProse(note) + "\n\n")
	}
	for _, finding := range export.Findings(report) {
		text := safe.MarkdownProse(finding.Message)
		if finding.Category != change.Overall {
			text = "**" + finding.Category.Title() + "**: " + text
		}
		if finding.Anchor != nil {
			submitted.Comments = append(submitted.Comments, Inline{Located: finding, Body: text})
		} else {
			fmt.Fprintf(&body, "- %s: %s\n", safe.Markdown(finding.Location()), text)
		}
	}
	submitted.Body = strings.TrimSpace(body.String())
	return submitted
}

// stanceOf approves only if the person approved the entire change, and not just some paths or categories.
func stanceOf(report *review.Report) Stance {
	switch state := report.State(); {
	case state == review.Failed:
		return ChangesRequested
	case state == review.Passed && !report.Scope.Narrowed() && len(report.FilesIn(review.Passed)) > 0:
		return Approved
	}
	return Undecided
}

// ReviewOfFindings wraps comments for a forge that takes a comment on a line only as part of a review.
func ReviewOfFindings(head string, comments []Inline) Review {
	const body = "Findings of orangu. Its summary comment has the verdict."
	return Review{Head: head, Stance: Undecided, Body: body, Comments: comments}
}
