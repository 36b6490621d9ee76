package ci

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
)

const publicGitHub = "https://github.com"

func (v templateValues) github() (files []plannedFile, toDo []string) {
	if v.IsInstalled() || v.IsEnterprise() {
		toDo = append(toDo, "Name a runner of your own in each `runs-on:`.")
	}
	if v.Releases() != "" {
		toDo = append(toDo, "Let your server use the action "+v.Source.Path+", through GitHub Connect or a copy under that name.")
	}
	toDo = append(toDo, commitStep)
	if v.Endpoint != "" {
		toDo = append(toDo, keyStep)
	}
	toDo = append(toDo, "Make the check `review` required, in the rules for the default branch. GitHub lists it once it has run.")
	review := "github-review.yml.tmpl"
	if v.Shards > 1 {
		review = "github-shards.yml.tmpl"
	}
	return []plannedFile{
		pipelineFile(".github/workflows/orangu.yml", v.render(review)),
		pipelineFile(".github/workflows/orangu-dismiss.yml", v.render("github-dismiss.yml.tmpl")),
	}, toDo
}

// IsEnterprise reports whether the project is on Enterprise Server, which has only the older artifact actions.
func (v templateValues) IsEnterprise() bool {
	return v.server != "" && auth.IsEnterprise(hostOf(v.server))
}

// Runner is the label for `runs-on`. A hosted runner has no orangu installed.
func (v templateValues) Runner() string {
	if v.IsInstalled() {
		return "self-hosted"
	}
	return "ubuntu-latest"
}

// FetchesAction reports whether the source is on a server that `uses:` cannot name.
func (v templateValues) FetchesAction() bool {
	isNamable := v.Source.Server == "" || v.Source.Server == cmp.Or(v.server, publicGitHub) || v.Source.Server == publicGitHub
	return !isNamable
}

// Action is the value of `uses:`.
func (v templateValues) Action() string {
	if v.FetchesAction() {
		return "./.git/orangu/ci"
	}
	return v.Source.Path + "/ci@" + v.Source.Ref
}

// Releases is set if the action would look for them on the project's server, and they are on github.com.
func (v templateValues) Releases() string {
	if v.Source.Server != publicGitHub || cmp.Or(v.server, publicGitHub) == publicGitHub {
		return ""
	}
	return v.Source.URL() + "/releases/download"
}

// ShardList is the matrix of the shards, such as [1, 2].
func (v templateValues) ShardList() string {
	numbers := make([]string, v.Shards)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i + 1)
	}
	return "[" + strings.Join(numbers, ", ") + "]"
}

// githubStep is a step of a workflow that runs orangu.
type githubStep struct {
	templateValues
	Name, Command string
	// Artifact is the name under which the report is uploaded, if the command writes one.
	Artifact string
	// Reviews is set if the command needs the model.
	Reviews, IsShard bool
}

const reportArtifact = "orangu-report"

func (v templateValues) ReviewStep() githubStep {
	return githubStep{templateValues: v, Name: "Review", Command: v.ReviewCommand(), Artifact: reportArtifact, Reviews: true}
}

func (v templateValues) ShardStep() githubStep {
	step := v.ReviewStep()
	step.Command += fmt.Sprintf(" --shard ${{ matrix.shard }}/%d --time-limit 50m", v.Shards)
	step.Artifact, step.IsShard = "shard-${{ matrix.shard }}", true
	return step
}

func (v templateValues) MergeStep() githubStep {
	return githubStep{templateValues: v, Name: "Merge the shards", Command: "merge shard-*/report.json", Artifact: reportArtifact}
}

func (v templateValues) RecheckStep() githubStep {
	return githubStep{templateValues: v, Name: "Run the review again", Command: "recheck orangu.yml"}
}
