package ci

// This file fills in the templates that lie beside it, for Init.

import (
	"cmp"
	"embed"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/inference/models"
)

//go:embed github-review.yml github-dismiss.yml gitlab.yml gitlab-ci.yml orangu.conf pre-commit
var templates embed.FS

func template(name string) string {
	text, _ := templates.ReadFile(name) // each is embedded
	return string(text)
}

// templateValues are what differs from one project's pipeline to another's.
type templateValues struct {
	InitOptions
	// ref is the version of orangu to run, and branch the project's default one.
	ref, branch                   string
	isBranchGuessed, isEnterprise bool
}

const commitStep = "Commit these files, and merge them into the default branch. Policy counts only from there."

// plan gives the files for a forge, and the steps that are left to the user.
func (v templateValues) plan(platform forge.Platform) (files []plannedFile, toDo []string) {
	switch platform {
	case forge.GitHub:
		files, toDo = v.github()
	case forge.GitLab:
		files, toDo = v.gitlab()
	default:
		return nil, []string{"For a pipeline too, run `orangu init --forge github` or `--forge gitlab`."}
	}
	toDo = append(toDo, v.runStep(platform))
	if v.ref == "main" {
		toDo = append(toDo, "This build is no release, so the pipeline follows orangu's main branch. Put a version in its place.")
	}
	if host := hostOf(v.Endpoint); host == "localhost" || net.ParseIP(host).IsLoopback() {
		toDo = append(toDo, "The endpoint is on loopback, so the job must run on the machine that has the server.")
	}
	return files, toDo
}

// runStep says what --run needs, or else offers it.
func (v templateValues) runStep(platform forge.Platform) string {
	const withoutDependencies = "orangu installs none, and without them the tests block nothing, unless policy has checker.tests = require."
	switch {
	case v.Run && platform == forge.GitHub:
		return "Before orangu's step, install the project's toolchain and dependencies. " + withoutDependencies
	case v.Run:
		return "Give orangu-review an image with Go and the project's toolchain, and install its dependencies in a job that it needs. " +
			withoutDependencies
	case platform == forge.GitHub:
		return "To also run each change's tests in a sandbox, add `command: ci --run` to orangu's step, or start again with `orangu init --run`."
	default:
		return "To also run each change's tests in a sandbox, set the variable ORANGU_FLAGS to --run."
	}
}

// sandboxStep comes before orangu's. Ubuntu's runners refuse the namespaces that bubblewrap needs until they are told otherwise.
const sandboxStep = `      # Without this, the sandbox uses Landlock, in which tests have no loopback network.
      - run: |
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
`

// keptReviewer is the step for a definition that is there already, and names another reviewer.
func (v templateValues) keptReviewer(file plannedFile) plannedFile {
	file.needs = cmp.Or(v.Endpoint, v.model())
	file.ifKept = fmt.Sprintf("%s does not name %s. Edit it, or remove it and run this again.", file.path, file.needs)
	return file
}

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
	if v.isEnterprise {
		reviewer = append(reviewer, "releases: https://github.com/orangu/orangu/releases/download")
	}
	if v.isBranchGuessed {
		toDo = append(toDo, "If "+v.branch+" is not the default branch, correct `branches:` in the workflow.")
	}
	fill := strings.NewReplacer(
		"/ci@main", "/ci@"+v.ref,
		"branches: [main]", "branches: ["+strconv.Quote(v.branch)+"]",
		"model: "+models.DefaultChat, strings.Join(reviewer, "\n          "),
	)
	review := fill.Replace(template("github-review.yml"))
	if v.Run {
		const ownStep = "      - uses: orangu/"
		review = strings.Replace(review, ownStep, sandboxStep+ownStep, 1) + "          command: ci --run\n"
	}
	if v.isEnterprise {
		review += enterpriseUpload
		toDo = append(toDo, "Let your server use the action orangu/orangu, through GitHub Connect or a copy that `uses:` names.",
			"Name a runner of your own in each `runs-on:`.")
	}
	toDo = append(toDo, "Make the check `review` required, in the rules for the default branch. GitHub lists it once it has run.")
	return []plannedFile{
		v.keptReviewer(plannedFile{path: ".github/workflows/orangu.yml", text: review}),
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
	if v.Run {
		variables += "  ORANGU_FLAGS: --run\n"
	}
	toDo = []string{
		commitStep,
		"Make a project access token, or a bot account's own, with the api scope and the Developer role. " +
			"Store it as the CI/CD variable GITLAB_TOKEN, masked and not protected.",
	}
	if v.Endpoint != "" {
		toDo = append(toDo, "If the server needs a key, store it in the same way as ORANGU_API_KEY.")
	}
	toDo = append(toDo, "Turn on \"Pipelines must succeed\" in the project's settings for merge requests.")
	return []plannedFile{
		v.keptReviewer(plannedFile{path: included, text: template("gitlab.yml") + "\n" + variables}),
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
