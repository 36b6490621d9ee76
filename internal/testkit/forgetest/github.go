package forgetest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/orangu/orangu/internal/testkit/gittest"
)

const githubBodyLimit = 65_536

// GitHub starts a fake of an Enterprise server, as a workflow's own token sees it.
func GitHub(tb testing.TB, origin *gittest.Repo) *Forge {
	tb.Helper()
	spec := loadSpecification(tb)
	f := start(tb, origin, "github-actions[bot]", func(r *http.Request) bool { return r.Header.Get("Authorization") == "token "+Token })
	// Each route is spelled as in the specification, and is checked against it.
	route := func(method, path string, handle http.HandlerFunc) {
		f.routes.HandleFunc(method+" /api/v3"+path, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if err := spec.checkREST(method, path, r.URL.Query(), body); err != nil {
				tb.Errorf("%s %s: %v", method, path, err)
			}
			if r.Body = io.NopCloser(bytes.NewReader(body)); method == http.MethodGet || f.mayWrite(w) {
				handle(w, r)
			}
		})
	}
	const repo = "/repos/{owner}/{repo}"
	list := func(keep func(*Comment) bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			var items []object
			for _, c := range f.where(keep) {
				items = append(items, object{"id": c.ID, "user": object{"id": len(c.Author), "login": c.Author}, "body": c.Body, "path": c.Path, "in_reply_to_id": c.ReplyTo})
			}
			f.page(w, r, items)
		}
	}
	withBody := func(store func(http.ResponseWriter, *http.Request, string)) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if body := read[struct{ Body string }](r).Body; utf8.RuneCountInString(body) > githubBodyLimit {
				refuse(w, http.StatusUnprocessableEntity, "Body is too long")
			} else {
				store(w, r, body)
			}
		}
	}
	route("GET", "/user", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	})
	route("GET", repo+"/pulls/{pull_number}", func(w http.ResponseWriter, r *http.Request) {
		answerRequest(w, r.PathValue("pull_number"), f.githubPull())
	})
	route("GET", repo+"/commits/{commit_sha}/pulls", func(w http.ResponseWriter, r *http.Request) {
		f.page(w, r, f.pullRequestsWith(r.PathValue("commit_sha"), f.githubPull()))
	})
	route("POST", repo+"/pulls/{pull_number}/comments/{comment_id}/replies", withBody(func(w http.ResponseWriter, r *http.Request, body string) {
		answer(w, object{"id": f.reply(r.PathValue("comment_id"), body).ID})
	}))
	route("GET", repo+"/actions/workflows/{workflow_id}/runs", f.githubRuns)
	rerun := func(w http.ResponseWriter, _ *http.Request) {
		f.Reruns++
		w.WriteHeader(http.StatusCreated)
	}
	route("POST", repo+"/actions/runs/{run_id}/rerun-failed-jobs", rerun)
	route("POST", repo+"/actions/runs/{run_id}/rerun", rerun)
	route("GET", repo+"/collaborators/{username}/permission", func(w http.ResponseWriter, r *http.Request) {
		answer(w, object{"permission": cmp.Or(map[string]string{Maintainer: "write", Reader: "read"}[r.PathValue("username")], "none")})
	})
	route("GET", repo+"/issues/{issue_number}/comments", list(func(c *Comment) bool { return c.Path == "" && !c.IsReview }))
	route("GET", repo+"/pulls/{pull_number}/comments", list(func(c *Comment) bool { return c.Path != "" }))
	route("GET", repo+"/pulls/{pull_number}/reviews", list(func(c *Comment) bool { return c.IsReview }))
	route("POST", repo+"/issues/{issue_number}/comments", withBody(func(w http.ResponseWriter, _ *http.Request, body string) {
		answer(w, object{"id": f.Add(Comment{Author: f.Self, Body: body}).ID})
	}))
	edit := func(onLine bool) http.HandlerFunc {
		return withBody(func(w http.ResponseWriter, r *http.Request, body string) {
			id := r.PathValue("comment_id")
			if len(f.where(func(c *Comment) bool { return fmt.Sprint(c.ID) == id && (c.Path != "") == onLine })) == 0 {
				refuse(w, http.StatusNotFound, "Not Found")
				return
			}
			f.edit(w, id, body)
		})
	}
	route("PATCH", repo+"/issues/comments/{comment_id}", edit(false))
	route("PATCH", repo+"/pulls/comments/{comment_id}", edit(true))
	route("POST", repo+"/pulls/{pull_number}/reviews", f.githubReview)
	route("POST", repo+"/statuses/{sha}", func(w http.ResponseWriter, r *http.Request) {
		if status := read[struct{ State, Description string }](r); len(status.Description) > 140 {
			refuse(w, http.StatusUnprocessableEntity, "description is too long")
		} else {
			f.Statuses[r.PathValue("sha")] = status.State
			answer(w, object{})
		}
	})
	f.routes.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		request := read[graphQLRequest](r)
		if err := spec.checkGraphQL(request); err != nil {
			tb.Errorf("%s: %v", request.Query, err)
		}
		f.githubGraphQL(w, request)
	})
	return f
}

func (f *Forge) githubPull() object {
	pull := object{
		"number": Request, "state": f.State, "title": "The title", "body": "The description",
		"head": object{"sha": f.Head}, "base": object{"ref": "main"}, "merged_at": nil,
		"user": object{"login": f.Author}, "draft": f.Draft,
	}
	if f.State == "merged" {
		pull["state"], pull["merged_at"] = "closed", "2026-02-03T04:05:06Z"
	}
	return pull
}

// githubRuns knows the workflow orangu.yml, with one run on the pull request's head.
func (f *Forge) githubRuns(w http.ResponseWriter, r *http.Request) {
	runs := []object{}
	if r.FormValue("head_sha") == f.Head {
		runs = append(runs, object{
			"id": Pipeline, "event": "pull_request", "status": "completed", "conclusion": f.Conclusion, "run_attempt": f.Reruns + 1,
		})
	}
	if r.PathValue("workflow_id") != "orangu.yml" {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	answer(w, object{"workflow_runs": runs})
}

// githubReview handles a new review. As on GitHub, one comment on an invalid line fails the entire review.
func (f *Forge) githubReview(w http.ResponseWriter, r *http.Request) {
	review := read[struct {
		Commit      string `json:"commit_id"`
		Event, Body string
		Comments    []struct {
			Path, Body, Side string
			Line             int
			Start            int `json:"start_line"`
		}
	}](r)
	for _, c := range review.Comments {
		lines := f.diffLines(c.Path)
		if last, ok := lines[c.Line]; !ok || review.Commit != f.Head || c.Side != "RIGHT" || c.Start >= c.Line || c.Start > 0 && lines[c.Start].hunk != last.hunk {
			refuse(w, http.StatusUnprocessableEntity, "Line could not be resolved")
			return
		}
	}
	for _, c := range review.Comments {
		f.Add(Comment{Author: f.Self, Body: c.Body, Path: c.Path, Line: c.Line})
	}
	f.Verdicts = append(f.Verdicts, review.Event+": "+review.Body)
	answer(w, object{})
}

type graphQLRequest struct {
	Query     string
	Variables object
}

// connection returns a page of nodes after the request's cursor.
func connection(request graphQLRequest, size int, nodes []object) object {
	from, _ := strconv.Atoi(fmt.Sprint(request.Variables["after"]))
	to := min(from+size, len(nodes))
	return object{"nodes": nodes[from:to], "pageInfo": object{"hasNextPage": to < len(nodes), "endCursor": strconv.Itoa(to)}}
}

func (f *Forge) githubGraphQL(w http.ResponseWriter, request graphQLRequest) {
	switch query := request.Query; {
	case strings.Contains(query, "{ viewer"):
		answer(w, object{"data": object{"viewer": object{"login": f.Self}}})
	case strings.Contains(query, "resolveReviewThread") && f.CannotResolve:
		answer(w, object{"errors": []object{{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}}})
	case strings.Contains(query, "resolveReviewThread"):
		if id, _ := strconv.Atoi(fmt.Sprint(request.Variables["id"])); f.mayWrite(w) {
			f.Comments[id-1].Resolved = true
			answer(w, object{"data": object{}})
		}
	case strings.Contains(query, "pullRequests("):
		answer(w, object{"data": object{"repository": object{"pullRequests": f.githubRequests(request)}}})
	case strings.Contains(query, "files("):
		answer(w, object{"data": object{"repository": object{"pullRequest": object{"files": f.githubFiles(request, 1)}}}})
	case strings.Contains(query, "reviewThreads"):
		var threads []object
		for _, c := range f.where(func(c *Comment) bool { return c.Path != "" && c.ReplyTo == 0 }) {
			id := fmt.Sprint(c.ID)
			threads = append(threads, object{"id": id, "isResolved": c.Resolved, "comments": object{"nodes": []object{{"fullDatabaseId": id}}}})
		}
		answer(w, object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": connection(request, 100, threads)}}}})
	}
}
