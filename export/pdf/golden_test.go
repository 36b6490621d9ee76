package pdf_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review"
)

func TestGoldenReviews(t *testing.T) {
	for _, name := range []string{"model", "person", "hostile", "empty", "shard", "partial"} {
		t.Run(name, func(t *testing.T) {
			report := golden.ReadJSON[review.Report](t, "../testdata/"+name+".json")
			golden.CheckPDF(t, name+".pdf.txt", func(w io.Writer) error {
				return export.Write(w, report, export.FormatPDF, export.Options{PDF: pdf.Printer{}})
			})
		})
	}
}

func TestOneFindingFitsOnTwoPages(t *testing.T) {
	report := golden.ReadJSON[review.Report](t, "../testdata/model.json")
	report.Files = report.Files[1:2]
	report.Files[0].Checks = report.Files[0].Checks[:1]
	report.Files[0].Checks[0].Findings = report.Files[0].Checks[0].Findings[:1]
	text := golden.PDFText(t, func(w io.Writer) error { return pdf.Printer{}.Print(w, export.Pages(report)) })
	if pages := strings.Count(text, "shop-refunds"); pages < 1 || pages > 2 {
		t.Error(text)
	}
}

func TestASystemsFontShowsChineseJapaneseAndKorean(t *testing.T) {
	const words = "退款を確認する환불"
	pages := &document.Document{Title: words}
	with := func(folders []string) string {
		return golden.PDFText(t, func(w io.Writer) error { return pdf.Printer{FontFolders: folders}.Print(w, pages) })
	}
	if text := with([]string{t.TempDir()}); !strings.HasPrefix(text, "[U+9000]") {
		t.Errorf("with no font: %s", text)
	}
	text := with(pdf.SystemFolders())
	if strings.Contains(text, "[U+") && os.Getenv("CI") == "" {
		t.Skip("no such font is installed; .ci/run shows where it comes from")
	}
	if !strings.Contains(text, words) {
		t.Errorf("with the system's: %s", text)
	}
}

func TestGoldenConsole(t *testing.T) {
	stamp := document.Stamp{Repository: "shop", Version: "1.2.3", Time: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)}
	const shown = "\x1b[1m$ make\x1b[0m\n 10%\r100%\n\tindented ``` <b>\n\x1b[broken \u202e 世\n"
	for name, text := range map[string]string{"console": shown, "no-console": ""} {
		pages := document.Console(stamp, document.ConsoleLines(text))
		golden.Check(t, name+".md", pages.Markdown)
		golden.CheckPDF(t, name+".pdf.txt", func(w io.Writer) error { return pdf.Printer{}.Print(w, pages) })
	}
}
