package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
)

// dismissFirst has a maintainer dismiss the finding of our first thread.
func (p *pipeline) dismissFirst() {
	thread := p.Own(true)[0]
	p.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss Fine.", Path: thread.Path, ReplyTo: thread.ID})
}

// A gate is where a change is reviewed and its findings are dismissed: on a forge, or in a developer's clone.
type gate struct {
	*pipeline
	isLocal bool
}

func atEveryGate(t *testing.T, base Files, test func(*testing.T, gate)) {
	t.Helper()
	onBothForges(t, base, func(t *testing.T, p *pipeline) { test(t, gate{pipeline: p}) })
	t.Run("clone", func(t *testing.T) {
		t.Parallel()
		test(t, gate{pipeline: newPipeline(t, true, base), isLocal: true})
	})
}

// review commits files, and gives the findings that then block. There must be this many.
func (g gate) review(files Files, blockers int) (blocking []review.Filed) {
	g.tb.Helper()
	var report *review.Report
	if g.isLocal {
		g.origin.Commit(files)
		g.checkout = g.origin
		g.run(min(blockers, 1), "auto-review")
		report = g.lastReport()
	} else {
		g.push(files)
		g.run(min(blockers, 1), "ci")
		report = g.report()
	}
	blocking = slices.DeleteFunc(slices.Collect(report.Findings()), func(found review.Filed) bool { return !found.Blocks() })
	if len(blocking) != blockers {
		g.tb.Fatalf("%d findings block, want %d", len(blocking), blockers)
	}
	return blocking
}

// dismiss replies in the finding's thread if it has one, and otherwise names it by its id.
func (g gate) dismiss(found review.Filed) {
	g.tb.Helper()
	switch {
	case g.isLocal:
		g.run(0, "dismiss", found.ID(), "Meant.")
	case found.Anchor != nil:
		g.dismissFirst()
	default:
		g.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss " + found.ID() + " Meant."})
	}
}

func TestADismissalThatDoesNotCountGetsOneReply(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.push(Files{"a.go": bug})
		p.run(1, "ci")
		thread := p.Own(true)[0]
		for _, comment := range []forgetest.Comment{
			{Author: forgetest.Reader, Body: "/orangu dismiss I say so", Path: "a.go", ReplyTo: thread.ID},
			{Author: forgetest.Maintainer, Body: "/orangu dismiss\n/orangu dismiss", Path: "a.go", ReplyTo: thread.ID},
			{Author: forgetest.Maintainer, Body: "/orangu dismiss all of it"},
			{Author: forgetest.Maintainer, Body: "/orangu dimiss 0123456789abcdef Why."},
			{Author: forgetest.Maintainer, Body: "/orangu dismiss 0123456789abcdef Why."},
			{Author: forgetest.Maintainer, Body: "/orangutans are apes"},
		} {
			p.Add(comment)
		}
		p.run(1, "ci")
		p.run(1, "ci")
		var replies strings.Builder
		for _, reply := range p.Replies() {
			replies.WriteString(reply.Body)
		}
		wantText(t, replies.String(), "write access", "Add a reason", "16 digits", "only command", "No finding has that id")
		if len(p.Replies()) != 5 {
			t.Errorf("%d replies, want 5:\n%s", len(p.Replies()), &replies)
		}
	})
}

func TestADismissalHoldsInTheQueueAndForThePushThatMergesIt(t *testing.T) {
	onBothForges(t, nil, func(t *testing.T, p *pipeline) {
		p.push(Files{"a.go": bug})
		p.run(1, "ci")
		p.dismissFirst()
		squashed := p.origin.Git("commit-tree", "-p", p.Base, "-m", "Squashed", p.Head+"^{tree}")
		if p.isGitHub {
			for request, code := range map[int]int{forgetest.Request: 0, 0: 1} {
				const event = `{"merge_group":{"head_sha":%q,"base_sha":%q,"head_ref":"refs/heads/gh-readonly-queue/main/pr-%d-%[2]s"}}`
				p.job(squashed, "merge_group", fmt.Sprintf(event, squashed, p.Base, request))
				p.run(code, "ci")
			}
		}
		// The push brings a later commit too, as a queue's does.
		later := p.origin.Git("commit-tree", "-p", squashed, "-m", "Later", p.Head+"^{tree}")
		p.origin.Git("branch", "-f", "main", later)
		p.pushed("main", p.Base, later)
		p.MergedBy = squashed
		p.run(1, "ci")
		p.State = "merged"
		wantText(t, p.run(0, "ci"), "dismissed by maintainer")
	})
}

func TestADismissalThatIsMadeDuringTheReviewCounts(t *testing.T) {
	p := newPipeline(t, true, nil)
	p.push(Files{"a.go": bug})
	p.run(1, "ci")
	p.model.Reset(func(w http.ResponseWriter, call modeltest.Call) {
		p.Meanwhile(p.dismissFirst)
		modeltest.Marks(w, call)
	})
	p.run(0, "ci", "--no-cache")
}

func TestADismissalRunsTheReviewAgain(t *testing.T) {
	p := newPipeline(t, true, nil)
	p.push(Files{"a.go": bug})
	p.run(1, "ci")
	wantText(t, p.run(2, "recheck", "orangu.yml"), "that a comment")
	p.Conclusion = "failure"
	commented := func(comment *forgetest.Comment) {
		event := `{"issue":{"number":%d,"pull_request":{}},"comment":{"id":%d}}`
		p.job(p.Base, "issue_comment", fmt.Sprintf(event, forgetest.Request, comment.ID))
	}

	id := p.report().Files[0].Checks[0].Findings[0].ID()
	commented(p.Add(forgetest.Comment{Author: forgetest.Reader, Body: "/orangu dismiss " + id + " I say so"}))
	p.run(0, "recheck", "orangu.yml")
	if p.Reruns != 0 || len(p.Replies()) != 1 {
		t.Fatalf("a reader's dismissal got %d reruns and %d replies", p.Reruns, len(p.Replies()))
	}

	commented(p.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss " + id + " Fine."}))
	wantText(t, p.run(2, "recheck", "other.yml"), "other.yml was not found")
	p.run(0, "recheck", "orangu.yml")
	p.Conclusion = "success"
	p.run(0, "recheck", "orangu.yml")
	if p.Reruns != 1 {
		t.Errorf("%d reruns, want 1", p.Reruns)
	}

	// A dismissal may be the text of a review, and the run may have been cut short.
	inReview := p.Add(forgetest.Comment{Author: forgetest.Maintainer, Body: "/orangu dismiss " + id + " Fine.", IsReview: true})
	p.job(p.Base, "pull_request_review", fmt.Sprintf(`{"pull_request":{"number":%d},"review":{"id":%d}}`, forgetest.Request, inReview.ID))
	p.Conclusion = "timed_out"
	p.run(0, "recheck", "orangu.yml")
	if p.Reruns != 2 {
		t.Errorf("%d reruns, want 2", p.Reruns)
	}

	// Another dismissal of the same review starts the run first.
	p.Fault = func(w http.ResponseWriter, r *http.Request, act func(http.ResponseWriter)) {
		if !strings.HasSuffix(r.URL.Path, "/rerun") {
			act(w)
			return
		}
		p.Reruns++
		http.Error(w, "This workflow is already running", http.StatusForbidden)
	}
	wantText(t, p.run(0, "recheck", "orangu.yml"), "will read the dismissal")

	p.Conclusion, p.ReadOnly, p.Fault = "failure", true, nil
	wantText(t, p.run(2, "recheck", "orangu.yml"), "by hand", "actions: write")
}

func TestAThreadThatCannotBeResolvedSaysThatItsFindingIsGone(t *testing.T) {
	p := newPipeline(t, true, nil)
	p.CannotResolve = true
	p.push(Files{"a.go": bug, "b.go": bug})
	p.run(1, "ci")
	before := p.Own(true)[0].Body

	p.push(Files{"a.go": "fixed\n", "b.go": "fixed\n"})
	out := p.run(0, "ci")
	comments := p.Own(true)[0].Body + p.Own(true)[1].Body
	if strings.Count(comments, "Fixed or dismissed") != 2 || strings.Count(comments, "contents: write") != 1 ||
		strings.Count(out, "contents: write") != 1 || strings.Contains(out, "not everything was posted") {
		t.Errorf("the log:\n%s\nthe comments:\n%s", out, comments)
	}
	p.Writes = 0
	if out := p.run(0, "ci"); p.Writes != 1 || strings.Contains(out, "contents: write") {
		t.Errorf("a rerun made %d writes, and said:\n%s", p.Writes, out)
	}

	p.push(Files{"a.go": bug})
	p.run(1, "ci")
	if threads := p.Own(true); len(threads) != 2 || threads[0].Body != before {
		t.Errorf("a finding that is back has the comment %q", threads[0].Body)
	}
}

func TestABranchPipelineOnGitLabServesItsRequest(t *testing.T) {
	p := newPipeline(t, false, nil)
	p.push(Files{"a.go": bug})
	p.pushed("feature", p.Base, p.Head)
	p.run(1, "ci")
	p.wantInline("a.go:1")
	p.dismissFirst()
	p.run(0, "ci")
	if p.status() != "success" {
		t.Errorf("statuses %v", p.Statuses)
	}
}

func TestAPipelineThatAStatusCannotJoinGetsNone(t *testing.T) {
	p := newPipeline(t, false, nil)
	p.push(Files{"a.go": "a\n"})
	ordinary := p.env
	for _, variable := range []string{"CI_PIPELINE_SOURCE=parent_pipeline", "CI_MERGE_REQUEST_PROJECT_ID=6"} {
		p.env = slices.Concat(ordinary, []string{variable, "CI_MERGE_REQUEST_PROJECT_URL=file://" + p.origin.Dir + "/"})
		p.run(0, "ci")
		if len(p.Statuses) > 0 {
			t.Errorf("with %s, statuses %v", variable, p.Statuses)
		}
	}
}

func TestDismissingOneNewHostLeavesAnotherOnItsLine(t *testing.T) {
	const lock = `{"packages":{"a":{"resolved":"https://%s/a.tgz"},"b":{"resolved":"https://%s/b.tgz"}}}` + "\n"
	base := Files{"package-lock.json": fmt.Sprintf(lock, "registry.npmjs.org", "registry.npmjs.org")}
	atEveryGate(t, base, func(t *testing.T, g gate) {
		g.dismiss(g.review(Files{"package-lock.json": fmt.Sprintf(lock, "mirror.example", "other.example")}, 2)[0])
		g.review(nil, 1)
		if threads := g.Own(true); !g.isLocal && (len(threads) != 2 || !threads[0].Resolved || threads[1].Resolved) {
			t.Errorf("want the dismissed host's thread resolved, and the other's open; there are %d", len(threads))
		}
	})
}
