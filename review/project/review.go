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
	// Title and Description say what the change is for, like those of a pull request.
	// The default Title is the subject of the branch's first commit.
	Title, Description string
	// PullRequest, when set, lets policy skip a draft or a bot's change. Every check is then incomplete.
	PullRequest policy.PullRequest
	// Deep asks about each category separately, and has the model verify its blocking findings.
	Deep bool
	// Depths sets the depth of single files, by path.
	Depths map[string]run.Depth
	// Dismissals are extra waivers, in addition to the base's baseline and this clone's dismissals.
	Dismissals review.Waivers
	// Shard, when set, limits the review to one part of the change. [review.Merge] joins the parts.
	Shard Shard
	// SARIF names files with other linters' results, which count only on changed lines. Relative paths
	// start at the folder that was opened. The review does not begin if a file is missing, malformed or
	// tracked by git, or records a failed run.
	SARIF []string
	// Run says whether to run the project's tests and reproduce the model's findings, in the sandbox. If it is nil, the
	// user's orangu.conf decides. If running is requested and no sandbox works, the review does not begin.
	Run *bool
	// Follows is an earlier report whose findings were being fixed before this review. If SARIF is empty, that
	// report's linter findings are not treated as fixed; see [sarif.Carry].
	Follows *review.Report
}

// notKept is a warning rather than an error, since the caller still gets the report.
const notKept = "the report was not kept for export"

// Shard is one of Count parts of a review. Its Index counts from 1.
type Shard struct{ Index, Count int }

// Review has the model and the other checkers review the selected change, and keeps the report as the last one
// unless a later review has begun.
//
// Review returns an error only if the review cannot begin. Any later failure, including an outage or the cancellation
// of ctx, appears as incomplete checks. So a nil error is not a pass: only the report's State says that.
func (p *Project) Review(ctx context.Context, selection git.Selection, options ReviewOptions) (*review.Report, error) {
	keep := p.Begin(LastAutoReview)
	// Planning is quick, so ignore cancellation: an early interrupt then still produces a report.
	plan, err := p.Plan(context.WithoutCancel(ctx), selection)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	return plan.review(ctx, options, keep)
}

// Rerun repeats only the incomplete checks of an earlier report of the same selection.
// It returns a new report, which replaces the earlier one in storage if that is still the last.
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

// Review is [Project.Review] for a change that is already planned. The user may have edited files since, so it reviews
// them as they are now. If the list of files no longer matches [Plan.Items], it returns [ErrStalePlan].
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
		p.project.Warn("these files are reverted on disk, but were reviewed as staged or committed, since a commit or a push " +
			"would still include the change; to revert it, commit the revert: " + safe.Clip(strings.Join(p.undone, ", "), maxNamesBytes))
	}
}

// Rerun is [Project.Rerun] for the plan's selection.
// It plans the selection again, to notice edits made in the meantime.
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

// driver sets up the driver for a job, including the checker for imported SARIF results. The caller must call release.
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

// intent returns the author's description of the change.
// It includes commit messages only for a branch, since earlier commits do not describe a staged change.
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

// Anchor sets [review.Finding.Anchor] on those findings of a file whose lines accept an inline comment on a forge.
// It does nothing unless a commit is being reviewed.
func (p *Plan) Anchor(ctx context.Context, entry change.Entry, findings []*review.Finding) {
	if p.OfCommit() {
		err := p.project.repo.Anchor(ctx, entry, findings)
		p.project.WarnOn(err, "the findings in "+entry.Path()+" go to the summary only")
	}
}
