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

// Pipeline describes the current CI run. Outside CI, it is the zero value.
type Pipeline struct {
	forge.Address
	// Event is what started the run, and RunURL where people can see it.
	Event, RunURL string
	// Request is the number of the pull or merge request, if there is one.
	Request int
	// Title and Description are the pull request's, and are untrusted.
	Title, Description string
	Head               string
	// Target is the branch that the change will be merged into, and Start is a commit that precedes the change. Either
	// or both may be empty.
	Target, Start string
	// DefaultBranch supplies the policy when the event names no base.
	DefaultBranch string
	// Upstream is the repository that has Target, if origin does not.
	Upstream string
	// Whole is set for a repository's first push. There is nothing to compare with, so every file is reviewed in full.
	Whole bool
	// Branch is the branch that was pushed to. In a merge queue's run, Queued is the number of the queued pull request.
	Branch string
	Queued int
	// Comment is the ID of the comment or the review that started the run, if one did.
	Comment int64
	// StartedBy is the account whose push, edit or rerun started the run.
	StartedBy string
	// On GitLab, ID identifies the pipeline, and Commit is the commit that it runs on, which may be a temporary merge.
	// Commit is empty if a commit status cannot be attached to this pipeline.
	ID     int64
	Commit string
}

// statusTarget returns where to post the status of a reviewed commit, or nil to post none. If a status matches no
// pipeline, GitLab creates a new pipeline for it. A passing status would make that pipeline green, and it would then
// decide the merge instead of the project's own pipeline.
func (p Pipeline) statusTarget(reviewed string) *forge.StatusTarget {
	switch {
	// On Gitea the status gates the merge, and it is attached to the commit, not the pull request. Other target
	// branches get their own status names. Otherwise a pass under another branch's policy would allow a merge into the
	// default branch, through a second pull request or a changed target.
	case p.Platform == forge.Gitea && p.Target != "" && p.Target != p.DefaultBranch:
		return &forge.StatusTarget{Commit: reviewed, Name: forge.StatusName + "/" + p.Target}
	case p.Platform != forge.GitLab:
		return &forge.StatusTarget{Commit: reviewed}
	case p.Commit == "":
		return nil
	}
	return &forge.StatusTarget{Commit: p.Commit, Pipeline: p.ID}
}

// Runner returns the forge whose pipeline this process runs in, or "".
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

// Detect reads the current pipeline from the runner's environment variables and event.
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

// commitOrNone returns "" for the all-zero ID, which forges use to mean no commit.
func commitOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// setPushBase sets what a push is compared with. On the default branch the merge base is the head itself, so the pushed
// range of commits is reviewed instead.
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

// onGitHub returns a Pipeline with the project's address and the run's URL.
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

// onGitea is onGitHub for Gitea, where a run's URL has the run's number instead of its ID.
func onGitea() Pipeline {
	p := Pipeline{Address: giteaAddress(os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_REPOSITORY"))}
	p.API = strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), p.API), "/")
	p.Token = cmp.Or(os.Getenv("GITEA_TOKEN"), os.Getenv("FORGEJO_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	if run := os.Getenv("GITHUB_RUN_NUMBER"); run != "" {
		p.RunURL = p.Web + "/actions/runs/" + run
	}
	return p
}

// detectActions adds the event's details to p. Gitea writes events in GitHub's format.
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
			p.Queued, _ = strconv.Atoi(entry[1]) // the pattern matched only digits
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
	// No status can be attached in two cases: a fork's pipeline is not in the merge request's project, and GitLab does
	// not list a child pipeline among the pipelines of its commit.
	isForks := p.Project != cmp.Or(os.Getenv("CI_PROJECT_ID"), p.Project)
	if !isForks && p.Event != "parent_pipeline" {
		p.Commit = p.Head
		p.ID, _ = strconv.ParseInt(os.Getenv("CI_PIPELINE_ID"), 10, 64) // with 0, GitLab uses the commit's newest pipeline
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
		// In a fork's pipeline, origin is the fork, so the author controls its copy of the target branch.
		if isForks {
			p.Upstream = p.Web + ".git"
		}
	case branch != "" && (p.Event == "push" || branch != p.DefaultBranch):
		// A run of the default branch that no push started, such as a scheduled one, has no change.
		p.setPushBase(branch, p.DefaultBranch, os.Getenv("CI_COMMIT_BEFORE_SHA"))
	}
	return p
}
