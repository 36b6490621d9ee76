package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/analysers/toolbox/toolboxtest"
)

// BenchmarkAnalysers times what the analysers add to a warm review of real commits, beside a model that answers at once.
// ORANGU_COMMITS lists them, each as CLONE@COMMIT. If REVIEWDOG names that program, it is timed with the same tools,
// which it runs on the head alone.
func BenchmarkAnalysers(b *testing.B) {
	model := modeltest.Start(modeltest.Marks)
	defer model.Close()
	onEachCommit(b, func(b *testing.B, repo *gittest.Repo) {
		b.Helper()
		report, with := timeWarmReview(b, repo, model.URL, "require")
		_, without := timeWarmReview(b, repo, model.URL, "off")
		b.ReportMetric(float64(len(report.Files)), "changed-files")
		b.ReportMetric((with - without).Seconds(), "s-added")
		if reviewdog := os.Getenv("REVIEWDOG"); reviewdog != "" {
			theirs := timeReviewdog(b, reviewdog, repo, report)
			b.ReportMetric(theirs.Seconds(), "s-reviewdog")
			b.ReportMetric((with-without).Seconds()/theirs.Seconds(), "added-of-reviewdog-time")
			b.ReportMetric(with.Seconds()/theirs.Seconds(), "review-of-reviewdog-time")
		}
	})
}

// onEachCommit runs a benchmark in a fresh clone for each CLONE@COMMIT in ORANGU_COMMITS.
func onEachCommit(b *testing.B, run func(*testing.B, *gittest.Repo)) {
	b.Helper()
	commits := strings.Fields(os.Getenv("ORANGU_COMMITS"))
	if len(commits) == 0 {
		b.Skip("set ORANGU_COMMITS to commits")
	}
	for _, named := range commits {
		clone, commit, _ := strings.Cut(named, "@")
		b.Run(filepath.Base(clone), func(b *testing.B) {
			repo := gittest.At(b, clone).Clone()
			repo.Git("switch", "-qc", "reviewed", commit)
			run(b, repo)
		})
	}
}

// fastestWarm runs something once to fill its caches, and gives the fastest of the next three runs.
func fastestWarm(run func()) time.Duration {
	run()
	var times []time.Duration
	for range 3 {
		started := time.Now()
		run()
		times = append(times, time.Since(started))
	}
	return slices.Min(times)
}

func timeWarmReview(b *testing.B, repo *gittest.Repo, endpoint, mode string) (report review.Report, took time.Duration) {
	b.Helper()
	home := b.TempDir()
	if err := os.WriteFile(filepath.Join(home, "orangu.conf"), []byte("[policy]\nchecker.analysers = "+mode+"\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	took = fastestWarm(func() {
		command := exec.CommandContext(b.Context(), "orangu", "-C", repo.Dir, "auto-review", "--base", "HEAD^", "--endpoint", endpoint, "--json")
		command.Env = append(os.Environ(), "ORANGU_HOME="+home)
		output, err := command.Output()
		if code := command.ProcessState.ExitCode(); code != 0 && code != 1 {
			b.Fatalf("the review gave no verdict: %v\n%s", err, output)
		}
		report = parsed[review.Report](b, string(output))
	})
	return report, took
}

// timeReviewdog gives it each of the report's tools, as their own manuals start them on a project.
func timeReviewdog(b *testing.B, program string, repo *gittest.Repo, report review.Report) time.Duration {
	b.Helper()
	fetched := func(tool toolbox.Package) string {
		path, err := toolboxtest.Box(b).Program(b.Context(), tool)
		if err != nil {
			b.Fatal(err)
		}
		return path
	}
	commands := map[string][]string{
		"ruff":   {fetched(toolbox.Ruff) + " check --output-format concise ."},
		"ty":     {fetched(toolbox.Ty) + " check --output-format concise"},
		"tsc":    {fetched(toolbox.TypeScript) + " --noEmit --pretty false"},
		"oxlint": {fetched(toolbox.Oxlint) + " --format unix"},
		"go":     {"go vet ./...", "staticcheck ./..."},
	}
	settings := "runner:\n"
	for _, ran := range report.ChangeChecks {
		if len(ran.Tools) > 0 && commands[ran.Checker] == nil {
			b.Fatalf("there is no command for %s; choose a commit without it", ran.Checker)
		}
		for i, command := range commands[ran.Checker] {
			settings += fmt.Sprintf("  %s%d:\n    cmd: %s\n    errorformat: ['%%f:%%l:%%c: %%m', '%%f(%%l,%%c): %%m']\n", ran.Checker, i, command)
		}
	}
	file := filepath.Join(b.TempDir(), "reviewdog.yml")
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		b.Fatal(err)
	}
	return fastestWarm(func() {
		command := exec.CommandContext(b.Context(), program, "-conf", file, "-diff", "git diff HEAD^")
		command.Dir = repo.Dir
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("reviewdog: %v\n%s", err, output)
		}
	})
}
