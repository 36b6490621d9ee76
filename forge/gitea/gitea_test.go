package gitea_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/gitea"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	. "github.com/orangu/orangu/internal/testkit/giteatest"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// TestAgainstARealServer gives each subtest a pull request of its own, which adds the second and fourth line of a.go.
func TestAgainstARealServer(t *testing.T) {
	server := Start(t)
	for name, test := range map[string]func(*testing.T, *PullRequest){
		"access": testAccess, "publishing": testPublishing, "reviews": testReviews, "listing": testListing, "refusals": testRefusals,
	} {
		t.Run(name, func(t *testing.T) {
			project := server.NewProject(t, "for-"+name, gittest.Files{"a.go": "one\nthree\nfive\n"})
			test(t, project.Open("feature", "A change", gittest.Files{"a.go": "one\ntwo\nthree\nfour\nfive\n"}))
		})
	}
}

func open(t *testing.T, pull *PullRequest, token string) *gitea.Project {
	t.Helper()
	project, err := gitea.New(pull.Address(token))
	Check(t, err)
	return project
}

// jobToken returns the token of a job that is running.
func jobToken(pull *PullRequest) string {
	runner := pull.NewRunner()
	pull.Push(gittest.Files{".gitea/workflows/a.yml": "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: a\n"})
	return runner.Next().Context.Token
}

func testAccess(t *testing.T, pull *PullRequest) {
	ofJob := open(t, pull, jobToken(pull))
	want := func(project *gitea.Project, account string, wantAllowed bool, wantErr error) {
		t.Helper()
		user, err := open(t, pull, pull.Token(account)).Self(t.Context())
		Check(t, err)
		if allowed, err := project.CanWrite(t.Context(), user); allowed != wantAllowed || !errors.Is(err, wantErr) {
			t.Errorf("%s may write: %v, %v", account, allowed, err)
		}
	}
	for _, project := range []*gitea.Project{ofJob, open(t, pull, pull.Token(Owner))} {
		want(project, Owner, true, nil)
		want(project, Writer, true, nil)
		want(project, Reader, false, nil)
		want(project, Bot, false, nil)
	}

	// Gitea now lists the reader among the assignees, and a job cannot tell the two teams' members apart.
	pull.AddTeam("readers", sdk.AccessModeRead, Reader)
	want(ofJob, Reader, false, forge.ErrAccessUnknown)
	want(ofJob, Writer, false, forge.ErrAccessUnknown)
	want(open(t, pull, pull.Token(Owner)), Reader, false, nil)

	_, err := pull.As(t, Owner).AddTeamMember(pull.Writers, Bot)
	Check(t, err)
	ofBot := open(t, pull, pull.Token(Bot))
	want(ofBot, Reader, false, forge.ErrAccessUnknown)
	want(ofBot, Writer, true, nil)

	// A person's repository has no teams.
	pull.Publish(t, "personal", pull.Clone)
	_, err = pull.As(t, Owner).AddCollaborator(Owner, "personal", Writer, sdk.AddCollaboratorOption{Permission: new(sdk.AccessModeWrite)})
	Check(t, err)
	address := pull.Address(pull.Token(Bot))
	address.Project = Owner + "/personal"
	personal, err := gitea.New(address)
	Check(t, err)
	want(personal, Owner, true, nil)
	want(personal, Writer, true, nil)
	want(personal, Reader, false, nil)
}

func testPublishing(t *testing.T, pull *PullRequest) {
	project, number := open(t, pull, pull.Token(Owner)), int(pull.Number)
	publish := func(findings ...forgetest.Finding) {
		t.Helper()
		report := forgetest.Review{Head: pull.Head, Findings: findings}.Report(t)
		status := &forge.StatusTarget{Commit: pull.Head}
		Check(t, forge.Publication{Forge: project, Report: report, Request: number, Status: status}.Publish(t.Context()))
	}
	added := forgetest.Finding{Path: "a.go", Line: 2, Replacement: "TWO"}
	ranged := forgetest.Finding{Path: "a.go", Line: 3, EndLine: 5, OldLine: 3}
	publish(added, ranged)
	publish(added, ranged)
	bodies := map[uint64]string{}
	for _, comment := range pull.LineComments() {
		bodies[comment.LineNum] = comment.Body
	}
	if len(pull.Comments()) != 1 || len(pull.LineComments()) != 2 || pull.Status(pull.Head) != sdk.StatusFailure ||
		!strings.Contains(bodies[2], "\n+TWO\n```") || !strings.Contains(bodies[5], ranged.ID()) {
		t.Fatalf("%d comments, the status %q, and on lines %v", len(pull.Comments()), pull.Status(pull.Head), bodies)
	}

	// These fill a page of reviews, and more than a page of comments.
	for range 51 {
		pull.Review(Reader, sdk.ReviewStateComment, "Hm.")
		pull.Comment(Reader, "Hm.")
	}
	pull.Review(Writer, sdk.ReviewStateComment, "/orangu dismiss "+ranged.ID()+" In the text.",
		sdk.CreatePullReviewComment{Path: "a.go", NewLineNum: 2, Body: "/orangu dismiss On the line."})
	pull.Review(Owner, sdk.ReviewStatePending, "/orangu dismiss 0123456789abcdef Not submitted.")
	waivers, err := forge.Dismissals(t.Context(), project, number)
	if err != nil || len(waivers) != 2 || waivers[added.ID()].Reason != "On the line." || waivers[ranged.ID()].Reason != "In the text." {
		t.Errorf("dismissals %v, %v", waivers, err)
	}

	publish()
	if pull.Status(pull.Head) != sdk.StatusSuccess || len(pull.Comments()) != 52 || strings.Contains(pull.Comments()[0].Body, added.ID()) {
		t.Errorf("the status is %q, with %d comments", pull.Status(pull.Head), len(pull.Comments()))
	}
}

func testReviews(t *testing.T, pull *PullRequest) {
	project, number := open(t, pull, pull.Token(Owner)), int(pull.Number)
	report := forgetest.Review{Findings: []forgetest.Finding{{Path: "a.go", Line: 2}}}.Report(t)
	submit := func(stance forge.Stance) error {
		comments := []forge.Inline{{Located: export.Findings(report)[0], Body: "Why?"}}
		return project.Submit(t.Context(), number, forge.Review{Head: pull.Head, Stance: stance, Body: "So.", Comments: comments})
	}
	start := func(body string) {
		pull.Review(Owner, sdk.ReviewStatePending, "So far.", sdk.CreatePullReviewComment{Path: "a.go", NewLineNum: 4, Body: body})
	}

	start("<!-- orangu:finding 0123456789abcdef code -->\nLeft by a call that failed.")
	Check(t, submit(forge.ChangesRequested))
	Check(t, submit(forge.Approved))
	reviews := pull.Reviews()
	if len(reviews) != 2 || reviews[0].State != sdk.ReviewStateRequestChanges || reviews[1].State != sdk.ReviewStateApproved ||
		len(pull.LineComments()) != 2 {
		t.Errorf("%d reviews with %d comments", len(reviews), len(pull.LineComments()))
	}

	start("A person's draft.")
	if err := submit(forge.Approved); err == nil || pull.Reviews()[2].State != sdk.ReviewStatePending {
		t.Errorf("beside a draft: %v", err)
	}
}

func testListing(t *testing.T, pull *PullRequest) {
	many := gittest.Files{}
	for i := range 60 {
		many[fmt.Sprint("file", i)] = "a\n"
	}
	draft := pull.Open("large", "WIP: Many files", many)
	pull.Review(Owner, sdk.ReviewStateApproved, "")
	pull.Review(Owner, sdk.ReviewStateComment, "Still fine.")
	pull.Comment(Reader, "The last word.")
	project := open(t, pull, pull.Token(Writer))
	var requests []forge.Request
	Await(t, "the check for conflicts", func() bool {
		var err error
		requests, err = project.OpenRequests(t.Context())
		Check(t, err)
		return requests[0].Conflicts == forge.NoConflicts
	})
	got := requests[0]
	want := forge.Request{
		Number: 1, Title: "A change", URL: pull.Address("").Web + "/pulls/1", Author: Writer, Created: got.Created, Updated: got.Updated,
		Branch: "feature", Target: "main", Conflicts: forge.NoConflicts, Comments: got.Comments,
		Reviewers: []forge.Reviewer{{Name: Owner, Stance: forge.Approved}}, Files: []forge.ChangedFile{{Path: "a.go", Added: 2}},
		LastComment: &forge.Remark{Author: Reader, Text: "The last word."},
	}
	if !reflect.DeepEqual(got, want) || got.Created.IsZero() || got.Comments == 0 {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if len(requests) != 2 || len(requests[1].Files) != 60 || !requests[1].Draft || requests[1].Conflicts != forge.UnknownConflicts {
		t.Errorf("the draft is %+v", requests[1:])
	}
	if merged, err := project.ProposalsWith(t.Context(), draft.Head); len(merged) > 0 || err != nil {
		t.Errorf("a commit that merged nothing gives %v, %v", merged, err)
	}
}

func testRefusals(t *testing.T, pull *PullRequest) {
	for token, code := range map[string]int{"a-wrong-token": http.StatusUnauthorized, pull.Token(Reader): http.StatusForbidden} {
		err := open(t, pull, token).SetStatus(t.Context(), forge.Status{Outcome: forge.Success, Commit: pull.Head})
		if !forge.HasStatus(err, code) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want status %d", err, code)
		}
	}
	for _, outcome := range []forge.Outcome{forge.Incomplete, forge.Outage, forge.Failure, forge.Running, forge.Success} {
		Check(t, open(t, pull, pull.Token(Writer)).SetStatus(t.Context(), forge.Status{Outcome: outcome, Commit: pull.Head}))
		combined, _, err := pull.As(t, Owner).GetCombinedStatus(pull.Organisation, Name, pull.Head)
		if err != nil || (combined.State == sdk.StatusSuccess) != (outcome == forge.Success) {
			t.Errorf("outcome %d counts as %+v, %v", outcome, combined, err)
		}
	}
}
