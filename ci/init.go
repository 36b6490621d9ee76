package ci

// This file sets a repository up. What it writes are the templates beside it, with a few values put in.

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

//go:embed github-review.yml github-dismiss.yml gitlab.yml gitlab-ci.yml orangu.conf pre-commit
var templates embed.FS

func template(name string) string {
	text, _ := templates.ReadFile(name) // each is embedded
	return string(text)
}

// InitOptions say what a repository is set up with.
type InitOptions struct {
	// Platform, when set, is used whatever origin is.
	Platform forge.Platform
	// Endpoint and Model name the pipeline's reviewer. With neither, it is the bundled engine's default.
	Endpoint, Model string
	// Hook also installs the pre-commit hook.
	Hook bool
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
	// ifKept is what the user has to do if the file is there already, and lacks what is needed.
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
	address, err := Locate(repo.Setting(ctx, "remote.origin.url"), cmp.Or(options.Platform, p.Settings().File.Platform))
	platform := cmp.Or(options.Platform, address.Platform)
	if platform == "" {
		return Setup{}, fmt.Errorf("%w; or pass --forge github or --forge gitlab", err)
	}
	values := templateValues{InitOptions: options, ref: pinOf(p.Version()), branch: defaultBranch(ctx, repo)}
	values.isEnterprise = address.Web != "" && auth.IsEnterprise(hostOf(address.Web))
	files, toDo := values.github()
	if platform == forge.GitLab {
		files, toDo = values.gitlab()
	}
	files = append(files, plannedFile{path: config.FileName, text: template(config.FileName)})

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
		err = setup.writeHook(ctx, repo)
	}
	setup.ToDo = append(setup.ToDo, toDo...)
	return setup, err
}

// plainValue means the same to YAML, to a shell and to both forges' expressions.
var plainValue = regexp.MustCompile(`^[\w./:@+\[\]-]*$`)

func (o InitOptions) validate() error {
	if o.Platform != "" && o.Platform != forge.GitHub && o.Platform != forge.GitLab {
		return fmt.Errorf("%q is no forge; choose github or gitlab", o.Platform)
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

var releaseName = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

// pinOf has a release set up pipelines that stay with it. Any other build has only main to name.
func pinOf(version string) string {
	if releaseName.MatchString(version) {
		return version
	}
	return "main"
}

func defaultBranch(ctx context.Context, repo *git.Repo) string {
	base, _ := repo.Base(ctx, "") // a new repository has none
	return cmp.Or(strings.TrimPrefix(base.Name, "origin/"), repo.Branch(ctx), "main")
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
		if !strings.Contains(string(present), file.needs) {
			s.ToDo = append(s.ToDo, file.ifKept)
		}
		return nil
	}
	created, err := root.OpenFile(file.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	s.Written = append(s.Written, shown)
	_, err = created.WriteString(file.text)
	return errors.Join(err, created.Close())
}

func (s *Setup) writeHook(ctx context.Context, repo *git.Repo) error {
	const command = "orangu auto-review --staged"
	folder, shared := repo.HooksFolder(ctx)
	byHand := fmt.Sprintf("Add `%s || exit` to %s.", command, filepath.Join(folder, "pre-commit"))
	if shared {
		s.ToDo = append(s.ToDo, byHand+" Other repositories may use that folder too, so it was left alone.")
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
	return s.write(root, plannedFile{path: "pre-commit", text: template("pre-commit"), needs: command, ifKept: byHand}, shown, 0o777)
}

// templateValues are what differs from one project's pipeline to another's.
type templateValues struct {
	InitOptions
	// ref is the version of orangu to run, and branch the project's default one.
	ref, branch  string
	isEnterprise bool
}

const commitStep = "Commit these files, and merge them into the default branch. Policy counts only from there."

// enterpriseUpload stands in for the action's own step, whose version Enterprise Server does not run.
const enterpriseUpload = `      - if: always()
        uses: actions/upload-artifact@v3
        with:
          name: orangu-report
          path: orangu-report
`

func (v templateValues) github() (files []plannedFile, toDo []string) {
	var reviewer []string
	toDo = []string{commitStep}
	if v.Endpoint != "" {
		reviewer = append(reviewer, "endpoint: "+strconv.Quote(v.Endpoint), "api-key: ${{ secrets.ORANGU_API_KEY }}")
		toDo = append(toDo, "If the server needs a key, store it as the Actions secret ORANGU_API_KEY.")
	}
	if model := v.model(); model != "" {
		reviewer = append(reviewer, "model: "+strconv.Quote(model))
	}
	fill := strings.NewReplacer(
		"/ci@main", "/ci@"+v.ref,
		"branches: [main]", "branches: ["+strconv.Quote(v.branch)+"]",
		"model: "+models.DefaultChat, strings.Join(reviewer, "\n          "),
	)
	review := fill.Replace(template("github-review.yml"))
	if v.isEnterprise {
		review += enterpriseUpload
		toDo = append(toDo, "Let your server use the action orangu/orangu, through GitHub Connect or a copy that `uses:` names.")
	}
	toDo = append(toDo, "Make the check `review` required for "+v.branch+", in the repository's rules. GitHub lists it once it has run.")
	return []plannedFile{
		{path: ".github/workflows/orangu.yml", text: review},
		{path: ".github/workflows/orangu-dismiss.yml", text: fill.Replace(template("github-dismiss.yml"))},
	}, toDo
}

func (v templateValues) gitlab() (files []plannedFile, toDo []string) {
	const included = ".gitlab/orangu.yml"
	variables := "variables:\n  ORANGU_REF: " + v.ref + "\n"
	if v.Endpoint != "" {
		variables += "  ORANGU_ENDPOINT: " + strconv.Quote(v.Endpoint) + "\n"
	}
	if model := v.model(); model != "" {
		variables += "  ORANGU_MODEL: " + strconv.Quote(model) + "\n"
	}
	toDo = []string{
		commitStep,
		"Make a project access token with the api scope and the Developer role. " +
			"Store it as the CI/CD variable GITLAB_TOKEN, masked and not protected.",
	}
	if v.Endpoint != "" {
		toDo = append(toDo, "If the server needs a key, store it in the same way as ORANGU_API_KEY.")
	}
	toDo = append(toDo, "Turn on \"Pipelines must succeed\" in the project's settings for merge requests.")
	return []plannedFile{
		{path: included, text: template("gitlab.yml") + "\n" + variables},
		{
			path: ".gitlab-ci.yml", text: template("gitlab-ci.yml"),
			needs: included, ifKept: "In .gitlab-ci.yml, add `- local: " + included + "` to the list under `include:`.",
		},
	}, toDo
}

// model is empty for a server that is left to name its own.
func (v templateValues) model() string {
	if v.Endpoint == "" {
		return cmp.Or(v.Model, models.DefaultChat)
	}
	return v.Model
}
