package gitlab_test

import (
	"errors"
	"net/http"
	"path"
	"reflect"
	"slices"
	"testing"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/gitlab"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
)

// What GitLab has in common with GitHub is tested in the package forge.

func open(t *testing.T, origin *gittest.Repo) (*gitlab.Project, *forgetest.Forge) {
	t.Helper()
	fake := forgetest.GitLab(t, origin)
	project, err := gitlab.New(forge.Address{
		Platform: forge.GitLab, Project: forgetest.Project, Token: forgetest.Token, API: fake.URL + "/api/v4",
	})
	if err != nil {
		t.Fatal(err)
	}
	return project, fake
}

func TestAnOutageSkipsTheStatusAndAnyOtherGapFailsIt(t *testing.T) {
	project, fake := open(t, nil)
	states := map[forge.Outcome]string{
		forge.Success: "success", forge.Failure: "failed", forge.Incomplete: "failed", forge.Outage: "skipped",
	}
	for outcome, want := range states {
		err := project.SetStatus(t.Context(), forge.Status{Outcome: outcome, Commit: "abc"})
		if got := fake.Statuses["abc"]; got != want || err != nil {
			t.Errorf("outcome %d: got %q, %v; want %q", outcome, got, err, want)
		}
	}
}

func TestASuggestionReachesBackFromItsLastLine(t *testing.T) {
	project, _ := open(t, nil)
	if got := project.Limits().Suggestion(3); got != "suggestion:-2+0" {
		t.Errorf("three lines are %q", got)
	}
}

func TestACommentGoesToItsKindOfSubjectAndIsSentOnce(t *testing.T) {
	project, fake := open(t, nil)
	var routes []string
	fake.Fault = func(w http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
		routes = append(routes, path.Base(path.Dir(path.Dir(r.URL.Path))))
		w.WriteHeader(http.StatusBadGateway)
	}
	for _, subject := range []forge.Subject{{Number: 7}, {Number: 7, Issue: true}} {
		if err := project.Post(t.Context(), subject, "Text."); !forge.HasStatus(err, http.StatusBadGateway) {
			t.Errorf("%+v: %v", subject, err)
		}
	}
	if want := []string{"merge_requests", "issues"}; !slices.Equal(routes, want) {
		t.Errorf("posted to %q, want %q", routes, want)
	}
}

func TestACommentOnALineRefersToTheDiffOfItsOwnCommit(t *testing.T) {
	origin := gittest.New(t)
	project, fake := open(t, origin)
	fake.Base = origin.Commit(gittest.Files{"old.go": "one\ntwo\nthree\n"})
	origin.Git("mv", "old.go", "new.go")

	var comment forge.Inline
	comment.File = &review.File{Path: "new.go", OldPath: "old.go"}
	comment.EndLine = 3
	comment.Anchor = &review.Anchor{OldLine: 3}
	post := func(head string) error {
		return project.PostInline(t.Context(), forgetest.Request, head, []forge.Inline{comment})
	}
	for _, last := range []string{"four\n", "five\n"} {
		fake.Head = origin.Commit(gittest.Files{"new.go": "one\ntwo\nthree\n" + last})
		if err := post(fake.Head); err != nil {
			t.Error(err)
		}
	}
	if err := post(fake.Base); !errors.Is(err, forge.ErrSuperseded) {
		t.Errorf("for a commit that is not the head: %v", err)
	}
}

func TestGitLabsOwnNotesAreNoComments(t *testing.T) {
	project, fake := open(t, nil)
	fake.Answer("/discussions", `[
		{"id":"a","notes":[{"id":1,"system":true,"body":"added 1 commit"}]},
		{"id":"b","notes":[
			{"id":2,"body":"Why?","resolved":true,"position":{"new_path":"a.go"},"author":{"id":6,"username":"reader"}},
			{"id":3,"system":true,"body":"changed this line"}]}]`)
	threads, err := project.Threads(t.Context(), forgetest.Request)
	comment := forge.Comment{ID: 2, Author: forge.User{ID: 6, Name: "reader"}, Body: "Why?"}
	want := []forge.Thread{{ID: "b", Path: "a.go", Resolved: true, Comments: []forge.Comment{comment}}}
	if err != nil || !reflect.DeepEqual(threads, want) {
		t.Errorf("got %+v, %v", threads, err)
	}
}

func TestAnInternalNoteStaysOutOfTheListOfRequests(t *testing.T) {
	project, fake := open(t, nil)
	fake.Open = 1
	fake.Answer("/notes", `[{"internal":true,"body":"Secret."},{"body":"Public."}]`)
	requests, err := project.OpenRequests(t.Context())
	if err != nil || requests[0].LastComment.Text != "Public." {
		t.Errorf("got %+v, %v", requests, err)
	}
}

func TestLinesAreCountedOnlyInHunksThatGitLabShows(t *testing.T) {
	project, fake := open(t, nil)
	fake.Open = 1
	fake.Answer("/diffs", `[
		{"new_path":"a.go","diff":"--- a/a.go\n+++ b/a.go\n@@ -1 +1,2 @@\n-a\n+b\n+++c\n"},
		{"new_path":"large.go","too_large":true},
		{"new_path":"renamed.go"}]`)
	requests, err := project.OpenRequests(t.Context())
	want := []forge.ChangedFile{
		{Path: "a.go", Added: 2, Removed: 1}, {Path: "large.go", Unknown: true}, {Path: "renamed.go"},
	}
	if err != nil || !slices.Equal(requests[0].Files, want) {
		t.Errorf("got %+v, %v", requests, err)
	}
}
