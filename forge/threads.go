package forge

import (
	"slices"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// maxInline bounds the comments on lines. The summary lists the other findings.
const maxInline = 100

// threadPlan is the writes by which a request's threads differ from a report.
type threadPlan struct {
	post    []Inline
	edit    []Comment
	resolve []Thread
	// hasSettled is set if an earlier run has had to edit a comment in place of resolving its thread.
	hasSettled bool
}

// ownThread is a thread of ours on a line.
type ownThread struct {
	Thread
	subject
}

// planThreads gives each finding one thread. A resolved thread counts as its finding's, so none is reopened.
func planThreads(report *review.Report, threads []Thread, self User, limits Limits) threadPlan {
	var (
		own  []ownThread
		plan threadPlan
	)
	for _, thread := range threads {
		if about, ours := subjectOf(thread, self); ours {
			own = append(own, ownThread{thread, about})
			plan.hasSettled = plan.hasSettled || isSettled(thread.Comments[0].Body)
		}
	}
	for _, finding := range worthALine(report) {
		lasting := review.ID(finding.Lasting())
		isCurrent := func(thread ownThread) bool {
			return thread.lasting == lasting && (thread.id == finding.ID() || thread.id == lasting)
		}
		at := slices.IndexFunc(own, isCurrent)
		// A comment that calls its finding gone is put back when that returns.
		if at >= 0 && !isSettled(own[at].Comments[0].Body) {
			continue
		}
		// The code around the finding has changed, and so has its id. Its thread takes the new id,
		// unless that would hand the new code a dismissal that was given for the old.
		if at < 0 {
			at = slices.IndexFunc(own, func(thread ownThread) bool { return thread.lasting == lasting && !thread.hasDismissal() })
		}
		comment := inlineFor(finding, limits)
		if at < 0 {
			plan.post = append(plan.post, comment)
			continue
		}
		own[at].id = finding.ID()
		plan.edit = append(plan.edit, Comment{ID: own[at].Comments[0].ID, Body: comment.Body, OnLine: true})
	}
	plan.resolve = stale(report, own)
	return plan
}

func (t ownThread) hasDismissal() bool {
	return slices.ContainsFunc(t.Comments, func(reply Comment) bool { return len(parseCommands(reply.Body, t.id)) > 0 })
}

// worthALine gives the findings that get a comment on their lines.
func worthALine(report *review.Report) []export.Located {
	findings := slices.DeleteFunc(export.Findings(report), func(finding export.Located) bool {
		// What the repair pass does not block on is too often wrong to be put before a change's author.
		unsure := finding.Checker == review.Repair || finding.Confidence < report.Reviewer.Blocks.Confidence
		// Nobody reads a skipped file, such as a lock file, so advice on it is for the summary.
		isAside := unsure || finding.File.Skip != ""
		return finding.Anchor == nil || !finding.Stands() || isAside && !finding.Blocks()
	})
	return findings[:min(len(findings), maxInline)]
}

// stale gives the open threads whose findings are gone or set aside.
func stale(report *review.Report, own []ownThread) []Thread {
	type place struct {
		path     string
		category change.Category
	}
	standing := map[string]bool{}
	unfinished := map[place]bool{}
	for file, check := range report.Checks() {
		unfinished[place{file.Path, check.Category}] = !check.Whole()
	}
	for found := range report.Findings() {
		lasting := review.ID(found.Lasting())
		standing[lasting] = standing[lasting] || found.Stands()
	}
	// Any thread in these files may be that of a finding which a checker of the change would have made again.
	unanswered := map[string]bool{}
	for _, check := range report.ChangeChecks {
		for _, path := range check.Unanswered {
			unanswered[path] = true
		}
	}
	var gone []Thread
	for _, thread := range own {
		// A check that did not finish has not shown that its finding is gone.
		isOpen := !thread.Resolved && !isSettled(thread.Comments[0].Body)
		lookedAgain := !unfinished[place{thread.Path, thread.category}] && !unanswered[thread.Path]
		if isOpen && lookedAgain && !standing[thread.lasting] {
			gone = append(gone, thread.Thread)
		}
	}
	return gone
}
