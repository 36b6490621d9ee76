package forge_test

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/github"
	"github.com/orangu/orangu/forge/gitlab"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// onEveryForge runs a test of what the Forge interface promises, against each implementation and its double.
// The pull request adds the second and the fourth line of a.go.
func onEveryForge(t *testing.T, test func(*testing.T, forge.Forge, *forgetest.Forge)) {
	t.Helper()
	origin := gittest.New(t)
	base := origin.Commit(gittest.Files{"a.go": "one\nthree\nfive\n"})
	head := origin.Commit(gittest.Files{"a.go": "one\ntwo\nthree\nfour\nfive\n"})
	address := forge.Address{Project: forgetest.Project, Token: forgetest.Token}
	t.Run("GitHub", func(t *testing.T) {
		fake := forgetest.GitHub(t, origin)
		fake.Base, fake.Head = base, head
		address.Platform, address.API, address.GraphQL = forge.GitHub, fake.URL+"/api/v3", fake.URL+"/api/graphql"
		project, err := github.New(address)
		if err != nil {
			t.Fatal(err)
		}
		test(t, project, fake)
	})
	t.Run("GitLab", func(t *testing.T) {
		fake := forgetest.GitLab(t, origin)
		fake.Base, fake.Head = base, head
		address.Platform, address.API, address.GraphQL = forge.GitLab, fake.URL+"/api/v4", ""
		project, err := gitlab.New(address)
		if err != nil {
			t.Fatal(err)
		}
		test(t, project, fake)
	})
}

func TestEveryForgeListsThreadsThroughAllPages(t *testing.T) {
	onEveryForge(t, func(t *testing.T, project forge.Forge, fake *forgetest.Forge) {
		first := fake.Add(forgetest.Comment{Author: forgetest.Reader, Body: "Why?", Path: "a.go"})
		for range 120 {
			fake.Add(forgetest.Comment{Author: forgetest.Reader, Body: "Here.", Path: "b.go"})
			fake.Add(forgetest.Comment{Author: forgetest.Reader, Body: "Overall."})
		}
		fake.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "Because.", Path: "a.go", ReplyTo: first.ID})

		threads, err := project.Threads(t.Context(), forgetest.Request)
		if err != nil || len(threads) != 241 {
			t.Fatalf("%d threads, %v", len(threads), err)
		}
		onA := threads[slices.IndexFunc(threads, func(thread forge.Thread) bool { return thread.Path == "a.go" })]
		if len(onA.Comments) != 2 || onA.Comments[1].Body != "Because." {
			t.Fatalf("the reply is not with its comment: %+v", onA)
		}
		for _, comment := range onA.Comments {
			allowed, err := project.CanWrite(t.Context(), comment.Author)
			if err != nil || allowed != (comment.Author.Name == forgetest.Maintainer) {
				t.Errorf("%s may write: %v, %v", comment.Author.Name, allowed, err)
			}
		}
		if allowed, err := project.CanWrite(t.Context(), stranger); allowed || err != nil {
			t.Errorf("a stranger may write: %v, %v", allowed, err)
		}
	})
}

func TestEveryForgeTakesAndResolvesCommentsOnLines(t *testing.T) {
	onEveryForge(t, func(t *testing.T, project forge.Forge, fake *forgetest.Forge) {
		added := forgetest.Finding{Path: "a.go", Line: 2}
		unchanged := forgetest.Finding{Path: "a.go", Line: 3, EndLine: 5, OldLine: 3}
		notShown := forgetest.Finding{Path: "a.go", Line: 90}
		for _, findings := range [][]forgetest.Finding{{added, unchanged, notShown}, {unchanged}} {
			report := forgetest.Review{Head: fake.Head, Findings: findings}.Report(t)
			publication := forge.Publication{Forge: project, Report: report, Request: forgetest.Request}
			publication.Status = &forge.StatusTarget{Commit: fake.Head}
			if err := publication.Publish(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for _, comment := range fake.Own(true) {
			got = append(got, fmt.Sprintf("%d resolved=%v", comment.Line, comment.Resolved))
		}
		if want := []string{"2 resolved=true", "5 resolved=false"}; !slices.Equal(got, want) {
			t.Errorf("comments %q, want %q", got, want)
		}
		if summaries := fake.Own(false); len(summaries) != 1 || strings.Contains(summaries[0].Body, added.ID()) {
			t.Errorf("want one summary, without the finding that is gone: %+v", summaries)
		}
	})
}

func TestEveryForgeReturnsARefusalAsAStatusErrorWithoutTheToken(t *testing.T) {
	onEveryForge(t, func(t *testing.T, project forge.Forge, fake *forgetest.Forge) {
		for _, code := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound} {
			fake.Fault = func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(code)
				fmt.Fprintf(w, `{"message":"no access for %s"}`, forgetest.Token)
			}
			_, err := project.Proposal(t.Context(), forgetest.Request)
			if !forge.HasStatus(err, code) || forge.Forbidden(err) == (code == http.StatusNotFound) || strings.Contains(err.Error(), forgetest.Token) {
				t.Errorf("status %d gives %v", code, err)
			}
		}
	})
}

func TestEveryForgeDescribesItsOpenRequestsAlike(t *testing.T) {
	onEveryForge(t, func(t *testing.T, project forge.Forge, fake *forgetest.Forge) {
		fake.Open = 101
		requests, err := project.OpenRequests(t.Context())
		if err != nil || len(requests) != 101 {
			t.Fatalf("%d requests, %v", len(requests), err)
		}
		first, third := requests[0], requests[2]
		if len(first.Files) != 150 || first.Conflicts != forge.HasConflicts || third.Conflicts != forge.NoConflicts {
			t.Errorf("%d files, conflicts %s and %s", len(first.Files), first.Conflicts, third.Conflicts)
		}
		want := forge.Request{
			Number: 5, Title: "Change 5", URL: requests[4].URL, Author: "author", Branch: "feature", Target: "main",
			Created: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Updated: time.Date(2026, 2, 3, 4, 5, 6, 0, time.UTC),
			Draft: true, Conflicts: forge.UnknownConflicts, Comments: 1, Labels: []string{"bug"},
			Reviewers: []forge.Reviewer{{Name: forgetest.Maintainer, Stance: forge.Approved}},
			Files: []forge.ChangedFile{
				{Path: "src/file0.go", Added: 2, Removed: 1}, {Path: "src/file1.go", Added: 2, Removed: 1},
			},
			LastComment: &forge.Remark{Author: forgetest.Reader, Text: "The last word."},
		}
		if !reflect.DeepEqual(requests[4], want) || !strings.HasSuffix(want.URL, "/5") {
			t.Errorf("got  %+v\nwant %+v", requests[4], want)
		}
	})
}
