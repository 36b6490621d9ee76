package stats_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/stats"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

func TestGoldenStatistics(t *testing.T) {
	now := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	daysAgo := func(days int) time.Time { return now.AddDate(0, 0, -days) }
	busy := stats.Compute([]git.Authored{
		{Author: "First", Time: daysAgo(0).Unix(), Added: 1200, Removed: 30},
		{Author: "First", Time: daysAgo(1).Unix(), Added: 5, CoAuthors: []string{"Third"}},
		{Author: "*Second*\t\x1b[2J", Time: daysAgo(100).Unix(), Added: 7, Removed: 7},
	}, []activity.Record{
		{
			Time: daysAgo(1), Seconds: 70, Usage: review.Usage{PromptTokens: 12000, CompletionTokens: 500, Seconds: 65},
			State: review.Failed, Checks: 12, CachedChecks: 6, Saved: review.Usage{PromptTokens: 4000},
			Findings: map[change.Category]int{change.Code: 2, change.TestSuite: 1},
			Reasons:  map[review.Reason]int{review.RateLimited: 1},
		},
		{
			Time: daysAgo(20), Session: "a", Seconds: 9, ToolSeconds: 4,
			Usage: review.Usage{PromptTokens: 4000, Seconds: 5},
		},
	}, now)
	busy.Shallow = true
	busy.UnreadRecords = 2
	idle := stats.Compute(nil, nil, now)
	idle.AllWorkspaces = true

	for name, figures := range map[string]*stats.Statistics{"busy": busy, "idle": idle} {
		t.Run(name, func(t *testing.T) {
			pages := figures.Pages(document.Stamp{Repository: "shop", Version: "1.2.3", Time: now}, stats.Full)
			golden.Check(t, name+".txt", func(w io.Writer) error { return figures.WriteText(w, stats.Full) })
			golden.Check(t, name+".md", pages.Markdown)
			golden.CheckPDF(t, name+".pdf.txt", func(w io.Writer) error { return pdf.Printer{}.Print(w, pages) })
		})
	}
}

func TestTheBriefFormsDoNotGrowWithTheHistory(t *testing.T) {
	now := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	var commits []git.Authored
	for day := range 40 * 365 {
		commits = append(commits, git.Authored{Author: fmt.Sprint("Author ", day%3000), Time: now.AddDate(0, 0, -day).Unix()})
	}
	figures := stats.Compute(commits, nil, now)
	text := golden.Written(t, func(w io.Writer) error { return figures.WriteText(w, stats.Brief) })
	if strings.Count(text, "\n") > 50 || !strings.Contains(text, "2,990 more authors") || !strings.Contains(text, "31 more years") {
		t.Error(text)
	}
	pages := golden.PDFText(t, func(w io.Writer) error { return pdf.Printer{}.Print(w, figures.Pages(document.Stamp{}, stats.Brief)) })
	if count := strings.Count(pages, "-statistics"); count < 3 || count > 24 {
		t.Errorf("it has %d pages", count)
	}
}
