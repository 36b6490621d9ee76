package cli

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference/models"
)

// showTwoAtOnce reports two downloads whose bytes arrive in turns. The first ends before the second.
func showTwoAtOnce(l *log) {
	show := (&app{log: l}).pullProgress()
	for done := range int64(101) {
		show(models.Progress{Step: "first", Done: done, Total: 100})
		show(models.Progress{Step: "second", Done: done, Total: 101})
	}
	show(models.Progress{Step: "second", Done: 101, Total: 101})
}

func TestDownloadsAtOnceGetALineEachInALog(t *testing.T) {
	var stream strings.Builder
	showTwoAtOnce(newLog(&stream))
	if want := "first: 0 B of 100 B\nsecond: 0 B of 101 B\n"; stream.String() != want {
		t.Errorf("got %q", &stream)
	}
}

func TestDownloadsAtOnceTakeTheStatusLineInTurnAndLeaveItEmpty(t *testing.T) {
	l := newLog(io.Discard)
	l.live = true
	var steps []string
	l.divert(func(line string) { t.Errorf("a line was printed: %s", line) }, func(status string) {
		steps = append(steps, regexp.MustCompile(`first|second`).FindString(status))
	})
	showTwoAtOnce(l)
	if steps = slices.Compact(steps); !slices.Equal(steps, []string{"first", "", "second", ""}) || l.isStatusHeld() {
		t.Errorf("got %q", steps)
	}
}
