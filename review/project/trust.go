package project

// This file keeps a change from supplying what its review would trust: settings, cached answers, a model or a report.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/config"
)

// findHome refuses a user's folder in which the repository tracks files.
func (p *Project) findHome(ctx context.Context) error {
	home := cmp.Or(p.options.Home, os.Getenv("ORANGU_HOME"))
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%w; set ORANGU_HOME to a folder for orangu's files", err)
		}
		home = filepath.Join(user, ".orangu")
	}
	p.settings.Home = filepath.Clean(p.settings.Abs(home))
	for _, name := range p.namesInTree(p.settings.Home) {
		p.homeInTree = name
	}
	if err := p.RefuseTracked(ctx, p.settings.Home); err != nil {
		return fmt.Errorf("ORANGU_HOME: %w", err)
	}
	return nil
}

// readUserFile reads the named configuration or else the user's own. A named file that
// belongs to the repository sets policy only, and the user's own is read beside it.
func (p *Project) readUserFile(ctx context.Context) error {
	path := p.home().Path(config.FileName)
	if named := p.settings.Abs(p.options.ConfigFile); named != "" {
		if _, err := os.Stat(named); err != nil {
			return fmt.Errorf("--config: %w", err)
		}
		p.policyFile = p.repositoryName(ctx, named)
		if p.policyFile == "" {
			path = named
		} else {
			p.Warn(p.policyFile + " belongs to the repository, so it sets review policy only, " +
				"as it stands on the base branch")
		}
	}
	text, err := textfile.Read(path, config.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	p.settings.File, err = p.parse(path, text, config.FromUser)
	return err
}

func (p *Project) parse(name, text string, origin config.Origin) (config.File, error) {
	file, err := config.Parse(name, text, origin)
	for _, warning := range file.Warnings {
		p.Warn(warning)
	}
	return file, err
}

// repositoryName gives a configuration file's name in the tree if the repository may have supplied it, or else "".
func (p *Project) repositoryName(ctx context.Context, path string) string {
	for _, name := range p.namesInTree(path) {
		if strings.HasPrefix(name, ".git/") {
			continue
		}
		if strings.EqualFold(name, config.FileName) || !p.repo.IsUntracked(ctx, name) {
			return name
		}
	}
	return ""
}

// namesInTree gives the names that a path has in the working tree, as typed and with its links resolved.
func (p *Project) namesInTree(path string) []string {
	if p.repoErr != nil {
		return nil
	}
	absolute := p.settings.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute) // what does not exist yet has only its typed name
	var names []string
	for _, candidate := range []string{absolute, resolved} {
		if name, err := p.repo.Relative(candidate); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// RefuseTracked gives an error for a path that the repository could supply, or redirect through a link.
func (p *Project) RefuseTracked(ctx context.Context, path string) error {
	for _, name := range p.namesInTree(path) {
		tracked, err := p.repo.Tracked(ctx, name)
		if err != nil {
			return err
		}
		if len(tracked) > 0 || p.isBelowTrackedLink(ctx, name) {
			return fmt.Errorf("the repository tracks %s, so a change could supply its own results there; "+
				"choose a path that git does not track", path)
		}
	}
	return nil
}

// isBelowTrackedLink reports whether a folder above name is itself an entry of the index, as a link or a submodule is.
func (p *Project) isBelowTrackedLink(ctx context.Context, name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		tracked, _ := p.repo.Tracked(ctx, dir) // RefuseTracked has just seen git answer
		if len(tracked) == 1 && tracked[0] == dir {
			return true
		}
	}
	return false
}

// Protected gives the absolute paths that a model must stay away from.
// The private ones may hold keys, and git runs or obeys what is in the guarded ones.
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
