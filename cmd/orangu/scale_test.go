package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

// cost is what one run of a program took.
type cost struct {
	wall      time.Duration
	megabytes float64
}

// measure runs a program that must succeed.
func measure(tb testing.TB, home, program string, args ...string) cost {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), program, args...)
	var complaint strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), "ORANGU_HOME="+home), &complaint
	forgetPeakMemory()
	started := time.Now()
	if err := cmd.Run(); err != nil || strings.Contains(complaint.String(), "warning:") {
		tb.Fatalf("%s: %v\n%s", filepath.Base(program), err, &complaint)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{time.Since(started), float64(usage.Maxrss) / 1024} // Linux counts in KiB
}

// forgetPeakMemory is needed on Linux, where a child's peak starts at its parent's.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// BenchmarkManyFiles compares 1,000 changed files with 100, against a server that answers at once.
func BenchmarkManyFiles(b *testing.B) {
	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	review := func(count int) cost {
		before, after := gittest.Files{}, gittest.Files{}
		for i := range count {
			name := fmt.Sprintf("pkg%d/file%d.go", i%20, i)
			before[name] = strings.Repeat(fmt.Sprintf("total = add(total, weight(%d))\n", i), 200)
			after[name] = before[name] + "report(total)\n"
		}
		repo := gittest.New(b)
		repo.Commit(before)
		repo.Git("switch", "-qc", "feature")
		repo.Commit(after)
		return measure(b, hometest.New(b), "orangu", "-C", repo.Dir, "auto-review", "--endpoint", server.URL, "--json")
	}
	for b.Loop() {
		small, large := review(100), review(1000)
		b.ReportMetric(large.wall.Seconds()/small.wall.Seconds(), "times-100-files")
		b.ReportMetric(large.wall.Seconds(), "s/1000-files")
		b.ReportMetric(large.megabytes, "MB")
	}
}

// largeProject has 10,000 files, and a branch that edits some.
func largeProject(b *testing.B, edited int, edit func(text string) string) *gittest.Repo {
	b.Helper()
	const function = "\nfunc step%dOf%d(items []int) (total int) {\n\tfor _, n := range items {\n" +
		"\t\tif n > 0 {\n\t\t\ttotal += n\n\t\t}\n\t}\n\treturn total\n}\n"
	before, after := gittest.Files{"go.mod": "module shop\n"}, gittest.Files{}
	for i := range 10_000 {
		name := fmt.Sprintf("p%d/f%d.go", i/20, i)
		before[name] = fmt.Sprintf("package p%d\n", i/20)
		for step := range 12 {
			before[name] += fmt.Sprintf(function, step, i)
		}
		if i%(10_000/edited) == 0 {
			after[name] = edit(before[name])
		}
	}
	repo := gittest.New(b)
	repo.Commit(before)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(after)
	return repo
}

// BenchmarkRuleCost reviews 100 edited files among 10,000, with the rules and without. Each file also
// renames a function, so the rule about callers needs the index, which a first review has built.
func BenchmarkRuleCost(b *testing.B) {
	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	repo := largeProject(b, 100, func(text string) string { return strings.Replace(text, "step0", "first", 1) })

	review := func(policy string) time.Duration {
		home := hometest.With(b, policy)
		args := []string{"-C", repo.Dir, "auto-review", "--endpoint", server.URL, "--json"}
		measure(b, home, "orangu", args...)
		return measure(b, home, "orangu", args...).wall
	}
	var noRules strings.Builder
	for _, checker := range []string{"secrets", "text", "lockfile", "syntax", "structure", "infrastructure", "callers"} {
		fmt.Fprintf(&noRules, "checker.%s = off\n", checker)
	}
	for b.Loop() {
		b.ReportMetric((review("") - review(noRules.String())).Seconds(), "s-for-rules")
	}
}
