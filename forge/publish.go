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
}

// Publish sets the commit's status and brings the request's comments up to date.
func (p Publication) Publish(ctx context.Context) error {
	var err error
	if p.Status != nil {
		err = persist(ctx, func() error { return p.Forge.SetStatus(ctx, p.status()) })
	}
	if p.Request == 0 {
		return err
	}
	// A write that failed may have gone through, so each round first reads what is there.
	return errors.Join(err, persist(ctx, func() error { return p.reconcile(ctx) }))
}

// persist repeats a round of publishing while it fails in a way that may pass.
func persist(ctx context.Context, round func() error) error {
	rounds := 0
	_, err := retry.Do(ctx, retry.Pauses{First: 2 * firstPause, Longest: longestWait}, func() (struct{}, error) {
		rounds++
		err := round()
		if rounds < maxRounds && mayPass(err) {
			return struct{}{}, retry.Again{}
		}
		return struct{}{}, err
	})
	return err
}

func (p Publication) status() Status {
	status := Status{Commit: p.Status.Commit, Pipeline: p.Status.Pipeline, URL: p.RunURL, Description: export.Verdict(p.Report)}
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
	return err
}

// reconcile makes the writes by which the request's comments differ from the report.
func (p Publication) reconcile(ctx context.Context) error {
	if err := p.refuseSuperseded(ctx); err != nil {
		return err
	}
	self, err := p.Forge.Self(ctx)
	if err != nil {
		return err
	}
	threads, err := p.Forge.Threads(ctx, p.Request)
	if err != nil {
		return err
	}
	// The summary goes first: it holds every finding, and nothing slow stands between it and the check above.
	if err := p.summarise(ctx, self, threads); err != nil {
		return err
	}
	plan := planThreads(p.Report, threads, self, p.Forge.Limits())
	for batch := range slices.Chunk(plan.post, p.Forge.Limits().Batch) {
		if err := p.postInline(ctx, batch); err != nil {
			return err
		}
	}
	for _, comment := range plan.edit {
		if err := p.Forge.Edit(ctx, p.Request, comment); err != nil {
			return err
		}
	}
	commands, err := commandsIn(ctx, p.Forge, self, threads)
	if err != nil {
		return err
	}
	if err := answer(ctx, p.Forge, p.Request, withUnmatched(commands, p.Report)); err != nil {
		return err
	}
	return p.settle(ctx, plan)
}

// settle resolves the threads whose findings are gone. If the token may not, their comments say that they are.
func (p Publication) settle(ctx context.Context, plan threadPlan) error {
	if len(plan.resolve) == 0 {
		return nil
	}
	err := p.Forge.Resolve(ctx, p.Request, plan.resolve)
	if !Forbidden(err) {
		return err
	}
	why := "orangu resolves its threads itself only with " + p.Forge.Limits().ResolveNeeds + "."
	for i, thread := range plan.resolve {
		body := settled(thread.Comments[0].Body, p.Report.Scope.Head)
		if i == 0 && !plan.hasSettled {
			body += "\n" + why + "\n"
		}
		if err := p.Forge.Edit(ctx, p.Request, Comment{ID: thread.Comments[0].ID, Body: body, OnLine: true}); err != nil {
			return err
		}
	}
	if p.Notify != nil && !plan.hasSettled {
		p.Notify("the comments on findings that are gone now say so; " + why)
	}
	return nil
}

// summarise posts the summary, or edits the one that is there if it differs.
func (p Publication) summarise(ctx context.Context, self User, threads []Thread) error {
	options := export.SummaryOptions{
		Limit: p.Forge.Limits().BodyBytes, RunURL: p.RunURL, LinesURL: p.Address.LinesURL, Dismissible: true,
	}
	body := summaryMark + "\n" + export.Summary(p.Report, options)
	at := slices.IndexFunc(threads, func(thread Thread) bool { return isSummary(thread, self) })
	if at < 0 {
		return p.Forge.Post(ctx, Subject{Number: p.Request}, body)
	}
	// A forge may trim what it stores.
	posted := threads[at].Comments[0]
	if strings.TrimSpace(posted.Body) == strings.TrimSpace(body) {
		return nil
	}
	return p.Forge.Edit(ctx, p.Request, Comment{ID: posted.ID, Body: body})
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
	if err := p.postInline(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return p.postInline(ctx, batch[len(batch)/2:])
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
