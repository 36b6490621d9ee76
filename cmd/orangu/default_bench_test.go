//go:build llama

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// BenchmarkDefaultReview reviews real commits with no settings, by this program and by the one that
// ORANGU_BEFORE names. ORANGU_COMMITS lists them, each as CLONE@COMMIT. Each program gets
// the default model in the form that it would fetch, and the times include loading it.
func BenchmarkDefaultReview(b *testing.B) {
	earlier, commits := os.Getenv("ORANGU_BEFORE"), strings.Fields(os.Getenv("ORANGU_COMMITS"))
	if earlier == "" || len(commits) == 0 {
		b.Skip("set ORANGU_BEFORE to a program and ORANGU_COMMITS to commits")
	}
	forms := map[string]string{"orangu": models.DefaultChat, earlier: models.DefaultChat + ":Q4_K_M"}
	seconds := map[string]float64{}
	for _, named := range commits {
		clone, commit, _ := strings.Cut(named, "@")
		repo := gittest.At(b, clone).Clone()
		repo.Git("switch", "-qc", "reviewed", commit)
		for program, model := range forms {
			modelFile(b, model)
			review := exec.CommandContext(b.Context(), program,
				"-C", repo.Dir, "auto-review", "--base", commit+"^", "--no-cache", "--model", model)
			review.Env = append(os.Environ(), "ORANGU_HOME="+os.Getenv("ORANGU_TEST_HOME"))
			started := time.Now()
			output, _ := review.CombinedOutput()
			took, code := time.Since(started).Seconds(), review.ProcessState.ExitCode()
			if code != 0 && code != 1 {
				b.Fatalf("%s gave no verdict on %s:\n%s", program, named, output)
			}
			seconds[program] += took
			b.Logf("%s: %s exits %d after %.1f s", named, program, code, took)
		}
	}
	b.ReportMetric(seconds["orangu"]/seconds[earlier], "of-the-time-before")
}
