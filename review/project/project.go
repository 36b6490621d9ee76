package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/clone"
	"github.com/orangu/orangu/review/internal/warn"
)

// Options say how to review. With the zero value, all settings come from the environment and the user's orangu.conf.
type Options struct {
	// Endpoint and Model, when set, act like the --endpoint and --model flags. Neither may point to an empty string.
	Endpoint, Model *string
	// Server, when set, is used in place of any that the environment or the user's file names.
	Server *config.Server
	// Timeout, when set, bounds one request.
	Timeout *time.Duration
	// Device, when set, says where the bundled engine runs.
	Device inference.Device
	// Offline forbids downloading a model or an analyser.
	Offline bool

	// Pipeline says that reviews gate a team's merges, so dismissals made only in this clone are ignored.
	Pipeline bool

	// Home replaces ORANGU_HOME, and ConfigFile the user's orangu.conf.
	Home, ConfigFile string
	// Checkers run beside the built-in ones.
	Checkers []check.Checker
	// Version is recorded in reports. The default is the version of the orangu module.
	Version string

	// Warn receives warnings for the user. It may be called from any goroutine.
	Warn func(message string)
	// Pulling receives the progress of model and analyser downloads.
	// It is called from any goroutine, one call at a time.
	Pulling func(models.Progress)
	// Indexing receives the progress of code indexing. It may be called from any goroutine.
	Indexing func(done, total int)
}

// Project is a folder, with the user's settings and what orangu keeps for it. It is safe for concurrent use.
type Project struct {
	options  Options
	settings config.Settings
	root     string
	// repo is nil outside a usable repository, and repoErr then says why.
	repo    *git.Repo
	repoErr error
	// tree identifies the working tree, to find its stored dismissals and reports.
	tree clone.Tree
	// policyFile is set if Options.ConfigFile names a file that belongs to the repository.
	// It is that file's path in the tree.
	policyFile string
	// homeInTree is the path of the user's orangu folder within the working tree, if it is inside the tree.
	homeInTree string
}

// Open reads the user's settings for a folder, from which all relative paths then start.
// It works outside a repository too, though nothing can be reviewed there.
func Open(ctx context.Context, dir string, options Options) (*Project, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	if options.Device != "" && !slices.Contains(inference.Devices(), options.Device) {
		return nil, fmt.Errorf("%q is not a device; choose from %v", options.Device, inference.Devices())
	}
	options.Version = cmp.Or(options.Version, moduleVersion())
	options.Pulling = oneAtATime(options.Pulling)
	p := &Project{options: options, root: dir}
	p.settings = config.Settings{Dir: dir, Device: options.Device, Offline: options.Offline, Pulling: options.Pulling, Warn: options.Warn}
	p.settings.Overrides = config.Overrides{
		Endpoint: options.Endpoint, Model: options.Model, Server: options.Server, Timeout: options.Timeout,
	}
	p.repo, p.repoErr = git.Open(ctx, dir)
	if p.repoErr == nil {
		p.root = p.repo.Root
	}
	p.tree = clone.Tree{Root: p.root}
	// A CI runner makes a fresh clone for each job and does not use dismissals, so in a pipeline the path alone
	// identifies the tree.
	if p.repoErr == nil && !options.Pipeline {
		p.tree.GitFolder = p.repo.OwnFolder(context.WithoutCancel(ctx))
	}
	if err := p.readSettings(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// oneAtATime serialises calls to a progress callback that concurrent downloads share.
func oneAtATime(pulling func(models.Progress)) func(models.Progress) {
	if pulling == nil {
		return nil
	}
	var mu sync.Mutex
	return func(progress models.Progress) {
		mu.Lock()
		defer mu.Unlock()
		pulling(progress)
	}
}

// realFolder resolves links, so that ".." in a relative path means what it does to a program that runs there.
func realFolder(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(absolute)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return filepath.EvalSymlinks(absolute)
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/orangu/orangu" {
				return module.Version
			}
		}
	}
	return "dev"
}

// ForPipeline returns the project as if it had been opened with [Options.Pipeline].
func (p *Project) ForPipeline() *Project {
	shared := *p
	shared.options.Pipeline = true
	return &shared
}

// Root is the top of the working tree or, outside one, the folder that was opened.
func (p *Project) Root() string { return p.root }

// Version returns the orangu version that is recorded in reports.
func (p *Project) Version() string { return p.options.Version }

// Settings returns the user's settings, with the options applied on top.
func (p *Project) Settings() config.Settings { return p.settings }

// Repo returns the repository, or says why there is none.
func (p *Project) Repo() (*git.Repo, error) { return p.repo, p.repoErr }

// Branch is the branch that is checked out, or "".
func (p *Project) Branch(ctx context.Context) string {
	if p.repoErr != nil {
		return ""
	}
	return p.repo.Branch(ctx)
}

// Person is the name under which the user's decisions are recorded.
func (p *Project) Person(ctx context.Context) string {
	var inGit string
	if p.repoErr == nil {
		inGit = p.repo.Setting(ctx, "user.name")
	}
	return cmp.Or(inGit, os.Getenv("USER"), "the user")
}

// Files lists the files on disk that git does not ignore, from the root.
func (p *Project) Files(ctx context.Context) ([]string, error) {
	list := graph.Folder{Root: p.root}.Walk
	if p.repoErr == nil {
		list = p.repo.Unignored
	}
	paths, err := list(ctx)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// DataPath names a file that orangu keeps for this project, outside its working tree.
func (p *Project) DataPath(name string) string { return p.kept().Path(name) }

// kept returns the store for this clone's reports, dismissals and other data.
func (p *Project) kept() clone.Store { return clone.Open(p.settings.Home, p.tree, p.options.Warn) }

// Activity returns this project's part of the activity log, and counts the log's records that cannot be read.
func (p *Project) Activity() (records []activity.Record, unread int, err error) {
	return p.kept().Activity()
}

// Warn passes a message to [Options.Warn].
func (p *Project) Warn(message string) { warn.Func(p.options.Warn).Say(message) }

// WarnOn warns about a non-fatal error and its consequence. It does nothing if err is nil.
func (p *Project) WarnOn(err error, consequence string) {
	warn.Func(p.options.Warn).On(err, consequence)
}
