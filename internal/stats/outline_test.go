package stats_test

import (
	"io"
	"testing"
	"time"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/internal/golden"
	"github.com/orangu/orangu/internal/stats"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

func TestGoldenStatistics(t *testing.T) {
	now := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	daysAgo := func(days int) time.Time { return now.AddDate(0, 0, -days) }
	busy := stats.Compute([]git.Authored{
		{Author: "First", Time: daysAgo(0).Unix(), Added: 1200, Removed: 30},
		{Author: "First", Time: daysAgo(1).Unix(), Added: 5},
		{Author: "*Second*\t\x1b[2J", Time: daysAgo(100).Unix(), Added: 7, Removed: 7},
	}, []store.Activity{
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
			pages := figures.Pages(document.Stamp{Repository: "shop", Version: "1.2.3", Time: now})
			golden.Check(t, name+".txt", figures.WriteText)
			golden.Check(t, name+".md", pages.Markdown)
			golden.CheckPDF(t, name+".pdf.txt", func(w io.Writer) error { return pdf.Printer{}.Print(w, pages) })
		})
	}
}
