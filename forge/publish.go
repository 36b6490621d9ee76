package forge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/retry"
	"github.com/orangu/orangu/review"
)

// maxRounds limits how often publishing is attempted. Within each round, the transport may also retry single HTTP requests.
const maxRounds = 3

// ErrSuperseded reports that the pull request has a newer commit than the one reviewed.
var ErrSuperseded = errors.New("the pull request has a newer commit, and that commit's job will post the comments")

// Publication is a report on its way to a forge.
type Publication struct {
	Forge Forge
	// Address, when set, lets the summary link to the lines of each finding.
	Address Address
	Report  *review.Report
	// Request is the pull request's number, or 0 for a push, which gets only a status.
	Request int
	// RunURL, when set, is the page of the pipeline's run.
	RunURL string
	// Status, when set, says where the commit's status goes. With none, no status is set.
	Status *StatusTarget
	// Notify, when set, receives messages that the pipeline's owner should see but that are not errors.
	Notify func(message string)
}

// StatusTarget is the commit that gets a status and, on GitLab, the pipeline that runs on it.
type StatusTarget struct {
	Commit   string
	Pipeline int64
	// Name is as in [Status].
	Name string
}

// Publish sets the commit's status and updates the pull request's comments. A call that fails does not stop the others.
// The error joins all [Failures], each prefixed with its operation.
func (p Publication) Publish(ctx context.Context) error {
	var statusErr error
	if p.Status != nil {
		statusErr = failed("setting the status", persist(ctx, func() error { return p.Forge.SetStatus(ctx, p.status()) }))
	}
	if p.Request == 0 || p.Report.SkippedByPolicy() {
		return statusErr
	}
	// A write that failed may have gone through, so each round first reads what is there.
	triedSummary := false
	err := persist(ctx, func() error {
		tried, err := p.reconcile(ctx)
		triedSummary = triedSummary || tried
		return err
	})
	// The comments could not be read, so an earlier summary may exist. Post anyway: a duplicate summary is better than
	// a missing or outdated verdict.
	if !triedSummary && !errors.Is(err, ErrSuperseded) {
		err = errors.Join(err, p.summarise(ctx, User{}, nil))
	}
	return errors.Join(statusErr, err)
}

// persist repeats a round of publishing while it fails in a way that may be temporary.
func persist(ctx context.Context, round func() error) error {
	rounds := 0
	_, err := retry.Do(ctx, retry.Pauses{First: 2 * firstPause, Longest: longestWait}, func() (struct{}, error) {
		rounds++
		err := round()
		if rounds < maxRounds && isTransient(err) {
			return struct{}{}, retry.Again{}
		}
		return struct{}{}, err
	})
	return err
}

func (p Publication) status() Status {
	status := Status{
		Commit: p.Status.Commit, Pipeline: p.Status.Pipeline, Name: p.Status.Name, URL: p.RunURL, Description: export.Verdict(p.Report),
	}
	switch state := p.Report.State(); {
	case state == review.Failed:
		status.Outcome = Failure
	// One shard that passed says nothing of the others.
	case state == review.Passed && p.Report.Scope.Shard == nil:
		status.Outcome = Success
	case p.Report.IsOutage():
		status.Outcome = Outage
	}
	return status
}

// refuseSuperseded keeps a slow run from writing over the comments of a newer one.
func (p Publication) refuseSuperseded(ctx context.Context) error {
	proposal, err := p.Forge.Proposal(ctx, p.Request)
	if err == nil && proposal.Head != p.Report.Scope.Head {
		return ErrSuperseded
	}
	return failed("looking for a newer commit", err)
}

// reconcile makes the pull request's comments match the report. If some comments could not be read, it skips the writes
// that might duplicate them.
func (p Publication) reconcile(ctx context.Context) (triedSummary bool, _ error) {
	headErr := p.refuseSuperseded(ctx)
	if errors.Is(headErr, ErrSuperseded) {
		return false, headErr
	}
	self, err := p.Forge.Self(ctx)
	if err != nil {
		return false, errors.Join(headErr, failed("looking up the token's account", err))
	}
	threads, listErr := p.Forge.Threads(ctx, p.Request)
	unread := unreadAfter(listErr)
	failures := []error{headErr, failed("reading the comments", listErr)}
	// Post the summary first. It lists every finding, and posting it soon after refuseSuperseded leaves little time for
	// a newer commit to arrive.
	if !unread.General {
		failures = append(failures, p.summarise(ctx, self, threads))
	}
	if !unread.OnLines {
		failures = append(failures, p.updateThreads(ctx, planThreads(p.Report, threads, self, p.Forge.Limits())))
	}
	if !unread.General && !unread.OnLines {
		failures = append(failures, p.answerDismissals(ctx, self, threads))
	}
	return !unread.General, errors.Join(failures...)
}

func (p Publication) updateThreads(ctx context.Context, plan threadPlan) error {
	batches := slices.Collect(slices.Chunk(plan.post, p.Forge.Limits().Batch))
	postErr := Each(batches, func(batch []Inline) error { return p.postInline(ctx, batch) })
	editErr := p.edit(ctx, plan.edit)
	return errors.Join(failed("commenting on lines", postErr), failed("updating a comment", editErr), p.settle(ctx, plan))
}

func (p Publication) edit(ctx context.Context, comments []Comment) error {
	return Each(comments, func(comment Comment) error { return p.Forge.Edit(ctx, p.Request, comment) })
}

func (p Publication) answerDismissals(ctx context.Context, self User, threads []Thread) error {
	commands, err := commandsIn(ctx, p.Forge, self, threads)
	return errors.Join(err, answer(ctx, p.Forge, p.Request, withUnmatched(commands, p.Report)))
}

// settle resolves the threads whose findings are fixed or dismissed. If the token or the forge cannot resolve threads,
// it edits each thread's first comment to say that the finding is gone.
func (p Publication) settle(ctx context.Context, plan threadPlan) error {
	if len(plan.resolve) == 0 {
		return nil
	}
	err := p.Forge.Resolve(ctx, p.Request, plan.resolve)
	if !Forbidden(err) && !errors.Is(err, errors.ErrUnsupported) {
		return failed("resolving a thread", err)
	}
	why := "orangu resolves its threads itself only with " + p.Forge.Limits().ResolveNeeds + "."
	edits := make([]Comment, len(plan.resolve))
	for i, thread := range plan.resolve {
		edits[i] = Comment{ID: thread.Comments[0].ID, Body: settled(thread.Comments[0].Body, p.Report.Scope.Head), OnLine: true}
	}
	if !plan.hasSettled {
		edits[0].Body += "\n" + why + "\n"
	}
	if err := p.edit(ctx, edits); err != nil {
		return failed("marking a finding as gone", err)
	}
	if p.Notify != nil && !plan.hasSettled {
		p.Notify("the comments on fixed or dismissed findings are now marked as such; " + why)
	}
	return nil
}

// summarise posts the summary, or updates our existing summary comments if they differ from it.
func (p Publication) summarise(ctx context.Context, self User, threads []Thread) error {
	options := export.SummaryOptions{
		Limit: p.Forge.Limits().BodyBytes, RunURL: p.RunURL, LinesURL: p.Address.LinesURL, Dismissible: true,
	}
	body := summaryMark + "\n" + export.Summary(p.Report, options)
	var outdated []Comment
	isPosted := false
	for _, thread := range threads {
		if !isSummary(thread, self) {
			continue
		}
		isPosted = true
		// A forge may trim what it stores.
		if posted := thread.Comments[0]; strings.TrimSpace(posted.Body) != strings.TrimSpace(body) {
			outdated = append(outdated, Comment{ID: posted.ID, Body: body})
		}
	}
	err := p.edit(ctx, outdated)
	// A 404 means that someone has deleted the summary since it was read.
	if !isPosted || HasStatus(err, http.StatusNotFound) {
		return failed("posting the summary", p.Forge.Post(ctx, Subject{Number: p.Request}, body))
	}
	return failed("updating the summary", err)
}

// postInline posts a batch of comments. If the forge rejects the batch, each half is tried separately, so that only the
// comments that it will not accept are dropped. Their findings are still in the summary.
func (p Publication) postInline(ctx context.Context, batch []Inline) error {
	err := p.Forge.PostInline(ctx, p.Request, p.Report.Scope.Head, batch)
	switch {
	case !HasStatus(err, http.StatusUnprocessableEntity, http.StatusBadRequest):
		return err
	case len(batch) == 1:
		return nil
	}
	halves := [][]Inline{batch[:len(batch)/2], batch[len(batch)/2:]}
	return Each(halves, func(half []Inline) error { return p.postInline(ctx, half) })
}

// Share posts a report as a new comment. One that is too long for the forge is posted as its summary.
func Share(ctx context.Context, project Forge, on Subject, report *review.Report) error {
	var body strings.Builder
	if err := export.Markdown(&body, report); err != nil {
		return err
	}
	const opening = reportMark + "\n"
	text := body.String()
	limit := project.Limits().BodyBytes - len(opening)
	if len(text) > limit {
		text = export.Summary(report, export.SummaryOptions{Limit: limit})
	}
	return project.Post(ctx, on, opening+text)
}
