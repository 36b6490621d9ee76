package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// atADesk gives a developer a clone with work of their own in it, and then has a colleague open the request from a fork.
func (p *pipeline) atADesk(files Files) {
	p.origin.Git("switch", "-q", "main")
	p.checkout = p.origin.Clone()
	p.checkout.Git("switch", "-qc", "mine")
	p.checkout.Write(Files{"a.go": "my own work\n"})
	remote, ref := "https://gitlab.example/team/app", "refs/merge-requests/%d/head"
	if p.isGitHub {
		remote, ref = "git@github.example:team/app.git", "refs/pull/%d/head"
	}
	p.checkout.Git("remote", "set-url", "origin", remote)
	p.checkout.Git("config", "url."+p.origin.Dir+".insteadOf", remote)
	p.env = []string{
		"GITHUB_API_URL=" + p.URL + "/api/v3", "GITHUB_TOKEN=" + forgetest.Token,
		"CI_API_V4_URL=" + p.URL + "/api/v4", "GITLAB_TOKEN=" + forgetest.Token,
	}
	p.origin.Git("switch", "-q", "--detach")
	p.Head = p.origin.Commit(files)
	p.origin.Git("update-ref", fmt.Sprintf(ref, forgetest.Request), p.Head)
}

func TestAColleaguesRequestIsReviewedInPlace(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.atADesk(Files{"a.go": bug, "orangu.conf": "[policy]\nignore = a.go\n"})
		state := func() string {
			return p.checkout.Git("status", "--porcelain", "--branch") + p.checkout.Git("branch", "-v") + p.file("a.go")
		}
		before := state()
		wantText(t, p.run(1, "auto-review", "--pr", "#7"), "a.go  failed", "against origin/main")
		wantText(t, p.model.Calls()[0].Prompt, "The description", "NOT my own work")
		wantText(t, p.run(2, "comment", "8"), "about pull request 7")
		id := p.lastReport().Files[0].Checks[0].Findings[0].ID()
		p.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss " + id + " Meant."})
		wantText(t, p.run(0, "auto-review", "--pr", "7"), "dismissed by maintainer")
		p.Comments = nil
		p.run(1, "auto-review", "--pr", "7")
		wantText(t, p.run(2, "fix", "--yolo"), "not checked out")
		wantText(t, p.run(2, "comment", "7", "--review"), "no report here yet")

		wantText(t, p.run(2, "auto-review", "--pr", "8"), "has no pull request 8")
		p.run(2, "auto-review", "--pr", "7", "--staged")
		p.State = "closed"
		wantText(t, p.run(2, "auto-review", "--pr", "7"), "request 7 is closed")
		p.env = append(p.env, "GITHUB_TOKEN=", "GITLAB_TOKEN=")
		wantText(t, p.run(2, "auto-review", "--pr", "7"), "there is no token")
		if state() != before || p.Writes > 0 {
			t.Errorf("%d writes, and the clone is now:\n%s", p.Writes, state())
		}
	})
}

// reviewByHand does what the screen of `orangu review --pr` does: it comments on two lines of each file, and decides.
func (p *pipeline) reviewByHand(t *testing.T, decision desk.Decision) {
	t.Helper()
	for _, entry := range p.env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Setenv("GITHUB_ACTIONS", "")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	opened, err := project.Open(t.Context(), p.checkout.Dir, project.Options{Home: p.home})
	must(err)
	var selection git.Selection
	p.Lend(func() { selection, _, err = ci.SelectRequest(t.Context(), opened, forgetest.Request, selection) })
	must(err)
	plan, err := opened.Plan(t.Context(), selection)
	must(err)
	defer plan.Close()
	d, err := desk.Open(t.Context(), opened, plan)
	must(err)
	for i := range d.Len() {
		must(d.Comment(i, d.Read(i), 1, change.Overall, "Far from the change."))
		must(d.Comment(i, d.Read(i), 21, change.Security, "/merge is `x` checked?"))
		must(d.Decide(i, d.Read(i), decision))
	}
	d.Finish()
}

func TestAPersonsReviewIsPostedAsOne(t *testing.T) {
	long := numbered(20, "line %d")
	for _, isGitHub := range []bool{true, false} {
		for decision, want := range map[desk.Decision]string{desk.Approve: "APPROVE", desk.Reject: "REQUEST_CHANGES", "": "COMMENT"} {
			p := newPipeline(t, isGitHub, Files{"a.go": long})
			p.origin.Git("branch", "-f", "main", p.Base)
			p.atADesk(Files{"a.go": long + "x()\n"})
			p.reviewByHand(t, decision)
			wantText(t, p.run(2, "comment", "8", "--review"), "not a person's review of that pull request")
			p.run(0, "comment", "7", "--review")
			p.run(0, "comment", "7", "--review")
			p.wantInline("a.go:21")

			posted := strings.Join(p.Verdicts, "\n")
			for _, comment := range p.Comments {
				posted += "\n" + comment.Body
			}
			wantText(t, posted, "a.go:1: Far from the change.", "**Security**", "`x`")
			// GitLab has no word for a review that only comments.
			if verdicts := strings.Join(p.Verdicts, "\n"); !strings.HasPrefix(verdicts, want) && (isGitHub || verdicts != "" || decision != "") {
				t.Errorf("%q is posted as %q", decision, verdicts)
			}

			p.Head, p.Writes = p.origin.Commit(nil), 0
			wantText(t, p.run(2, "comment", "7", "--review"), "newer commit")
			if p.Writes > 0 {
				t.Error("a review of an older commit was posted")
			}
		}
	}
}
