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

// Options say how to review. With the zero value, all is as the environment and the user's orangu.conf say.
type Options struct {
	// Endpoint and Model, when set, are as the flags of those names. Neither may be empty.
	Endpoint, Model *string
	// Server, when set, is used in place of any that the environment or the user's file names.
	Server *config.Server
	// Timeout, when set, bounds one request.
	Timeout *time.Duration
	// Device, when set, says where the bundled engine runs.
	Device inference.Device
	// Offline forbids downloading a model or an analyser.
	Offline bool

	// Pipeline says that reviews gate a team's merges, so that what was dismissed in this clone does not count.
	Pipeline bool

	// Home replaces ORANGU_HOME, and ConfigFile the user's orangu.conf.
	Home, ConfigFile string
	// Checkers run beside the built-in ones.
	Checkers []check.Checker
	// Version stands in reports. By default it is that of the orangu module.
	Version string

	// Warn receives what the user should know and that stops nothing. It may be called from any goroutine.
	Warn func(message string)
	// Pulling follows the downloads of models and analysers. It is called from any goroutine, but one call at a time.
	Pulling func(models.Progress)
	// Indexing follows the code index, from any goroutine.
	Indexing func(done, total int)
}

// Project is a folder, with the user's settings and what orangu keeps for it. It is safe for concurrent use.
type Project struct {
	options  Options
	settings config.Settings
	root     string
	// repo is nil if repoErr says why.
	repo    *git.Repo
	repoErr error
	// tree says whose dismissals and reports are this project's.
	tree clone.Tree
	// policyFile is the repository's own file that ConfigFile names, if it does.
	policyFile string
	// homeInTree is where the user's folder lies in the working tree, if it does.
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
	// A runner clones afresh for each job. Its path is all that lasts, and it has no use for dismissals.
	if p.repoErr == nil && !options.Pipeline {
		p.tree.GitFolder = p.repo.OwnFolder(context.WithoutCancel(ctx))
	}
	if err := p.readSettings(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// oneAtATime guards a callback that the downloads of a review share.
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

// ForPipeline gives the project as if it had been opened with [Options.Pipeline].
func (p *Project) ForPipeline() *Project {
	shared := *p
	shared.options.Pipeline = true
	return &shared
}

// Root is the top of the working tree or, outside one, the folder that was opened.
func (p *Project) Root() string { return p.root }

// Version is orangu's, as it stands in reports.
func (p *Project) Version() string { return p.options.Version }

// Settings are the user's, with the options laid over them.
func (p *Project) Settings() config.Settings { return p.settings }

// Repo gives the repository, or says why there is none.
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

// kept is what orangu keeps for this clone.
func (p *Project) kept() clone.Store { return clone.Open(p.settings.Home, p.tree, p.options.Warn) }

// Activity gives this project's part of the activity log, and counts the log's records that cannot be read.
func (p *Project) Activity() (records []activity.Record, unread int, err error) {
	return p.kept().Activity()
}

// Warn passes a message to [Options.Warn].
func (p *Project) Warn(message string) { warn.Func(p.options.Warn).Say(message) }

// WarnOn reports an error that stops nothing, if there is one, with what follows from it.
func (p *Project) WarnOn(err error, consequence string) {
	warn.Func(p.options.Warn).On(err, consequence)
}
