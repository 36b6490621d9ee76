//go:build llama

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/review"
)

func branchWithOneFile(t *testing.T) *gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit(nil)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"a.py": "def add(a, b):\n    return a + b\n"})
	return repo
}

func TestRealNewerModelRunsOnAnInstalledLlamaServer(t *testing.T) {
	peertest.Find(t, "llama-server")
	known, err := os.ReadFile(modelFile(t, tinyChat))
	if err != nil {
		t.Fatal(err)
	}
	// A string in a GGUF file follows its length. llama-server knows this way of splitting words, and our engine does not.
	const length = "\x06\x00\x00\x00\x00\x00\x00\x00"
	path := filepath.Join(t.TempDir(), "newer.gguf")
	if err := os.WriteFile(path, bytes.Replace(known, []byte(length+"smollm"), []byte(length+"qwen35"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	// Left alone, the tiny model lists findings for minutes.
	const shortReplies = "[orangu]\nreview_max_tokens = 64\n"
	cmd, out := reviewCommand(t, hometest.With(t, trustsAnyModel+shortReplies), branchWithOneFile(t).Dir, path)
	cmd.Args = append(cmd.Args, "--category", "code")
	_ = cmd.Run() // the tiny model's verdict means nothing
	report := readReport(t, out)
	check := report.Files[0].Checks[0]
	hasAnswered := report.Usage.CompletionTokens > 0 && (check.Whole() || check.Reason == review.Truncated)
	if !strings.HasSuffix(report.Reviewer.Device, "through llama-server") || !hasAnswered {
		t.Errorf("llama-server gave no answer:\n%s", out)
	}
	if left, _ := exec.Command("pgrep", "-f", path).Output(); len(left) > 0 {
		t.Errorf("it still runs, as %s", left)
	}
}

func TestRealModelInSeveralParts(t *testing.T) {
	folder, whole := t.TempDir(), modelFile(t, tinyChat)
	split := exec.CommandContext(t.Context(), peertest.Find(t, "llama-gguf-split"), "--split-max-tensors", "100", whole, filepath.Join(folder, "cut"))
	if out, err := split.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	parts, _ := filepath.Glob(filepath.Join(folder, "cut-*"))
	home := t.TempDir()
	pull := func(path string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "orangu", "models", "pull", path)
		cmd.Env = append(os.Environ(), "ORANGU_HOME="+home)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := pull(parts[0]); err != nil {
		t.Fatal(out)
	}
	stored, _ := filepath.Glob(filepath.Join(home, "data/models/ready/m-cut/*.gguf"))
	question := greedy("What is the capital of France?", 12)
	got, want := complete(t, serve(t, "--model", stored[0]), question), complete(t, serve(t, "--model", whole), question)
	if len(stored) != 3 || got.Choices[0].Message.Content != want.Choices[0].Message.Content {
		t.Errorf("%d parts answer %s", len(stored), got.RawJSON())
	}

	if out, _ := pull(parts[1]); !strings.Contains(out, "name the first") {
		t.Errorf("a later part: %s", out)
	}
	if err := os.Remove(parts[2]); err != nil {
		t.Fatal(err)
	}
	if out, _ := pull(parts[0]); !strings.Contains(out, "a part of the model is missing") {
		t.Errorf("a missing part: %s", out)
	}
}

func TestRealReviewAskedForAGPUNeverTakesTheCPU(t *testing.T) {
	cmd, out := reviewCommand(t, t.TempDir(), branchWithOneFile(t).Dir, modelFile(t, tinyChat))
	var log strings.Builder
	cmd.Args = append(cmd.Args, "--device", "gpu")
	cmd.Stderr = &log
	_ = cmd.Run() // its status is checked below
	if cmd.ProcessState.ExitCode() == 2 && strings.Contains(log.String(), "--device cpu") {
		return
	}
	// On Apple silicon there is one.
	if device := readReport(t, out).Reviewer.Device; device == "" || strings.HasPrefix(device, "CPU") {
		t.Errorf("it ran on %q: %s", device, log.String())
	}
}

func TestRealStrongerModelIsMentionedOnce(t *testing.T) {
	home, repo := t.TempDir(), branchWithOneFile(t)
	output := func(environment string, arguments ...string) string {
		cmd := exec.CommandContext(t.Context(), "orangu", append([]string{"-C", repo.Dir}, arguments...)...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "ORANGU_HOME=" + home, environment}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return string(out)
	}
	mentions := func(environment string) bool {
		return strings.Contains(output(environment, "init", "--forge", "github"), "orangu auto-review --model ")
	}
	if mentions("GITHUB_ACTIONS=true") || mentions("ORANGU_MODEL=another/model") {
		t.Error("it is mentioned in a pipeline, or to someone who has chosen a model")
	}
	suggested := parsed[struct{ Models []models.Suggestion }](t, output("CI=", "models", "suggest", "--json"))
	_, fits := models.Strongest(suggested.Models)
	if first, second := mentions("CI="), mentions("CI="); first != fits || second {
		t.Errorf("one fits: %t; it is mentioned at first: %t, and again: %t", fits, first, second)
	}
}
