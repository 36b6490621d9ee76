package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
)

// PullRequest is what a pipeline knows of the pull or merge request under review. Policy never skips the zero value.
type PullRequest struct {
	Draft  bool
	Author string
	// StartedBy is the account whose push, edit or rerun started the job.
	StartedBy string
}

// Skips reports whether policy skips the review of a pull request and, if so, returns the gap that every check gets. A
// skipped review never passes: a green draft could be merged as soon as it is marked ready, and anyone with write
// access can push to a bot's branch.
func (p Policy) Skips(request PullRequest) (_ review.Gap, skips bool) {
	isSkipped := func(account string) bool {
		return slices.ContainsFunc(p.SkipAuthors, func(name string) bool { return strings.EqualFold(name, account) })
	}
	gap := review.Gap{Reason: review.SkippedByPolicy}
	switch {
	case request.Draft && *cmp.Or(p.SkipDrafts, new(false)):
		gap.Detail = "Policy skips drafts. Mark it as ready; on GitLab, then run the job again."
	case isSkipped(request.Author) && isSkipped(request.StartedBy):
		gap.Detail = fmt.Sprintf("Policy skips what %s opens. To have it reviewed, close and reopen it or, "+
			"on GitHub and GitLab, run all its jobs again.", request.Author)
	default:
		return review.Gap{}, false
	}
	return gap, true
}
