package project

import (
	"context"

	"github.com/orangu/orangu/review/internal/trust"
)

func (p *Project) boundary() trust.Boundary {
	if p.repoErr != nil {
		return trust.Boundary{Dir: p.settings.Dir}
	}
	return trust.Boundary{Repo: p.repo, Dir: p.settings.Dir}
}

// readSettings finds the user's folder, and reads their orangu.conf.
func (p *Project) readSettings(ctx context.Context) error {
	home, err := p.boundary().FindHome(ctx, p.options.Home)
	if err != nil {
		return err
	}
	p.settings.Home, p.homeInTree = home.Path, home.InTree
	read, err := p.boundary().ReadConfiguration(ctx, home, p.options.ConfigFile)
	if err != nil {
		return err
	}
	p.settings.File, p.policyFile = read.User, read.PolicyFile
	if p.policyFile != "" {
		p.Warn(p.policyFile + " belongs to the repository, so it sets review policy only, which is read from the base branch")
	}
	for _, warning := range read.User.Warnings {
		p.Warn(warning)
	}
	return nil
}

// RefuseTracked returns an error if the repository could supply the file at path, or redirect the path
// through a symlink.
func (p *Project) RefuseTracked(ctx context.Context, path string) error {
	return p.boundary().RefuseTracked(ctx, path)
}

// Protected returns the absolute paths that a model must not access. The private paths may contain credentials.
// The guarded paths contain git's hooks and configuration.
func (p *Project) Protected(ctx context.Context) (private, guarded []string) {
	private = []string{p.settings.Home}
	if p.options.ConfigFile != "" && p.policyFile == "" {
		private = append(private, p.settings.Abs(p.options.ConfigFile))
	}
	if p.repoErr == nil {
		guarded = p.repo.ControlPaths(ctx)
	}
	return private, guarded
}
