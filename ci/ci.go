package ci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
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
}

// Detect reads the environment.
func Detect() (Pipeline, error) {
	switch {
	case os.Getenv("GITHUB_ACTIONS") == "true":
		return detectGitHub()
	case os.Getenv("GITLAB_CI") != "":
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
	p.Start = commitOrNone(before)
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
	} `json:"merge_group"`
	Ref, Before, After string
	Repository         struct {
		DefaultBranch string `json:"default_branch"`
	}
}

func detectGitHub() (Pipeline, error) {
	web := cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com")
	p := Pipeline{
		Address: githubAddress(web, os.Getenv("GITHUB_REPOSITORY")),
		Event:   os.Getenv("GITHUB_EVENT_NAME"),
		Head:    os.Getenv("GITHUB_SHA"),
	}
	// go-gh would not read GITHUB_TOKEN for an Enterprise host, though that is what its runners provide.
	p.Token = cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"), os.Getenv("GH_ENTERPRISE_TOKEN"))
	if run := os.Getenv("GITHUB_RUN_ID"); run != "" {
		p.RunURL = p.Web + "/actions/runs/" + run
	}
	var event githubEvent
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return p, fmt.Errorf("the event in GITHUB_EVENT_PATH cannot be read: %w", err)
	}
	p.DefaultBranch = event.Repository.DefaultBranch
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
	}
	p.Address = forge.Address{
		Platform: forge.GitLab, API: os.Getenv("CI_API_V4_URL"), Token: os.Getenv("GITLAB_TOKEN"),
		Project: cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_ID"), os.Getenv("CI_PROJECT_ID"), os.Getenv("CI_PROJECT_PATH")),
		Web:     cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_URL"), os.Getenv("CI_PROJECT_URL")),
	}
	p.DefaultBranch = os.Getenv("CI_DEFAULT_BRANCH")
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
		if p.Project != cmp.Or(os.Getenv("CI_PROJECT_ID"), p.Project) {
			p.Upstream = p.Web + ".git"
		}
	case branch != "" && (p.Event == "push" || branch != p.DefaultBranch):
		// A run of the default branch that no push started, such as a scheduled one, has no change.
		p.setPushBase(branch, p.DefaultBranch, os.Getenv("CI_COMMIT_BEFORE_SHA"))
	}
	return p
}
