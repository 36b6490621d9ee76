package forgetest

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
)

var quickAction = regexp.MustCompile(`(?m)^/\w+`)

// GitLab starts a fake of a self-managed server, as a project's access token sees it.
func GitLab(tb testing.TB, origin *gittest.Repo) *Forge {
	tb.Helper()
	f := start(tb, origin, "project_bot", func(r *http.Request) bool { return r.Header.Get("Private-Token") == Token })
	route := func(method, path string, handle http.HandlerFunc) {
		f.routes.HandleFunc(method+" /api/v4"+path, func(w http.ResponseWriter, r *http.Request) {
			if method == http.MethodGet || f.mayWrite(w) {
				handle(w, r)
			}
		})
	}
	inert := func(body string) string {
		if action := quickAction.FindString(body); action != "" {
			tb.Errorf("GitLab would run %s", action)
		}
		return body
	}
	note := func(w http.ResponseWriter, r *http.Request) {
		answer(w, object{"id": f.Add(Comment{Author: f.Self, Body: inert(read[struct{ Body string }](r).Body)}).ID})
	}
	const request = "/projects/{project}/merge_requests/{iid}"
	route("GET", "/user", func(w http.ResponseWriter, _ *http.Request) { answer(w, object{"id": len(f.Self), "username": f.Self}) })
	route("GET", "/projects/{project}/members/all/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		if level, ok := map[int]int{len(Maintainer): 30, len(Reader): 20}[id]; ok {
			answer(w, object{"access_level": level})
		} else {
			refuse(w, http.StatusNotFound, "404 Not found")
		}
	})
	route("GET", request, func(w http.ResponseWriter, r *http.Request) { answerRequest(w, r.PathValue("iid"), f.gitlabRequest()) })
	route("GET", "/projects/{project}/repository/commits/{sha}/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		f.page(w, r, f.pullRequestsWith(r.PathValue("sha"), f.gitlabRequest()))
	})
	route("POST", request+"/discussions/{id}/notes", func(w http.ResponseWriter, r *http.Request) {
		answer(w, object{"id": f.reply(r.PathValue("id"), inert(read[struct{ Body string }](r).Body)).ID})
	})
	route("POST", request+"/approve", f.gitlabApprove)
	route("POST", request+"/unapprove", func(w http.ResponseWriter, _ *http.Request) {
		f.Verdicts = append(f.Verdicts, "REQUEST_CHANGES")
		refuse(w, http.StatusNotFound, "404 Not found") // as when there was no approval
	})
	route("GET", request+"/versions", func(w http.ResponseWriter, r *http.Request) {
		f.page(w, r, []object{{"head_commit_sha": f.Head, "start_commit_sha": f.Base, "base_commit_sha": origin.Git("merge-base", f.Base, f.Head)}})
	})
	route("GET", request+"/discussions", f.gitlabDiscussions)
	route("POST", request+"/notes", note)
	route("POST", "/projects/{project}/issues/{iid}/notes", note)
	route("PUT", request+"/notes/{id}", func(w http.ResponseWriter, r *http.Request) {
		f.edit(w, r.PathValue("id"), inert(read[struct{ Body string }](r).Body))
	})
	route("POST", request+"/discussions", func(w http.ResponseWriter, r *http.Request) {
		posted := read[struct {
			Body     string
			Position object
		}](r)
		if posted.Position == nil {
			answer(w, object{"id": fmt.Sprint(f.Add(Comment{Author: f.Self, Body: inert(posted.Body)}).ID)})
		} else if line, ok := f.gitlabPosition(posted.Position); ok {
			answer(w, object{"id": fmt.Sprint(f.Add(Comment{Author: f.Self, Body: inert(posted.Body), Path: fmt.Sprint(posted.Position["new_path"]), Line: line}).ID)})
		} else {
			refuse(w, http.StatusBadRequest, "line_code must be a valid line code")
		}
	})
	route("PUT", request+"/discussions/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		f.Comments[id-1].Resolved = read[struct{ Resolved bool }](r).Resolved
		answer(w, object{})
	})
	route("POST", "/projects/{project}/statuses/{sha}", f.gitlabStatus)
	f.gitlabRequests(route)
	return f
}

func (f *Forge) gitlabRequest() object {
	return object{
		"id": 1, "iid": Request, "state": strings.Replace(f.State, "open", "opened", 1), "sha": f.Head,
		"title": "The title", "description": "The description", "target_branch": "main",
		"author": object{"username": f.Author}, "draft": f.Draft,
	}
}

func (f *Forge) gitlabApprove(w http.ResponseWriter, r *http.Request) {
	if read[struct{ SHA string }](r).SHA != f.Head {
		refuse(w, http.StatusConflict, "SHA does not match HEAD of source branch")
		return
	}
	f.Verdicts = append(f.Verdicts, "APPROVE")
	answer(w, object{})
}

func (f *Forge) gitlabStatus(w http.ResponseWriter, r *http.Request) {
	status := read[struct {
		State    string
		Pipeline int `json:"pipeline_id"`
	}](r)
	if f.PipelineCommit != "" && (r.PathValue("sha") != f.PipelineCommit || status.Pipeline != Pipeline) {
		f.tb.Errorf("a status on %s for pipeline %d would start a pipeline of its own", r.PathValue("sha"), status.Pipeline)
	}
	f.Statuses[r.PathValue("sha")] = status.State
	answer(w, object{})
}

// gitlabPosition returns a position's line, and whether it is valid. An added line must have only its new number, and
// an unchanged line both numbers.
func (f *Forge) gitlabPosition(position object) (int, bool) {
	now, _ := position["new_line"].(float64)
	old, _ := position["old_line"].(float64)
	oldPath, _ := position["old_path"].(string)
	line, shown := f.diffLines(fmt.Sprint(position["new_path"]), oldPath)[int(now)]
	return int(now), shown && line.old == int(old) && position["head_sha"] == f.Head && position["start_sha"] == f.Base &&
		position["base_sha"] == f.origin.Git("merge-base", f.Base, f.Head) && position["position_type"] == "text"
}

func (f *Forge) gitlabDiscussions(w http.ResponseWriter, r *http.Request) {
	var discussions []object
	for _, first := range f.where(func(c *Comment) bool { return c.ReplyTo == 0 }) {
		var notes []object
		for _, c := range f.where(func(c *Comment) bool { return c == first || c.ReplyTo == first.ID }) {
			note := object{"id": c.ID, "body": c.Body, "resolved": first.Resolved, "author": object{"id": len(c.Author), "username": c.Author}}
			if notes = append(notes, note); c.Path != "" {
				note["position"] = object{"new_path": c.Path}
			}
		}
		discussions = append(discussions, object{"id": fmt.Sprint(first.ID), "notes": notes})
	}
	f.page(w, r, discussions)
}
