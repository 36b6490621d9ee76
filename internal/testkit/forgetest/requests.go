package forgetest

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
)

var firstCount = regexp.MustCompile(`first: ([0-9]+)`)

// Open pull request number n is a draft if 5 divides n. It has conflicts if n mod 3 is 1, and its conflicts are unknown
// if n mod 3 is 2. Number 1 changes 150 files.
func filesOf(number int) int { return map[bool]int{true: 150, false: 2}[number == 1] }

func (f *Forge) githubFiles(request graphQLRequest, number int) object {
	var files []object
	for i := range filesOf(number) {
		files = append(files, object{"path": fmt.Sprintf("src/file%d.go", i), "additions": 2, "deletions": 1})
	}
	return connection(request, 100, files)
}

func (f *Forge) githubRequests(request graphQLRequest) object {
	nodes := func(list ...object) object { return object{"nodes": list, "totalCount": len(list)} }
	var all []object
	for n := 1; n <= f.Open; n++ {
		all = append(all, object{
			"number": n, "title": fmt.Sprint("Change ", n), "url": fmt.Sprint(f.URL, "/pull/", n), "author": object{"login": "author"},
			"createdAt": "2026-01-02T03:04:05Z", "updatedAt": "2026-02-03T04:05:06Z", "headRefName": "feature", "baseRefName": "main",
			"isDraft": n%5 == 0, "mergeable": []string{"MERGEABLE", "CONFLICTING", "UNKNOWN"}[n%3], "files": f.githubFiles(graphQLRequest{}, n),
			"labels": nodes(object{"name": "bug"}), "latestReviews": nodes(object{"author": object{"login": Maintainer}, "state": "APPROVED"}),
			"comments": nodes(object{"author": object{"login": Reader}, "body": "The last word."}),
		})
	}
	size, _ := strconv.Atoi(firstCount.FindStringSubmatch(request.Query)[1])
	return connection(request, size, all)
}

func (f *Forge) gitlabRequests(route func(method, path string, handle http.HandlerFunc)) {
	const requests = "/projects/{project}/merge_requests"
	route("GET", requests, func(w http.ResponseWriter, r *http.Request) {
		var all []object
		for n := 1; n <= f.Open && r.FormValue("state") == "opened"; n++ {
			all = append(all, object{
				"id": n, "iid": n, "title": fmt.Sprint("Change ", n), "web_url": fmt.Sprint(f.URL, "/-/merge_requests/", n), "author": object{"username": "author"},
				"created_at": "2026-01-02T03:04:05Z", "updated_at": "2026-02-03T04:05:06Z", "source_branch": "feature", "target_branch": "main", "draft": n%5 == 0,
				"has_conflicts": n%3 == 1, "detailed_merge_status": []string{"mergeable", "conflict", "draft_status"}[n%3], "labels": []string{"bug"}, "user_notes_count": 1,
			})
		}
		f.page(w, r, all)
	})
	route("GET", requests+"/{iid}/reviewers", func(w http.ResponseWriter, r *http.Request) {
		f.page(w, r, []object{{"user": object{"username": Maintainer}, "state": "approved"}})
	})
	route("GET", requests+"/{iid}/diffs", func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.PathValue("iid"))
		var diffs []object
		for i := range filesOf(number) {
			diffs = append(diffs, object{"new_path": fmt.Sprintf("src/file%d.go", i), "diff": "@@ -1 +1,2 @@\n-a\n+b\n+++c\n"})
		}
		f.page(w, r, diffs)
	})
	route("GET", requests+"/{iid}/notes", func(w http.ResponseWriter, r *http.Request) {
		f.page(w, r, []object{{"system": true, "body": "added 1 commit"}, {"author": object{"username": Reader}, "body": "The last word."}})
	})
}
