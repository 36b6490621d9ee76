//go:build llama

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

// buildTheManualsProgram builds the one in docs/library.md, as it stands there, in a module of its own.
func buildTheManualsProgram(t *testing.T) string {
	t.Helper()
	checkout, _ := filepath.Abs("../..")
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	_, source, _ := strings.Cut(read("docs/library.md"), "```go\n")
	source, _, _ = strings.Cut(source, "```")
	module := gittest.At(t, t.TempDir())
	module.Write(gittest.Files{
		"main.go": source,
		// The checkout's own requirements spare the build a look-up of each.
		"go.mod": strings.Replace(read("go.mod"), "module github.com/orangu/orangu", "module example.com/gate", 1) +
			"\nrequire github.com/orangu/orangu v0.0.0\nreplace github.com/orangu/orangu => " + checkout + "\n",
		"go.sum": read("go.sum"),
	})
	build := exec.CommandContext(t.Context(), "go", "build", "-tags", "llama", "-o", "gate")
	build.Dir = module.Dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(module.Dir, "gate")
}

func TestRealLibraryFromAnotherModule(t *testing.T) {
	program := buildTheManualsProgram(t)
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"orangu.conf": "[policy]\ncategories = code\n"})
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"pay.py": "half = cents / 3  # BUG: a third\n"})
	review := func(setting string) string {
		gate := exec.CommandContext(t.Context(), program, repo.Dir)
		gate.Env = append(os.Environ(), "ORANGU_HOME="+hometest.New(t), setting)
		out, _ := gate.CombinedOutput() // the text says more than the exit code
		return string(out)
	}

	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	if out := review("ORANGU_ENDPOINT=" + server.URL); !strings.Contains(out, "FAILED") || !strings.Contains(out, "pay.py:1") {
		t.Errorf("on a server:\n%s", out)
	}
	// So tiny a model may say anything, but only a running engine counts the tokens of its reply.
	if out := review("ORANGU_MODEL=" + modelFile(t, tinyChat)); !strings.Contains(out, " tokens in ") {
		t.Errorf("on the bundled engine:\n%s", out)
	}
}
