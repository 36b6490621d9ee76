package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
)

// untilShown is the median time from starting orangu on a terminal until it has drawn a text.
func untilShown(b *testing.B, text string, args ...string) time.Duration {
	b.Helper()
	times, home := make([]time.Duration, 9), hometest.New(b)
	for i := range times {
		cmd := exec.CommandContext(b.Context(), "orangu", args...)
		cmd.Env = append(os.Environ(), "ORANGU_HOME="+home, "TERM=xterm-256color")
		started := time.Now()
		screen, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 160, Rows: 50})
		var shown []byte
		for chunk := make([]byte, 4096); err == nil && !bytes.Contains(shown, []byte(text)); {
			var n int
			n, err = screen.Read(chunk)
			shown = append(shown, chunk[:n]...)
		}
		if times[i] = time.Since(started); err != nil {
			b.Fatalf("%v: %q", err, shown)
		}
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), screen.Close()
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// BenchmarkFirstScreen opens a change of 1,000 files whose first has 20,000 lines.
func BenchmarkFirstScreen(b *testing.B) {
	changed := gittest.Files{"a.go": strings.Repeat("total = add(total, weight)\n", 20_000)}
	for i := range 999 {
		changed[fmt.Sprintf("pkg%d/file%d.go", i%20, i)] = fmt.Sprintf("package pkg%d\n", i)
	}
	repo := gittest.New(b)
	repo.Commit(nil)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(changed)
	for b.Loop() {
		b.ReportMetric(untilShown(b, "weight", "-C", repo.Dir, "review").Seconds()*1000, "ms/review")
		b.ReportMetric(untilShown(b, "Press s", "-C", repo.Dir, "auto-review", "--tui").Seconds()*1000, "ms/auto-review")
	}
}

// BenchmarkPromptReady opens the prompt in a repository of 10,000 files.
func BenchmarkPromptReady(b *testing.B) {
	committed := gittest.Files{}
	for i := range 10_000 {
		committed[fmt.Sprintf("pkg%d/file%d.go", i%100, i)] = "package pkg\n"
	}
	repo := gittest.New(b)
	repo.Commit(committed)
	for b.Loop() {
		b.ReportMetric(untilShown(b, "❯", "-C", repo.Dir).Seconds()*1000, "ms/prompt")
	}
}
