package forge_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/forgetest"
)

var (
	errNotFound = &forge.StatusError{Code: http.StatusNotFound}
	inAAndB     = forgetest.Review{Findings: []forgetest.Finding{{Path: "a.go", Line: 1}, {Path: "b.go", Line: 1}}}
)

func TestOneFailedCallLosesNothingElse(t *testing.T) {
	for operation, test := range map[string]struct {
		fault func(*memory)
		want  []string
	}{
		"setting the status":             {func(m *memory) { m.statusErr = errNotFound }, []string{"request", "a.go", "b.go"}},
		"looking for a newer commit":     {func(m *memory) { m.proposalErr = errNotFound }, []string{"request", "a.go", "b.go"}},
		"posting the summary":            {func(m *memory) { m.postErr = errNotFound }, []string{"request", "a.go", "b.go"}},
		"commenting on lines":            {func(m *memory) { m.inlineErr = errNotFound }, []string{"request", "b.go"}},
		"looking up the token's account": {func(m *memory) { m.selfErr = errNotFound }, []string{"request"}},
		"reading the comments":           {func(m *memory) { m.listErr = errNotFound }, []string{"request"}},
	} {
		t.Run(operation, func(t *testing.T) {
			m := newMemory()
			m.limits.Batch = 1
			test.fault(m)
			err := m.tryPublish(t, inAAndB)
			if err == nil || err.Error() != operation+": status 404: Not Found" || forge.Forbidden(err) || len(m.statuses) != 1 {
				t.Errorf("%d statuses, and the error %v", len(m.statuses), err)
			}
			m.wantThreads(t, test.want...)
		})
	}
}

func TestOnlyWhatCouldRepeatAnUnreadCommentIsLeftOut(t *testing.T) {
	for _, test := range []struct {
		unread forge.UnreadError
		want   []string
	}{
		{forge.UnreadError{}, []string{"request", "a.go", "b.go"}},
		{forge.UnreadError{OnLines: true}, []string{"request"}},
		{forge.UnreadError{General: true}, []string{"a.go", "b.go", "request"}},
	} {
		m := newMemory()
		test.unread.Err = errNotFound
		m.listErr = &test.unread
		if err := m.tryPublish(t, inAAndB); !errors.Is(err, errNotFound) {
			t.Errorf("%+v gives %v", test.unread, err)
		}
		m.wantThreads(t, test.want...)
	}
}

func TestASummaryThatWasPostedTwiceIsKeptUpToDateTwice(t *testing.T) {
	m := newMemory()
	m.publish(t)
	m.selfErr = errNotFound
	if err := m.tryPublish(t, inAAndB); err == nil {
		t.Error("the failure is not reported")
	}
	m.selfErr = nil
	m.publish(t)
	m.wantThreads(t, "request", "request")
	if m.body(0) != m.body(1) {
		t.Errorf("the second summary is outdated:\n%s", m.body(1))
	}
}

func TestADeletedCommentStopsNoOtherEdit(t *testing.T) {
	m := newMemory()
	m.publish(t, inAAndB.Findings...)
	m.resolveErr, m.editErrs = errors.ErrUnsupported, map[int64]error{0: errNotFound, 1: errNotFound}
	if err := m.tryPublish(t, forgetest.Review{}); err == nil || !strings.HasPrefix(err.Error(), "marking a finding as gone") {
		t.Errorf("got %v", err)
	}
	m.wantThreads(t, "request", "a.go", "b.go", "request")
	if !strings.Contains(m.body(2), "Fixed or dismissed") {
		t.Errorf("the second comment is still %q", m.body(2))
	}
}

func TestADismissalWhoseAuthorCannotBeCheckedGetsAReply(t *testing.T) {
	m := newMemory()
	m.accessErr = forge.ErrAccessUnknown
	m.start(maintainer, "", "/orangu dismiss "+inAAndB.Findings[0].ID()+" Meant.")
	if waivers, err := forge.Dismissals(t.Context(), m, 7); len(waivers) > 0 || err != nil {
		t.Errorf("%v, %v", waivers, err)
	}
	m.publish(t, inAAndB.Findings...)
	if replies := m.threads[0].Comments[1:]; len(replies) != 1 || !strings.Contains(replies[0].Body, "may not look up") {
		t.Errorf("the replies are %+v", replies)
	}
}
