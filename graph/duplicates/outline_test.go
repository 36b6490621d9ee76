package duplicates_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/internal/testkit/golden"
)

func TestGoldenReports(t *testing.T) {
	stamp := document.Stamp{
		Repository: "shop", Branch: "refunds", Version: "1.2.3", Time: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC),
	}
	link := func(path string, first, _ int) string { return fmt.Sprint("https://example.com/", path, "#L", first) }
	for name, report := range map[string]*duplicates.Report{
		"found": golden.ReadJSON[duplicates.Report](t, "testdata/report.json"),
		"none":  {SchemaVersion: 1, Threshold: 0.9, Files: 1, Functions: 1},
	} {
		for file, write := range map[string]func(io.Writer) error{
			"text.txt":          func(w io.Writer) error { return report.WriteText(w, 0, false) },
			"first-colour.txt":  func(w io.Writer) error { return report.WriteText(w, 1, true) },
			"report.md":         report.WriteMarkdown,
			"report.json":       func(w io.Writer) error { return export.JSON(w, report) },
			"report.sarif":      func(w io.Writer) error { return issue.SARIF(w, issue.Run{Version: "1.2.3"}, report.Issues()) },
			"code-quality.json": func(w io.Writer) error { return issue.CodeQuality(w, report.Issues()) },
		} {
			golden.Check(t, name+"/"+file, write)
		}
		t.Run(name+" as a PDF", func(t *testing.T) {
			pages := report.Pages(stamp, duplicates.Project{Link: link, Text: func(string) string { return strings.Repeat("step()\n", 60) }}, 0)
			golden.CheckPDF(t, name+"/report.pdf.txt", func(w io.Writer) error { return pdf.Printer{}.Print(w, pages) })
		})
	}
}

func TestGoldenPairs(t *testing.T) {
	var found []duplicates.Pair
	for _, group := range golden.ReadJSON[duplicates.Report](t, "testdata/report.json").Groups {
		for _, other := range group.Copies {
			pair := duplicates.Pair{Similarity: other.Similarity, A: group.Representative, B: other.Function}
			found = append(found, pair)
		}
	}
	for name, list := range map[string][]duplicates.Pair{"found": found, "none": nil} {
		pairs := slices.Values(list)
		golden.Check(t, name+"/pairs.txt", func(w io.Writer) error { return duplicates.WritePairs(w, pairs) })
		golden.Check(t, name+"/pairs.json", func(w io.Writer) error { return duplicates.WritePairsJSON(w, pairs) })
	}
}
