package forge

import (
	"slices"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// maxInline bounds the comments on lines. The summary lists the other findings.
const maxInline = 100

// threadPlan is the writes that would make a pull request's threads match a report.
type threadPlan struct {
	post    []Inline
	edit    []Comment
	resolve []Thread
	// hasSettled is set if an earlier run had to edit a comment because it could not resolve the thread.
	hasSettled bool
}

// ownThread is a thread of ours on a line.
type ownThread struct {
	Thread
	subject
}

// planThreads plans one thread for each finding. A resolved thread still counts as its finding's thread, so the finding
// is not posted again.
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
	for _, finding := range inlineFindings(report) {
		lasting := review.ID(finding.Lasting())
		isCurrent := func(thread ownThread) bool {
			return thread.lasting == lasting && (thread.id == finding.ID() || thread.id == lasting)
		}
		at := slices.IndexFunc(own, isCurrent)
		// Leave an existing comment alone, unless it says that the finding is gone. In that case it is restored below.
		if at >= 0 && !isSettled(own[at].Comments[0].Body) {
			continue
		}
		// If the code around the finding has changed, so has its id. Reuse the old thread with the new id, unless the
		// thread has a dismissal: that was given for the old code, and must not carry over to the new.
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

// inlineFindings returns the findings that get a comment on their lines.
func inlineFindings(report *review.Report) []export.Located {
	findings := slices.DeleteFunc(export.Findings(report), func(finding export.Located) bool {
		// Non-blocking findings of the repair checker are wrong too often to post on the author's lines.
		unsure := finding.Checker == review.Repair || finding.Confidence < report.Reviewer.Blocks.Confidence
		// Nobody reads a skipped file, such as a lock file, so advice about one appears only in the summary.
		isAside := unsure || finding.File.Skip != ""
		return finding.Anchor == nil || !finding.Stands() || isAside && !finding.Blocks()
	})
	return findings[:min(len(findings), maxInline)]
}

// stale returns the open threads whose findings are gone, dismissed or withdrawn.
func stale(report *review.Report, own []ownThread) []Thread {
	type place struct {
		path     string
		category change.Category
	}
	active := map[string]bool{}
	unfinished := map[place]bool{}
	for file, check := range report.Checks() {
		unfinished[place{file.Path, check.Category}] = !check.Whole()
	}
	for found := range report.Findings() {
		lasting := review.ID(found.Lasting())
		active[lasting] = active[lasting] || found.Stands()
	}
	// A cross-file checker did not finish these files, so their threads may be about findings that it would have
	// reported again.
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
		if isOpen && lookedAgain && !active[thread.lasting] {
			gone = append(gone, thread.Thread)
		}
	}
	return gone
}
