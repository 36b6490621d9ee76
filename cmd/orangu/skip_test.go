package main

import (
	"slices"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
)

// startedBy names the account that starts the latest job.
func (p *pipeline) startedBy(account string) {
	p.env = slices.Concat(p.env, []string{"GITHUB_TRIGGERING_ACTOR=" + account, "GITLAB_USER_LOGIN=" + account})
}

func (p *pipeline) wantSkipped(args ...string) {
	p.tb.Helper()
	wantText(p.tb, p.run(3, args...), "Not reviewed: policy skips")
	if p.report().State() != review.Incomplete || p.status() == "success" || p.status() == "" || len(p.Comments) > 0 {
		p.tb.Errorf("the state is %s and the status %q, with %d comments", p.report().State(), p.status(), len(p.Comments))
	}
}

func TestASkippedPullRequestNeverPasses(t *testing.T) {
	base := Files{"orangu.conf": "[policy]\nskip_drafts = true\nskip_authors = other, @Updater[bot]\n"}
	onBothForges(t, base, func(t *testing.T, p *pipeline) {
		// No file of this change has a check, so only a gap of the change itself can keep it from passing.
		p.push(Files{"go.sum": "a\n", "web/yarn.lock": "b\n"})
		p.Author = "updater[bot]"
		p.startedBy(p.Author)
		p.wantSkipped("ci")
		p.run(3, "ci", "--shard", "1/2", "--out", "shard-1")
		p.run(0, "ci", "--shard", "2/2", "--out", "shard-2") // it gets no file
		p.wantSkipped("merge", "shard-1/report.json", "shard-2/report.json")

		p.push(Files{"a.go": "a\n"})
		p.Author, p.Draft = "person", true
		p.wantSkipped("ci")
		if calls := p.model.Calls(); len(calls) > 0 {
			t.Errorf("the model was asked %d times", len(calls))
		}

		// A person's rerun or push has a bot's change reviewed.
		p.Author, p.Draft = "updater[bot]", false
		p.startedBy("person")
		p.run(0, "ci")
	})
}

func TestAChangeCannotHaveItselfSkipped(t *testing.T) {
	p := newPipeline(t, true, nil)
	p.push(Files{"a.go": bug, "orangu.conf": "[policy]\nskip_drafts = true\n"})
	p.Draft = true
	p.run(1, "ci")
}
