package export_test

import (
	"io"
	"testing"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review"
)

// samples name the reports in testdata.
var samples = []string{"model", "person", "hostile", "empty", "shard", "partial"}

func sample(t *testing.T, name string) *review.Report {
	t.Helper()
	return golden.ReadJSON[review.Report](t, "testdata/"+name+".json")
}

func TestGoldenReports(t *testing.T) {
	for _, name := range samples {
		report := sample(t, name)
		as := func(format export.Format, colour tty.Colour) func(io.Writer) error {
			return func(w io.Writer) error { return export.Write(w, report, format, export.Options{Colour: colour}) }
		}
		summary := func(options export.SummaryOptions) func(io.Writer) error {
			return func(w io.Writer) error {
				_, err := io.WriteString(w, export.Summary(report, options))
				return err
			}
		}
		for file, write := range map[string]func(io.Writer) error{
			"text.txt":          as(export.FormatText, false),
			"text-colour.txt":   as(export.FormatText, true),
			"text-narrow.txt":   func(w io.Writer) error { return export.Terminal(w, report, export.Options{Width: 60}) },
			"report.md":         as(export.FormatMarkdown, false),
			"report.json":       as(export.FormatJSON, false),
			"report.sarif":      as(export.FormatSARIF, false),
			"code-quality.json": as(export.FormatCodeQuality, false),
			"junit.xml":         as(export.FormatJUnit, false),
			"baseline.json":     as(export.FormatBaseline, false),

			"by-category.txt":        func(w io.Writer) error { return export.ByCategory(w, report, export.Options{}) },
			"by-category-colour.txt": func(w io.Writer) error { return export.ByCategory(w, report, export.Options{Colour: true}) },

			"summary-short.md": summary(export.SummaryOptions{Limit: 2200}),
			"summary.md": summary(export.SummaryOptions{
				Limit: 65_000, RunURL: "https://ci.example.com/runs/7", Dismissible: true,
				LinesURL: forge.Address{Platform: forge.GitHub, Web: "https://example.com/o/shop"}.LinesURL,
			}),
		} {
			t.Run(name+"/"+file, func(t *testing.T) { golden.Check(t, name+"/"+file, write) })
		}
	}
}
