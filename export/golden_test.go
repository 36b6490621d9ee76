package export_test

import (
	"io"
	"testing"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/golden"
	"github.com/orangu/orangu/review"
)

// samples name the reports in testdata.
var samples = []string{"model", "person", "hostile", "empty", "shard"}

func sample(t *testing.T, name string) *review.Report {
	t.Helper()
	return golden.ReadJSON[review.Report](t, "testdata/"+name+".json")
}

func TestGoldenReports(t *testing.T) {
	for _, name := range samples {
		report := sample(t, name)
		summary := func(options export.SummaryOptions) func(io.Writer) error {
			return func(w io.Writer) error {
				_, err := io.WriteString(w, export.Summary(report, options))
				return err
			}
		}
		for file, write := range map[string]func(io.Writer) error{
			"text.txt":               func(w io.Writer) error { return export.Terminal(w, report, false) },
			"text-colour.txt":        func(w io.Writer) error { return export.Terminal(w, report, true) },
			"by-category.txt":        func(w io.Writer) error { return export.ByCategory(w, report, false) },
			"by-category-colour.txt": func(w io.Writer) error { return export.ByCategory(w, report, true) },
			"report.md":              func(w io.Writer) error { return export.Markdown(w, report) },
			"report.json":            func(w io.Writer) error { return export.JSON(w, report) },
			"report.sarif":           func(w io.Writer) error { return export.SARIF(w, report.Version, export.Issues(report)) },
			"code-quality.json":      func(w io.Writer) error { return export.CodeQuality(w, export.Issues(report)) },
			"junit.xml":              func(w io.Writer) error { return export.JUnit(w, report) },
			"baseline.json":          func(w io.Writer) error { return export.Baseline(w, report) },

			"summary-short.md": summary(export.SummaryOptions{Limit: 2200}),
			"summary.md": summary(export.SummaryOptions{
				Limit: 65_000, RunURL: "https://ci.example.com/runs/7", Dismissible: true,
			}),
		} {
			t.Run(name+"/"+file, func(t *testing.T) { golden.Check(t, name+"/"+file, write) })
		}
	}
}
