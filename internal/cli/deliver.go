package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
)

const forgeTimeout = 5 * time.Minute

// delivery says where a pipeline step's result goes.
type delivery struct {
	out       string
	noPublish bool
	format    format
	// keep leaves earlier artifacts in place until new ones replace them.
	keep bool
}

func (d *delivery) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.out, "out", "orangu-report", "write the artifacts to `DIR`")
	cmd.Flags().BoolVar(&d.noPublish, "no-publish", false, "post no comment and no status")
	addFormatFlags(cmd, &d.format, formatText, formatMarkdown, formatJSON)
}

// step is one run of ci or merge.
type step struct {
	*app
	delivery
	space    *workspace.Workspace
	pipeline ci.Pipeline
	// project is nil if noProject says why, or outside a pipeline.
	project   forge.Forge
	noProject error
}

func (a *app) beginStep(ctx context.Context, options delivery) (*workspace.Workspace, *step, error) {
	space, err := a.workspace(ctx)
	if err != nil {
		return nil, nil, err
	}
	s := &step{app: a, delivery: options, space: space}
	for _, name := range export.ArtifactNames() {
		path := filepath.Join(s.delivery.out, name)
		if err := space.RefuseTracked(ctx, path); err != nil {
			return nil, nil, err
		}
		// A run that cannot begin must not leave an earlier verdict to be uploaded.
		if !s.keep {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, nil, err
			}
		}
	}
	if s.pipeline, err = ci.Detect(); err != nil {
		return nil, nil, err
	}
	if s.pipeline.Platform != "" {
		if s.project, s.noProject = workspace.OpenForge(s.pipeline.Address); s.noProject != nil {
			s.project = nil
		}
	}
	return space, s, os.MkdirAll(s.delivery.out, 0o777)
}

func (s *step) dismissals(ctx context.Context) review.Waivers {
	if s.project == nil || s.pipeline.Request == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	waivers, err := forge.Dismissals(ctx, s.project, s.pipeline.Request)
	if err != nil {
		s.log.warn(fmt.Sprintf("dismissals could not all be read, so their findings still block: %v", err))
	}
	return waivers
}

// deliver writes the artifacts and only then publishes, which cannot change the verdict.
func (s *step) deliver(ctx context.Context, report *review.Report) error {
	outcome := verdict(report)
	if report.IsOutage() {
		outcome = exitOutage
	}
	if err := export.WriteArtifacts(s.delivery.out, report, printerOf(s.space)); err != nil {
		return err
	}
	if err := s.showReport(report, s.format); err != nil {
		return err
	}
	if s.pipeline.Platform == forge.GitHub {
		// The runner reads both streams, and a document on standard output must stay whole.
		commands := s.log.w
		if s.format == formatText {
			commands = s.app.out
		}
		ci.Annotate(commands, report)
		code, _ := errors.AsType[exitCode](outcome)
		if err := ci.WriteStep(report, int(code)); err != nil {
			s.log.warn(fmt.Sprintf("the job summary was not written: %v", err))
		}
	}
	if !s.noPublish && s.pipeline.Platform != "" && report.Scope.Shard == nil {
		s.publish(ctx, report)
	}
	return outcome
}

func (s *step) publish(ctx context.Context, report *review.Report) {
	if s.project == nil {
		s.log.warn(fmt.Sprintf("nothing was posted: %v", s.noProject))
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), forgeTimeout)
	defer cancel()
	err := forge.Publication{Forge: s.project, Report: report, Request: s.pipeline.Request, RunURL: s.pipeline.RunURL}.Publish(ctx)
	switch {
	case errors.Is(err, forge.ErrSuperseded):
		s.log.note("No comment was posted: " + forge.ErrSuperseded.Error())
	case forge.Forbidden(err):
		s.log.warn("not everything was posted, as the token is read-only (a fork's is) or lacks a permission: " + oneLine(err))
	case err != nil:
		s.log.warn("not everything was posted, which does not change the verdict: " + oneLine(err))
	}
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
