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

// maxRounds bounds the attempts at publishing, in each of which the transport may repeat single requests.
const maxRounds = 3

// ErrSuperseded reports a request that has moved on from the reviewed commit.
var ErrSuperseded = errors.New("the request has a newer commit, whose own run comments on it")

// Publication is a report on its way to a forge.
type Publication struct {
	Forge Forge
	// Address, when set, lets the summary link to the lines of each finding.
	Address Address
	Report  *review.Report
	// Request is 0 for a push, which gets only a status.
	Request int
	// RunURL, when set, is the page of the pipeline's run.
	RunURL string
	// Status, when set, says where the commit's status goes. With none, no status is set.
	Status *StatusTarget
	// Notify, when set, is told what a pipeline's owner should know, and that is no failure.
	Notify func(message string)
}

// StatusTarget is the commit that gets a status and, on GitLab, the pipeline that runs on it.
type StatusTarget struct {
	Commit   string
	Pipeline int64
	// Name is as in [Status].
	Name string
}

// Publish sets the commit's status and brings the request's comments up to date.
// A call that fails does not stop the others. The error joins all [Failures], each named by what was being done.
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
	// We could not look for an earlier summary. A second one is better than a missing or outdated verdict.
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

// reconcile makes the writes by which the request's comments differ from the report.
// It leaves out those that could repeat a comment which it has failed to read.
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
	// The summary goes first: it holds every finding, and nothing slow stands between it and the check above.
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

// settle resolves the threads whose findings are gone. If we cannot, their comments say that they are.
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
		p.Notify("the comments on findings that are gone now say so; " + why)
	}
	return nil
}

// summarise posts the summary, or edits those that are there if they differ.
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
	// Someone may have deleted it since it was read.
	if !isPosted || HasStatus(err, http.StatusNotFound) {
		return failed("posting the summary", p.Forge.Post(ctx, Subject{Number: p.Request}, body))
	}
	return failed("updating the summary", err)
}

// postInline halves a batch that is refused, until the bad lines stand alone.
// Their findings are in the summary.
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
