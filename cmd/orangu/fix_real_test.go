//go:build llama

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
)

func TestRealDefaultModelFixesTheExampleOfTheREADME(t *testing.T) {
	const head = "import sqlite3\n\ndef orders_of(db, customer):\n"
	model, home := modelFile(t, models.DefaultChat), hometest.New(t)
	repo := gittest.New(t)
	// The model's own review would only add time.
	repo.Commit(gittest.Files{"orangu.conf": "[policy]\ncategories = security\n"})
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"orders.py": head + `    return db.execute(f"SELECT * FROM orders WHERE customer = '{customer}'")` + "\n"})
	exits := func(want int, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "orangu", args...)
		cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), "ORANGU_HOME="+home, "ORANGU_MODEL="+model)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			t.Fatalf("%s exits with %d:\n%s", args[0], cmd.ProcessState.ExitCode(), out)
		}
	}
	exits(1, "auto-review")
	exits(0, "fix", "--yolo")

	got, err := os.ReadFile(filepath.Join(repo.Dir, "orders.py"))
	fixed := regexp.MustCompile(`^` + regexp.QuoteMeta(head) + `    return db\.execute\(f?["']SELECT \* FROM orders WHERE customer = \?["'], [(\[]customer(,\)|\])\)\n$`)
	if !fixed.Match(got) {
		t.Errorf("orders.py is %q (%v)", got, err)
	}
}
