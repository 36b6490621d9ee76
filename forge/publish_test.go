package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/review"
)

var (
	inA = forgetest.Finding{Path: "a.go", Line: 1}
	inB = forgetest.Finding{Path: "b.go", Line: 1}
)

func TestTheStatusFollowsTheVerdict(t *testing.T) {
	type gaps = map[string]review.Reason
	tests := []struct {
		name   string
		result forgetest.Review
		shard  *review.Shard
		want   forge.Outcome
	}{
		{name: "passed", want: forge.Success},
		{name: "one shard passed", shard: &review.Shard{Index: 1, Count: 2}, want: forge.Incomplete},
		{name: "cut short", result: forgetest.Review{Gaps: gaps{"a.go": review.Truncated}}, want: forge.Incomplete},
		{name: "outage", result: forgetest.Review{Gaps: gaps{"a.go": review.Unreachable}}, want: forge.Outage},
		{
			name:   "outage and cut short",
			result: forgetest.Review{Gaps: gaps{"a.go": review.Unreachable, "b.go": review.Truncated}},
			want:   forge.Incomplete,
		},
		{
			name:   "failed in an outage",
			result: forgetest.Review{Findings: []forgetest.Finding{inB}, Gaps: gaps{"a.go": review.Unreachable}},
			want:   forge.Failure,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			project := newMemory()
			test.result.Head = reviewedHead
			report := test.result.Report(t)
			report.Scope.Shard = test.shard
			push := forge.Publication{Forge: project, Report: report, RunURL: "run", Status: &forge.StatusTarget{Commit: report.Scope.Head}}
			if err := push.Publish(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got := project.statuses[0]; got.Outcome != test.want || got.Commit != reviewedHead || got.URL != "run" {
				t.Errorf("status %+v, want outcome %d", got, test.want)
			}
			project.wantThreads(t) // a push gets no comment
		})
	}
}

func TestARerunWritesNothingAndANewResultEditsTheSummary(t *testing.T) {
	project := newMemory()
	project.publish(t, inA)
	project.writes = 0
	project.publish(t, inA)
	if project.writes != 0 {
		t.Errorf("a rerun made %d writes", project.writes)
	}
	project.publish(t, inA, inB)
	project.wantThreads(t, "request", "a.go", "b.go")
	if !strings.Contains(project.body(0), "b.go") {
		t.Errorf("the summary lacks the new finding:\n%s", project.body(0))
	}
}

func TestWhichFindingsGetACommentOnTheirLines(t *testing.T) {
	project := newMemory()
	project.publish(t,
		forgetest.Finding{Path: "blocking.go", Line: 1},
		forgetest.Finding{Path: "advisory.go", Line: 1, Advisory: true, Confidence: 80},
		forgetest.Finding{Path: "unsure.go", Line: 1, Advisory: true, Confidence: 79},
		forgetest.Finding{Path: "suspect.go", Line: 1, Advisory: true, Checker: review.Repair},
		forgetest.Finding{Path: "dismissed.go", Line: 1, Dismissed: true},
		forgetest.Finding{Path: "outside.go", Line: 1, OutsideDiff: true, Message: "Beyond the diff."},
	)
	project.wantThreads(t, "request", "blocking.go", "advisory.go")
	const hint = "/orangu dismiss"
	if !strings.Contains(project.body(1), hint) || strings.Contains(project.body(2), hint) {
		t.Error("only a finding that blocks should say how to dismiss it")
	}
	if !strings.Contains(project.body(0), "Beyond the diff.") {
		t.Errorf("the summary lacks the finding that has no comment:\n%s", project.body(0))
	}
}

func TestAHundredCommentsGoInBatchesAndThoseThatBlockFirst(t *testing.T) {
	findings := []forgetest.Finding{{Path: "z.go", Line: 1}}
	for line := range 120 {
		findings = append(findings, forgetest.Finding{Path: "a.go", Line: line + 1, Advisory: true})
	}
	project := newMemory()
	project.publish(t, findings...)
	project.publish(t, findings...)
	if len(project.threads) != 1+100 || project.writes != 1+2 || project.threads[1].Path != "z.go" {
		t.Errorf("%d threads in %d writes, the first on %s",
			len(project.threads), project.writes, project.threads[1].Path)
	}
}

func TestARefusedLineCostsOnlyItsOwnComment(t *testing.T) {
	project := newMemory()
	project.refusedPath = "b.go"
	project.publish(t, inA, inB, forgetest.Finding{Path: "c.go", Line: 1}, forgetest.Finding{Path: "d.go", Line: 1})
	project.wantThreads(t, "request", "a.go", "c.go", "d.go")
}

func TestAThreadIsResolvedOnlyByAFinishedCheckAndNeverReopened(t *testing.T) {
	project := newMemory()
	project.publish(t, inA, inB)
	timedOut := forgetest.Review{Gaps: map[string]review.Reason{"a.go": review.Timeout}}
	if err := project.tryPublish(t, timedOut); err != nil {
		t.Fatal(err)
	}
	project.wantThreads(t, "request", "a.go", "b.go resolved")

	dismissed := inA
	dismissed.Dismissed = true
	project.publish(t, dismissed, inB)
	project.wantThreads(t, "request", "a.go resolved", "b.go resolved")
}

func TestAThreadFollowsItsFindingButADismissalStaysWithItsCode(t *testing.T) {
	project := newMemory()
	in := func(code string) forgetest.Finding {
		return forgetest.Finding{Path: "a.go", Line: 1, Surroundings: code}
	}
	project.publish(t, in("first"))
	project.publish(t, in("second"))
	project.wantThreads(t, "request", "a.go")

	reply := forge.Comment{Author: maintainer, Body: "/orangu dismiss It is a constant."}
	project.threads[1].Comments = append(project.threads[1].Comments, reply)
	project.publish(t, in("third"))
	project.wantThreads(t, "request", "a.go", "a.go")
	waivers, err := forge.Dismissals(t.Context(), project, 7)
	if _, dismissed := waivers[in("second").ID()]; err != nil || !dismissed || len(waivers) != 1 {
		t.Errorf("got %v, %v", waivers, err)
	}
}

func TestOurMarksCountOnlyUnderOurAccount(t *testing.T) {
	ours := newMemory()
	ours.publish(t, inA, inB)
	project := newMemory()
	for i, thread := range ours.threads {
		project.start(stranger, thread.Path, ours.body(i))
	}
	project.publish(t, inA)
	project.wantThreads(t, "request", "a.go", "b.go", "request", "a.go")
	if project.body(0) != ours.body(0) {
		t.Error("a stranger's comment was edited")
	}
}

func TestASuggestionIsExactOrLeftOut(t *testing.T) {
	tests := []struct{ name, replacement, want string }{
		{"code", "if a < b {\r\n\tc()\r\n}", "```suggestion:3\nif a < b {\n\tc()\n}\n```"},
		{"a comment", "// Done.", "```suggestion:3\n// Done.\n```"},
		{"none", "", ""},
		{"a fence", "a\n```\nb", ""},
		{"a fence of tildes", "~~~", ""},
		{"a quick action", "a\n /merge", ""},
		{"an escape sequence", "a\x1b[2J", ""},
		{"reversed text", "a\u202eb", ""},
		{"too long", strings.Repeat("a", 4001), ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			project := newMemory()
			project.publish(t, forgetest.Finding{Path: "a.go", Line: 4, EndLine: 6, Replacement: test.replacement})
			body := project.body(1)
			if !strings.Contains(body, test.want) || strings.Contains(body, "suggestion") != (test.want != "") {
				t.Errorf("want the suggestion %q in:\n%s", test.want, body)
			}
		})
	}
}

func TestASupersededRunSetsOnlyItsOwnStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		project := newMemory()
		project.head = strings.Repeat("2", 40)
		err := project.tryPublish(t, forgetest.Review{Findings: []forgetest.Finding{inA}})
		ownStatusOnly := len(project.statuses) == 1 && project.statuses[0].Commit == reviewedHead
		if !errors.Is(err, forge.ErrSuperseded) || !ownStatusOnly {
			t.Errorf("error %v, statuses %+v", err, project.statuses)
		}
		project.wantThreads(t)
	})
}

func TestAWriteThatFailedAfterItLandedIsNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		project := newMemory()
		project.postErr = &forge.StatusError{Code: http.StatusBadGateway}
		project.publish(t, inA)
		project.wantThreads(t, "request", "a.go")
	})
}

func TestARefusedStatusIsNotRepeatedAndDoesNotStopTheComments(t *testing.T) {
	project := newMemory()
	project.statusErr = fmt.Errorf("wrapped: %w", &forge.StatusError{Code: http.StatusForbidden})
	err := project.tryPublish(t, forgetest.Review{Findings: []forgetest.Finding{inA}})
	if !forge.Forbidden(err) || len(project.statuses) != 1 {
		t.Errorf("error %v after %d tries", err, len(project.statuses))
	}
	project.wantThreads(t, "request", "a.go")
}

func TestASharedReportFitsAndIsNeverTakenForTheSummary(t *testing.T) {
	result := forgetest.Review{Head: reviewedHead}
	for line := range 40 {
		finding := forgetest.Finding{Path: "a.go", Line: line + 1, Message: strings.Repeat("Long. ", 30)}
		result.Findings = append(result.Findings, finding)
	}
	project := newMemory()
	for _, limit := range []int{65_000, 3000} {
		project.limits.BodyBytes = limit
		if err := forge.Share(t.Context(), project, forge.Subject{Number: 7}, result.Report(t)); err != nil {
			t.Fatal(err)
		}
	}
	if full := project.body(0); strings.Count(full, "Long.") != 40*30 {
		t.Errorf("a report that fits was cut:\n%s", full)
	}
	if cut := project.body(1); len(cut) > 3000 || !strings.Contains(cut, "more findings") {
		t.Errorf("a report that does not fit became %d bytes:\n%s", len(cut), cut)
	}
	project.publish(t)
	project.wantThreads(t, "request", "request", "request")
}
