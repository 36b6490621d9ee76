package callers_test

import (
	"context"
	"errors"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/callers"
	"github.com/orangu/orangu/review/git"
)

func TestChecker(t *testing.T) { checktest.Run(t, callers.Checker, "testdata/*.txtar") }

func TestOnlyALostDefinitionNeedsTheIndex(t *testing.T) {
	const refund = "package pay\nfunc Refund() {}\n"
	errIndex := errors.New("no index")
	for name, test := range map[string]struct {
		after map[string]string
		want  error
	}{
		"edited":  {after: map[string]string{"a.go": "package pay\nfunc Refund(n int) {}\n"}},
		"moved":   {after: map[string]string{"a.go": "package pay\n", "b.go": refund}},
		"removed": {after: map[string]string{"a.go": "package pay\n"}, want: errIndex},
	} {
		reviewed := checktest.Project{Before: map[string]string{"a.go": refund}, After: test.after}.Change(change.Rules{})
		reviewed.Index = func(context.Context, graph.Detail) (*graph.Index, error) { return nil, errIndex }
		if _, err := callers.Checker.Change(t.Context(), &reviewed); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestWhatTheReviewCannotSee(t *testing.T) {
	const refund = "package pay\nfunc Refund() {}\n"
	for name, test := range map[string]struct {
		committed, untracked gittest.Files
		paths                []string
		want                 review.Severity
	}{
		"nothing":    {want: review.Major},
		"ignored":    {committed: gittest.Files{"z_gen.go": refund}},
		"untracked":  {untracked: gittest.Files{"new.go": refund}},
		"some paths": {paths: []string{"a.go"}, want: review.Minor},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Commit(gittest.Files{
				"orangu.conf": "[policy]\nignore = *_gen.go\n", "a.go": refund, "b.go": "package pay\nvar _ = Refund\n",
			})
			repo.Git("switch", "-qc", "feature")
			repo.Write(test.committed)
			repo.Commit(gittest.Files{"a.go": "package pay\n"})
			repo.Write(test.untracked)
			planned := plan(t, open(t, repo.Dir), git.Selection{Paths: test.paths})
			defer planned.Close()
			var got review.Severity
			for _, claim := range claimsOn(t, planned.Change()) {
				got = claim.Severity
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
