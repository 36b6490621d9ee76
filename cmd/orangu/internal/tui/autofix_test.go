package tui

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// The first fix moves another "x" onto the line that the tested fix names.
func TestATestedFixFollowsAnEarlierFix(t *testing.T) {
	const reviewed = "a\nx\nx\n"
	findings := []review.Finding{
		{Fingerprint: "first", Claim: review.Claim{Line: 1, EndLine: 1, Replacement: "A\nB"}},
		{
			Fingerprint: "tested", Claim: review.Claim{Line: 3, EndLine: 3},
			Fix:      []review.Edit{{Path: "a.txt", Line: 3, Old: "x\n", New: "x\ny\n"}},
			Evidence: &review.Evidence{State: review.Reproduced, TestPath: "a_test.sh", TestSource: "false\n"},
		},
	}
	file := review.File{Path: "a.txt", Digest: change.DigestOf(strings.Fields(reviewed)), Findings: findings}
	manual := openReview(t, gittest.Files{"a.txt": reviewed})
	s := newAutoScreen(manual.Terminal, AutoReview{Report: &review.Report{Files: []review.File{file}}})
	s.ctx = t.Context()
	playSteps(t, s, "", []keyStep{
		{"down f y", "Applied"},
		{"down f", "@@ a.txt, line 4"},
		{"y", "Applied"},
		{"f", "already applied"},
		{"esc", "a.txt"},
	})
	if got, want := must(files.Of(s.ctx, s.Project).Read("a.txt")), "A\nB\nx\nx\ny\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
