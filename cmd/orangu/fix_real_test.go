//go:build llama

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
)

func TestRealDefaultModelFixesTheExampleOfTheREADME(t *testing.T) {
	const head = "from flask import request\n\n\ndef orders(db):\n    customer = request.args[\"customer\"]\n"
	modelFile(t, models.DefaultChat)
	store := filepath.Join(os.Getenv("ORANGU_TEST_HOME"), "data", "models")
	home := hometest.New(t)
	if err := errors.Join(os.MkdirAll(home+"/data", 0o700), os.Symlink(store, home+"/data/models")); err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"notes.txt": "A shop.\n"})
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"orders.py": head + `    return db.execute(f"SELECT * FROM orders WHERE customer = '{customer}'")` + "\n"})
	exits := func(want int, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "orangu", args...)
		cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), "ORANGU_HOME="+home)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != want {
			t.Fatalf("%s exits with %d:\n%s", args[0], cmd.ProcessState.ExitCode(), out)
		}
		return string(out)
	}
	exits(1, "auto-review")
	wantText(t, exits(0, "fix", "--yolo"), "a small model edited orders.py")

	got, err := os.ReadFile(filepath.Join(repo.Dir, "orders.py"))
	fixed := regexp.MustCompile(`^` + regexp.QuoteMeta(head) + `    return db\.execute\(f?["']SELECT \* FROM orders WHERE customer = \?["'], [(\[]customer(,\)|\])\)\n$`)
	// The model may also change how the value is read, since that line is part of the data flow.
	if !fixed.MatchString(strings.Replace(string(got), `.get("customer")`, `["customer"]`, 1)) {
		t.Errorf("orders.py is %q (%v)", got, err)
	}
}
