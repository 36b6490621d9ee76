package forge_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/orangu/orangu/forge"
)

const otherID = "0123456789abcdef"

func TestWhatDismissesAFinding(t *testing.T) {
	type reasons = map[string]string
	const summary, finding = 0, 1
	tests := []struct {
		name   string
		thread int
		author forge.User
		body   string
		want   reasons
	}{
		{"a reply", finding, maintainer, "/orangu dismiss Checked.\r\n", reasons{inA.ID(): "Checked."}},
		{"any letter case", finding, maintainer, " /Orangu  DISMISS Checked.", reasons{inA.ID(): "Checked."}},
		{"an ID", summary, maintainer, "/orangu dismiss " + otherID + " Test code.", reasons{otherID: "Test code."}},
		{"an ID as code", finding, maintainer, "/orangu dismiss `" + otherID + "`: Why.", reasons{otherID: "Why."}},
		{"a fingerprint", summary, maintainer, "/orangu dismiss 0123456789ABCDEF0011 Why.", reasons{otherID: "Why."}},
		{
			"several", finding, maintainer, "/orangu dismiss One.\n/orangu dismiss " + otherID + " Two.\nThanks.",
			reasons{inA.ID(): "One.", otherID: "Two."},
		},
		{"a short ID of the thread", finding, maintainer, "/orangu dismiss " + inA.ID()[:8] + " Why.", reasons{inA.ID(): "Why."}},
		{"a short ID of another", finding, maintainer, "/orangu dismiss " + otherID[:8] + " Why.", nil},
		{"no write access", finding, stranger, "/orangu dismiss I say so", nil},
		{"no reason", finding, maintainer, "/orangu dismiss", nil},
		{"an ID and no reason", finding, maintainer, "/orangu dismiss " + otherID, nil},
		{"no finding", summary, maintainer, "/orangu dismiss All of it.", nil},
		{"after other text", finding, maintainer, "Do not write\n/orangu dismiss like this", nil},
		{"quoted", finding, maintainer, "> /orangu dismiss like this", nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			project := newMemory()
			project.publish(t, inA)
			thread := &project.threads[test.thread]
			thread.Comments = append(thread.Comments, forge.Comment{Author: test.author, Body: test.body})

			waivers, err := forge.Dismissals(t.Context(), project, 7)
			got := reasons{}
			for id, waiver := range waivers {
				got[id] = waiver.Reason
				if waiver.By != test.author.Name {
					t.Errorf("dismissed by %q", waiver.By)
				}
			}
			if err != nil || !maps.Equal(got, test.want) {
				t.Errorf("got %v, %v; want %v", got, err, test.want)
			}
		})
	}
}

func TestAReplyUnderAStrangersMarkDismissesNothing(t *testing.T) {
	project := newMemory()
	project.start(stranger, "a.go", "<!-- orangu:finding "+otherID+" code -->\nA typo.")
	thread := &project.threads[0]
	thread.Comments = append(thread.Comments, forge.Comment{Author: maintainer, Body: "/orangu dismiss Only a typo."})
	if waivers, err := forge.Dismissals(t.Context(), project, 7); len(waivers) > 0 || err != nil {
		t.Errorf("got %v, %v", waivers, err)
	}
}

func TestAccessIsAskedOnceAndAReasonIsBounded(t *testing.T) {
	project := newMemory()
	project.start(stranger, "", "Looks good.")
	for range 3 {
		project.start(maintainer, "", "/orangu dismiss "+otherID+strings.Repeat(" why", 1000))
	}
	waivers, err := forge.Dismissals(t.Context(), project, 7)
	if length := len(waivers[otherID].Reason); err != nil || project.asked != 1 || length == 0 || length > 510 {
		t.Errorf("a reason of %d bytes after %d questions, %v", length, project.asked, err)
	}
}

func TestTroubleInReadingDismissalsIsReported(t *testing.T) {
	broken := errors.New("broken")
	project := newMemory()
	project.start(maintainer, "", "/orangu dismiss "+otherID+" Why.")

	project.listErr = broken
	if waivers, err := forge.Dismissals(t.Context(), project, 7); len(waivers) != 1 || !errors.Is(err, broken) {
		t.Errorf("with a part of the comments: %v, %v", waivers, err)
	}
	project.listErr, project.accessErr = nil, broken
	if waivers, err := forge.Dismissals(t.Context(), project, 7); len(waivers) != 0 || !errors.Is(err, broken) {
		t.Errorf("with unknown access: %v, %v", waivers, err)
	}
}
