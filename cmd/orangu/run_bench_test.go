package main

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

// BenchmarkRunOverhead times what --run adds to a review among 10,000 files, when the tests themselves take no time.
func BenchmarkRunOverhead(b *testing.B) {
	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	repo := largeProject(b, 1, func(text string) string { return strings.Replace(text, "n > 0", "n >= 1", 1) })
	const instantTests = `junit_command = echo '<testsuite><testcase name="a"/></testsuite>' > "$JUNIT_DIR/all.xml"` + "\n"
	without := timeReviewOfLastCommit(b, repo, server.URL, instantTests)
	with := timeReviewOfLastCommit(b, repo, server.URL, instantTests+"checker.tests = require\n", "--run")
	b.ReportMetric((with - without).Seconds(), "s-added")
}

// BenchmarkAffectedTests compares what --run adds to a review with `go test ./...`, on real commits to Go projects.
// ORANGU_COMMITS lists them, each as CLONE@COMMIT. Both sides have their compiled packages cached, and no results.
func BenchmarkAffectedTests(b *testing.B) {
	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	onEachCommit(b, func(b *testing.B, repo *gittest.Repo) {
		b.Helper()
		all := fastestWarm(func() {
			command := exec.CommandContext(b.Context(), "go", "test", "-count=1", "./...")
			command.Dir = repo.Dir
			if output, err := command.CombinedOutput(); err != nil {
				b.Fatalf("the project's tests: %v\n%s", err, output)
			}
		})
		without := timeReviewOfLastCommit(b, repo, server.URL, "")
		with := timeReviewOfLastCommit(b, repo, server.URL, "checker.tests = require\n", "--run")
		b.ReportMetric(all.Seconds(), "s-all-tests")
		b.ReportMetric((with-without).Seconds()/all.Seconds(), "added-of-all-tests-time")
	})
}

// timeReviewOfLastCommit leaves the analysers out. Each review has an empty home, so that no result comes from the cache.
func timeReviewOfLastCommit(b *testing.B, repo *gittest.Repo, endpoint, policy string, flags ...string) time.Duration {
	b.Helper()
	args := append([]string{"-C", repo.Dir, "auto-review", "--base", "HEAD^", "--endpoint", endpoint, "--json"}, flags...)
	return fastestWarm(func() {
		measure(b, hometest.With(b, policy), "orangu", args...)
	})
}
