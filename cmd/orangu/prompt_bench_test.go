package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

// BenchmarkPromptBytes counts what this program sends about real commits, and what the one that ORANGU_BEFORE names
// does, to a server with a window of 200,000 tokens. ORANGU_COMMITS lists the commits, each as CLONE@COMMIT.
func BenchmarkPromptBytes(b *testing.B) {
	earlier, commits := os.Getenv("ORANGU_BEFORE"), strings.Fields(os.Getenv("ORANGU_COMMITS"))
	if earlier == "" || len(commits) == 0 {
		b.Skip("set ORANGU_BEFORE to a program and ORANGU_COMMITS to commits")
	}
	var sent atomic.Int64
	server := modeltest.Start(func(w http.ResponseWriter, call modeltest.Call) {
		sent.Add(call.Request.ContentLength)
		modeltest.Say(`{"summary":["Fine."],"findings":[],"verdict":"pass"}`)(w, call)
	})
	defer server.Close()
	home := b.TempDir()
	gittest.At(b, home).Write(gittest.Files{
		"orangu.conf": fmt.Sprintf("[large]\nendpoint = %s\ncontext_size = 200000\n", server.URL),
	})
	var now, before float64
	for _, named := range commits {
		clone, commit, _ := strings.Cut(named, "@")
		repo := gittest.At(b, clone).Clone()
		repo.Git("switch", "-qc", "reviewed", commit)
		bytesOf := func(program string) float64 {
			measure(b, home, program, "-C", repo.Dir, "auto-review", "--base", commit+"^", "--no-cache")
			return float64(sent.Swap(0))
		}
		ours, theirs := bytesOf("orangu"), bytesOf(earlier)
		b.Logf("%s: %.0f KB against %.0f KB, or %.2f", named, ours/1000, theirs/1000, ours/theirs)
		now, before = now+ours, before+theirs
	}
	b.ReportMetric(now/before, "of-the-bytes-before")
}

// BenchmarkRelatedCode reviews ten files among 10,000 with nothing stored, as a pipeline does.
// Its yardstick is to index them all.
func BenchmarkRelatedCode(b *testing.B) {
	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	repo := largeProject(b, 10, func(text string) string { return strings.Replace(text, "n > 0", "n > 1", 1) })
	for b.Loop() {
		review := measure(b, hometest.New(b), "orangu", "-C", repo.Dir, "auto-review", "--endpoint", server.URL)
		index := measure(b, b.TempDir(), "orangu", "-C", repo.Dir, "graph", "--json")
		b.ReportMetric(review.wall.Seconds(), "s")
		b.ReportMetric(review.wall.Seconds()/index.wall.Seconds(), "of-the-time-to-index")
	}
}
