package project

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/sarif"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/setup"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

// ReviewOptions tune one review. The zero value is an ordinary one.
type ReviewOptions struct {
	RunOptions
	// Title and Description say what the change is for, as a request's do. With no Title, that is
	// the subject of the branch's first commit.
	Title, Description string
	// PullRequest, when set, lets policy skip a draft or a bot's change. Every check is then incomplete.
	PullRequest policy.PullRequest
	// Deep asks about each category by itself, and has the model look again at what blocks.
	Deep bool
	// Depths sets the depth of single files, by path.
	Depths map[string]run.Depth
	// Dismissals let findings through, beside the base's baseline and what was dismissed in this clone.
	Dismissals review.Waivers
	// Shard, when set, limits the review to one part of the change. [review.Merge] joins the parts.
	Shard Shard
	// SARIF names files with other linters' results, which count on changed lines. A relative path starts at the
	// folder that was opened. A file that is missing, broken, unsuccessful or tracked keeps the review from beginning.
	SARIF []string
	// Run says whether the project's tests run and a model's findings are put to the test, in the sandbox.
	// If it is nil, the user's orangu.conf does.
	// Where no sandbox works, a review that is to run them does not begin.
	Run *bool
	// Follows is the report whose findings were worked on before this review. With no SARIF, those that it
	// had from linters are not cleared.
	Follows *review.Report
}

// notKept is only a warning, since the caller has the report all the same.
const notKept = "the report was not kept for export"

// Shard is one of Count parts of a review. Its Index counts from 1.
type Shard struct{ Index, Count int }

// Review has the model and the other checkers review the selected change, and keeps the report as the last one
// unless a later review has begun.
//
// The error is for a review that cannot begin. Whatever goes wrong later, an outage or the end of ctx included,
// shows as incomplete checks. So a nil error is not a pass: only the report's State says that.
func (p *Project) Review(ctx context.Context, selection git.Selection, options ReviewOptions) (*review.Report, error) {
	keep := p.Begin(LastAutoReview)
	// Planning is quick, and finishing it lets an early interrupt yield a report too.
	plan, err := p.Plan(context.WithoutCancel(ctx), selection)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	return plan.review(ctx, options, keep)
}

// Rerun asks again only about the incomplete checks of an earlier report of the same selection.
// It gives a new report, which takes the place of the earlier one if that is still the last.
func (p *Project) Rerun(
	ctx context.Context, selection git.Selection, earlier *review.Report, options ReviewOptions,
) (*review.Report, error) {
	plan, err := p.Plan(context.WithoutCancel(ctx), selection)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	return plan.rerun(ctx, earlier, options)
}

// ErrStalePlan reports that the change no longer consists of the files that were planned.
var ErrStalePlan = errors.New("files have joined or left the change since they were listed; start the review again")

// Review is [Project.Review] for a change that is planned already. A person may have gone on editing since, so it
// reviews the files as they are at this call. If they are no longer those of [Plan.Items], it gives [ErrStalePlan].
func (p *Plan) Review(ctx context.Context, options ReviewOptions) (*review.Report, error) {
	keep := p.project.Begin(LastAutoReview)
	if p.OfCommit() {
		return p.review(ctx, options, keep)
	}
	now, err := p.project.Plan(context.WithoutCancel(ctx), p.selection)
	if err != nil {
		return nil, err
	}
	defer now.Close()
	samePath := func(planned, current change.Item) bool { return planned.Path() == current.Path() }
	if !slices.EqualFunc(p.items, now.items, samePath) {
		return nil, ErrStalePlan
	}
	return now.review(ctx, options, keep)
}

// review reviews the plan's snapshot.
func (p *Plan) review(ctx context.Context, options ReviewOptions, keep func(*review.Report) error) (*review.Report, error) {
	p.warnOfUndone()
	job, err := p.job(ctx, options)
	if err != nil {
		return nil, err
	}
	if gap, skips := job.Policy.Skips(options.PullRequest); skips {
		report := job.LeftUndone(gap)
		report.Version, report.StartedAt = p.project.options.Version, p.made.UTC().Truncate(time.Second)
		p.project.WarnOn(keep(report), notKept)
		return report, nil
	}
	driver, release, err := p.driver(ctx, job, options)
	if err != nil {
		return nil, err
	}
	defer release()
	report, err := driver.Review(ctx, job)
	if err != nil {
		return nil, err
	}
	p.project.WarnOn(keep(report), notKept)
	p.project.log(activity.OfReview(options.command(), p.project.root, report))
	return report, nil
}

// warnOfUndone explains findings on lines that the user no longer has on disk.
func (p *Plan) warnOfUndone() {
	const maxNamesBytes = 300
	if len(p.undone) > 0 {
		p.project.Warn("reviewed as staged or committed, since a commit or a push would still take what the working tree " +
			"has undone; if you mean to undo it, commit that: " + safe.Clip(strings.Join(p.undone, ", "), maxNamesBytes))
	}
}

// Rerun is [Project.Rerun] for the plan's selection. That is planned anew, so that edits made meanwhile are noticed.
func (p *Plan) Rerun(ctx context.Context, earlier *review.Report, options ReviewOptions) (*review.Report, error) {
	return p.project.Rerun(ctx, p.selection, earlier, options)
}

func (p *Plan) rerun(ctx context.Context, earlier *review.Report, options ReviewOptions) (*review.Report, error) {
	if sarif.UsedIn(earlier) && len(options.SARIF) == 0 {
		return nil, errRerunNeedsSARIF
	}
	job, err := p.job(ctx, options)
	if err != nil {
		return nil, err
	}
	driver, release, err := p.driver(ctx, job, options)
	if err != nil {
		return nil, err
	}
	defer release()
	report, err := driver.Rerun(ctx, job, earlier)
	if err != nil {
		return nil, err
	}
	p.project.WarnOn(p.project.kept().Amend(earlier, report), notKept)
	// The earlier review is in the log already, so only what this one added goes there.
	p.project.logCost(options.command(), report.Reviewer, report.Usage.Minus(earlier.Usage), report.Seconds-earlier.Seconds)
	return report, nil
}

// driver is the project's, with the other linters' results among its checkers. The caller must call release.
func (p *Plan) driver(ctx context.Context, job run.Job, options ReviewOptions) (_ run.Driver, release func(), _ error) {
	if p.loaded.CheckersErr != nil {
		return run.Driver{}, nil, p.loaded.CheckersErr
	}
	linters, err := p.linters(ctx, options)
	if err != nil {
		return run.Driver{}, nil, err
	}
	machine, err := p.sandbox(ctx, options)
	if err != nil {
		return run.Driver{}, nil, err
	}
	forModel := options.forModel("")
	forModel.Machine, forModel.Runners = machine, p.runners()
	driver, release, err := setup.Driver(ctx, p.project.settings, job, p.checkersOn(machine), forModel)
	if err != nil {
		return run.Driver{}, nil, err
	}
	driver.Checkers, driver.Version = append(driver.Checkers, linters...), p.project.options.Version
	return driver, release, nil
}

func (p *Plan) job(ctx context.Context, options ReviewOptions) (run.Job, error) {
	dismissals, err := p.project.localWaivers()
	if err != nil {
		return run.Job{}, err
	}
	maps.Copy(dismissals, options.Dismissals)
	job := run.Job{Change: p.Change(), Policy: p.loaded.Policy, Dismissals: dismissals, Depths: options.Depths}
	job.Change.Intent = p.intent(ctx, options)
	// An interrupted review still publishes what it has found.
	job.Anchor = func(entry change.Entry, findings []*review.Finding) {
		p.Anchor(context.WithoutCancel(ctx), entry, findings)
	}
	if options.Deep {
		job.Depth = run.Deep
	}
	if options.Shard == (Shard{}) {
		return job, nil
	}
	return job.Shard(options.Shard.Index, options.Shard.Count)
}

// intent has commits only for a branch. Those before a staged change do not speak for it.
func (p *Plan) intent(ctx context.Context, options ReviewOptions) change.Intent {
	intent := change.Intent{Title: options.Title, Description: options.Description}
	if p.scope.Mode != review.ModeBranch {
		return intent
	}
	commits, err := p.project.repo.Messages(context.WithoutCancel(ctx), p.scope.Base, p.scope.Head)
	p.project.WarnOn(err, "the model is not shown the commits' messages")
	intent.Commits = commits
	if intent.Title == "" && len(commits) > 0 {
		intent.Title, _, _ = strings.Cut(strings.TrimSpace(commits[0]), "\n")
	}
	return intent
}

// Anchor marks those findings in one of the plan's files on whose lines a forge will take a comment.
func (p *Plan) Anchor(ctx context.Context, entry change.Entry, findings []*review.Finding) {
	if p.OfCommit() {
		err := p.project.repo.Anchor(ctx, entry, findings)
		p.project.WarnOn(err, "the findings in "+entry.Path()+" go to the summary only")
	}
}
