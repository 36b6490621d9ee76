package ci

// This file fills in the templates for Init, and words the steps that are left to the user.
// templates_github.go has what only GitHub needs.

import (
	"cmp"
	"embed"
	"fmt"
	"net"
	"strconv"
	"strings"
	"text/template"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/inference/models"
)

//go:embed templates gitlab.yml
var embedded embed.FS

// Workflow expressions use {{ }}, so the templates use [[ ]].
var templates = template.Must(template.New("").Delims("[[", "]]").
	Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(embedded, "templates/*", "gitlab.yml"))

// templateValues are what differs from one project's pipeline to another's. The templates read its exported names.
type templateValues struct {
	InitOptions
	Source source
	// Branch is the project's default branch.
	Branch          string
	isBranchGuessed bool
	// server hosts the project. It is like "https://git.example.com", or empty if there is no origin.
	server string
	// workflows is the folder that Gitea reads workflows from.
	workflows string
}

// render fills in one template.
func (v templateValues) render(name string) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, v); err != nil {
		panic(err) // the templates are embedded, and the tests render every variant
	}
	return text.String()
}

// IsInstalled reports whether the pipeline runs an orangu that is on the runner already.
func (v templateValues) IsInstalled() bool { return v.Source == source{} }

// ModelName returns the model that the pipeline names. It is empty if an endpoint is to choose its own model.
func (v templateValues) ModelName() string {
	if v.Endpoint == "" {
		return cmp.Or(v.Model, models.DefaultChat)
	}
	return v.Model
}

// ReviewCommand returns orangu's arguments for an unsharded review.
func (v templateValues) ReviewCommand() string {
	if v.Run {
		return "ci --run"
	}
	return "ci"
}

// SourceURL is the source's address, as the job's shell reads it.
func (v templateValues) SourceURL() string {
	switch {
	case v.Source.Server != "":
		return v.Source.URL()
	case v.Platform == forge.GitLab:
		return "$CI_SERVER_URL/" + v.Source.Path
	default:
		return "${GITHUB_SERVER_URL%/}/" + v.Source.Path
	}
}

const (
	commitStep = "Commit these files, and merge them into the default branch. Policy counts only from there."
	keyStep    = "If the model's server needs a key, store it as the Actions secret ORANGU_API_KEY."
)

// plan returns the files for the forge, and the steps that are left to the user.
func (v templateValues) plan() (files []plannedFile, toDo []string) {
	switch v.Platform {
	case forge.GitHub:
		files, toDo = v.github()
	case forge.GitLab:
		files, toDo = v.gitlab()
	case forge.Gitea:
		files, toDo = v.gitea()
	default:
		return nil, []string{"For a pipeline too, run `orangu init --forge NAME`, with github, gitlab or gitea."}
	}
	toDo = append([]string{v.sourceStep()}, toDo...)
	if v.isBranchGuessed && v.Platform != forge.GitLab {
		toDo = append(toDo, "If "+v.Branch+" is not the default branch, correct `branches:` in the workflow.")
	}
	if host := hostOf(v.Endpoint); host == "localhost" || net.ParseIP(host).IsLoopback() {
		toDo = append(toDo, "The endpoint is on loopback, so the job must run on the machine that has the server.")
	}
	return files, append(toDo, v.runStep())
}

// sourceStep tells the user which orangu the pipeline runs, and what they must set up for that.
func (v templateValues) sourceStep() string {
	if v.IsInstalled() {
		return "Install orangu on the runner's PATH. The pipeline cannot fetch it, since this build does not know which repository it came from. " +
			"To have each job fetch orangu instead, push a clone of orangu to your forge. " + startAgain("--source OWNER/NAME")
	}
	name := strings.TrimPrefix(v.Source.URL(), "/")
	step := fmt.Sprintf("The pipeline runs orangu from %s at %s. Make sure that this is pushed, and that ", name, v.Source.Ref)
	isNearby := v.Source.Server == "" || v.Source.Server == v.server
	switch {
	case isNearby && v.Platform == forge.GitHub:
		step += "the repository is public, or shares its actions with this one."
	case isNearby && v.Platform == forge.GitLab:
		step += "the project is public, or has this one on its job token allowlist."
	case isNearby:
		step += "the repository is public, or that the secret ORANGU_TOKEN holds a token that can read it."
	default:
		step += "the runner can read it without logging in."
	}
	if !releaseName.MatchString(v.Source.Ref) {
		step += " The first job compiles it, which can take over ten minutes."
	}
	if v.Source.Ref == unpinned {
		step += " Pin a tag or a commit in place of " + unpinned + "."
	}
	return step
}

// runStep tells the user what --run needs or, if it is off, how to turn it on.
func (v templateValues) runStep() string {
	const withoutDependencies = "orangu installs none, and without them the tests block nothing, unless policy has checker.tests = require."
	switch {
	case v.Run && v.Platform == forge.GitLab:
		return "Give orangu-review an image with Go and the project's toolchain, and install its dependencies in a job that it needs. " +
			withoutDependencies
	case v.Run:
		return "Install the project's toolchain and dependencies where the workflow's comment says. " + withoutDependencies
	case v.Platform == forge.GitLab:
		return "To also run each change's tests in a sandbox, set the variable ORANGU_FLAGS to --run."
	default:
		return "To also run each change's tests in a sandbox: " + startAgain("--run")
	}
}

func startAgain(flag string) string {
	return "Delete the pipeline's files that are named above, and repeat this command with `" + flag + "`."
}

// pipelineFile plans a file that belongs to orangu alone. If it exists with different content, the user is told.
func pipelineFile(path, text string) plannedFile {
	ifKept := path + " differs from what this command would write, so the steps below may not apply. To replace it, delete it and run this again."
	return plannedFile{path: path, text: text, needs: text, ifKept: ifKept}
}

func (v templateValues) gitea() (files []plannedFile, toDo []string) {
	toDo = []string{"Turn on Actions for the repository, and name a label of your runner in `runs-on:`."}
	if !v.IsInstalled() {
		toDo[0] += " If that runner has no Docker, remove `container:`, and install git, make, a C++ compiler and Go 1.26 on it."
		toDo = append(toDo, "Let no untrusted repository use that runner: its jobs could replace the orangu in the tool cache.")
	}
	toDo = append(toDo, commitStep)
	if v.Endpoint != "" {
		toDo = append(toDo, keyStep)
	}
	toDo = append(toDo, "In the protection rule for the default branch, enable the status check with the pattern `orangu`.")
	return []plannedFile{pipelineFile(v.workflows+"/orangu.yml", v.render("gitea.yml.tmpl"))}, toDo
}

func (v templateValues) gitlab() (files []plannedFile, toDo []string) {
	const included = ".gitlab/orangu.yml"
	variables := "variables:\n"
	set := func(name, value string) {
		if value != "" {
			variables += "  " + name + ": " + strconv.Quote(value) + "\n"
		}
	}
	if v.IsInstalled() {
		toDo = append(toDo, "In "+included+", give `.orangu` the `tags:` of that runner, or an `image:` that has orangu.")
	} else {
		set("ORANGU_SOURCE", v.SourceURL())
		set("ORANGU_REF", v.Source.Ref)
	}
	set("ORANGU_ENDPOINT", v.Endpoint)
	set("ORANGU_MODEL", v.ModelName())
	if v.Run {
		set("ORANGU_FLAGS", "--run")
	}
	toDo = append(toDo, commitStep,
		"Make a project access token, or a bot account's own, with the api scope and the Developer role. "+
			"Store it as the CI/CD variable GITLAB_TOKEN, masked and not protected.")
	if v.Endpoint != "" {
		toDo = append(toDo, "If the model's server needs a key, store it in the same way as ORANGU_API_KEY.")
	}
	toDo = append(toDo, "Turn on \"Pipelines must succeed\" in the project's settings for merge requests.")
	return []plannedFile{
		pipelineFile(included, v.render("gitlab.yml")+"\n"+variables),
		{
			path: ".gitlab-ci.yml", text: v.render("gitlab-ci.yml"),
			needs: included, ifKept: "In .gitlab-ci.yml, add `- local: " + included + "` to the list under `include:`.",
		},
	}, toDo
}
