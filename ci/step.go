package ci

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/project"
)

// forgeTimeout bounds reading the dismissals, and publishing.
const forgeTimeout = 5 * time.Minute

// Step is one run of `orangu ci` or `orangu merge`. Call Review or Merge, and then Announce and Publish.
type Step struct {
	project  *project.Project
	out      string
	pipeline Pipeline
	// noForge says why there is no forge. The forge field can be used only if noForge is nil.
	forge   forge.Forge
	noForge error
	// request is the pull request that results are posted on, or 0. It differs from pipeline.Request in a GitLab branch
	// pipeline, whose event names no merge request.
	request int
}

// NewStep prepares a step that writes its artifacts to the folder out.
func NewStep(p *project.Project, out string) *Step {
	return &Step{project: p.ForPipeline(), out: out, noForge: errors.New("this is not a pipeline")}
}

// ReviewOptions configure a step's review, and can override the change that the event describes.
type ReviewOptions struct {
	project.RunOptions
	// Base names the ref to compare with, and All reviews every file in full.
	Base string
	All  bool
	// Deep, Shard, SARIF and Run are as in [project.ReviewOptions].
	Deep  bool
	Shard project.Shard
	SARIF []string
	Run   *bool
	// TimeLimit, when set, ends the review after that long, so that the report is written before the job times out.
	TimeLimit time.Duration
	// NoPublish keeps the step from marking the commit as under review.
	NoPublish bool
}

// Review reviews the pipeline's change, and writes the artifacts.
func (s *Step) Review(ctx context.Context, options ReviewOptions) (*review.Report, error) {
	reviewing := ctx
	if options.TimeLimit > 0 {
		var cancel context.CancelFunc
		reviewing, cancel = context.WithTimeout(ctx, options.TimeLimit)
		defer cancel()
	}
	if err := s.refuseTrackedArtifacts(ctx); err != nil {
		return nil, err
	}
	if err := s.removeArtifacts(); err != nil {
		return nil, err
	}
	if err := s.detect(); err != nil {
		return nil, err
	}
	if err := s.adoptCommentedRequest(ctx); err != nil {
		return nil, err
	}
	if !options.NoPublish && options.Shard == (project.Shard{}) {
		s.markRunning(ctx)
	}
	if err := s.requireNamedReviewer(ctx); err != nil {
		return nil, err
	}
	selection, err := s.selectChange(ctx, options)
	if err != nil {
		return nil, err
	}
	options.Command = "ci"
	requests := s.findRequests(reviewing)
	report, err := s.project.Review(reviewing, selection, project.ReviewOptions{
		RunOptions: options.RunOptions, Deep: options.Deep, Shard: options.Shard, SARIF: options.SARIF, Run: options.Run,
		Dismissals: readDismissals(reviewing, s.project, s.forge, requests), Title: s.pipeline.Title, Description: s.pipeline.Description,
		PullRequest: s.pullRequest(reviewing),
	})
	if err != nil {
		return nil, err
	}
	// Read the dismissals again, so that a finding dismissed during a long review does not need another run.
	if report.State() == review.Failed && s.request != 0 && ctx.Err() == nil {
		report = report.Waived(readDismissals(ctx, s.project, s.forge, requests))
	}
	return report, s.writeArtifacts(report)
}

// Merge joins the reports of the shards, and writes the artifacts.
// It removes no earlier artifact first, since a shard's report may lie among them.
func (s *Step) Merge(ctx context.Context, paths []string) (*review.Report, error) {
	var shards []*review.Report
	for _, path := range paths {
		if err := s.project.RefuseTracked(ctx, path); err != nil {
			return nil, err
		}
		shard, err := project.ReadReport(s.project.Settings().Abs(path))
		if err != nil {
			return nil, err
		}
		shards = append(shards, shard)
	}
	report, err := review.Merge(shards)
	if err != nil {
		return nil, err
	}
	if err := s.refuseTrackedArtifacts(ctx); err != nil {
		return nil, err
	}
	if err := s.detect(); err != nil {
		return nil, err
	}
	if !s.pipeline.reviews(report.Scope) {
		return nil, fmt.Errorf("the reports are not those of `orangu ci` for this pipeline's commit %s", s.pipeline.Head)
	}
	report = report.Waived(readDismissals(ctx, s.project, s.forge, s.findRequests(ctx)))
	return report, s.writeArtifacts(report)
}

// reviews reports whether scope covers the pipeline's entire change. Outside a pipeline, every scope is accepted.
func (p Pipeline) reviews(scope review.Scope) bool {
	if p.Head == "" {
		return true
	}
	return scope.Head == p.Head && scope.Request == p.Request && !scope.Uncommitted && !scope.Narrowed()
}

// detect reads the environment. It also creates the artifacts' folder, so that a bad path fails before a long review.
func (s *Step) detect() error {
	var err error
	s.pipeline, err = Detect()
	if err != nil {
		return err
	}
	if s.pipeline.Platform != "" {
		s.forge, s.noForge = OpenForge(s.pipeline.Address)
	}
	return os.MkdirAll(s.project.Settings().Abs(s.out), 0o777)
}

// requireNamedReviewer fails unless a model or an endpoint is named. The default model could change between releases,
// and a missing secret must not silently switch the review to it.
func (s *Step) requireNamedReviewer(ctx context.Context) error {
	settings := s.project.Settings()
	named, err := settings.File.ServerFor(config.RoleReview, settings.Overrides)
	switch {
	case err != nil:
		return err
	case named.Endpoint == "" && named.Model == "":
		return errors.New("ci needs a model; pass --endpoint URL or --model NAME")
	case named.Endpoint == "" && models.IsPath(named.Model):
		return s.project.RefuseTracked(ctx, named.Model)
	}
	return nil
}

// UploadedFolder is the default folder for the artifacts. The generated pipelines upload everything in it.
const UploadedFolder = "orangu-report"

func (s *Step) refuseTrackedArtifacts(ctx context.Context) error {
	// Uploads follow symlinks, so a symlink that the change commits in this folder could publish the runner's credentials.
	if filepath.Clean(s.out) == UploadedFolder {
		return s.project.RefuseTracked(ctx, s.out)
	}
	for _, name := range export.ArtifactNames() {
		if err := s.project.RefuseTracked(ctx, filepath.Join(s.out, name)); err != nil {
			return err
		}
	}
	return nil
}

// removeArtifacts deletes earlier artifacts, so that a run that fails to start does not upload an old verdict.
func (s *Step) removeArtifacts() error {
	for _, name := range export.ArtifactNames() {
		err := os.Remove(s.project.Settings().Abs(filepath.Join(s.out, name)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *Step) writeArtifacts(report *review.Report) error {
	settings := s.project.Settings()
	return export.WriteArtifacts(settings.Abs(s.out), report, pdf.SystemPrinter(settings.PDFFont()))
}
