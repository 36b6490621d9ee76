// Package workspace joins a working tree, the user's configuration and the
// stored data into what each front end needs in order to run a command.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
)

// Options are the settings that every command takes.
type Options struct {
	// ConfigFile replaces the user's orangu.conf.
	ConfigFile string
	Overrides  config.Overrides
	Timeout    *time.Duration
	// Offline forbids downloading a model, and Pulling, when set, follows a download.
	Offline bool
	Pulling func(models.Progress)
	// Indexing, when set, follows the code index from any goroutine.
	Indexing func(done, total int)
	// Version is the program's, for reports.
	Version string
	// Warn receives what the user should know and that stops nothing.
	Warn func(message string)
}

// Workspace is the current folder's project.
type Workspace struct {
	// Root is the top of the working tree or, outside one, the current folder.
	Root   string
	Home   store.Home
	Config config.File

	options Options
	repo    *git.Repo
	repoErr error
	// policyFile is the repository's file that --config named, if it did.
	policyFile string
	// homeInTree is where Home lies in the working tree, if it does.
	homeInTree string
}

// Open reads the user's configuration. It works outside a repository too.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: dir, options: options}
	if w.repo, w.repoErr = git.Open(ctx, dir); w.repoErr == nil {
		w.Root = w.repo.Root
	}
	if w.Home, err = store.FindHome(); err != nil {
		return nil, err
	}
	if err := w.checkHome(ctx); err != nil {
		return nil, err
	}
	return w, w.readUserConfig(ctx)
}

// Repo gives the repository, or says why there is none.
func (w *Workspace) Repo() (*git.Repo, error) { return w.repo, w.repoErr }

// Store is the folder of what is kept for this workspace.
func (w *Workspace) Store() store.Workspace { return w.Home.Workspace(w.Root) }

// inTree gives the names that a path has in the working tree, as typed and
// with its links resolved.
func (w *Workspace) inTree(path string) []string {
	if w.repoErr != nil {
		return nil
	}
	absolute, _ := filepath.Abs(path) // Open has found the current folder
	resolved, _ := filepath.EvalSymlinks(absolute)
	var names []string
	for _, candidate := range []string{absolute, resolved} {
		if name, err := w.repo.Relative(candidate); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// checkHome keeps a change from supplying its own settings or cached answers.
func (w *Workspace) checkHome(ctx context.Context) error {
	for _, name := range w.inTree(string(w.Home)) {
		w.homeInTree = name
	}
	if err := w.RefuseTracked(ctx, string(w.Home)); err != nil {
		return fmt.Errorf("ORANGU_HOME: %w", err)
	}
	return nil
}

// belowTrackedLink reports whether a folder above name is itself an entry of
// the index, as a link or a submodule is.
func (w *Workspace) belowTrackedLink(ctx context.Context, name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if tracked, _ := w.repo.Tracked(ctx, dir); len(tracked) == 1 && tracked[0] == dir {
			return true
		}
	}
	return false
}

func (w *Workspace) readUserConfig(ctx context.Context) error {
	path, named := w.options.ConfigFile, w.options.ConfigFile != ""
	if named {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--config: %w", err)
		}
		for _, name := range w.inTree(path) {
			if !strings.HasPrefix(name, ".git/") && (strings.EqualFold(name, config.FileName) || !w.repo.IsUntracked(ctx, name)) {
				w.options.Warn(fmt.Sprintf("%s belongs to the repository, so it sets review policy only, as it stands on the base branch", name))
				w.policyFile, named = name, false
				break
			}
		}
	}
	if !named {
		path = w.Home.Path(config.FileName)
	}
	text, err := readText(path, config.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	w.Config, err = w.parse(path, text, config.FromUser)
	return err
}

func (w *Workspace) parse(name, text string, origin config.Origin) (config.File, error) {
	file, err := config.Parse(name, text, origin)
	for _, warning := range file.Warnings {
		w.options.Warn(warning)
	}
	return file, err
}

func readText(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return change.Decode(data), err
}
