package ci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review/change"
)

// Pipeline is one run of a pipeline. Outside one, it is the zero value.
type Pipeline struct {
	forge.Address
	// Event is what started the run, and RunURL where people can see it.
	Event, RunURL string
	// Request is the number of the pull or merge request, if there is one.
	Request int
	// Title and Description are the request's, and are untrusted.
	Title, Description string
	Head               string
	// Target is the branch that the change is meant for, and Start a commit
	// that the change comes after. Either or both may be empty.
	Target, Start string
	// DefaultBranch has the policy where the event names no base.
	DefaultBranch string
	// Upstream is the repository that has Target, if origin does not.
	Upstream string
	// Whole is set for the first push of a repository, which has nothing before it.
	Whole bool
	// Branch is the one that was pushed to, and Queued the request whose entry of a merge queue this is.
	Branch string
	Queued int
	// Comment is the ID of the comment or the review that started the run, if one did.
	Comment int64
	// StartedBy is the account whose push, edit or rerun started the run.
	StartedBy string
	// ID, on GitLab, is the pipeline's, and Commit the one that it runs on, which may be a temporary merge.
	// Commit is empty if no status can join the pipeline.
	ID     int64
	Commit string
}

// statusTarget says where the status of a reviewed commit goes. GitLab answers a status that fits no pipeline with
// a new one, which is green if the status is, and which then decides the merge in place of the project's own.
func (p Pipeline) statusTarget(reviewed string) *forge.StatusTarget {
	switch {
	// On Gitea the status gates the merge, and it belongs to the commit. A pass under another branch's policy
	// must not open the default branch, whether through a second pull request or a changed target.
	case p.Platform == forge.Gitea && p.Target != "" && p.Target != p.DefaultBranch:
		return &forge.StatusTarget{Commit: reviewed, Name: forge.StatusName + "/" + p.Target}
	case p.Platform != forge.GitLab:
		return &forge.StatusTarget{Commit: reviewed}
	case p.Commit == "":
		return nil
	}
	return &forge.StatusTarget{Commit: p.Commit, Pipeline: p.ID}
}

// Runner gives the forge whose pipeline this process runs in, or "".
func Runner() forge.Platform {
	switch {
	// Gitea's and Forgejo's runners also set GitHub's variables.
	case os.Getenv("GITHUB_ACTIONS") == "true" && strings.HasSuffix(strings.TrimRight(os.Getenv("GITHUB_API_URL"), "/"), giteaAPI),
		os.Getenv("GITEA_ACTIONS") == "true", os.Getenv("FORGEJO_ACTIONS") == "true":
		return forge.Gitea
	case os.Getenv("GITHUB_ACTIONS") == "true":
		return forge.GitHub
	case os.Getenv("GITLAB_CI") != "":
		return forge.GitLab
	}
	return ""
}

// Detect reads the environment.
func Detect() (Pipeline, error) {
	switch Runner() {
	case forge.GitHub:
		return detectActions(onGitHub())
	case forge.Gitea:
		return detectActions(onGitea())
	case forge.GitLab:
		return detectGitLab(), nil
	}
	return Pipeline{}, nil
}

// commitOrNone gives "" for the zeros that stand for no commit.
func commitOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// setPushBase sets the base of a push. On the default branch the merge base is the
// head itself, so the pushed range is what counts.
func (p *Pipeline) setPushBase(branch, defaultBranch, before string) {
	p.Branch, p.Start = branch, commitOrNone(before)
	if branch != defaultBranch {
		p.Target = defaultBranch
	}
	p.Whole = branch == defaultBranch && p.Start == ""
}

type githubEvent struct {
	Number      int
	PullRequest *struct {
		Number      int
		Title, Body string
		Head, Base  struct{ SHA, Ref string }
	} `json:"pull_request"`
	MergeGroup struct {
		Head string `json:"head_sha"`
		Base string `json:"base_sha"`
		Ref  string `json:"head_ref"`
	} `json:"merge_group"`
	Comment, Review struct{ ID int64 }
	Issue           struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Ref, Before, After string
	Repository         struct {
		DefaultBranch string `json:"default_branch"`
	}
}

// queueEntry matches the branch that a merge queue makes, such as gh-readonly-queue/main/pr-12-0a1b2c.
var queueEntry = regexp.MustCompile(`gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+$`)

// onGitHub gives the project and the run's page.
func onGitHub() Pipeline {
	web := cmp.Or(os.Getenv("GITHUB_SERVER_URL"), publicGitHub)
	p := Pipeline{Address: githubAddress(web, os.Getenv("GITHUB_REPOSITORY"))}
	// go-gh would not read GITHUB_TOKEN for an Enterprise host, though that is what its runners provide.
	p.Token = cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"), os.Getenv("GH_ENTERPRISE_TOKEN"))
	if run := os.Getenv("GITHUB_RUN_ID"); run != "" {
		p.RunURL = p.Web + "/actions/runs/" + run
	}
	return p
}

// onGitea gives the project and the run's page, which goes by the run's number and not its ID.
func onGitea() Pipeline {
	p := Pipeline{Address: giteaAddress(os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_REPOSITORY"))}
	p.API = strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), p.API), "/")
	p.Token = cmp.Or(os.Getenv("GITEA_TOKEN"), os.Getenv("FORGEJO_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	if run := os.Getenv("GITHUB_RUN_NUMBER"); run != "" {
		p.RunURL = p.Web + "/actions/runs/" + run
	}
	return p
}

// detectActions adds the event, which Gitea gives in GitHub's format.
func detectActions(p Pipeline) (Pipeline, error) {
	p.Event, p.Head = os.Getenv("GITHUB_EVENT_NAME"), os.Getenv("GITHUB_SHA")
	p.StartedBy = cmp.Or(os.Getenv("GITHUB_TRIGGERING_ACTOR"), os.Getenv("GITHUB_ACTOR"))
	var event githubEvent
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return p, fmt.Errorf("the event in GITHUB_EVENT_PATH cannot be read: %w", err)
	}
	p.DefaultBranch, p.Comment = event.Repository.DefaultBranch, cmp.Or(event.Comment.ID, event.Review.ID)
	branch, isBranch := strings.CutPrefix(cmp.Or(event.Ref, os.Getenv("GITHUB_REF")), "refs/heads/")
	switch request := event.PullRequest; {
	case request != nil && strings.HasPrefix(p.Event, "pull_request"):
		// GITHUB_SHA is a temporary merge commit here, or the base itself.
		p.Head = request.Head.SHA
		p.Request = cmp.Or(request.Number, event.Number)
		p.Title, p.Description = request.Title, request.Body
		p.Target = request.Base.Ref
		p.Start = request.Base.SHA
	case p.Event == "merge_group":
		p.Head = event.MergeGroup.Head
		p.Start = event.MergeGroup.Base
		if entry := queueEntry.FindStringSubmatch(cmp.Or(event.MergeGroup.Ref, os.Getenv("GITHUB_REF"))); entry != nil {
			p.Queued, _ = strconv.Atoi(entry[1]) // digits
		}
	case p.Event == "issue_comment" && event.Issue.PullRequest != nil:
		p.Request = event.Issue.Number
	case p.Event == "push" && isBranch && commitOrNone(cmp.Or(event.After, p.Head)) != "": // zeros mean a deleted branch
		p.Head = cmp.Or(event.After, p.Head)
		p.setPushBase(branch, cmp.Or(event.Repository.DefaultBranch, branch), event.Before)
	}
	return p, nil
}

func detectGitLab() Pipeline {
	p := Pipeline{
		Event:  os.Getenv("CI_PIPELINE_SOURCE"),
		RunURL: os.Getenv("CI_JOB_URL"),
		Head:   os.Getenv("CI_COMMIT_SHA"),
		// For a retried or manual job, this is whoever started the job.
		StartedBy: os.Getenv("GITLAB_USER_LOGIN"),
	}
	p.Address = forge.Address{
		Platform: forge.GitLab, API: os.Getenv("CI_API_V4_URL"), Token: os.Getenv("GITLAB_TOKEN"),
		Project: cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_ID"), os.Getenv("CI_PROJECT_ID"), os.Getenv("CI_PROJECT_PATH")),
		Web:     cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_URL"), os.Getenv("CI_PROJECT_URL")),
	}
	p.DefaultBranch = os.Getenv("CI_DEFAULT_BRANCH")
	// A fork's own pipeline is not in the request's project, and a child pipeline is not among its commit's.
	isForks := p.Project != cmp.Or(os.Getenv("CI_PROJECT_ID"), p.Project)
	if !isForks && p.Event != "parent_pipeline" {
		p.Commit = p.Head
		p.ID, _ = strconv.ParseInt(os.Getenv("CI_PIPELINE_ID"), 10, 64) // with 0, GitLab takes the commit's newest
	}
	p.Request, _ = strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID")) // 0 outside a merge request
	switch branch := os.Getenv("CI_COMMIT_BRANCH"); {
	case p.Request > 0:
		// A merged-result pipeline runs on a temporary merge commit.
		p.Head = cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), p.Head)
		p.Start = os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")
		p.Target = os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
		p.Title, p.Description = os.Getenv("CI_MERGE_REQUEST_TITLE"), os.Getenv("CI_MERGE_REQUEST_DESCRIPTION")
		if os.Getenv("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED") == "true" {
			p.Description += "\n" + change.CutMark
		}
		// In a fork's own pipeline, origin's branch of that name is the author's.
		if isForks {
			p.Upstream = p.Web + ".git"
		}
	case branch != "" && (p.Event == "push" || branch != p.DefaultBranch):
		// A run of the default branch that no push started, such as a scheduled one, has no change.
		p.setPushBase(branch, p.DefaultBranch, os.Getenv("CI_COMMIT_BEFORE_SHA"))
	}
	return p
}
