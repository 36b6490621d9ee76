package session_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/project"
)

const calling = `package p

func outer() { retryDelay() }

func retryDelay() { inner() }

func inner() {} // BUG: it is empty
`

// toolBench is an unattended session on a branch. Its model calls whichever tool the prompt spells out.
type toolBench struct {
	t       *testing.T
	session *session.Session
	server  *modeltest.Server
	// following counts the reviews whose progress is being shown, and followed all that have been.
	following, followed int
}

func newToolBench(t *testing.T) *toolBench {
	t.Helper()
	b := &toolBench{t: t, server: modeltest.Start(modeltest.Obeys)}
	t.Cleanup(b.server.Close)
	repo := gittest.New(t)
	repo.Commit(nil)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"a.go": calling})
	options := session.Options{
		Dir:      repo.Dir,
		Settings: project.Options{Endpoint: &b.server.URL, Home: hometest.New(t), Offline: true},
		Colour:   true,
		FollowReview: func(*project.RunOptions) func() {
			b.following++
			b.followed++
			return func() { b.following-- }
		},
	}
	ignore := func(string) {}
	var err error
	b.session, err = session.Open(t.Context(), options, session.Headless{Out: ignore, Note: ignore})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.session.Close)
	return b
}

// want has the model make a call, and checks what it is told: these words, and no styles.
func (b *toolBench) want(call, words string) string {
	b.t.Helper()
	result, err := b.session.Turn(b.t.Context(), "do "+call)
	if err != nil || !strings.Contains(result, words) || strings.Contains(result, "\x1b") {
		b.t.Errorf("%s gives %q, %v; want %q", call, result, err, words)
	}
	return result
}

func TestTheModelLooksUpCallersAndCallees(t *testing.T) {
	b := newToolBench(t)
	callers := b.want(`graph_lookup {"name":"retryDelay","relation":"callers"}`, "outer")
	callees := b.want(`graph_lookup {"name":"retryDelay","relation":"callees"}`, "inner")
	if strings.Contains(callers, "inner") || strings.Contains(callees, "outer") {
		t.Errorf("the callers are %q, and the callees %q", callers, callees)
	}
	b.want(`graph_lookup {"name":"nowhere","relation":"callers"}`, "Error: ")
	b.want(`graph_lookup {"name":"inner","relation":"cousins"}`, "the arguments are wrong")
}

func TestTheModelsQueryIsWordsAndNeverAFlag(t *testing.T) {
	b := newToolBench(t)
	b.want(`search_code {"query":"retry delay"}`, "a.go:5")
	b.want(`search_code {"query":"--help"}`, "Nothing matches.")
	b.want(`search_code {"query":" "}`, "Error: the query is empty")
}

func TestTheModelGetsAFailedReviewAsAResult(t *testing.T) {
	b := newToolBench(t)
	if result := b.want(`auto_review {}`, "it is empty"); strings.Contains(result, "Error: ") {
		t.Errorf("a verdict is told as an error: %s", result)
	}
	if b.followed != 1 || b.following != 0 {
		t.Errorf("%d reviews were followed, and %d still are", b.followed, b.following)
	}
}
