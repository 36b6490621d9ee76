package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// InitOptions say what a repository is set up with.
type InitOptions struct {
	// Platform, when set, is used whatever origin is.
	Platform forge.Platform
	// Endpoint and Model name the pipeline's reviewer. With neither, it is the bundled engine's default.
	Endpoint, Model string
	// Hook also installs the pre-commit hook.
	Hook bool
	// Run has the pipeline run the project's tests, in the sandbox.
	Run bool
	// Shards, if above 1, splits the review over that many jobs. It is for GitHub only.
	Shards int
	// SourceName is the copy of orangu's repository that the pipeline runs: OWNER/NAME on the project's own server,
	// or an address, with an optional @REF. By default it is the one in Build.
	SourceName string
	Build      Build
}

// Setup is what Init has done, and what it leaves to the user.
type Setup struct {
	// Written and Kept are paths. A file that was there already is kept, whatever it holds.
	Written, Kept []string
	ToDo          []string
}

// plannedFile is a file that Init writes, by its path from the top of the working tree.
type plannedFile struct {
	path, text string
	// If the file is there already and does not hold the text needs, ifKept is what the user has to do.
	needs, ifKept string
}

// Init writes the pipeline's definition and a commented policy into a repository. It overwrites nothing.
func Init(ctx context.Context, p *project.Project, options InitOptions) (Setup, error) {
	repo, err := p.Repo()
	if err != nil {
		return Setup{}, err
	}
	if err := options.validate(); err != nil {
		return Setup{}, err
	}
	values, err := valuesFor(ctx, p, repo, options)
	if err != nil {
		return Setup{}, err
	}
	files, toDo := values.plan()
	files = append(files, plannedFile{path: config.FileName, text: values.render(config.FileName)})

	var setup Setup
	root, err := os.OpenRoot(p.Root())
	if err != nil {
		return setup, err
	}
	defer root.Close()
	for _, file := range files {
		if err := setup.write(root, file, file.path, 0o666); err != nil {
			return setup, err
		}
	}
	if options.Hook {
		if err := setup.writeHook(ctx, repo, values.render("pre-commit")); err != nil {
			return setup, err
		}
	}
	setup.ToDo = append(setup.ToDo, toDo...)
	return setup, nil
}

// valuesFor looks at the repository for what the options leave open.
func valuesFor(ctx context.Context, p *project.Project, repo *git.Repo, options InitOptions) (templateValues, error) {
	values := templateValues{InitOptions: options, workflows: giteaWorkflows(p.Root())}
	address, err := Locate(repo.Setting(ctx, "remote.origin.url"), cmp.Or(options.Platform, forge.Platform(p.Settings().File.Platform)))
	values.Platform = cmp.Or(options.Platform, address.Platform)
	if values.Platform == "" && !options.Hook {
		return values, fmt.Errorf("%w; or pass --forge github, gitlab or gitea", err)
	}
	if options.Shards > 1 && values.Platform != forge.GitHub {
		return values, errors.New("init writes shards only for GitHub")
	}
	values.server = strings.TrimSuffix(address.Web, "/"+address.Project)
	base, _ := repo.Base(ctx, "") // a new repository has none
	values.Branch = cmp.Or(strings.TrimPrefix(base.Name, "origin/"), repo.Branch(ctx), "main")
	values.isBranchGuessed = base.Name == ""
	values.Source, err = chooseSource(options.SourceName, options.Build, p.Version())
	return values, err
}

// giteaWorkflows gives the folder for a workflow. The server reads only the first of these that exists,
// so a new folder could turn off all the workflows that a project has.
func giteaWorkflows(root string) string {
	for _, folder := range []string{".forgejo/workflows", ".gitea/workflows", ".github/workflows"} {
		if entries, _ := os.ReadDir(filepath.Join(root, folder)); len(entries) > 0 {
			return folder
		}
	}
	return ".gitea/workflows"
}

// plainValue means the same to YAML, to a shell and to the forges' expressions.
var plainValue = regexp.MustCompile(`^[\w./:@+\[\]-]*$`)

func (o InitOptions) validate() error {
	if o.Platform != "" && !slices.Contains(config.Platforms(), config.Platform(o.Platform)) {
		return fmt.Errorf("%q is not a forge; choose github, gitlab or gitea, which also stands for Forgejo", o.Platform)
	}
	if o.Shards < 0 || o.Shards > review.MaxShards {
		return fmt.Errorf("a review can have 1 to %d shards", review.MaxShards)
	}
	if o.Endpoint != "" && !strings.Contains(o.Endpoint, "://") {
		return errors.New("the endpoint must start with https:// or http://")
	}
	endpoint, err := url.Parse(o.Endpoint)
	if err != nil || endpoint.User != nil || !plainValue.MatchString(o.Endpoint) {
		return errors.New("that endpoint may hold a key, and the pipeline's definition is committed; " +
			"give its plain address, and keep the rest in a secret")
	}
	if o.Endpoint != "" && endpoint.Host == "" {
		return fmt.Errorf("%q is not an address such as https://llm.example.com", o.Endpoint)
	}
	if !plainValue.MatchString(o.Model) {
		return fmt.Errorf("%q is not the name of a model", o.Model)
	}
	return nil
}

// write makes a file unless one of its name is there, in any letter case. The root keeps a link from leading it elsewhere.
func (s *Setup) write(root *os.Root, file plannedFile, shown string, mode fs.FileMode) error {
	folder := filepath.Dir(file.path)
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	entries, err := fs.ReadDir(root.FS(), folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name(), filepath.Base(file.path)) {
			continue
		}
		s.Kept = append(s.Kept, filepath.Join(filepath.Dir(shown), entry.Name()))
		present, _ := root.ReadFile(filepath.Join(folder, entry.Name())) // what cannot be read is taken to lack it
		if !strings.Contains(strings.ReplaceAll(string(present), "\r\n", "\n"), file.needs) {
			s.ToDo = append(s.ToDo, file.ifKept)
		}
		return nil
	}
	if err := create(root, file, mode); err != nil {
		return fmt.Errorf("%s was not written: %w", shown, err)
	}
	s.Written = append(s.Written, shown)
	return nil
}

// create makes a new file, and removes it again unless all of it is on the disk.
// The next run would keep an empty workflow or hook, and that lets every change through.
func create(root *os.Root, file plannedFile, mode fs.FileMode) error {
	created, err := root.OpenFile(file.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = created.WriteString(file.text)
	if err == nil {
		// Some file systems report a full disk only now.
		err = created.Sync()
	}
	if err := errors.Join(err, created.Close()); err != nil {
		return errors.Join(err, root.Remove(file.path))
	}
	return nil
}

func (s *Setup) writeHook(ctx context.Context, repo *git.Repo, script string) error {
	const command = "orangu auto-review --staged"
	folder, managed := repo.HooksFolder(ctx)
	byHand := fmt.Sprintf("Put `%s || exit` at the start of the hook in %s. If a tool writes your hooks, "+
		"add it there instead; for the pre-commit framework, orangu's repository has the hook `orangu`.", command, folder)
	if managed {
		s.ToDo = append(s.ToDo, byHand)
		return nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	shown, _ := filepath.Rel(repo.Root, filepath.Join(folder, "pre-commit")) // both are absolute
	return s.write(root, plannedFile{path: "pre-commit", text: script, needs: command, ifKept: byHand}, shown, 0o777)
}
