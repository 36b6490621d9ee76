package tui

import (
	"fmt"
	"io"
	"testing"

	"github.com/orangu/orangu/internal/golden"
	"github.com/orangu/orangu/review"
)

func sampleReport(t *testing.T, name string) *review.Report {
	t.Helper()
	return golden.ReadJSON[review.Report](t, "../../export/testdata/"+name+".json")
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
}
