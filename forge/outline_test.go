package forge_test

import (
	"io"
	"testing"
	"time"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/golden"
)

func TestGoldenOpenRequests(t *testing.T) {
	stamp := document.Stamp{
		Repository: "shop", Branch: "refunds", Version: "1.2.3", Time: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC),
	}
	all := *golden.ReadJSON[[]forge.Request](t, "testdata/requests.json")
	lists := map[string][]forge.Request{"requests": all, "one-request": all[1:2], "no-requests": nil}
	for name, requests := range lists {
		t.Run(name, func(t *testing.T) {
			pages := forge.RequestPages(stamp, requests)
			golden.Check(t, name+".md", pages.Markdown)
			golden.CheckPDF(t, name+".pdf.txt", func(w io.Writer) error { return pdf.Printer{}.Print(w, pages) })
		})
	}
}
