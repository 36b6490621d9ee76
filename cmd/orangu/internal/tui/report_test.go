package tui

import (
	"fmt"
	"io"
	"testing"

	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review"
)

func sampleReport(t *testing.T, name string) *review.Report {
	t.Helper()
	return golden.ReadJSON[review.Report](t, "../../../../export/testdata/"+name+".json")
}

func TestGoldenReportPane(t *testing.T) {
	check := func(file, sample string, ended bool) {
		var view reportView
		view.lay(sampleReport(t, sample), ended, "Waiting", 80)
		golden.Check(t, file, func(w io.Writer) error {
			for _, row := range view.rows {
				fmt.Fprintln(w, row.text)
			}
			return nil
		})
	}
	check("report-model.txt", "model", true)
	check("report-running.txt", "model", false)
	check("report-person.txt", "person", true)
	check("report-hostile.txt", "hostile", true)
	check("report-partial.txt", "partial", true)
}

func TestMovingThroughTheReportPane(t *testing.T) {
	const height = 6
	var view reportView
	view.lay(sampleReport(t, "model"), true, "", 80)
	// Items 0 to 2 are under Code, 3 under Memory and 4 under Performance. The conclusion starts at 6.
	for i, step := range []struct {
		key  string
		want int
	}{
		{"up", 11}, {"down", 11}, {"pgdown", 11}, {"pgup", 5}, {"pgup", 4}, {"up", 3},
		{"pgup", 0}, {"pgup", 0}, {"down", 1}, {"alt+down", 1}, {"pgdown", 3},
	} {
		view.key(step.key, height)
		if view.selected != step.want {
			t.Fatalf("step %d: %s selects item %d, want %d", i, step.key, view.selected, step.want)
		}
		if first := view.item().first; first < view.top || first >= view.top+height {
			t.Fatalf("step %d: row %d is out of view from row %d", i, first, view.top)
		}
	}
}
